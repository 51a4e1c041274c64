"""Drills: questions with their right answers, to tune a judge on and to measure it by."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax
from scipy.stats import mannwhitneyu

from kgguard.chunks import chunks
from kgguard.judge.backends.protocol import Backend, Prompt
from kgguard.judge.prompts import TUNED, Style, wordings
from kgguard.judge.questions import Question
from kgguard.judge.tuning import Quality
from kgguard.judge.uncertainty import Ruling

STEP = 16
"""Drills in one step of training."""

BEYOND_CHANCE = 1.65
"""Standard errors. Chance gives so large a lead one time in twenty."""

_UNANSWERED = 10.0  # nats of surprise
_LEAST_CHANCE = 1e-30  # a temperature divides the logits as they are, however far apart
_TEMPERATURES = np.geomspace(0.1, 30, 60)


class Drill(NamedTuple):
    question: Question
    right: int  # among its options; those of a verdict are true and false


def in_steps(drills: Sequence[Drill]) -> list[list[tuple[Prompt, int]]]:
    """Shuffled, each in all its wordings. A step has one kind, so that its prompts share most."""
    random, kinds = Random(0), defaultdict(list)
    for drill in random.sample(drills, len(drills)):
        kinds[drill.question.kind].append(drill)
    steps = [
        [(prompt, places[right]) for q, right in some for prompt, places in wordings(q, TUNED)]
        for own in kinds.values()
        for some in chunks(own, STEP)
    ]
    return list(filter(None, random.sample(steps, len(steps))))


def rule_on(
    backend: Backend, drills: Sequence[Drill], style: Style = TUNED
) -> Iterator[tuple[Drill, Ruling]]:
    """With no cache and no budget, as the model is the user's own and is about to change."""
    asked = [wordings(each.question, style) for each in drills]
    replies = dict(backend.ask([each.prompt for own in asked for each in own]))
    for drill, own in zip(drills, asked, strict=True):
        if ruling := Ruling.of_replies(own, replies, _LEAST_CHANCE):
            yield drill, ruling


class Marks(NamedTuple):
    temperature: float  # at which the right answers surprise least; the rest is at that
    surprise: dict[str, dict[Drill, float]]  # these two by kind of question
    quality: dict[str, Quality]

    def lead(self, other: "Marks") -> float:
        """Over the other in judging facts, in standard errors. Naming relations does not make up
        for that, and nothing makes up for being clearly worse at one kind of question."""
        gains = [
            [
                each - self.surprise.get(kind, {}).get(drill, _UNANSWERED)
                for drill, each in own.items()
            ]
            for kind, own in other.surprise.items()
            if kind != "relation"
        ]
        if not gains or min(map(_in_errors, gains)) < -BEYOND_CHANCE:
            return -inf
        return _in_errors([each for own in gains for each in own])


def _in_errors(gains: list[float]) -> float:
    return float(np.mean(gains) * len(gains) ** 0.5 / max(np.std(gains), 1e-9))


def measure(marked: Sequence[tuple[Drill, Ruling]]) -> Marks:
    if not marked:
        return Marks(1.0, {}, {})
    logs = [log_softmax(r.scores / _TEMPERATURES[:, None], axis=1) for _, r in marked]
    surprise = np.array([-each[:, d.right] for (d, _), each in zip(marked, logs, strict=True)])
    best = int(surprise.sum(axis=0).argmin())
    sure = np.array([each[best].max() for each in logs])
    right = np.array([ruling.scores.argmax() == drill.right for drill, ruling in marked])
    kinds, quality = np.array([drill.question.kind for drill, _ in marked]), {}
    for kind in sorted(set(kinds.tolist())):
        hits, misses = (sure[(kinds == kind) & (right == each)] for each in (True, False))
        pairs = len(hits) * len(misses)
        quality[kind] = Quality(
            len(hits) + len(misses),
            round(len(hits) / (len(hits) + len(misses)), 4),
            round(float(surprise[kinds == kind, best].mean()), 4),
            round(float(mannwhitneyu(hits, misses).statistic) / pairs, 4) if pairs else None,
        )
    own: dict[str, dict[Drill, float]] = {kind: {} for kind in quality}
    for (drill, _), each in zip(marked, surprise[:, best].tolist(), strict=True):
        own[drill.question.kind][drill] = each
    return Marks(float(_TEMPERATURES[best]), own, quality)

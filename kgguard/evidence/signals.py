"""Adds the signals up. Each is in log-odds, and says 0 when it knows nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import log

import numpy as np
import polars as pl

from kgguard.detect.exact import Findings
from kgguard.evidence.arrays import Floats
from kgguard.evidence.context.context import CONTEXT_SIGNALS
from kgguard.evidence.context.questions import NAMED
from kgguard.evidence.model import Model
from kgguard.evidence.pooling import pooled_votes
from kgguard.evidence.profiles import Standing
from kgguard.evidence.sources import source_signals
from kgguard.evidence.votes import Poll
from kgguard.facts import Fact, Wording
from kgguard.rulebook import Rulebook

SIGNALS = (
    "prior",
    "sources",
    "confidence",
    "copies",
    "recency",
    "near",
    "omissions",
    "spelling",
    *CONTEXT_SIGNALS,
    "judge",
    "answer",
)

PRIOR = log(6)
"""A conflict usually comes from one error, not from everyone's being wrong. This is the least
whole factor at which an unknown source's fact passes 0.95 once its rivals have fallen."""

ANSWER = 100.0
"""More than all other signals can add up to."""


@dataclass(frozen=True)
class Evidence:
    signals: Mapping[str, Floats]  # by `Fact.index`
    score: Mapping[Fact, float]  # their sum
    checked_score: Mapping[Fact, float]  # the sum of those that may reject
    unchecked: set[Fact]  # the facts for which the two differ
    learned: set[Fact]  # the facts whose score rests on the model
    context: Mapping[Fact, float]  # the sum of the context's signals, where it says anything
    vouched: set[Fact]  # those of them for which labels have checked it
    judged: set[Fact]  # those that a judge has voted on


def answer_signal(count: int, findings: Findings) -> Floats:
    """For each of so many facts."""
    signal = np.zeros(count)
    for fact, true in findings.answers.items():
        signal[fact.index] = ANSWER if true else -ANSWER
    return signal


def as_named(facts: Iterable[Fact]) -> pl.DataFrame:
    """Rows of `NAMED`."""
    rows = [(fact.subject, fact.predicate, fact.value.text, *fact.stated) for fact in facts]
    return pl.DataFrame(rows, NAMED, orient="row")


def gather(
    facts: list[Fact],
    poll: Poll,
    findings: Findings,
    model: Model,
    rulebook: Rulebook,
    opinions: Mapping[Wording, float],
) -> Evidence:
    """All the evidence on the facts. The context is asked only of those in doubt or to verify."""
    votes, sources = poll.votes, model.sources
    signals = {name: np.zeros(len(facts)) for name in SIGNALS}
    standing = Standing.of(votes, sources, rulebook.config.trust)
    signals |= source_signals(poll, standing)[0]
    support = sum(signals.values(), standing.coincidence[votes.predicate])
    contested = {fact: None for conflict in findings.conflicts for fact in conflict.facts}
    signals["prior"][[fact.index for fact in contested]] = PRIOR
    # Any number of a set's members may be wrong, so its conflicts presume nothing.
    lists = (conflict for conflict in findings.conflicts if conflict.slot)
    signals["prior"][[fact.index for each in lists for fact in each.facts]] = 0
    signals["answer"] = answer_signal(len(facts), findings)
    judged = [fact for fact in facts if fact.wording in opinions] if opinions else []
    signals["judge"][[fact.index for fact in judged]] = [opinions[f.wording] for f in judged]
    checked = sum(signals.values(), np.zeros(len(facts)))
    guessed = pooled_votes(findings, support)
    signals["spelling"] = signals["spelling"] + guessed

    verified = {name for name, reading in rulebook.readings.items() if reading.verify}
    asked = [
        *contested,
        *(f for f in (facts if verified else ()) if f.predicate in verified and f not in contested),
    ]
    context: dict[Fact, float] = {}
    vouched = set()
    if model.context and asked:
        places = np.array([fact.index for fact in asked])
        for name, shares in model.context.signals(model.context.questions(as_named(asked))).items():
            signals[name][places] = shares
        said = sum((signals[name][places] for name in CONTEXT_SIGNALS), np.zeros(len(places)))
        context = {fact: total for fact, total in zip(asked, said.tolist(), strict=True) if total}
        vouched = {fact for fact in context if fact.predicate in model.context.checked}
        may_reject = np.array([fact in vouched for fact in asked])
        checked[places] += said * may_reject
        guessed[places] += said * ~may_reject
    unchecked = {facts[index] for index in np.flatnonzero(guessed)}
    modelled = np.array(
        [name in sources.trust or name in sources.completeness for name in votes.names], dtype=bool
    )
    by_sources = {facts[index] for index in np.unique(votes.fact[modelled[votes.source]])}
    return Evidence(
        signals,
        dict(zip(facts, (checked + guessed).tolist(), strict=True)),
        dict(zip(facts, checked.tolist(), strict=True)),
        unchecked,
        unchecked | vouched | by_sources,
        context,
        vouched,
        set(judged),
    )

"""Decides a whole graph, with a model that is learned from it on the way."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import polars as pl

from kgguard.audits.labels import Labels
from kgguard.audits.lesson import make_lesson
from kgguard.audits.shards import split
from kgguard.detect.columns import with_values
from kgguard.detect.exact import Findings
from kgguard.detect.screen import screen
from kgguard.evidence.context.context import Context
from kgguard.evidence.context.learning import Effort, learn_context
from kgguard.evidence.embeddings import transe
from kgguard.evidence.model import Model
from kgguard.evidence.signals import answer_signal
from kgguard.evidence.trust import learn_sources
from kgguard.evidence.votes import Poll
from kgguard.graph import Graph, as_claims
from kgguard.pipeline import Consultant, Resolution, resolve
from kgguard.progress import Progress
from kgguard.rulebook import Rulebook
from kgguard.values.reader import Readers

ContextMaker = Callable[[pl.DataFrame, Findings, Rulebook], Context | None]
"""It is given the claims, with `entity` and `value`."""

QUICK = Effort(
    partial(transe.train, updates=1_000_000, dimensions=32),
    sample=4_000,
    corruptions=12_000,
    most_embedded=20_000,
)
"""An audit's: about a second, whatever the graph's size."""


def quick_context(claims: pl.DataFrame, findings: Findings, rulebook: Rulebook) -> Context | None:
    """None where nothing would ask it."""
    verified = any(reading.verify for reading in rulebook.readings.values())
    if not (verified or findings.conflicts):
        return None
    return learn_context(make_lesson(claims, findings, rulebook, None, any_edge=verified), QUICK)


class Begun(NamedTuple):
    claims: pl.DataFrame  # with their `value`
    suspect: pl.Series  # whether the screen passed each
    resolution: Resolution  # of the first shard
    shards: list[pl.Series]  # the places of the others' claims
    now: float


def decide_graph(
    graph: Graph,
    labels: Labels,
    make_context: ContextMaker,
    progress: Progress,
    consult: Consultant | None = None,
) -> Begun:
    """A judge takes its exam from all the decisions, so with `consult` there is only one shard."""
    now, rulebook = time.time(), graph.readers.rulebook
    progress("finding conflicts")
    claims = with_values(graph.claims, graph.readers, rulebook.readings)
    answers = graph.answers + labels.answers
    answered = [*{each.subject for each in answers}, *_rivals(labels, claims, graph.readers)]
    verified = [name for name, reading in rulebook.readings.items() if reading.verify]

    def is_suspect(some: pl.DataFrame) -> pl.Series:
        passed = screen(some, rulebook, now, agreeing=True)
        if answered or verified:  # these decide even a fact in no conflict
            asked = some["entity"].is_in(answered) | some["predicate"].is_in(verified)
            passed |= asked & some["value"].is_not_null()
        return passed

    suspect = is_suspect(claims)
    shards, teaching = [suspect.arg_true()], claims["value"]
    if not consult:
        shards = split(claims.filter(suspect), rulebook, answered, is_suspect)
    if shards[1:]:  # no fact is scored by a model that was trained on it
        contested = screen(claims, rulebook, now, agreeing=False).scatter(shards[0], False)
        teaching = teaching.set(contested, None)
    claims = claims.select(*graph.claims.columns, "value")

    def learn(poll: Poll, findings: Findings) -> Model:
        progress("learning")
        said = answer_signal(len(poll.member), findings)
        sources = learn_sources(poll, rulebook.config.trust, said)
        model = Model(sources, make_context(claims.with_columns(teaching), findings, rulebook))
        progress("deciding")
        return model

    first = as_claims(claims[shards[0]]) + labels.claims
    resolution = resolve(first, graph.readers, now, learn, answers, consult or graph.opinions)
    return Begun(claims, suspect, resolution, shards[1:], now)


def _rivals(labels: Labels, claims: pl.DataFrame, readers: Readers) -> Iterator[str]:
    """The entities that a label's own claim may rival, under a limit on subjects."""
    keys = defaultdict[str, list[str]](list)
    for claim in labels.claims:
        if claim.predicate in readers.rulebook.inverse:
            values = readers[claim.predicate].read(claim.object, claim.spelled, None)
            keys[claim.predicate] += [value.key for value in values]
    for predicate, own in keys.items():
        same = pl.col("key").is_in(own) | readers[predicate].reading.lists
        yield from claims.filter(same, predicate=predicate)["entity"]

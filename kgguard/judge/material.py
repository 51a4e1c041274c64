"""What questions are made from: decided facts, and the other evidence on them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from kgguard.evidence.arrays import Floats
from kgguard.evidence.context.questions import NAMED
from kgguard.facts import Fact
from kgguard.judge.questions import Candidate, Library, Sets
from kgguard.pipeline import Resolution

SAMPLED = 400
"""Slots in no conflict that are drawn for each predicate of an exam."""


class Material(NamedTuple):
    resolution: Resolution
    plain: Sequence[Fact]  # more accepted facts, in whole slots
    sets: Sets
    library: Library
    others: Mapping[Candidate, bool] = {}  # people's answers on facts that the graph lacks

    def unopposed(self) -> Iterator[Fact]:
        """The facts that are in no conflict, and would be in none without a judge."""
        resolution = self.resolution
        for fact, decision in zip(resolution.facts, resolution.decisions, strict=True):
            accepted = decision.status == "accepted" and not decision.verdict
            if accepted and fact.wording not in resolution.opinions:
                yield fact
        yield from self.plain

    def context_says(self, candidates: Sequence[Candidate]) -> Floats:
        """The sum of the context's signals for each."""
        if not ((context := self.resolution.model.context) and candidates):
            return np.zeros(len(candidates))
        rows = [(each.subject, each.predicate, *each[3:6]) for each in candidates]
        signals = context.signals(context.questions(pl.DataFrame(rows, NAMED, orient="row")))
        return sum(signals.values(), np.zeros(len(rows)))

    def offsets(self, facts: Sequence[Fact], *, sources: bool) -> Floats:
        """The evidence that a judge may only be repeating: the sources too, if it is shown them."""
        if not sources:
            return self.context_says(list(map(Candidate.of, facts)))
        evidence = self.resolution.evidence
        apart = np.sum([evidence.signals[name] for name in ("answer", "judge", "prior")], axis=0)
        return np.array([evidence.score[fact] - apart[fact.index] for fact in facts])

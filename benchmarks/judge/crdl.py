"""CRDL ("Detect-Then-Resolve", 2025) as published, on this project's TransE and prompts.

A predicate is 1-to-1 if no subject of the graph has two values of it, and then the claim with the
lowest perplexity is true. Any other claim is true if its perplexity is under a threshold, or else
if the language model says so, given a description that it wrote from five of the subject's facts.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.judge import alone
from benchmarks.judge.tasks import TRIPLE, Task
from kgguard import Judge
from kgguard.audits.learn import trainer_for
from kgguard.evidence.arrays import Flags, Floats
from kgguard.evidence.context.questions import places
from kgguard.evidence.network import Edges, Measures, Network


class Routes(NamedTuple):
    accepted: Flags  # without the language model
    asked: Flags


class Crdl:
    def __init__(self, task: Task) -> None:
        """The threshold is the most accurate one on the labelled claims."""
        self._task = task
        graph = task.graph.filter(pl.col("predicate") != "label")
        self._entities = pl.concat([graph["subject"], graph["object"]]).unique().sort()
        self._predicates = graph["predicate"].unique().sort()
        none = Measures(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
        edges = self._edges(self._numbers(graph))
        network = Network(self._entities, self._entities, self._predicates, edges, none)
        self._embedding = trainer_for("transe")(network)
        values = (
            graph.group_by("subject", "predicate").len().group_by("predicate").agg(pl.max("len"))
        )
        self._one_to_one = values.filter(len=1)["predicate"].to_list()
        perplexity, true = self._perplexity(task.labelled), task.labelled["true"].to_numpy()
        cuts = np.unique(np.append(perplexity[np.isfinite(perplexity)], -np.inf))
        self._threshold = cuts[((perplexity <= cuts[:, None]) == true).sum(axis=1).argmax()]

    def _numbers(self, claims: pl.DataFrame) -> np.ndarray:
        known = self._entities, self._predicates, self._entities
        columns = [places(names, claims[each]) for names, each in zip(known, TRIPLE, strict=True)]
        return np.column_stack(columns).astype(np.int32)

    @staticmethod
    def _edges(triples: np.ndarray) -> Edges:
        return Edges(triples, np.full(len(triples), np.nan), np.full(len(triples), np.nan), [])

    def _perplexity(self, claims: pl.DataFrame) -> Floats:
        """Infinite for a claim with a name that the graph lacks."""
        triples, found = self._numbers(claims), np.full(claims.height, np.inf)
        seen = (triples >= 0).all(axis=1)
        found[seen] = -self._embedding.scores(self._edges(triples[seen]))
        return np.nan_to_num(found, nan=np.inf, posinf=np.inf)

    def routes(self, claims: pl.DataFrame, *, detection: bool) -> Routes:
        perplexity = self._perplexity(claims)
        single = claims["predicate"].is_in(self._one_to_one).to_numpy() & detection
        rank = pl.col("perplexity").rank("random", seed=0).over("subject", "predicate")
        lowest = claims.with_columns(perplexity=perplexity).select(rank == 1).to_series().to_numpy()
        low = perplexity <= self._threshold
        return Routes(np.where(single, lowest, low), ~single & ~low)

    def truths(self, claims: pl.DataFrame, judge: Judge | None, *, detection: bool) -> Flags:
        """`judge` has the style `described`."""
        true, asked = self.routes(claims, detection=detection)
        if judge and asked.any():
            questions = alone.verdict_questions(self._task, claims.filter(asked))
            true[asked] = alone.verdicts(judge, questions) > 0.5
        return true

    def calls(self, claims: pl.DataFrame, *, detection: bool) -> int:
        """As the paper makes them: one for each subject's description, and one for each slot."""
        asked = claims.filter(self.routes(claims, detection=detection).asked)
        described = asked["subject"].unique().is_in(self._task.graph["subject"].implode())
        return int(described.sum()) + asked.n_unique(["subject", "predicate"])

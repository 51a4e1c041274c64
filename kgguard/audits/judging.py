"""Puts an audit's disputes to a judge."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing

import polars as pl

from kgguard.audits.lesson import best_labels
from kgguard.graph import Graph, as_claims
from kgguard.grouping import group_claims
from kgguard.judge.hearing import Hearing, Preview, topics_of
from kgguard.judge.judge import Judge, as_judge
from kgguard.judge.material import SAMPLED, Material
from kgguard.judge.questions import Sets, Triple
from kgguard.ledger.rulings import with_news
from kgguard.opinions import Opinion
from kgguard.pipeline import Resolution
from kgguard.progress import Progress
from kgguard.resolve.cases import Case
from kgguard.stores.address import open_store
from kgguard.stores.protocol import Layout


class GraphLibrary:
    """The `Library` of a graph that was read whole."""

    def __init__(self, graph: Graph, doubted: list[int]) -> None:
        """`doubted` are the ids of the claims that do not stand."""
        self.config, self._graph, self._doubted = graph.readers.rulebook.config, graph, doubted

    def _claims(self, subjects: Collection[str]) -> pl.DataFrame:
        value = pl.col("object").str.strip_chars()
        own = self._graph.claims.filter(pl.col("entity").is_in(list(subjects)))
        blank = value.str.to_lowercase().is_in(list(self._graph.readers.rulebook.placeholders()))
        return own.filter(~blank).select(
            "id", "predicate", "language", subject="entity", value=value
        )

    def facts(self, subjects: Collection[str]) -> Iterable[Triple]:
        standing = self._claims(subjects).filter(~pl.col("id").is_in(self._doubted))
        return standing.select("subject", "predicate", "value").iter_rows()

    def labels(self, names: Collection[str]) -> Mapping[str, str]:
        claims = self._claims(names)
        naming = list(filter(self.config.is_label, claims["predicate"].unique()))
        found = dict(best_labels(claims.filter(pl.col("predicate").is_in(naming))).iter_rows())
        for name in (each.name for each in self._graph.inputs if each.kind == "store"):
            with closing(open_store(name)) as store, store.transaction(write=False) as transaction:
                transaction.layout = Layout(self.config)
                found |= transaction.labels(names)
        return found


class Consultation:
    """The judge's part in one audit. `consult` and `rehearse` are each a `Consultant`."""

    def __init__(self, judge: Judge | str, progress: Progress) -> None:
        self.hearing, self._progress = Hearing(as_judge(judge)), progress
        self.preview = Preview([], [], 0)

    def consult(self, graph: Graph, resolution: Resolution) -> Sequence[Opinion]:
        self._progress("judging")
        cases, material = self._open_cases(graph, resolution)
        self.hearing.examine(topics_of(*cases), material)
        return with_news(graph.opinions, self.hearing.opinions(cases, material))

    def rehearse(self, graph: Graph, resolution: Resolution) -> Sequence[Opinion]:
        """It asks nothing, and only makes the `preview`."""
        cases, material = self._open_cases(graph, resolution)
        self.preview = self.hearing.preview(cases, material, material)
        return graph.opinions

    def _open_cases(self, graph: Graph, resolution: Resolution) -> tuple[list[Case], Material]:
        asker = self.hearing.judge.asker
        closed = {each.case for each in graph.opinions if each.asker == asker and not each.undone}
        cases = [case for case in resolution.cases if case.key not in closed]
        predicates = {predicate for _, predicate in topics_of(*cases)}
        return cases, material_of(graph, resolution, predicates)


def material_of(
    graph: Graph, resolution: Resolution, predicates: Collection[str], slots: int = SAMPLED
) -> Material:
    """With a sample of each predicate's slots that the screen held back."""
    decided = [claim.id for fact in resolution.facts for claim, _ in fact.mentions]
    claims = graph.claims.filter(pl.col("predicate").is_in(list(predicates)))
    lone = claims.join(claims.filter(pl.col("id").is_in(decided)), ["entity", "predicate"], "anti")
    drawn = lone.filter(pl.col("entity").hash().rank("dense").over("predicate") <= slots)
    plain = group_claims(as_claims(drawn), graph.readers, ())
    sets = Sets([*resolution.facts, *plain], graph.readers.rulebook)
    doubted = [
        claim.id
        for fact, decision in zip(resolution.facts, resolution.decisions, strict=True)
        if decision.status != "accepted"
        for claim, _ in fact.mentions
    ]
    return Material(resolution, plain, sets, GraphLibrary(graph, doubted))

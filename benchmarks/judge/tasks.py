"""Each task is a graph, new claims about it, and which of those are true."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

import kgguard
from benchmarks.fusion.problems import in_validation, read_set

TRIPLE = ["subject", "predicate", "object"]


@dataclass(frozen=True)
class Task:
    name: str
    graph: pl.DataFrame  # taken as true
    claims: pl.DataFrame  # with `true`, and with `voices` where sources disagree
    labelled: pl.DataFrame  # other claims with `true`, which a method may learn from
    audit: Callable[..., kgguard.Audit]  # it takes a `judge`

    def sample(self, count: int) -> pl.DataFrame:
        """About so many claims, in whole slots, each with its `slot`."""
        slots = [_hash(*row[:2]) for row in self.claims.select(TRIPLE).iter_rows()]
        claims = self.claims.with_columns(slot=pl.Series(slots)).sort("slot", "object")
        return claims.filter(pl.col("slot") <= claims["slot"][min(count, claims.height) - 1])


def _hash(*texts: str) -> int:
    return zlib.crc32(" ".join(texts).encode())


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False).sample(fraction=1, shuffle=True, seed=0)


def read_labelled(path: Path) -> pl.DataFrame:
    return read(path).with_columns(true=pl.col("label") == "1").drop("label")


def as_labels(labelled: pl.DataFrame) -> pl.DataFrame:
    return labelled.select(*TRIPLE, label=pl.col("true").cast(pl.Int8))


def _verifying(name: str, graph: pl.DataFrame, claims: pl.DataFrame, known: pl.DataFrame) -> Task:
    """An extractor offers claims for a trusted graph, and people have labelled some others."""
    verified = {predicate: {"verify": True} for predicate in claims["predicate"].unique()}
    config: dict[str, Any] = {"predicates": verified, "sources": {"graph": {"trust": 1}}}
    config["predicates"][""] = {"values": "one"}  # a rule on nothing, so that none is suggested
    model = kgguard.learn(graph, config=config, labels=as_labels(known))
    offered = pl.concat([claims, known]).select(*TRIPLE, source=pl.lit("extractor"))
    inputs = graph.with_columns(source=pl.lit("graph")), offered

    def audit(**options: Any) -> kgguard.Audit:
        return kgguard.audit(
            *inputs, config=config, labels=as_labels(known), model=model, **options
        )

    return Task(name, graph, claims, known, audit)


def codex_graph(folder: Path) -> pl.DataFrame:
    """The training split, with the names of its entities and predicates."""
    names = read(folder / "labels.csv.gz").select(
        subject="id", predicate=pl.lit("label"), object="label"
    )
    return pl.concat([read(folder / "train.csv.gz"), names])


def codex(data: Path, validation: bool) -> Task:
    folder = data / "static" / "codex-s"
    valid, test = (read_labelled(folder / f"{name}.csv.gz") for name in ("valid", "test"))
    half = valid.height // 2
    known, claims = (valid[:half], valid[half:]) if validation else (valid, test)
    return _verifying("CoDEx-S", codex_graph(folder), claims, known)


def dbpedia(data: Path, validation: bool) -> Task:
    """The rows are dealt into four: the graph (its true ones), labels, validation and test."""
    rows = read_labelled(data / "static" / "dbpedia-judged" / "facts.csv.gz")
    rows = rows.filter(pl.col("object").str.strip_chars() != "").unique(TRIPLE, maintain_order=True)
    part = pl.Series([_hash(*row) % 4 for row in rows.select(TRIPLE).iter_rows()])
    graph = rows.filter(part == 0, "true").select(TRIPLE)
    return _verifying("DBpedia", graph, rows.filter(part == 3 - validation), rows.filter(part == 1))


def fusion(folder: Path, validation: bool) -> Task:
    """The graph is what no source disputes. The claims are the rival values of labelled slots."""
    problem = read_set(folder)

    def audit(**options: Any) -> kgguard.Audit:
        return kgguard.audit(problem.claims, config=problem.config, **options)

    plain = audit()
    voices = plain.claims.group_by("fact").agg(voices=pl.col("source").unique().sort())
    facts = plain.facts.join(voices, "fact", maintain_order="left")
    rivalled = pl.len().over("subject", "predicate") > 1
    gold = problem.gold.only(problem.gold.has)
    claims = facts.filter(rivalled).select(*TRIPLE, "voices")
    claims = claims.filter(pl.Series([gold.has(row[:2]) for row in claims.iter_rows()]))
    claims = claims.with_columns(
        true=pl.Series([gold.is_right(*row[:3]) for row in claims.iter_rows()])
    )
    tuning = pl.Series([in_validation(row[:2]) for row in claims.iter_rows()])
    graph = facts.filter(~rivalled).select(TRIPLE)
    asked = claims.filter(tuning == validation)
    return Task(folder.name.title(), graph, asked, claims.filter(tuning).drop("voices"), audit)


TASKS: dict[str, Callable[[Path, bool], Task]] = {
    "codex": codex,
    "dbpedia": dbpedia,
    "flight": lambda data, validation: fusion(data / "fusion" / "flight", validation),
}

"""report.html: one offline page for an audit."""

import gzip
import io
import json
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from kgguard.audits.sources import SourceSummary
from kgguard.audits.summary import AuditSummary
from kgguard.evidence.signals import SIGNALS
from kgguard.web.assets import SIGNALS_SHOWN, assemble

MOST_CLAIMS = 25
"""Kept for one fact, the most trusted first. The page says how many there are in all."""

LONGEST_EVIDENCE = 400
"""In characters: a few sentences. A longer text ends in an ellipsis."""

_STYLES = ("base", "report", "charts", "sources")
_SCRIPTS = (
    "data",
    "elements",
    "timeline",
    "waterfall",
    "cards",
    "detail",
    "browse",
    "reference",
    "sources",
    "report",
)

_FACT_TEXTS = ("subject", "predicate", "object", "value", "language", "status", "reason")
_BOUNDS = ("valid_from", "valid_to", "stated_from", "stated_to")
_CLAIM_COLUMNS = ("input", "row", "source", "object", "valid_from", "valid_to", "observed_at")

_SOURCES = pl.Schema(
    {
        "source": pl.String,
        "claims": pl.UInt32,
        "trust": pl.Float64,
        "basis": pl.String,
        "coverage": pl.Float64,
        "completeness": pl.Float64,
    }
)
_COPIES = pl.Schema({"source": pl.UInt32, "partner": pl.UInt32, "rate": pl.Float64})
_BIASES = pl.Schema(
    {"source": pl.UInt32, "predicate": pl.String, "kind": pl.String, "by": pl.Float64}
)


def write_report(path: Path, summary: AuditSummary, tables: Mapping[str, pl.LazyFrame]) -> None:
    """Write the page. It loads nothing, and no text of the graph is ever parsed as markup."""
    data = _packed(_overview(summary), _shown_tables(summary, tables))
    path.write_bytes(assemble("report", _STYLES, _SCRIPTS, data)[0].encode())


def _overview(summary: AuditSummary) -> dict[str, object]:
    omitted = ("sources", "aliases", "prefixes")
    return {key: value for key, value in summary.items() if key not in omitted} | {
        "inputs": [
            {"name": each["name"], "kind": each["kind"], "claims": each["claims"]}
            for each in summary["inputs"]
        ],
        "signals": SIGNALS_SHOWN,
    }


def _shown_tables(
    summary: AuditSummary, tables: Mapping[str, pl.LazyFrame]
) -> dict[str, pl.DataFrame]:
    """The rows that the page can show. One table refers to another by position."""
    members = tables["conflicts"].select("conflict", "rule", "fact").collect()
    changed = (
        tables["facts"].filter(pl.col("status") == "superseded").select("fact", "by").collect()
    )
    numbers = pl.concat([members["fact"], *changed.get_columns()]).drop_nulls().unique().sort()
    position = pl.int_range(len(numbers), dtype=pl.UInt32, eager=True)

    def placed(name: str) -> pl.Expr:
        return pl.col(name).replace_strict(numbers, position, default=None, return_dtype=pl.UInt32)

    signals = (f"signal_{name}" for name in SIGNALS)
    columns = (*_FACT_TEXTS, *_BOUNDS, "grounds", "confidence", "best", "by", *signals)
    facts = _rows(tables["facts"].select(columns), numbers - 1)  # they are numbered from 1
    ranks = tables["disputes"].select("fact", "dispute").collect()
    dispute = numbers.to_frame("fact").join(ranks, on="fact", how="left", maintain_order="left")
    of_sources = _source_tables(summary["sources"])
    support = tables["support"].select("claim", placed("fact")).drop_nulls().unique().collect()
    counts = support["fact"].value_counts(name="claims")
    counts = position.to_frame("fact").join(counts, on="fact", how="left", maintain_order="left")
    return {
        "members": members.with_columns(placed("fact")),
        "facts": facts.with_columns(
            placed("by"), counts["claims"].fill_null(0), dispute["dispute"]
        ),
        "claims": _shown_claims(tables["claims"], support, of_sources["sources"]),
        **of_sources,
    }


def _source_tables(sources: list[SourceSummary]) -> dict[str, pl.DataFrame]:
    """`sources`, with their `copies` and `biases`. A partner without a claim here is left out."""
    position = {each["source"]: place for place, each in enumerate(sources)}
    copies = [
        (place, position[copy["source"]], copy["rate"])
        for place, each in enumerate(sources)
        for copy in each["copies"]
        if copy["source"] in position
    ]
    biases = [
        (place, bias["predicate"], bias["kind"], bias["by"])
        for place, each in enumerate(sources)
        for bias in each["biases"]
    ]
    return {
        "sources": pl.DataFrame(sources, _SOURCES),
        "copies": pl.DataFrame(copies, _COPIES, orient="row"),
        "biases": pl.DataFrame(biases, _BIASES, orient="row"),
    }


def _shown_claims(
    claims: pl.LazyFrame, support: pl.DataFrame, sources: pl.DataFrame
) -> pl.DataFrame:
    """Each fact's most trusted claims, in the order of the facts."""
    evidence = pl.col("evidence")
    return (
        _rows(claims.select(*_CLAIM_COLUMNS, "stated_confidence", "evidence"), support["claim"])
        .hstack(support)
        .with_columns(pl.col("source").fill_null(""))
        .join(sources.select("source", "trust").with_row_index("position"), on="source")
        .sort("fact", "trust", "claim", descending=[False, True, False])
        .filter(pl.col("fact").ne_missing(pl.col("fact").shift(MOST_CLAIMS)))  # each fact's first
        .with_columns(
            source="position",
            evidence=pl.when(evidence.str.len_chars() > LONGEST_EVIDENCE)
            .then(evidence.str.head(LONGEST_EVIDENCE) + "…")
            .otherwise(evidence),
        )
        .drop("position", "trust", "claim")
    )


def _rows(table: pl.LazyFrame, positions: pl.Series) -> pl.DataFrame:
    """The in-memory engine shares a table's columns, where the streaming one would copy them."""
    return table.collect(engine="in-memory")[positions]


def _packed(overview: Mapping[str, object], tables: Mapping[str, pl.DataFrame]) -> str:
    """Lines of JSON, gzipped, in base64, which cannot close an element. data.js reads them."""
    lines = io.BytesIO()
    lines.write(json.dumps(overview).encode() + b"\n")
    for name, table in tables.items():
        columns = (_interned(column) for column in table.get_columns())
        pl.select(pl.struct(columns).alias(name)).write_ndjson(lines)
    return b64encode(gzip.compress(lines.getbuffer(), compresslevel=1, mtime=0)).decode()


def _interned(column: pl.Series) -> pl.Expr:
    """A column as its distinct values and a code for each row, unless it counts or measures."""
    values = column.unique(maintain_order=True)
    if len(values) <= 1:
        parts = {"values": values}
    elif column.dtype == pl.String:
        codes = pl.int_range(len(values), eager=True)
        parts = {"values": values, "codes": column.replace_strict(values, codes)}
    else:
        parts = {"cells": column}
    lists = (pl.lit(part).implode().alias(name) for name, part in parts.items())
    return pl.struct(lists, length=len(column)).alias(column.name)

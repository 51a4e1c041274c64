"""RDF files and rdflib graphs, read as claims."""

import json
from pathlib import Path

import polars as pl

from kgguard.claims import NODE
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.input import Input
from kgguard.formats.rdf import reifiers
from kgguard.formats.rdf.parse import parse_file
from kgguard.formats.rdf.quads import QUAD, TRIPLE, TRIPLE_TERM, Document, scope_of
from kgguard.formats.spelling import standardise

_KEY = ["subject", "graph"]


def read_rdf(path: Path, config: Config, number: int) -> Input:
    """Read an RDF file. `number` is its position among the inputs, which scopes its blank nodes."""
    return read_document(parse_file(path, scope_of(number)), config)


def read_document(document: Document, config: Config) -> Input:
    """One claim for each reified statement, and one for each triple that has no reifier."""
    original = document.quads.drop("line").with_row_index("row", offset=1)
    own = original.select(reifiers.in_own_graph()).to_series()
    quads = original.filter(~own) if own.any() else original
    marked = quads.select(reifiers.is_mark()).to_series()
    claims = (quads.filter(~marked) if marked.any() else quads).rename({"graph": "source"})
    stated = reifiers.statements(quads)
    details = quads.clear()
    if stated.height:
        details = quads.join(reifiers.about(stated), on=_KEY, how="semi", nulls_equal=True)
    properties = reifiers.column_properties(details["predicate"].unique(), config)
    notes = list(document.notes)
    if original.is_empty():
        notes.append(f"{document.name}: it holds no triples.")
    if own.any():
        notes.append(f"{document.name}: the triples in kgguard's own graphs are not claims.")
    if stated.height:
        asserted = quads.join(stated, on=QUAD, how="semi", nulls_equal=True)
        covered = pl.concat([details["row"], asserted["row"]])
        plain = claims.filter(~pl.col("row").is_in(covered.implode()))
        reified, remarks = _reified_claims(stated, details, properties, document)
        claims = pl.concat([plain, reified], how="diagonal").sort("row")
        notes += remarks
    if (claims["datatype"] == TRIPLE_TERM).any():
        claims = claims.with_columns(pl.col("datatype").replace(TRIPLE_TERM, NODE))
    claims, spelling = standardise(claims, config, document.place)
    layout = {
        "prefixes": json.dumps(document.prefixes),
        "properties": json.dumps(properties),
        "valid_from": reifiers.bound_property("valid_from", properties, config),
        "valid_to": reifiers.bound_property("valid_to", properties, config),
    }
    claims = claims.with_columns(cleaned=pl.lit(marked.any()))
    return Input(document.name, "rdf", claims, original, layout, (*notes, *spelling))


def _reified_claims(
    stated: pl.DataFrame,
    details: pl.DataFrame,
    properties: dict[str, list[str]],
    document: Document,
) -> tuple[pl.DataFrame, list[str]]:
    inferred = reifiers.own_writes(details, properties["valid_to"])
    details = details.filter(~pl.col("row").is_in(inferred.implode()))
    # An annotation of an annotation describes a reifier too.
    claims = stated.join(reifiers.about(stated), on=_KEY, how="anti", nulls_equal=True)
    notes = []
    for column, iris in properties.items():
        values = _values(details, iris)
        several = values.filter(pl.col("values").list.len() > 1)
        if several.height:
            notes.append(_several(column, several, document))
        value = pl.col("values").list.last() if column == "observed_at" else _first(column)
        values = values.select(value.alias(column), reifier="subject", graph="graph")
        claims = claims.join(values, on=["reifier", "graph"], how="left", nulls_equal=True)
    claims = claims.with_columns(source=pl.coalesce("source", "graph"))
    return claims.select("row", *TRIPLE, *properties), [note for note in notes if note]


def _first(column: str) -> pl.Expr:
    values = pl.col("values").list
    return values.join("\n") if column == "evidence" else values.first()


def _values(details: pl.DataFrame, iris: list[str]) -> pl.DataFrame:
    """For each reifier, the sorted `values` of the first of these properties that it has."""
    ranks = {iri: rank for rank, iri in enumerate(iris)}
    rank = pl.col("predicate").replace_strict(ranks, default=None, return_dtype=pl.UInt32)
    ranked = details.filter(pl.col("predicate").is_in(iris)).with_columns(rank=rank)
    return (
        ranked.filter(pl.col("rank") == pl.col("rank").min().over(_KEY))
        .group_by(_KEY)
        .agg(pl.col("row").max(), values=pl.col("object").unique().sort())
        .sort("row")
    )


def _several(column: str, several: pl.DataFrame, document: Document) -> str:
    """What to tell the user about reifiers with several values, where that is not an error."""
    row, values = several.select("row", "values").row(0)
    if column in ("valid_from", "valid_to", "confidence"):
        raise InputError(
            f"{document.place(row)}: one statement has both {values[0]!r} and {values[1]!r} as "
            f"its {column}; give each its own reifier"
        )
    if column != "source":
        return ""
    return (
        f"{document.place(row)}: a statement with several sources counts for the first in "
        f"alphabetical order ({several.height} in all); give each source its own reifier"
    )

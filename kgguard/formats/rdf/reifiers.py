"""Reifiers: the nodes that stand for a statement, and carry its time, source and confidence."""

from collections.abc import Iterable

import polars as pl
import pyoxigraph as ox

from kgguard.claims import NODE
from kgguard.config import Config
from kgguard.formats.rdf.lines import split_lines
from kgguard.formats.rdf.quads import QUAD, TRIPLE, TRIPLE_TERM
from kgguard.names import RDF, expand, local_name

KGGUARD = "urn:kgguard:"
INFERRED_END, STATED_END = KGGUARD + "inferredEnd", KGGUARD + "statedEnd"
EXPORT, CLEANED = KGGUARD + "export", KGGUARD + "cleaned"
LEDGER, TAKEN = KGGUARD + "ledger", KGGUARD + "taken"

REIFIES = RDF + "reifies"
SUBJECT, PREDICATE, OBJECT = RDF + "subject", RDF + "predicate", RDF + "object"

# Local names, best first, so that they match in any vocabulary: schema.org, PROV-O, Dublin Core,
# PAV, Wikidata's qualifiers, or the user's own. A start and the end in its position are a pair.
_USUAL = {
    "valid_from": ("valid_from", "validFrom", "startDate", "startTime", "startedAtTime", "P580"),
    "valid_to": (
        *("valid_to", "validTo", "endDate", "endTime", "endedAtTime", "P582"),
        *("validThrough", "validUntil"),
    ),
    "source": ("source", "wasDerivedFrom", "hadPrimarySource", "wasAttributedTo", "statedIn"),
    "confidence": ("confidence",),
    "observed_at": ("observed_at", "observedAt", "generatedAtTime", "retrievedOn"),
    "evidence": ("evidence",),
}
_FALLBACK = {
    "valid_from": "https://schema.org/startDate",
    "valid_to": "https://schema.org/endDate",
}


def statements(quads: pl.DataFrame) -> pl.DataFrame:
    """What each reifier states: `row`, `reifier` and the `QUAD` columns.

    `row` is that of the triple that gives the statement its object: `rdf:reifies` or `rdf:object`.
    A reifier belongs to one graph. A classic one needs exactly one of each of its three parts.
    """
    parts = quads.filter(pl.col("predicate").is_in([REIFIES, SUBJECT, PREDICATE, OBJECT]))
    parts = parts.unique(QUAD, keep="first", maintain_order=True).rename({"subject": "reifier"})
    both = [frame.select("row", "reifier", *QUAD) for frame in (_classic(parts), _modern(parts))]
    return pl.concat(both).sort("row")


def _classic(parts: pl.DataFrame) -> pl.DataFrame:
    key, is_node = ["reifier", "graph"], pl.col("datatype") == NODE
    parts = parts.filter(pl.len().over(*key, "predicate") == 1)
    subjects = parts.filter(is_node, predicate=SUBJECT).select(*key, subject="object")
    predicates = parts.filter(is_node, ~pl.col("object").str.starts_with("_:"), predicate=PREDICATE)
    return (
        parts.filter(predicate=OBJECT)
        .drop("predicate")
        .join(subjects, on=key, nulls_equal=True)
        .join(predicates.select(*key, predicate="object"), on=key, nulls_equal=True)
    )


def _modern(parts: pl.DataFrame) -> pl.DataFrame:
    links = parts.filter(predicate=REIFIES, datatype=TRIPLE_TERM)
    text = pl.col("object").str.strip_prefix("<<( ").str.strip_suffix(")>>") + "."
    triples = split_lines([links.select(line="row", text=text)], ox.RdfFormat.N_TRIPLES, scope="")
    return links.with_columns(triples.select(TRIPLE))


def about(reifiers: pl.DataFrame) -> pl.DataFrame:
    """The `subject` and `graph` of the triples that describe these reifiers."""
    return reifiers.select(subject="reifier", graph="graph")


def is_mark() -> pl.Expr:
    """Whether a triple is the one that marks a cleaned export."""
    return (pl.col("predicate") == CLEANED) & (pl.col("subject") == EXPORT)


def in_own_graph() -> pl.Expr:
    """Whether a quad is in a graph that only kgguard writes, as a dump of an endpoint has."""
    return pl.col("graph").is_in([LEDGER, TAKEN]).fill_null(False)


def own_writes(quads: pl.DataFrame, ends: Iterable[str]) -> pl.Series:
    """The rows of the ends that kgguard inferred, given the end properties, and of their flags.

    An end that replaced a stated one is not among them, or its statement would seem open.
    """
    flags = quads.filter(predicate=INFERRED_END).join(
        quads.filter(predicate=STATED_END), on=["subject", "graph"], how="anti", nulls_equal=True
    )
    inferred = quads.filter(pl.col("predicate").is_in(list(ends))).join(
        flags, on=["subject", "object", "graph"], how="semi", nulls_equal=True
    )
    return pl.concat([flags["row"], inferred["row"]])


def column_properties(predicates: Iterable[str], config: Config) -> dict[str, list[str]]:
    """For each optional claim column, those of these predicates that give it, best first."""
    predicates = sorted(predicates)
    named = {
        column: [iri for iri in predicates if config.names(config.graph[column], iri)]
        for column in _USUAL
        if column in config.graph
    }
    free = [iri for iri in predicates if not any(iri in taken for taken in named.values())]
    return {
        column: [iri for name in names for iri in free if local_name(iri) == name]
        for column, names in _USUAL.items()
    } | named


def bound_property(column: str, properties: dict[str, list[str]], config: Config) -> str:
    """The property to write a new `valid_from` or `valid_to` with, so that it is read back."""
    if properties[column]:
        return properties[column][0]
    if column in config.graph:
        name = expand(config.graph[column], config.prefixes)
        return name if ":" in name else KGGUARD + name
    other = "valid_to" if column == "valid_from" else "valid_from"
    partners = dict(zip(_USUAL[other], _USUAL[column], strict=False))
    for iri in properties[other]:
        name = local_name(iri)
        if name in partners:
            namespace = iri.removesuffix(name)
            is_schema = name == "validFrom" and namespace.endswith("//schema.org/")
            return namespace + ("validThrough" if is_schema else partners[name])
    return _FALLBACK[column]

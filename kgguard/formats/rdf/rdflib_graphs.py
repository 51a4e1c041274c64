"""rdflib graphs as quads. rdflib is imported only once the user has passed one of its graphs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from kgguard.claims import NODE
from kgguard.errors import InputError
from kgguard.formats.rdf.quads import QUAD, STRING, Document, Row, frame_of, safe_iri

if TYPE_CHECKING:
    import rdflib

_NAME = "rdflib graph"


@dataclass(frozen=True, kw_only=True)
class GraphDocument(Document):
    """A parsed rdflib graph."""

    is_dataset: bool
    tags: pl.Series
    """For each quad, what rdflib tells apart and RDF does not: `xsd:string`, or a tag as cased."""


def parse_graph(graph: "rdflib.Graph", scope: str) -> GraphDocument:
    """The quads of a Graph or Dataset, sorted, as rdflib's own order varies between runs."""
    import rdflib

    def name(term: object) -> str:
        if isinstance(term, rdflib.BNode):
            # rdflib allows any label, and the syntaxes do not.
            label = str(term)
            return f"_:{scope}" + (label if _is_plain(label) else "-" + label.encode().hex())
        if isinstance(term, rdflib.URIRef):
            return safe_iri(str(term))
        raise SyntaxError(f"{term!r} is neither an IRI nor a blank node")

    def row(subject: object, predicate: object, value: object, source: str | None) -> Row:
        start = (None, name(subject), name(predicate))
        if not isinstance(value, rdflib.Literal):
            return (*start, name(value), NODE, None, source)
        datatype = name(value.datatype) if value.datatype else None
        return (*start, str(value), datatype, value.language or None, source)

    try:
        parts: list[tuple[rdflib.Graph, str | None]] = [(graph, None)]
        if isinstance(graph, rdflib.ConjunctiveGraph):
            is_dataset = isinstance(graph, rdflib.Dataset)
            default = rdflib.graph.DATASET_DEFAULT_GRAPH_ID if is_dataset else graph.identifier
            parts = [
                (part, None if part.identifier == default else name(part.identifier))
                for part in graph.store.contexts()
            ]
        quads = frame_of(row(*triple, source) for part, source in parts for triple in part)
    except SyntaxError as error:
        raise InputError(f"{_NAME}: {error.msg}") from None
    prefixes = {prefix: str(iri) for prefix, iri in sorted(graph.namespaces())}
    quads = quads.with_columns(
        pl.col("datatype").replace(STRING, None),
        pl.col("language").str.to_lowercase(),
        tag=pl.when(pl.col("datatype") == STRING).then("datatype").otherwise("language"),
    ).sort(*QUAD, "tag")
    has_graphs = isinstance(graph, rdflib.ConjunctiveGraph)
    return GraphDocument(
        _NAME, quads.drop("tag"), prefixes, is_dataset=has_graphs, tags=quads["tag"]
    )


def given_label(node: str, scope: str) -> str | None:
    """The label that rdflib had for a blank node, if `parse_graph` read it in this scope."""
    label = node.removeprefix(f"_:{scope}")
    if label == node:
        return None
    return bytes.fromhex(label[1:]).decode() if label.startswith("-") else label


def _is_plain(label: str) -> bool:
    return label.isascii() and label.isalnum()

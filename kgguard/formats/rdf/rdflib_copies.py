"""An rdflib graph in, and a cleaned copy out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from kgguard.claims import NODE
from kgguard.config import Config
from kgguard.errors import InputError, KgguardError
from kgguard.formats.input import Cleaning, Input
from kgguard.formats.rdf.quads import QUAD, STRING, TRIPLE_TERM, scope_of
from kgguard.formats.rdf.rdflib_graphs import given_label, parse_graph
from kgguard.formats.rdf.read import read_document
from kgguard.formats.rdf.write import cleaned_quads, prefixes_of

if TYPE_CHECKING:
    import rdflib


def read_graph(graph: "rdflib.Graph", config: Config, number: int) -> Input:
    """Read an rdflib Graph or Dataset, which is left as it was. Rows count its sorted triples."""
    document = parse_graph(graph, scope_of(number))
    read = read_document(document, config)
    layout = read.layout | {"rdflib": "dataset" if document.is_dataset else "graph"}
    return replace(read, original=read.original.with_columns(tag=document.tags), layout=layout)


def cleaned_graph(cleanings: Sequence[Cleaning], mark: bool) -> "rdflib.Graph":
    """What `write_rdf` writes, as a new Graph, or a Dataset if an input was one or names graphs."""
    try:
        import rdflib
    except ImportError:
        raise KgguardError("this needs rdflib; install it with pip install rdflib") from None

    quads = _as_given(cleaned_quads(cleanings, mark), cleanings)
    if (quads["datatype"] == TRIPLE_TERM).any() or quads["language"].str.contains("--").any():
        raise InputError(
            "rdflib cannot hold RDF 1.2 annotations, triple terms or text directions; "
            "export to .trig or .nq instead"
        )
    kinds = [each.layout.get("rdflib") for each in cleanings]
    # Two inputs may use one label for different nodes.
    keeps_labels = len(kinds) == 1 and kinds[0] is not None

    @cache
    def node(name: str) -> rdflib.IdentifiedNode:
        if not name.startswith("_:"):
            return rdflib.URIRef(name)
        return rdflib.BNode(given_label(name, scope_of(1)) if keeps_labels else None)

    dataset = rdflib.Dataset() if "dataset" in kinds or quads["graph"].count() else None
    whole = rdflib.Graph() if dataset is None else dataset
    whole.namespace_manager = rdflib.namespace.NamespaceManager(whole, bind_namespaces="none")
    for prefix, iri in prefixes_of(cleanings).items():
        whole.bind(prefix, iri)
    for (name,), rows in quads.group_by("graph", maintain_order=True):
        part = whole if dataset is None or name is None else dataset.graph(node(name))
        for subject, predicate, text, datatype, language, _ in rows.iter_rows():
            value = (
                node(text)
                if datatype == NODE
                else rdflib.Literal(text, language, datatype, normalize=False)
            )
            part.add((node(subject), node(predicate), value))
    return whole


def _as_given(quads: pl.DataFrame, cleanings: Sequence[Cleaning]) -> pl.DataFrame:
    """With `xsd:string` and the case of language tags as an rdflib input had them."""
    tags = [each.original.select(*QUAD, "tag") for each in cleanings if "rdflib" in each.layout]
    if not tags:
        return quads
    tagged = quads.join(
        pl.concat(tags).unique(), on=QUAD, how="left", nulls_equal=True, maintain_order="left"
    )
    tag = pl.col("tag")
    return tagged.with_columns(
        datatype=pl.when(tag == STRING).then(tag).otherwise("datatype"),
        language=pl.when(tag != STRING).then(tag).otherwise("language"),
    ).select(QUAD)

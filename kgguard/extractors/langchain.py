"""A guarded `add_graph_documents` for langchain-neo4j. It imports nothing of LangChain's."""

from collections.abc import Iterable
from hashlib import md5
from typing import TYPE_CHECKING, Any

from kgguard.errors import InputError
from kgguard.extraction import Edge, Extraction, Node
from kgguard.guard.extracted import ingest_extracted
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome

if TYPE_CHECKING:
    from langchain_neo4j.graphs.graph_document import GraphDocument

_BASE = "__Entity__"


def add_graph_documents(
    guard: Guard,
    graph_documents: "Iterable[GraphDocument]",
    include_source: bool = False,
    baseEntityLabel: bool = False,  # noqa: N803 (LangChain's name)
    *,
    yes: bool = False,
) -> Outcome:
    """Write what `Neo4jGraph.add_graph_documents` would, less the facts that do not stand.

    Each document is a source, named by the `source` or else the `id` of its metadata.
    """
    extractions = [_extraction(each, include_source, baseEntityLabel) for each in graph_documents]
    unique = (_BASE, "id") if baseEntityLabel else None
    return ingest_extracted(guard.keeper, extractions, "LangChain", yes=yes, unique=unique)


def _extraction(document: "GraphDocument", include_source: bool, based: bool) -> Extraction:
    nodes: list[Node] = []
    places: dict[tuple[str, object], int] = {}

    def add(node: Any, *, listed: bool) -> int:
        """A node that is only an end of a relationship gives no properties."""
        label = node.type.replace("`", "")
        identity = _BASE if based else label, node.id
        if listed or identity not in places:
            places[identity] = len(nodes)
            labels = (label,) if not based else (_BASE, label) if listed else (_BASE,)
            properties = {**(node.properties if listed else {}), "id": node.id}
            nodes.append(Node(labels, properties, "id", overwrites=based))
        return places[identity]

    mentioned = [add(node, listed=True) for node in document.nodes]
    text = document.source.page_content if document.source and include_source else ""
    edges = [
        Edge(
            add(each.source, listed=False),
            each.type.replace(" ", "_").upper().replace("`", ""),
            add(each.target, listed=False),
            each.properties,
            text,
        )
        for each in document.relationships
    ]
    if document.source is None:
        if include_source:
            raise InputError("include_source is set, but a document has no source")
        return Extraction(nodes, edges, None)
    about = document.source.metadata
    digest = md5(document.source.page_content.encode(errors="replace"), usedforsecurity=False)
    name = about.get("id") or digest.hexdigest()
    if include_source:
        edges += [Edge(len(nodes), "MENTIONS", place) for place in mentioned]
        properties = {"text": text, **about, "id": name}
        nodes.append(Node(("Document",), properties, "id", overwrites=True, is_entity=False))
    source = about.get("source") or about.get("id") or document.source.id or name
    return Extraction(nodes, edges, str(source), about)

"""A guarded writer for neo4j-graphrag's pipelines."""

import asyncio
from collections import Counter
from hashlib import blake2b

from neo4j_graphrag.components.kg_writer import KGWriter, KGWriterModel
from neo4j_graphrag.components.types import LexicalGraphConfig, Neo4jGraph, Neo4jNode
from pydantic import validate_call

from kgguard.extraction import Edge, Extraction, Node
from kgguard.guard.extracted import ingest_extracted
from kgguard.guard.guard import Guard
from kgguard.stores.neo4j.nodes import ID

_UNNAMED = "document.txt"  # the path that its pipeline gives to every text that has none


class GuardedWriter(KGWriter):
    """Writes what `Neo4jWriter` and then the default resolver would, less the facts that do not
    stand. The document is the source. A failure is raised, so that no pipeline goes past it."""

    def __init__(self, guard: Guard, *, yes: bool = False) -> None:
        self._guard, self._yes = guard, yes

    @validate_call
    async def run(
        self,
        graph: Neo4jGraph,
        lexical_graph_config: LexicalGraphConfig = LexicalGraphConfig(),  # noqa: B008
    ) -> KGWriterModel:
        keeper, extraction = self._guard.keeper, _extraction(graph, lexical_graph_config)
        done = await asyncio.to_thread(
            ingest_extracted, keeper, [extraction], "neo4j-graphrag", yes=self._yes
        )
        statistics = {
            "node_count": len(graph.nodes),
            "relationship_count": len(graph.relationships),
            "nodes_per_label": dict(Counter(each.label for each in graph.nodes)),
            "rel_per_type": dict(Counter(each.type for each in graph.relationships)),
        }
        metadata = {"statistics": statistics, "run": done.run, "decisions": dict(done.decisions)}
        return KGWriterModel(status="SUCCESS", metadata=metadata)


def _extraction(graph: Neo4jGraph, lexical: LexicalGraphConfig) -> Extraction:
    """An edge that lacks one of its nodes is left out, as `Neo4jWriter` leaves it."""
    places = {node.id: place for place, node in enumerate(graph.nodes)}
    chunks = {
        node.id: str(node.properties.get(lexical.chunk_text_property, ""))
        for node in graph.nodes
        if node.label == lexical.chunk_node_label
    }
    texts = {
        each.start_node_id: chunks.get(each.end_node_id, "")
        for each in graph.relationships
        if each.type == lexical.node_to_chunk_relationship_type
    }
    edges = [
        Edge(
            places[each.start_node_id],
            each.type,
            places[each.end_node_id],
            {**each.properties, **each.embedding_properties},
            texts.get(each.start_node_id, ""),
        )
        for each in graph.relationships
        if each.start_node_id in places and each.end_node_id in places
    ]
    documents = (node for node in graph.nodes if node.label == lexical.document_node_label)
    about = next((node.properties for node in documents), {})
    source = str(about.get("path") or _UNNAMED)
    if source == _UNNAMED:
        text = "\n".join(chunks.values()).encode(errors="replace")
        source = blake2b(text, digest_size=8).hexdigest() if text else ""
    nodes = [_node(each, lexical) for each in graph.nodes]
    if source:
        _give_keys(nodes, source, lexical.document_node_label)
    return Extraction(nodes, edges, source or None, about)


def _give_keys(nodes: list[Node], source: str, of_document: str) -> None:
    """A node with no name gets a key by which the same document finds it again."""
    seen = Counter[str]()
    for node in (each for each in nodes if not each.key):
        label = node.labels[0]
        own = {k: v for k, v in node.properties.items() if not isinstance(v, list)}  # no vectors
        seen[said := ascii([source, label, label == of_document or sorted(own.items())])] += 1
        digest = blake2b(f"{said}{seen[said]}".encode(), digest_size=8).hexdigest()
        node.key, node.properties = ID, {**node.properties, ID: f"{label[:100]}#{digest}"}


def _node(node: Neo4jNode, lexical: LexicalGraphConfig) -> Node:
    properties = {**node.properties, **node.embedding_properties}
    if node.label in lexical.lexical_graph_node_labels:
        return Node((node.label, "__KGBuilder__"), properties, is_entity=False)
    name = properties.get("name")
    key = "name" if type(name) in (str, int) and name != "" else None
    return Node((node.label, "__Entity__", "__KGBuilder__"), properties, key)

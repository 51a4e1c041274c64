"""Extractions: what an LLM extractor made of one document."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from msgspec import Struct


class Node(Struct, gc=False):
    """It is the graph's node that has its first label and its key's value, or else a new one."""

    labels: tuple[str, ...]
    properties: Mapping[str, Any]
    key: str | None = None
    overwrites: bool = False  # its properties replace those that the graph's node has
    is_entity: bool = True  # and not the document, or a part of it


class Edge(Struct, gc=False):
    """Between two of an extraction's nodes, by their places."""

    start: int
    type: str
    end: int
    properties: Mapping[str, Any] = {}
    text: str = ""  # in which it was found


class Extraction(Struct, gc=False):
    """Edges between entities are claims. The others say where in the text those come from."""

    nodes: Sequence[Node]
    edges: Sequence[Edge]
    source: str | None
    about: Mapping[str, Any] = {}  # the document's metadata, which may say when it was written

    def is_claim(self, edge: Edge, ignored: Container[str]) -> bool:
        ends = self.nodes[edge.start], self.nodes[edge.end]
        return ends[0].is_entity and ends[1].is_entity and edge.type not in ignored

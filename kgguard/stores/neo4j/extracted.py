"""Writes the part of extractions that is no claim: nodes, and the edges to their documents."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from typing import Any

from kgguard.cypher import query
from kgguard.errors import ConfigError
from kgguard.extraction import Extraction, Node
from kgguard.stores.neo4j.connection import Ask, require_same
from kgguard.stores.neo4j.nodes import Nodes


def put_extracted(
    ask: Ask,
    nodes: Nodes,
    extractions: Sequence[Extraction],
    is_claim: Callable[[str], bool],
    ignored: Container[str],
) -> tuple[list[list[str]], bool]:
    """The names of each extraction's entities, and whether any node is new. The properties of an
    entity for which `is_claim` holds are left out."""
    merged: dict[Hashable, Node] = {}
    identities = [[_merge(merged, node, is_claim) for node in each.nodes] for each in extractions]
    rows = _existing(nodes, merged)
    _update(ask, [(rows[each], merged[each]) for each in rows])
    if new := [each for each in merged if each not in rows]:
        given = [[merged[each].labels, merged[each].properties] for each in new]
        made = dict(ask(query("graph/create_labelled_nodes"), rows=given, keys=nodes.keys))
        rows |= {each: made[place] for place, each in enumerate(new)}
    nodes.meet_new([rows[each] for each in new if merged[each].is_entity or merged[each].key])
    links = defaultdict(list)
    for extraction, own in zip(extractions, identities, strict=True):
        for edge in extraction.edges:
            if not extraction.is_claim(edge, ignored):
                ends = rows[own[edge.start]][0], rows[own[edge.end]][0]
                links[edge.type].append([*ends, edge.properties])
    for kind, some in links.items():
        require_same(ask(query("graph/merge_edges", TYPE=kind), rows=some), len(some))
    return [[nodes.names.get(rows[each][0], "") for each in own] for own in identities], bool(new)


def _merge(merged: dict[Hashable, Node], node: Node, is_claim: Callable[[str], bool]) -> Hashable:
    identity = (node.labels[0], node.key, node.properties[node.key]) if node.key else len(merged)
    properties = {
        key: value
        for key, value in node.properties.items()
        if key == node.key
        or not (value is None or key.startswith("kgguard_") or (node.is_entity and is_claim(key)))
    }
    if old := merged.get(identity):
        both = (old.properties, properties) if node.overwrites else (properties, old.properties)
        old.properties = {**both[0], **both[1]}
        old.labels += tuple(label for label in node.labels if label not in old.labels)
    else:
        merged[identity] = Node(node.labels, properties, node.key, node.overwrites, node.is_entity)
    return identity


def _existing(nodes: Nodes, merged: dict[Hashable, Node]) -> dict[Hashable, Sequence[Any]]:
    keyed = {each: (node, node.key) for each, node in merged.items() if node.key}
    for label, key in {(node.labels[0], key) for node, key in keyed.values()}:
        if key not in nodes.keys:
            raise ConfigError(f"the extractor names nodes by {key}; add that to [graph] key")
        nodes.cover(label, key)
    having = nodes.having({str(node.properties[key]) for node, key in keyed.values()})
    found = {}
    for identity, (node, key) in keyed.items():
        value, place = node.properties[key], nodes.keys.index(key)
        for row in having[str(value)]:
            if node.labels[0] in row[2] and row[1][place] == value:
                found[identity] = row
                break
    return found


def _update(ask: Ask, pairs: list[tuple[Sequence[Any], Node]]) -> None:
    rows = [
        [row[0], node.labels, node.properties, node.overwrites]
        for row, node in pairs
        if len(node.properties) > 1 or not set(node.labels).issubset(row[2])
    ]
    if rows:
        require_same(ask(query("graph/update_nodes"), rows=rows), len(rows))

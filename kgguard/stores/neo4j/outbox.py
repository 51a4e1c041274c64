"""Reads the events that the trigger leaves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import msgspec

from kgguard.cypher import query
from kgguard.stores.neo4j.connection import Ask
from kgguard.stores.neo4j.nodes import ID
from kgguard.stores.protocol import Layout


class _Event(msgspec.Struct):
    """The lists run side by side. An edge is "" where a node's property changed."""

    at: int
    nodes: list[str]
    predicates: list[str]
    edges: list[str]
    olds: list[str]


@dataclass
class Changes:
    """What some events say, with nodes as element ids."""

    events: int = 0
    touched: set[tuple[str, str]] = field(default_factory=set)  # a node and a predicate
    written: dict[str, int] = field(default_factory=dict)  # `News.written`
    renamed: set[str] = field(default_factory=set)  # they lost a key, or were deleted
    former: set[str] = field(default_factory=set)  # the values of those keys
    lost_ids: dict[str, str] = field(default_factory=dict)  # the `kgguard_id` that a node had


def take_events(ask: Ask, layout: Layout, most: int, *, delete: bool) -> Changes:
    """At least one event, if there is any, and no more once they hold `most` changes."""
    oldest = ask(query("plugin/oldest_events"), most=most)
    oldest = oldest or ask(query("plugin/undated_events"), most=most)
    before = accumulate((size if type(size) is int else 1 for _, size in oldest), initial=0)
    ids = [event for (event, _), count in zip(oldest, before, strict=False) if count < most]
    changes = Changes(len(ids))
    if not ids:
        return changes
    for event in _well_formed(ask(query("plugin/events"), ids=ids)):
        for node, name, edge, old in zip(
            event.nodes, event.predicates, event.edges, event.olds, strict=False
        ):
            if edge or layout.reads(name):
                changes.touched.add((node, name))
                changes.written[edge or f"{node}/{name}"] = event.at
            if old:
                changes.renamed.add(node)
                changes.former.add(old)
                if name == ID:
                    changes.lost_ids[node] = old
    if delete:
        ask(query("plugin/delete_events"), ids=ids)
    return changes


def _well_formed(events: list[Mapping[str, Any]]) -> Iterator[_Event]:
    """The trigger wrote no other, and the scan finds whatever they may have been about."""
    for event in events:
        try:
            yield msgspec.convert(event, _Event)
        except msgspec.ValidationError:
            continue

"""Reads the part of a graph that may hold a conflict, found with the queries in cypher/detect.

Slots are read whole. Where a later start may close a fact, all that take part are read too, so the
core finds no conflict in the part that it would not find in the whole.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from kgguard.background import Background
from kgguard.cypher import query
from kgguard.detect.exact import HORIZON
from kgguard.ledger.links import Links
from kgguard.rulebook import Rulebook, match_rules
from kgguard.rules import Before, Range
from kgguard.statements import Slot, Statement
from kgguard.stores.neo4j.connection import Ask
from kgguard.stores.neo4j.lookups import Lookups, is_ledger
from kgguard.stores.neo4j.nodes import Nodes
from kgguard.stores.neo4j.plain import ISO, OF_TYPE, OWN_KEY
from kgguard.stores.neo4j.probes import Probe, probes, whole
from kgguard.stores.neo4j.reading import GraphReader
from kgguard.stores.protocol import Layout, Snapshot
from kgguard.time import DAY
from kgguard.values.reader import ValueReader
from kgguard.values.words import fold

Place = tuple[str, str]
"""A slot, with its node's element id for a subject."""

_BATCH = 20_000  # nodes; their statements come as one row, which the server holds in memory
_MOST_PROBES = 100  # each is planned by itself, and passes over all the nodes
_STAND_INS = ("source", "valid_from", "valid_to", "observed_at")


def read_suspects(ask: Ask, layout: Layout) -> Snapshot | None:
    """None where it takes the whole graph: to suggest rules, to tell which names are one, or
    where an edge's type is not its predicate. None too where that is quicker than the probes."""
    config = layout.config
    # Cypher would take a placeholder such as 1900-01-01 for a date.
    dated = any(re.match("[12][0-9]{3}", text) for text in config.missing)
    if not config.rules or config.aliases or dated or "predicate" in config.graph:
        return None
    search = _Search(ask, layout)
    properties = list(filter(layout.reads, ask(query("graph/property_keys"))))
    census = search.rows("predicates", properties=properties)
    census = [row for row in census if row[0] not in config.ignore]
    predicates = {predicate for predicate, *_ in census}
    rulebook, links = match_rules(config, predicates), Links(config, predicates)
    if rulebook.same_as or len(list(probes(rulebook))) > _MOST_PROBES:
        return None
    edges = {predicate for predicate, form, *_ in census if form == "edge"}
    suspects = set(search.suspects(rulebook, edges))
    suspects |= {(node, other) for node, name in suspects for other in links.siblings[name]}
    suspects.update(search.found(map(whole, links.background & predicates)))
    # The summary notes each misspelt predicate and source of which it sees a claim.
    suspects.update((node, name) for name, _, _, node in census if not config.mentions(name))
    search.read(suspects.union(search.misspelt_sources()))
    search.read(search.found(search.other_spellings(rulebook, links.inverse & predicates)))
    read = sum(1 + len(each.also) for slot in search.statements.values() for each in slot)
    unread = max(0, sum(claims for _, _, claims, _ in census) - read)
    return Snapshot(search.statements, search.nodes.naming(), None, predicates, unread)


class _Search:
    def __init__(self, ask: Ask, layout: Layout) -> None:
        self._ask, self._layout, self._lookups = ask, layout, Lookups()
        self.nodes = Nodes(ask, layout, self._lookups)
        self.statements: dict[Slot, list[Statement]] = {}
        self._reader = GraphReader(layout, self.nodes)
        self._read: set[Place] = set()
        horizon = time.strftime("%Y-%m-%d", time.gmtime(time.time() + HORIZON - 2 * DAY))
        self._values = {"keys": self.nodes.keys, "iso": ISO, "horizon": horizon}

    def rows(self, name: str, /, *of: str, **values: Any) -> list[list[Any]]:
        names = {each: self._layout.config.graph.get(each, each) for each in _STAND_INS}
        names.update(zip(("predicate", "other"), of, strict=False))
        return list(self._ask(query(f"detect/{name}", **names), **(self._values | values)))

    def found(self, some: Iterable[Probe]) -> Iterator[Place]:
        for name, predicates, values in some:
            for node, *_ in self.rows(name, *predicates, **values):
                yield from ((node, predicate) for predicate in predicates)

    def suspects(self, rulebook: Rulebook, edges: set[str]) -> Iterator[Place]:
        yield from self.found(probes(rulebook))
        rows = self.rows("bad_dates")
        valued = {name for name, reading in rulebook.readings.items() if reading.type in OF_TYPE}
        for rule in rulebook.rules:
            valued.update(rule.predicates if isinstance(rule, Before | Range) else ())
        if valued & edges:
            rows += self.rows("namesakes", predicates=sorted(valued))
        yield from ((node, predicate) for node, _, predicate, *_ in rows)

    def misspelt_sources(self) -> Iterator[Place]:
        trust = self._layout.config.trust
        near = set(map(_letters, trust))
        for source, node, predicate in self.rows("sources") if trust else ():
            if str(source) not in trust and _letters(str(source)) in near:
                yield node, predicate

    def other_spellings(self, rulebook: Rulebook, predicates: set[str]) -> Iterator[Probe]:
        """Finds who else holds the values that were read and that Cypher could not compare."""
        for name in sorted(predicates):
            reader = ValueReader(name, rulebook, Background())
            if not (plain := OWN_KEY.get(reader.reading.type)):
                continue
            said = (s.said for slot, its in self.statements.items() if slot[1] == name for s in its)
            keys = {
                value.key.lower()
                for each in said
                for value in reader.read(each.object, each.spelled, each.datatype)
            }
            if keys:
                values = {"plain": plain, "most": 2**62, "also": list(keys)}
                yield Probe("too_many_subjects", (name,), values)

    def read(self, places: Iterable[Place]) -> None:
        """Add slots to `statements`."""
        wanted = defaultdict(list)
        for node, predicate in sorted(set(places) - self._read):
            wanted[node].append(predicate)
            self._read.add((node, predicate))
        ids, nodes, reads = list(wanted), self.nodes, self._layout.reads
        if not self._lookups.keys:  # a node's name depends on its namesakes, under any label
            self._lookups.refresh(self._ask, nodes.keys, [], 0)
        for first in range(0, len(ids), _BATCH):
            subjects = nodes.fetch(ids[first : first + _BATCH])
            rows = [[i, wanted[i], list(filter(reads, wanted[i]))] for i, *_ in subjects]
            cells = self._reader.cell_names
            found = self._ask(query("graph/statements"), rows=rows, keys=nodes.keys, cells=cells)
            objects = [edge[3:] for _, edges, _, _ in found for edge in edges]
            nodes.meet([*subjects, *(node for node in objects if not is_ledger(node[2]))])
            self.statements |= self._reader.statements(found)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))

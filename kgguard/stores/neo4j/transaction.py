"""A transaction on Neo4j. The methods are those of `protocol.Transaction`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b

from msgspec import json

from kgguard.cypher import query
from kgguard.extraction import Extraction
from kgguard.ledger.head import HEAD
from kgguard.ledger.pages import MERGED, Page, Record
from kgguard.statements import Edits, Slot, Statement
from kgguard.stores.neo4j import lookups
from kgguard.stores.neo4j.connection import Ask
from kgguard.stores.neo4j.edges import EdgeEditor
from kgguard.stores.neo4j.extracted import put_extracted
from kgguard.stores.neo4j.kept import read_kept
from kgguard.stores.neo4j.lookups import Lookups, is_ledger
from kgguard.stores.neo4j.nodes import Nodes, keys_of
from kgguard.stores.neo4j.outbox import take_events
from kgguard.stores.neo4j.properties import PropertyEditor
from kgguard.stores.neo4j.reading import GraphReader
from kgguard.stores.protocol import Layout, Naming, News, Saved


class Neo4jTransaction:
    layout: Layout

    def __init__(self, ask: Ask, *, write: bool) -> None:
        self._ask, self._write = ask, write
        if write:
            ask(query("ledger/lock"))
        [[self._labels, self._size, items]] = ask(query("ledger/begin"), keys=[HEAD, lookups.ITEM])
        self._first: dict[str, bytes | None] = {HEAD: None, lookups.ITEM: None} | dict(items)
        self.lookups = json.decode(self._first[lookups.ITEM] or b"{}", type=Lookups)
        self._page_nodes: dict[Slot, str] = {}
        self._named: list[str] = []

    @cached_property
    def nodes(self) -> Nodes:
        self.lookups.refresh(self._ask, keys_of(self.layout), self._labels, self._size)
        return Nodes(self._ask, self.layout, self.lookups)

    @cached_property
    def reader(self) -> GraphReader:
        return GraphReader(self.layout, self.nodes)

    def get(self, key: str) -> bytes | None:
        if key in self._first:
            return self._first[key]
        return next(iter(self._ask(query("ledger/get_item"), key=key)), None)

    def items(self, prefix: str) -> list[tuple[str, bytes]]:
        return sorted(map(tuple, self._ask(query("ledger/items"), prefix=prefix)))

    def put(self, items: Mapping[str, bytes]) -> None:
        items = {**items, lookups.ITEM: json.encode(self.lookups, order="sorted")}
        rows = [[key, data] for key, data in items.items() if data != self._first.get(key)]
        self._first.update((key, data) for key, data in items.items() if key in self._first)
        self._ask(query("ledger/put_items"), rows=rows)

    def pages(self, slots: Collection[Slot]) -> dict[Slot, bytes]:
        return self._pages(list(_by_subject(slots).items()))

    def subject_pages(self, subjects: Collection[str]) -> dict[Slot, bytes]:
        return self._pages([(subject, None) for subject in subjects])

    def _pages(self, rows: Sequence[tuple[str, list[str] | None]]) -> dict[Slot, bytes]:
        found = self._ask(query("ledger/pages"), rows=rows) if rows else []
        self._page_nodes.update(((s, p), node) for s, p, _, node in found)
        return {(subject, predicate): page.encode() for subject, predicate, page, _ in found}

    def save(self, pages: Sequence[Saved]) -> None:
        if not pages:
            return
        self._named += self.nodes.write_names()
        if new := [[*p.slot, p.data.decode(), _lines(p.page)] for p in pages if p.new]:
            self._ask(query("ledger/create_pages"), rows=new)
        nodes = self._page_nodes
        if old := [[nodes[p.slot], p.data.decode(), _lines(p.page)] for p in pages if not p.new]:
            self._ask(query("ledger/update_pages"), rows=old)
        if lost := [_entry(tag, each.slot) for each in pages for tag in each.untagged]:
            self._ask(query("ledger/delete_tags"), entries=lost)
        if gained := [[_entry(tag, p.slot), tag, *p.slot] for p in pages for tag in p.tagged]:
            self._ask(query("ledger/create_tags"), rows=gained)

    def tagged(self, tags: Collection[str]) -> set[Slot]:
        return set(map(tuple, self._ask(query("ledger/tagged"), tags=list(tags)) if tags else ()))

    def slots_of(self, subjects: Collection[str]) -> set[Slot]:
        self.nodes.find(subjects)
        ids = self.nodes.ids
        there = self.slots_at([ids[subject] for subject in subjects if subject in ids])
        return there.union(self.subject_pages(subjects))

    def slots_at(self, places: Sequence[str]) -> set[Slot]:
        nodes, reads = self.nodes, self.layout.reads
        rows = (
            self._ask(query("graph/predicates_of"), ids=places, keys=nodes.keys) if places else []
        )
        found = [
            (node, predicates)
            for node, types, keys in rows
            if not is_ledger(node[2]) and (predicates := [*types, *filter(reads, keys)])
        ]
        nodes.meet(node for node, _ in found)
        return {(nodes.names[node[0]], each) for node, predicates in found for each in predicates}

    def entities(self, names: Collection[str]) -> dict[str, str]:
        return self.nodes.meant_by(names)

    def labelled(self, label: str) -> list[str]:
        return sorted({self.nodes.names[node[0]] for node in self.nodes.known_as(label)} - {label})

    def labels(self, entities: Collection[str]) -> dict[str, str]:
        return self.nodes.labels(entities)

    def absent(self, entities: Collection[str]) -> set[str]:
        self.nodes.find(entities)
        return {entity for entity in entities if entity not in self.nodes.ids}

    def statements(self, slots: Collection[Slot]) -> dict[Slot, list[Statement]]:
        nodes, wanted = self.nodes, _by_subject(slots)
        nodes.find(wanted)
        rows = [
            [nodes.ids[subject], predicates, list(filter(self.layout.reads, predicates))]
            for subject, predicates in wanted.items()
            if subject in nodes.ids
        ]
        if not rows:
            return {}
        cells = self.reader.cell_names
        found = self._ask(query("graph/statements"), rows=rows, keys=nodes.keys, cells=cells)
        nodes.meet(edge[3:] for _, edges, _, _ in found for edge in edges)
        return self.reader.statements(found)

    def pointing_at(self, values: Collection[tuple[str, str]]) -> set[Slot]:
        self.nodes.find(value for _, value in values)
        ids, found = self.nodes.ids, set()
        for predicate, names in _by_subject(values).items():
            found |= self._incoming([ids[name] for name in names if name in ids], predicate)
        return found

    def _incoming(self, ids: list[str], predicate: str = "") -> set[Slot]:
        text, nodes = query("graph/pointing_at", TYPE=predicate), self.nodes
        rows = self._ask(text, ids=ids, keys=nodes.keys) if ids else []
        nodes.meet(node for node, _ in rows)
        return {(nodes.names[node[0]], name) for node, name in rows}

    def count(self, predicate: str) -> int:
        edges = int(self._ask(query("graph/count_edges", TYPE=predicate)))
        return edges or int(self._ask(query("graph/count_properties"), key=predicate))

    def edit(self, edits: Edits) -> None:
        self.nodes.make({each.slot[0] for each in edits.additions})
        kept = read_kept(self._ask, edits)
        # Properties go first: a value that finds no room in one becomes an edge.
        PropertyEditor(self._ask, self.nodes, self.reader, kept).carry_out(edits)
        EdgeEditor(self._ask, self.nodes, self.reader, kept).carry_out(edits)

    def put_extracted(
        self, extractions: Sequence[Extraction], is_claim: Callable[[str], bool]
    ) -> tuple[list[list[str]], bool]:
        """Only Neo4j has this."""
        return put_extracted(
            self._ask, self.nodes, extractions, is_claim, self.layout.config.ignore
        )

    def news(self, most: int) -> News:
        changes, nodes = take_events(self._ask, self.layout, most, delete=self._write), self.nodes
        alive = nodes.fetch({node for node, _ in changes.touched} | changes.renamed)
        # `SET n = $properties` takes the kgguard_id away, and leaves the node the same node.
        wiped = [node for node in alive if node[0] in changes.lost_ids and node[1][0] is None]
        for node in wiped:
            node[1][0] = changes.lost_ids[node[0]]
        nodes.adopt(wiped)
        nodes.meet(alive)
        names = nodes.names
        slots = {(names[node], predicate) for node, predicate in changes.touched if node in names}
        slots.update(self.subject_pages(changes.former))
        if renamed := [node[0] for node in alive if node[0] in changes.renamed and not node[1][0]]:
            slots |= self.slots_at(renamed) | self._incoming(renamed)
        if wiped and self._write:
            nodes.write_names()
        return News(changes.events, slots, changes.written)

    def naming(self) -> Naming:
        return self.nodes.naming()

    def traces(self) -> dict[str, list[str]]:
        made = self.nodes.made if "nodes" in vars(self) else []
        return {kind: names for kind, names in (("made", made), ("named", self._named)) if names}

    def remove_traces(self, traces: Mapping[str, list[str]]) -> None:
        self.nodes.find(name for names in traces.values() for name in names)
        ids = self.nodes.ids
        named, made = ([ids[n] for n in traces.get(k, ()) if n in ids] for k in ("named", "made"))
        self._ask(query("graph/name_nodes"), rows=[[node, None] for node in named])
        self._ask(query("graph/delete_bare_nodes"), ids=made)

    def erase(self, entity: str, slots: Mapping[Slot, Page], kept: Collection[str]) -> bool:
        known = self.nodes.erase(entity)
        entries = [_entry(tag, slot) for slot, page in slots.items() for tag in page.tags]
        self._ask(query("ledger/delete_pages"), slots=list(slots))
        self._ask(query("ledger/delete_tags"), entries=entries)
        self._ask(query("ledger/delete_kept"), names=list(kept))
        self._ask(query("plugin/forget_name"), name=entity)
        return known


def _by_subject(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for first, second in pairs:
        grouped[first].append(second)
    return grouped


def _entry(tag: str, slot: Slot) -> str:
    return blake2b("\0".join((tag, *slot)).encode(), digest_size=12).hexdigest()


def _lines(page: Page) -> str:
    """`KgguardSlot.facts`, which plain Cypher can split where it cannot parse JSON. Neo4j writes
    one text much faster than a list of them."""
    return "\n".join([_line(page, fact) for fact in page.facts if fact.now.status != MERGED])


def _line(page: Page, fact: Record) -> str:
    now = fact.now
    sources = {page.entries[place].said.source or "": 0 for place in fact.entries + fact.vaguer}
    fields = (
        fact.id,
        fact.object,
        now.status,
        str(now.confidence),
        now.valid_from or "",
        now.valid_to or "",
        str(now.run),
        fact.by or "",
        now.reason,
        *sources,
    )
    line = "\t".join(fields)
    if line.count("\t") >= len(fields):
        line = "\t".join(field.replace("\t", " ") for field in fields)
    return line.replace("\n", " ")

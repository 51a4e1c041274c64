"""A transaction on an endpoint: it reads at once, and sends all its writes in one request.

The methods are those of `protocol.Transaction`.
"""

import time
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar
from uuid import uuid4

from msgspec import json
from msgspec.structs import replace

from kgguard.chunks import chunks
from kgguard.claims import NODE
from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.rdf.reifiers import KGGUARD, LEDGER, TAKEN
from kgguard.ledger.pages import Page, decode_page
from kgguard.names import RDFS, expand
from kgguard.statements import Edits, Said, Slot, Statement
from kgguard.stores.protocol import Layout, Naming, News, Saved
from kgguard.stores.sparql import erasing, provenance
from kgguard.stores.sparql.editing import Editor
from kgguard.stores.sparql.endpoint import Endpoint
from kgguard.stores.sparql.patterns import Patterns
from kgguard.stores.sparql.reading import Place, QuadReader
from kgguard.stores.sparql.terms import BLANK, INBOX, iri_for, literal, name_for, values

Item = TypeVar("Item")

_SLOTS = f"?slot <{KGGUARD}slotOf> ?s ; <{KGGUARD}slotFor> ?p"
_PAGES = f"{_SLOTS} ; <{KGGUARD}page> ?page"
_ITEMS = f"?i <{KGGUARD}item> ?d"

_ITEM = KGGUARD + "item:"
_AT_ONCE = 2000  # values in a query
_WAITS = (0, 0.5, 1, 2, 4)  # seconds; an update whose reply was lost may still be running


def in_ledger(pattern: str) -> str:
    return f"GRAPH <{LEDGER}> {{ {pattern} }}"


def _chunks(items: Collection[Item]) -> Iterator[list[Item]]:
    return chunks(items, _AT_ONCE)


class SparqlTransaction:
    layout: Layout

    def __init__(self, endpoint: Endpoint, *, write: bool) -> None:
        self._endpoint, self._write = endpoint, write
        self._pages: dict[Slot, bytes] = {}  # these two as read
        self._statements: dict[Slot, list[Statement]] = {}
        self._items: dict[str, bytes | None] = {}  # to be written; None deletes
        self._stale: list[str] = []  # ledger triples to delete, and to insert
        self._fresh: list[str] = []
        self._operations: list[str] = []  # on the user's graphs
        self._erased: set[str] = set()

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.of(self._endpoint)

    @cached_property
    def _reader(self) -> QuadReader:
        return QuadReader(self.layout.config)

    def _read_items(self, pattern: str) -> dict[str, bytes]:
        rows = self._endpoint.select("?i ?d", in_ledger(pattern))
        texts = {iri.removeprefix(_ITEM): text for iri, text in rows}
        return {k: b64decode(t) if k.startswith("model/") else t.encode() for k, t in texts.items()}

    def _get(self, keys: Collection[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for some in _chunks(keys):
            listed = " ".join(f"<{_ITEM}{key}>" for key in some)
            found |= self._read_items(f"VALUES ?i {{ {listed} }} {_ITEMS}")
        return found

    def get(self, key: str) -> bytes | None:
        return self._get([key]).get(key)

    def items(self, prefix: str) -> list[tuple[str, bytes]]:
        start = literal(_ITEM + prefix)
        return sorted(self._read_items(f"{_ITEMS} FILTER(STRSTARTS(STR(?i), {start}))").items())

    def put(self, items: Mapping[str, bytes]) -> None:
        self._items |= items
        self._fresh += [provenance.run_triples(d) for k, d in items.items() if k.startswith("run/")]

    def pages(self, slots: Collection[Slot]) -> dict[Slot, bytes]:
        if len(slots) > _AT_ONCE:  # in a bulk load most are new, and subjects are fewer to ask for
            subjects = _chunks({subject for subject, _ in slots})
            paged = (in_ledger(f"{values('s', some)} {_SLOTS}") for some in subjects)
            slots = self._slots(paged).intersection(slots)
        by_iri = {provenance.slot_iri(slot): slot for slot in slots if slot[0] not in self._erased}
        found: dict[Slot, bytes] = {}
        for some in _chunks(by_iri):
            pattern = f"VALUES ?slot {{ <{'> <'.join(some)}> }} ?slot <{KGGUARD}page> ?page"
            rows = self._endpoint.select("?slot ?page", in_ledger(pattern))
            found |= {by_iri[iri]: page.encode() for iri, page in rows}
        self._pages |= found
        return found

    def subject_pages(self, subjects: Collection[str]) -> dict[Slot, bytes]:
        found: dict[Slot, bytes] = {}
        for some in _chunks(set(subjects) - self._erased):
            rows = self._endpoint.select("?s ?p ?page", in_ledger(f"{values('s', some)} {_PAGES}"))
            found |= {(name_for(s), name_for(p)): page.encode() for s, p, page in rows}
        self._pages |= found
        return found

    def _triples_of(self, slot: Slot) -> list[str]:
        data = self._pages[slot]
        return list(provenance.page_triples(slot, decode_page(data), data))

    def save(self, pages: Sequence[Saved]) -> None:
        for each in pages:
            new = provenance.page_triples(each.slot, each.page, each.data)
            if each.new:
                self._fresh += new
                continue
            before, after = set(self._triples_of(each.slot)), set(new)
            self._stale += before - after
            self._fresh += after - before

    def tagged(self, tags: Collection[str]) -> set[Slot]:
        slots = f"?slot <{KGGUARD}tag> ?tag . {_SLOTS}"
        listed = (" ".join(map(provenance.tag_literal, some)) for some in _chunks(tags))
        return self._slots(in_ledger(f"VALUES ?tag {{ {each} }} {slots}") for each in listed)

    def _slots(self, patterns: Iterator[str]) -> set[Slot]:
        distinct = (
            f"SELECT DISTINCT ?s ?p {{ {{ {each} }} FILTER(isIRI(?s)) }}" for each in patterns
        )
        rows = (row for each in distinct for row in self._endpoint.select("?s ?p", each))
        return {(name_for(subject), name_for(predicate)) for subject, predicate in rows}

    def slots_of(self, subjects: Collection[str]) -> set[Slot]:
        return self.slots_at(list(subjects)).union(self.subject_pages(subjects))

    def slots_at(self, places: Sequence[str]) -> set[Slot]:
        return self._slots(self.patterns.claims(values("s", some)) for some in _chunks(places))

    def entities(self, names: Collection[str]) -> dict[str, str]:
        prefixes = self.layout.config.prefixes
        full = ((name, expand(name, prefixes)) for name in names if ":" in name)
        return {name: name_for(iri) for name, iri in full if iri != name}

    def labelled(self, label: str) -> list[str]:
        texts = (
            f"VALUES ?o {{ {literal(label)} {literal(label)}@en }} VALUES ?p {{ <{RDFS}label> }}"
        )
        return sorted(
            {s for s, _ in self._slots(iter([self.patterns.anywhere("?s ?p ?o", texts)]))}
        )

    def labels(self, entities: Collection[str]) -> dict[str, str]:
        return {}

    def absent(self, entities: Collection[str]) -> set[str]:
        return set()

    def statements(self, slots: Collection[Slot]) -> dict[Slot, list[Statement]]:
        found: dict[Slot, list[Statement]] = {}
        if len(slots) > _AT_ONCE:
            slots = self.slots_at(list({subject for subject, _ in slots})).intersection(slots)
        for some in _chunks([slot for slot in slots if slot[0] not in self._erased]):
            quads = self._endpoint.quads(self.patterns.slots(some))
            read = self._reader.statements(quads) if quads.height else {}
            found |= {slot: read[slot] for slot in some if slot in read}
        for slot, statements in found.items():
            _number_blank_nodes(slot, statements)
        self._statements |= found
        return found

    def pointing_at(self, values: Collection[tuple[str, str]]) -> set[Slot]:
        """Other literals than plain text are found once the scan has brought them to the ledger."""
        pairs = [
            f"(<{iri_for(predicate)}> {value})"
            for predicate, text in values
            for value in (f"<{iri_for(text)}>", literal(text))
        ]
        listed = (f"VALUES (?p ?o) {{ {' '.join(some)} }}" for some in _chunks(pairs))
        return self._slots(map(self.patterns.claims, listed))

    def count(self, predicate: str) -> int:
        claims = self.patterns.claims(values("p", [predicate]))
        counting = f"SELECT (COUNT(*) AS ?n) {{ SELECT DISTINCT ?s ?o ?g {{ {claims} }} }}"
        return int(self._endpoint.select("?n", counting)[0][0])

    def edit(self, edits: Edits) -> None:
        slots = {
            each.slot for part in (edits.removals, edits.changes, edits.additions) for each in part
        }
        read = (each.place for slot in slots for each in self._statements.get(slot, ()))
        editor = Editor(self.layout.config, self._reader, read)
        names = [name for each in edits.removals for name in each.copies]
        names += [each.kept for each in edits.additions if each.kept]
        kept = {key: json.decode(data, type=Place) for key, data in self._get(names).items()}
        if not kept.keys() >= set(names):
            raise StoreError(
                "a kept statement is missing from the ledger; restore it from a backup"
            )
        for removal in edits.removals:
            place = removal.statement.place
            editor.remove(place)
            same = (name for name in removal.copies if _alike(kept[name], place))
            removal.kept = next(same, f"kept/{uuid4().hex}")
            self._items[removal.kept] = json.encode(place)
        for change in edits.changes:
            editor.change(change)
        for addition in edits.additions:
            editor.add(addition, kept.get(addition.kept))
            self._items |= {addition.kept: None} if addition.kept else {}
        self._operations += editor.operations()

    def news(self, most: int) -> News:
        """The whole inbox moves to a graph that only kgguard writes, and is read from there."""
        taken, endpoint = f"GRAPH <{TAKEN}> {{ ?s ?p ?o }}", self._endpoint
        if not self._write:
            return News()
        if not endpoint.ask(taken):
            inbox = f"GRAPH <{INBOX}> {{ ?s ?p ?o }}"
            endpoint.update(f"DELETE {{ {inbox} }} INSERT {{ {taken} }} WHERE {{ {inbox} }}")
        quads, scope = endpoint.quads(taken), f"_:{uuid4().hex[:12]}-"
        self._operations.append(f"DROP SILENT GRAPH <{TAKEN}>")
        claims: defaultdict[Slot, list[Said]] = defaultdict(list)
        for (subject, predicate), statements in self._reader.statements(quads).items():
            for said in (statement.said for statement in statements):
                if said.datatype == NODE and said.object.startswith(BLANK):
                    said = replace(said, object=said.object.replace(BLANK, scope, 1))
                name = subject.replace(BLANK, scope, 1) if subject.startswith(BLANK) else subject
                claims[name, predicate].append(said)
        return News(quads.height, claims=claims)

    def naming(self) -> Naming:
        return Naming()

    def traces(self) -> dict[str, list[str]]:
        return {}

    def remove_traces(self, traces: Mapping[str, list[str]]) -> None:
        """RDF has no entities apart from its triples."""

    def erase(self, entity: str, slots: Mapping[Slot, Page], kept: Collection[str]) -> bool:
        found = erasing.mentions(self._endpoint, self.patterns, self.layout.config, entity)
        known = any(self._endpoint.ask(self.patterns.anywhere(each)) for each in found)
        self._operations += [operation for each in found for operation in erasing.deletions(each)]
        self._stale += [triple for slot in slots for triple in self._triples_of(slot)]
        self._items |= dict.fromkeys(kept)
        self._erased.add(entity)
        return known

    def commit(self) -> None:
        """The ledger goes first and a token last, which shows whether all of it was written."""
        if not (self._items or self._stale or self._fresh or self._operations):
            return
        token, fresh = literal(uuid4().hex), list(self._fresh)
        for key, data in self._items.items():
            if data is not None:
                text = b64encode(data) if key.startswith("model/") else data
                fresh.append(f"<{_ITEM}{key}> kg:item {literal(text.decode())} .")
        items, last = in_ledger(_ITEMS), f"<{LEDGER}> <{KGGUARD}commit>"
        listed = " ".join(f"<{_ITEM}{key}>" for key in self._items)
        operations = [
            f"DELETE {{ {items} }} WHERE {{ VALUES ?i {{ {listed} }} {items} }}",
            f"DELETE DATA {{ {in_ledger(' '.join(self._stale))} }}",
            f"INSERT DATA {{ {in_ledger(' '.join(fresh))} }}",
            *self._operations,
            f"DELETE WHERE {{ {in_ledger(f'{last} ?token')} }}",
            f"INSERT DATA {{ {in_ledger(f'{last} {token}')} }}",
        ]
        waits: Sequence[float] = _WAITS[:1]
        try:
            self._endpoint.update(provenance.PROLOGUE + " ;\n".join(operations))
        except UnreachableError:
            waits = _WAITS
        for wait in waits:
            time.sleep(wait)
            with suppress(UnreachableError):
                if self._endpoint.ask(in_ledger(f"{last} {token}")):
                    return
        raise UnreachableError(
            f"{self._endpoint.name} has not confirmed an update, which may yet be written; "
            "repeating the command doubles nothing"
        )


def _alike(one: Place, other: Place) -> bool:
    """Blank reifiers are alike whatever their labels."""
    names = {q.subject for p in (one, other) for q in p.details if not q.subject.startswith(BLANK)}
    return (one.handle, one.asserted) == (other.handle, other.asserted) and len(names) < 2


def _number_blank_nodes(slot: Slot, statements: list[Statement]) -> None:
    """Labels change from one request to the next, which must not look like an edit."""
    labels: dict[str, str] = {}
    for statement in statements:
        if statement.frozen:
            said, own = statement.said, provenance.slot_iri(slot)[-12:]
            if said.datatype == NODE and BLANK in said.object:
                said = replace(
                    said, object=labels.setdefault(said.object, f"{BLANK}{own}-{len(labels)}")
                )
            if said.source and said.source.startswith(BLANK):
                said = replace(said, source=None)
            statement.said, statement.handle = said, ""

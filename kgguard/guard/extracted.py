"""Ingests extractions: their nodes as they are, and their facts as their documents' claims."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from functools import lru_cache, partial
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from kgguard.claims import OPTIONAL
from kgguard.collector import collector_paused
from kgguard.errors import InputError, StoreError
from kgguard.extraction import Edge, Extraction, Node
from kgguard.formats.spelling import quoted
from kgguard.guard.ingest import assert_named, split_lists
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import MOST_CHANGES, Outcome, Run
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import LONGEST_NAME, Form, Said, Slot
from kgguard.stores.cells import CellReader, Cells, text_of
from kgguard.stores.neo4j.store import Neo4jStore
from kgguard.stores.neo4j.transaction import Neo4jTransaction

_LONGEST_EVIDENCE = 400  # characters
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{3}[.!?])\s+|(?<=\d[.!?])\s+|(?<=。)|\n\s*\n")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STORABLE = (str, int, float, date, time)

_Claim = tuple[Slot, Said, Form, dict[str, Any] | None]


@collector_paused()
def ingest_extracted(
    keeper: Keeper,
    extractions: Sequence[Extraction],
    note: str,
    *,
    yes: bool,
    unique: tuple[str, str] | None = None,
) -> Outcome:
    """One run, in which a document is written whole or not at all. All are checked first.

    `unique` is a label and a key on which the extractor would create a constraint.
    """
    if not isinstance(store := keeper.store, Neo4jStore):
        raise StoreError(f"{note} writes to Neo4j, and {store.name} is not that")
    for number, each in enumerate(extractions, 1):
        if problem := next(_problems(each), None):
            raise InputError(f"document {number}: {problem}")
    if unique:
        store.require_unique(*unique)
    run = Run(keeper, "ingest", note, yes)
    for batch in _batches(extractions):
        run.step(partial(_assert, batch))
    return run.finish()


def _problems(extraction: Extraction) -> Iterator[str]:
    """What Neo4j would refuse. A claim that waits would be refused only when it is accepted."""
    for node in extraction.nodes:
        if node.key and not 0 < len(str(node.properties[node.key])) <= LONGEST_NAME:
            yield f"a node's {node.key} is empty, or over {LONGEST_NAME:,} characters long"
        if any(label.startswith("Kgguard") for label in node.labels):
            yield "labels that start with Kgguard are the ledger's"
    names = {label for node in extraction.nodes for label in node.labels}
    for name in names.union(edge.type for edge in extraction.edges):
        if not 0 < len(name) <= LONGEST_NAME or "\0" in name:
            yield f"{quoted(name)} can be neither a label nor a relationship's type"
    parts: Sequence[Node | Edge] = [*extraction.nodes, *extraction.edges]
    for name, value in (item for part in parts for item in part.properties.items()):
        if not (name and _is_storable(value)):
            yield f"Neo4j cannot store the property {quoted(str(name))}: {quoted(repr(value))}"


def _is_storable(value: object) -> bool:
    if isinstance(value, list | tuple):
        kinds = {float if type(each) is int else type(each) for each in value}
        return len(kinds) <= 1 and all(
            isinstance(each, _STORABLE) and _is_storable(each) for each in value
        )
    if isinstance(value, int):
        return abs(value) < 2**63
    if isinstance(value, str):
        return value.isascii() or not _SURROGATE.search(value)
    return value is None or isinstance(value, _STORABLE)


def _batches(extractions: Sequence[Extraction]) -> Iterator[list[Extraction]]:
    batch, size = list[Extraction](), 0
    for each in extractions:
        if batch and size + len(each.edges) > MOST_CHANGES:
            yield batch
            batch, size = [], 0
        batch.append(each)
        size += len(each.edges) or 1
    if batch:
        yield batch


def _assert(extractions: list[Extraction], revision: Revision) -> WriteBack:
    transaction = revision.transaction
    assert isinstance(transaction, Neo4jTransaction)
    reader, keys = CellReader(revision.config, lambda text, _: text), transaction.nodes.keys

    def is_claim(key: str) -> bool:
        return key not in keys and transaction.layout.reads(key)

    names, revision.notable = transaction.put_extracted(extractions, is_claim)
    claims: list[_Claim] = []
    for extraction, own in zip(extractions, names, strict=True):
        said = _Saying(extraction, reader, revision.config.graph)
        for edge in extraction.edges:
            if extraction.is_claim(edge, revision.config.ignore):
                claims += said.of_edge(edge, own)
        for node, name in zip(extraction.nodes, own, strict=True):
            for key in filter(is_claim, node.properties) if node.is_entity else ():
                claims += said.of_property((name, key), node.properties[key])
    by_slot = defaultdict(list)
    for number, (slot, claim, _, _) in enumerate(claims):
        by_slot[slot].append((number, claim))
    revision.meet({predicate for _, predicate in by_slot})
    slots, rows = assert_named(revision, split_lists(revision, by_slot))
    for number, owners in rows.items():
        for slot, place in owners:
            entry, (_, _, form, properties) = revision.pages[slot].entries[place], claims[number]
            entry.form, entry.properties = entry.form or form, entry.properties or properties
    revision.decide(slots)
    return revision.write_back()


class _Saying:
    """A document's claims. They are read as the graph's own edges are, so a date that an extractor
    has garbled disputes its fact, and does not stop the batch."""

    def __init__(self, document: Extraction, reader: CellReader, graph: Mapping[str, str]) -> None:
        self._document, self._reader = document, reader
        self._cells = {graph.get(name, name): name for name in OPTIONAL}
        observed_at = document.about.get(graph.get("observed_at", "observed_at"))
        self._usual = Cells(source=document.source, observed_at=observed_at)

    def of_edge(self, edge: Edge, names: Sequence[str]) -> Iterator[_Claim]:
        cells, nodes = self._usual, self._document.nodes
        given = {
            key: to_builtins(value)
            for key, value in edge.properties.items()
            if value is not None and not key.startswith("kgguard_")
        }
        if edge.text:
            ends = (
                str(n.properties.get(n.key or "", "")) for n in (nodes[edge.start], nodes[edge.end])
            )
            cells = cells._replace(evidence=_passage(edge.text, *ends))
        if stated := {self._cells[key]: given[key] for key in given.keys() & self._cells.keys()}:
            cells = cells._replace(**stated)
        statement = self._reader.statement("", names[edge.end], cells, None)
        for said in (statement.said, *(replace(statement.said, source=s) for s in statement.also)):
            yield (names[edge.start], edge.type), said, "edge", given or None

    def of_property(self, slot: Slot, value: Any) -> Iterator[_Claim]:
        form: Form = "member" if isinstance(value, list | tuple) else "property"
        for each in value if form == "member" else [] if value is None else [value]:
            yield (
                slot,
                self._reader.statement("", text_of(each), self._usual, None).said,
                form,
                None,
            )


def _passage(text: str, subject: str, value: str) -> str | None:
    """The first sentence that names both, or else the value."""
    subject, value = subject.casefold(), value.casefold()
    naming = [each for each in _sentences(text) if _names(each[1], value)] if value else []
    found = next(
        (each for each in naming if _names(each[1], subject)), naming[0] if naming else None
    )
    if found is None:
        return None
    start = max(0, found[1].index(value) + len(value) - _LONGEST_EVIDENCE)
    return found[0][start : start + _LONGEST_EVIDENCE]


def _names(sentence: str, name: str) -> bool:
    """As a word of its own. The scripts from Thai on mostly have no spaces."""
    at = sentence.find(name) if name else -1
    while at >= 0:
        beside = sentence[max(at - 1, 0) : at] + sentence[at + len(name) : at + len(name) + 1]
        if not any(each.isalnum() and each < "\u0e00" for each in beside):
            return True
        at = sentence.find(name, at + 1)
    return False


@lru_cache(1)
def _sentences(text: str) -> list[tuple[str, str]]:
    sentences = (" ".join(each.split()) for each in _SENTENCE_END.split(text))
    return [(each, each.casefold()) for each in sentences]

"""What `audit` and `check` read: files, and stores, which they leave as they are."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import polars as pl
from msgspec import structs

from kgguard.audits.plan import SLOTS, claims_digest
from kgguard.claims import SCHEMA
from kgguard.config import Config
from kgguard.configuring import Configurable, RuleFiles, load_config
from kgguard.formats.files import Readable
from kgguard.formats.input import Input
from kgguard.graph import Graph, read_graph
from kgguard.ledger.entries import live
from kgguard.ledger.head import Head, read_head
from kgguard.ledger.pages import Page, decode_page
from kgguard.ledger.pins import Pins, same_rules
from kgguard.ledger.reconcile import needed, reconcile
from kgguard.ledger.records import answers_of, observed_at
from kgguard.ledger.rulings import opinions_of
from kgguard.statements import ON_NODES, Said, Slot, Statement
from kgguard.stores.address import is_endpoint, is_store, open_store, require_store
from kgguard.stores.protocol import Layout, Naming, Store


def read_inputs(
    readables: Sequence[Readable], config: Configurable, rules: RuleFiles, *, as_shown: bool
) -> Graph:
    """A store's claims are all that it has been told, or with `as_shown` those in its graph.

    With no config of the caller's, the first store's pinned one applies.
    """
    loaded, inputs = load_config(config, rules), list[Any](readables)
    with ExitStack() as stack:
        stores = []
        for place, each in enumerate(inputs):
            if loaded.select and is_endpoint(each):
                from kgguard.stores.sparql.select import read_select

                require_store(each)
                inputs[place] = read_select(each, loaded)
            elif is_store(each):
                require_store(each)
                store = stack.enter_context(closing(open_store(each)))
                with store.transaction(write=False) as transaction:
                    head = read_head(transaction)
                    pinned = Pins().config(transaction, head)
                if head.config and same_rules(loaded, Config()):
                    loaded = replace(pinned, columns=loaded.columns)
                stores.append((place, store, head, pinned))
        for place, store, head, pinned in stores:
            layout = Layout(loaded, head.ever_ruled(pinned), Naming(head.runs + 1))
            if not as_shown:
                inputs[place] = _told(store, layout, head)
            else:
                inputs[place] = _shown(store, layout, alone=len(inputs) == 1)
    return read_graph(inputs, loaded)


def _shown(store: Store, layout: Layout, *, alone: bool) -> Input:
    snapshot = store.suspects(layout) if alone else store.snapshot(layout)
    latest_wins = _latest_wins(layout.config, snapshot.statements)
    shown = [
        (slot, said, statement)
        for slot, statements in snapshot.statements.items()
        for statement in statements
        for said in _as_shown(statement, slot[1] in latest_wins)
    ]
    claims = _frame((slot, said) for slot, said, _ in shown)
    if snapshot.triples is not None:
        claims = pl.concat([claims, snapshot.triples], how="diagonal")
        claims = claims.with_columns(row=pl.row_index() + 1, cleaned=False)
    settled = {row for row, (_, _, each) in enumerate(shown, 1) if _is_settled(each)}
    if store.rdf:
        settled = _settled_members(store, layout.config, claims)
    read = Input(store.name, "store", claims, SLOTS.to_frame(), {}, settled=settled)
    return replace(read, predicates=snapshot.predicates, unread=snapshot.unread)


def _is_settled(statement: Statement) -> bool:
    """A property has no mark but that of a dispute."""
    return statement.mark.status != "disputed" if statement.mark else statement.form in ON_NODES


def _settled_members(store: Store, config: Config, claims: pl.DataFrame) -> set[int]:
    """The rows of sets' members that the ledger has as decided and in no dispute."""
    readings = ((name, config.reading(name)) for name in claims["predicate"].unique())
    members = claims.filter(pl.col("predicate").is_in([n for n, r in readings if r and r.lists]))
    with store.transaction(write=False) as transaction:
        pages = transaction.pages(set(members["subject", "predicate"].iter_rows()))
    settled = {
        (*slot, held.said.object)
        for slot, data in pages.items()
        for held in decode_page(data).statements
        if held.state == "in" and held.mark and held.mark.status != "disputed"
    }
    rows = members["row", "subject", "predicate", "object"].iter_rows()
    return {row for row, *triple in rows if tuple(triple) in settled}


def _as_shown(statement: Statement, latest_wins: bool) -> Iterator[Said]:
    said, mark = statement.said, statement.mark
    if mark and (mark.start or mark.end):
        if latest_wins and not said.valid_from:
            return  # only the ledger knows when it began
        start, end = mark.start or said.valid_from, mark.end or said.valid_to
        said = structs.replace(said, valid_from=start, valid_to=end)
    yield said
    yield from (structs.replace(said, source=source) for source in statement.also)


def _latest_wins(config: Config, slots: Iterable[Slot]) -> set[str]:
    """Those of the slots' predicates that have `latest_wins`."""
    predicates = {predicate for _, predicate in slots}
    return {
        name for name in predicates if (reading := config.reading(name)) and reading.latest_wins
    }


def _told(store: Store, layout: Layout, head: Head) -> Input:
    """The ledger's live claims, once its pages are brought up to date with the graph in memory."""
    pages = {slot: decode_page(data) for slot, data in store.all_pages()}
    graph, muted = store.snapshot(layout), frozenset(head.muted)
    moment = head.moment()
    absent = {entity for slot, page in pages.items() for entity in needed(slot, page)}
    absent = set() if graph.entities is None else absent.difference(graph.entities)
    for slot in graph.statements.keys() - pages.keys():
        pages[slot] = Page([], [], [], moment.run)
    slots, claims = sorted(pages), []
    latest_wins = _latest_wins(layout.config, slots)
    for slot in slots:
        page, wins = pages[slot], slot[1] in latest_wins
        reconcile(
            slot, page, graph.statements.get(slot, []), absent, {}, moment, every_sighting=wins
        )
        for _, entry in live(page, muted):
            seen = observed_at(entry, latest_wins=wins)
            claims.append((slot, structs.replace(entry.said, observed_at=seen)))
    nodes = graph.naming.nodes
    digests = [(*slot, claims_digest(pages[slot], muted), nodes.get(slot[0])) for slot in slots]
    return Input(
        store.name,
        "store",
        _frame(claims),
        pl.DataFrame(digests, SLOTS, orient="row"),
        {"salt": str(graph.naming.salt)},
        answers=answers_of(pages),
        opinions=opinions_of(pages.values()),
    )


def _frame(claims: Iterable[tuple[Slot, Said]]) -> pl.DataFrame:
    names = ("subject", "predicate", *Said.__struct_fields__)
    rows = [(*slot, *structs.astuple(said)) for slot, said in claims]
    frame = pl.DataFrame(rows, {name: SCHEMA[name] for name in names}, orient="row")
    return frame.with_row_index("row", 1).with_columns(cleaned=False).select(SCHEMA.names())

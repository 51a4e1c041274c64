"""`retract`: a source's claims stop counting, now and when it writes again."""

from collections.abc import Iterable

from msgspec import json

from kgguard.errors import InputError
from kgguard.formats.spelling import quoted
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, Work, batches
from kgguard.ledger.head import Head
from kgguard.ledger.pages import decode_page
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Slot
from kgguard.stores.protocol import Store, Transaction


def retract(keeper: Keeper, source: str, *, yes: bool) -> Outcome:
    """Repeating it finishes one that was interrupted."""
    if keeper.store.rdf:
        with keeper.reading() as (transaction, _):
            source = transaction.entities([source]).get(source, source)
    graph = keeper.store.snapshot(keeper.layout())
    slots = claimed_by(keeper.store, source) | {
        slot
        for slot, statements in graph.statements.items()
        if any(source in (each.said.source, *each.also) for each in statements)
    }
    if not slots:
        raise InputError(f"no claim in {keeper.store.name} has the source {quoted(source)}")

    def mute(transaction: Transaction, head: Head) -> dict[str, bytes]:
        head.muted = sorted({*head.muted, source})
        return keeper.offer_config(transaction, head)

    run = Run(keeper, "retract", source, yes, mute, graph.naming)
    works = list(map(reconsidering, batches(slots)))
    run.require_few_removals(works)
    for work in works:
        run.step(work)
    return run.finish()


def claimed_by(store: Store, source: str) -> set[Slot]:
    """The slots whose pages hold a claim of the source."""
    text = json.encode(source)
    return {
        slot
        for slot, data in store.all_pages()
        if text in data and any(e.said.source == source for e in decode_page(data).entries)
    }


def reconsidering(slots: Iterable[Slot], undoing: int = 0) -> Work:
    """The work of deciding slots whose claims count otherwise than they did."""

    def work(revision: Revision) -> WriteBack:
        revision.load(slots)
        for slot in slots:
            revision.changed.add(slot)
            revision.pages[slot].on_hold = False
        revision.decide(slots)
        return revision.write_back(undoing=undoing)

    return work

"""`erase`: destroys an entity, in the graph and in the ledger. It cannot be undone."""

from msgspec import json
from msgspec.structs import replace

from kgguard.errors import InputError
from kgguard.formats.spelling import quoted
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run
from kgguard.ledger.head import ASIDE, Touched, read_aside
from kgguard.ledger.pages import Decided, Entry, Page, decode_page
from kgguard.ledger.pins import Pins, model_items, stored_models
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.names import local_name
from kgguard.statements import Said, Slot


def erase(keeper: Keeper, name: str) -> Outcome:
    """It is one transaction. Whatever the entity's claims had defeated comes back."""
    with keeper.reading() as (transaction, _):
        known = transaction.slots_of([name])
        subject = name if known else transaction.entities([name]).get(name, name)
        naming = transaction.naming()
    # JSON writes a text alike wherever it stands, so this finds too many pages and never too few.
    text = json.encode(local_name(subject) or subject)[1:-1].lower()

    def mentioning() -> set[Slot]:
        pages = keeper.store.all_pages()
        return {slot for slot, data in pages if text in data.lower() and slot[0] != subject}

    def work(revision: Revision) -> WriteBack:
        slots = mentioning()
        revision.load(slots)
        kept = {slot: _scrub(revision.pages[slot], subject) for slot in slots}
        slots = {slot for slot in slots if kept[slot] is not None}
        pages = revision.transaction.subject_pages([subject])
        doomed = {slot: decode_page(data) for slot, data in pages.items()}
        names = [held.kept for page in doomed.values() for held in page.statements if held.kept]
        names += [name for slot in slots for name in kept[slot] or ()]
        if not (revision.transaction.erase(subject, doomed, names) or slots or pages):
            raise InputError(f"{keeper.store.name} holds nothing about {quoted(subject)}")
        _scrub_items(revision, subject)
        revision.notable = True
        revision.changed |= slots
        revision.decide(slots)
        return revision.write_back()

    run = Run(keeper, "erase", yes=True, naming=naming)
    run.step(work)
    keeper.pins = Pins()
    return run.finish()


def _scrub(page: Page, subject: str) -> list[str] | None:
    """Take the entity out of another subject's page. Returns the kept statements that must go
    with it, or None if the page does not name the entity."""
    name = local_name(subject) or subject

    def silent(decided: Decided) -> Decided:
        return replace(decided, reason="a rival was erased") if name in decided.reason else decided

    places = {p for p, entry in enumerate(page.entries) if entry.said.object.strip() == subject}
    rival = any(slot == subject for fact in page.facts for slot, _, _ in fact.rivals)
    named = any(
        fact.entity == subject or name in each.reason
        for fact in page.facts
        for each in (*fact.past, fact.now)
    )
    if not (places or rival or named or any(r.said.object == subject for r in page.replies)):
        return None
    for place in places:  # others refer to entries by position, so a blank one stays
        page.entries[place] = Entry(Said(""), 0, withdrawn=1)
    kept = [held.kept for held in page.statements if held.said.object == subject and held.kept]
    page.statements = [held for held in page.statements if held.said.object != subject]
    page.replies = tuple(reply for reply in page.replies if reply.said.object != subject)
    page.facts = [fact for fact in page.facts if fact.object.strip() != subject]
    for fact in page.facts:
        fact.now, fact.past = silent(fact.now), tuple(map(silent, fact.past))
        fact.entity = None if fact.entity == subject else fact.entity
    return kept


def _scrub_items(revision: Revision, subject: str) -> None:
    transaction, items = revision.transaction, revision.items
    text = json.encode(subject)
    for key, data in transaction.items("touched/"):
        if text in data:
            old = json.decode(data, type=Touched)
            traces = {
                kind: [n for n in names if n != subject] for kind, names in old.traces.items()
            }
            items[key] = json.encode(Touched([s for s in old.slots if s[0] != subject], traces))
    if aside := read_aside(transaction):
        items[ASIDE] = json.encode([each for each in aside if subject not in "".join(each)])
    for version, parts, model in stored_models(transaction):
        if (without := model.without(subject)) is not model:
            items |= dict.fromkeys(parts, b"") | model_items(without, version)

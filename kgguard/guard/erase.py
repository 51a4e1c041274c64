"""`erase`: destroys an entity, in the graph and in the ledger. It cannot be undone."""

import re
from unicodedata import normalize

from msgspec import json
from msgspec.structs import replace

from kgguard.claims import NODE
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
from kgguard.statements import ON_NODES, Said, Slot
from kgguard.stores.cells import measured


def erase(keeper: Keeper, name: str) -> Outcome:
    """It is one transaction. Whatever the entity's claims had defeated comes back."""
    if not name.strip():
        raise InputError("name the entity to erase")
    with keeper.reading() as (transaction, _):
        known = transaction.slots_of([name])
        name = name if known or transaction.entities([name]) else normalize("NFC", name)
        known = known or transaction.slots_of([name])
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
        measures = measured(revision.config, {predicate for _, predicate in slots})
        values = {
            s for s in slots if s[1] in measures or _of_properties(revision.pages[s], subject)
        }
        kept = {slot: _scrub(revision.pages[slot], subject) for slot in slots - values}
        if keeper.store.rdf:  # an IRI is the entity, whatever its predicate is declared to hold
            kept |= {s: _scrub(revision.pages[s], subject, only_iris=True) for s in values}
        # Only a limit on subjects puts another subject's name in the reasons of a value.
        naming = (slot for slot in slots if slot not in values or slot[1] in revision.links.inverse)
        silenced = {slot for slot in naming if _silence(revision.pages[slot], subject)}
        slots = {slot for slot in kept if kept[slot] is not None}
        pages = revision.transaction.subject_pages([subject])
        doomed = {slot: decode_page(data) for slot, data in pages.items()}
        names = [held.kept for page in doomed.values() for held in page.statements if held.kept]
        names += [name for slot in slots for name in kept[slot] or ()]
        if not (revision.transaction.erase(subject, doomed, names) or slots or pages):
            raise InputError(f"{keeper.store.name} holds nothing about {quoted(subject)}")
        _scrub_items(revision, subject)
        revision.head.tally.move((f.now.status for p in doomed.values() for f in p.facts), ())
        revision.notable = True
        slots |= silenced
        revision.changed |= slots
        revision.decide(slots)
        return revision.write_back()

    run = Run(keeper, "erase", yes=True, naming=naming)
    run.step(work)
    keeper.pins = Pins()
    return run.finish()


def _of_properties(page: Page, subject: str) -> bool:
    """Whether the name is there only as a property's value, as an age of 42 is no node's key."""
    edges = (held.said.object.strip() for held in page.statements if held.form == "edge")
    return any(held.form in ON_NODES for held in page.statements) and subject not in edges


def _scrub(page: Page, subject: str, *, only_iris: bool = False) -> list[str] | None:
    """Take the entity out of another subject's page. Returns the kept statements that must go
    with it, or None if the page does not name the entity."""

    def names(said: Said) -> bool:
        return said.object.strip() == subject and (said.datatype == NODE or not only_iris)

    places = {place for place, entry in enumerate(page.entries) if names(entry.said)}
    renamed = any(fact.entity == subject for fact in page.facts)
    if not (places or renamed or any(names(reply.said) for reply in page.replies)):
        return None
    for place in places:  # others refer to entries by position, so a blank one stays
        page.entries[place] = Entry(Said(""), 0, withdrawn=1)
    kept = [held.kept for held in page.statements if names(held.said) and held.kept]
    page.statements = [held for held in page.statements if not names(held.said)]
    page.replies = tuple(reply for reply in page.replies if not names(reply.said))
    page.facts = [fact for fact in page.facts if fact.object.strip() != subject]
    left = {fact.id for fact in page.facts}
    page.opinions = tuple(each for each in page.opinions if each.fact in left)
    for fact in page.facts:
        fact.entity = None if fact.entity == subject else fact.entity
    return kept


def _silence(page: Page, subject: str) -> bool:
    """Take the entity's name out of reasons. True if a fact named it, or has it as a rival."""
    whole = re.compile(rf"(?<![\w.-]){re.escape(local_name(subject))}(?![\w#-]|\.\w)")

    def silent(each: Decided) -> Decided:
        return replace(each, reason="a rival was erased") if whole.search(each.reason) else each

    found = any(rival == subject for fact in page.facts for rival, _, _ in fact.rivals)
    for fact in page.facts:
        before = fact.now, fact.past
        fact.now, fact.past = silent(fact.now), tuple(map(silent, fact.past))
        found |= before != (fact.now, fact.past)
    return found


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
        items |= dict.fromkeys(parts, b"") | model_items(model.without(subject), version)

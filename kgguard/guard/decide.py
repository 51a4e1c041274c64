"""`decide`: records people's answers, and carries them out."""

from collections import defaultdict
from collections.abc import Mapping
from unicodedata import normalize

from kgguard.answers import Answer, concerned
from kgguard.errors import InputError
from kgguard.formats.files import Readable
from kgguard.formats.labels import read_labels
from kgguard.formats.spelling import quoted
from kgguard.grouping import group_claims
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, batches
from kgguard.ledger.pages import GONE, Reply
from kgguard.ledger.records import claims_of
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Said, Slot
from kgguard.stores.cells import measured

_Answers = Mapping[Slot, list[Answer]]


def decide(keeper: Keeper, labels: Readable, *, yes: bool) -> Outcome:
    """An answer about a slot that the store lacks is an error, and then nothing is written."""
    name, answers = read_labels(labels, keeper.config_for_files())
    if keeper.store.rdf:
        with keeper.reading() as (transaction, _):
            full = transaction.entities({answer.predicate for answer in answers})
        answers = [a._replace(predicate=full.get(a.predicate, a.predicate)) for a in answers]
    by_slot = defaultdict(list)
    for answer in answers:
        by_slot[answer.subject, answer.predicate].append(answer)
    run = Run(keeper, "decide", name, yes)
    works = [
        lambda revision, batch=batch: _answer(revision, {slot: by_slot[slot] for slot in batch})
        for batch in batches(by_slot)
    ]
    for work in works[1:]:
        run.preview(work)
    for work in works:
        run.step(work)
    return run.finish()


def _answer(revision: Revision, answers: _Answers) -> WriteBack:
    slots = _slots_meant(revision, answers)
    for slot, own in answers.items():
        for answer in own:
            find = _by_id if answer.fact else _by_value
            _record(revision, *find(revision, slots[slot], answer), true=answer.true)
    revision.decide(slot for own in slots.values() for slot in own)
    return revision.write_back()


def _slots_meant(revision: Revision, answers: _Answers) -> dict[Slot, list[Slot]]:
    """A subject may be named as kgguard shows it, or as `ingest` would find it."""
    revision.load(answers)
    slots = {slot: revision.same_slots(slot) for slot in answers}
    composed = {slot[0]: normalize("NFC", slot[0]) for slot, own in slots.items() if not own}
    found = revision.transaction.entities({*composed, *composed.values()})
    meant = {name: found.get(name) or found.get(text, text) for name, text in composed.items()}
    renamed = {slot: (meant[slot[0]], slot[1]) for slot, own in slots.items() if not own}
    revision.load(renamed.values())
    for (subject, predicate), slot in renamed.items():
        if not (own := revision.same_slots(slot)):
            raise InputError(
                f"the store has no claim of {quoted(predicate)} for {quoted(subject)}; "
                "spell them as kgguard facts does, or ingest the claim first"
            )
        slots[subject, predicate] = own
    return slots


def _by_id(revision: Revision, slots: list[Slot], answer: Answer) -> tuple[Slot, Said]:
    for slot in slots:
        page = revision.pages[slot]
        for fact in page.facts:
            if fact.id == answer.fact and fact.now.status not in GONE:
                start, end = fact.stated or (fact.now.valid_from, fact.now.valid_to)
                first = page.entries[fact.entries[0]].said if fact.entries else Said("")
                spelled = first.spelled if first.object == fact.object else None
                return slot, Said(
                    fact.object, None, start, end, language=fact.language, spelled=spelled
                )
    raise InputError(f"{quoted(answer.subject)} has no fact {quoted(str(answer.fact))} now")


def _by_value(revision: Revision, slots: list[Slot], answer: Answer) -> tuple[Slot, Said]:
    """A value that is true and that nobody claims is claimed too."""
    answer, readers = _as_claimed(revision, slots, answer), revision.readers
    said = Said(answer.object, None, answer.valid_from, answer.valid_to, spelled=answer.spelled)
    for slot in slots:
        claims = claims_of({slot: revision.pages[slot]}, readers, revision.muted)[0]
        if any(concerned(answer, group_claims(claims, readers, ()), readers)):
            return slot, said
    _require_readable(revision, answer)
    if answer.true:
        revision.assert_claims(slots[0], [(0, said)])
    return slots[0], said


def _as_claimed(revision: Revision, slots: list[Slot], answer: Answer) -> Answer:
    entries = (entry for slot in slots for entry in revision.pages[slot].entries)
    claimed = any(entry.said.object == answer.object for entry in entries)
    if claimed or answer.predicate in revision.links.literal:
        return answer
    meant = revision.transaction.entities([answer.object])
    return answer._replace(object=meant.get(answer.object, answer.object))


def _record(revision: Revision, slot: Slot, said: Said, *, true: bool) -> None:
    page = revision.pages[slot]
    if [reply.true for reply in page.replies if reply.said == said][-1:] != [true]:
        page.replies += (Reply(said, true, *revision.moment),)
        revision.touch(slot)


def _require_readable(revision: Revision, answer: Answer) -> None:
    """A spreadsheet may have turned a date into a number, which then answers nothing."""
    kind = measured(revision.config, [answer.predicate]).get(answer.predicate)
    values = revision.readers[answer.predicate].read(answer.object, answer.spelled, None)
    if kind and any(value.kind != kind for value in values):
        raise InputError(
            f"{quoted(answer.object)} is not a {kind}, and no claim of {quoted(answer.predicate)} "
            f"for {quoted(answer.subject)} has it; spell it as kgguard facts does"
        )

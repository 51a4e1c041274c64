"""`decide`: records people's answers, and carries them out."""

from collections import defaultdict
from collections.abc import Mapping
from unicodedata import normalize

from kgguard.answers import Answer, concerned
from kgguard.errors import InputError
from kgguard.facts import group_claims
from kgguard.formats.files import Readable
from kgguard.formats.labels import read_labels
from kgguard.formats.spelling import quoted
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, batches
from kgguard.ledger.pages import Page, Reply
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
        page = revision.pages[slots[slot]]
        for answer in own:
            _record(revision, slots[slot], _as_claimed(revision, page, answer))
    revision.decide(slots.values())
    return revision.write_back()


def _slots_meant(revision: Revision, answers: _Answers) -> dict[Slot, Slot]:
    """A subject may be named as kgguard shows it, or as `ingest` would find it."""
    revision.load(answers)
    unknown = {slot[0] for slot in answers if not revision.pages[slot].entries}
    composed = {name: normalize("NFC", name) for name in unknown}
    found = revision.transaction.entities(unknown.union(composed.values()))
    meant = {name: found.get(name) or found.get(text, text) for name, text in composed.items()}
    meant |= {alias: name for alias, name in revision.config.aliases.items() if alias in unknown}
    slots = {
        slot: slot if revision.pages[slot].entries else (meant.get(slot[0], slot[0]), slot[1])
        for slot in answers
    }
    revision.load(slots.values())
    for (subject, predicate), slot in slots.items():
        if not revision.pages[slot].entries:
            raise InputError(
                f"the store has no claim of {quoted(predicate)} for {quoted(subject)}; "
                "spell them as kgguard facts does, or ingest the claim first"
            )
    return slots


def _as_claimed(revision: Revision, page: Page, answer: Answer) -> Answer:
    claimed = any(entry.said.object == answer.object for entry in page.entries)
    if claimed or answer.predicate in revision.links.literal:
        return answer
    meant = revision.transaction.entities([answer.object])
    return answer._replace(object=meant.get(answer.object, answer.object))


def _record(revision: Revision, slot: Slot, answer: Answer) -> None:
    """A value that is true and that nobody claims is claimed too."""
    page, readers = revision.pages[slot], revision.readers
    said = Said(answer.object, None, answer.valid_from, answer.valid_to, spelled=answer.spelled)
    facts = group_claims(claims_of({slot: page}, readers, revision.muted)[0], readers, ())
    if not any(concerned(answer, facts, readers)):
        _require_readable(revision, answer)
        if answer.true:
            revision.assert_claims(slot, [(0, said)])
    earlier = [reply.true for reply in page.replies if reply.said == said]
    if earlier[-1:] != [answer.true]:
        page.replies += (Reply(said, answer.true, *revision.moment),)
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

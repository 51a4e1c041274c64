"""`undo`: withdraws what a run alone asserted, and puts the graph back."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import json
from msgspec.structs import replace

from kgguard.errors import InputError
from kgguard.guard.keeper import Keeper
from kgguard.guard.retract import claimed_by, reconsidering
from kgguard.guard.runs import Outcome, Run, batches
from kgguard.ledger.entries import carried, withdraw
from kgguard.ledger.head import Head, RunRecord, Touched, read_runs, read_touched, touched_key
from kgguard.ledger.pages import Held, Page, decode_page
from kgguard.ledger.reconcile import needed
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import Want, WriteBack
from kgguard.statements import Slot
from kgguard.stores.protocol import Store, Transaction

_FINAL = {
    "erase": "an erase cannot be undone",
    "undo": "it is an undo; repeat the command that it undid",
}
_FOUND = ("apply", "watch")  # these runs assert nothing: they decide what is in the graph


def undo(keeper: Keeper, number: int) -> Outcome:
    """Only the last transaction marks the run as undone, so an interrupted undo can be redone."""
    with keeper.reading() as (transaction, head):
        runs = {each.number: each for each in read_runs(transaction, head.runs)}
        touched = read_touched(transaction, number)
    # A run that only repeated known claims has no record.
    record = runs.get(number) or RunRecord(number, "ingest", 0)
    others = [r for n, r in runs.items() if n != number and n not in head.undone]
    _require_undoable(record, head, others)
    undoing = _Undoing(record)
    run = Run(keeper, "undo", str(number), yes=True, prepare=undoing.prepare)
    if record.kind == "retract":
        for batch in batches(claimed_by(keeper.store, record.note)):
            run.step(reconsidering(batch, number))
    else:
        for batch in batches({slot for each in touched for slot in each.slots}):
            run.step(lambda revision: undoing.take_back(revision, batch))  # noqa: B023
            run.outcome.skipped += undoing.skipped
    run.everything_due |= record.pins is not None
    run.finish()  # while the nodes still have their names
    traces: defaultdict[str, list[str]] = defaultdict(list)
    for each in touched:
        for kind, names in each.traces.items():
            traces[kind] += names
    if run.outcome.skipped or any(each.kind != "install" for each in others):
        traces.pop("named", None)  # the ledger goes on knowing nodes by those names
    if traces.get("made"):
        traces["made"] = sorted(set(traces["made"]).difference(_still_needed(keeper.store)))

    def close(revision: Revision) -> WriteBack:
        revision.head.undone = sorted({*revision.head.undone, number, revision.moment.run})
        revision.transaction.remove_traces(traces)
        return revision.write_back()

    run.step(close)
    return run.finish()


def _still_needed(store: Store) -> Iterator[str]:
    """A node with no edges may be an end of one that is kept in the ledger."""
    for slot, data in store.all_pages():
        if b'"out"' in data:
            yield from needed(slot, decode_page(data))


def _require_undoable(record: RunRecord, head: Head, others: list[RunRecord]) -> None:
    number = record.number
    later = [each.number for each in others if each.pins and each.number > number]
    if not 0 < number <= head.runs:
        raise InputError(f"there is no run {number}; kgguard runs lists them")
    if record.kind in _FINAL:
        raise InputError(f"run {number} stays: {_FINAL[record.kind]}")
    if number in head.undone:
        raise InputError(f"run {number} is undone already")
    if record.pins and later:
        raise InputError(f"run {later[-1]} has changed the rules or the model since; undo it first")


@dataclass
class _Undoing:
    record: RunRecord
    skipped: tuple[Slot, ...] = ()  # by the last `take_back`

    def prepare(self, _: Transaction, head: Head) -> dict[str, bytes]:
        """The first rules that a store had stay pinned: there are none to go back to."""
        if self.record.pins:
            head.config, head.model = self.record.pins[0] or head.config, self.record.pins[1]
        if self.record.kind == "retract":
            head.muted = [source for source in head.muted if source != self.record.note]
        return {}

    def take_back(self, revision: Revision, slots: list[Slot]) -> WriteBack:
        number, undone = self.record.number, set(revision.head.undone)
        revision.load(slots)
        skipped, restored, heirs = [], [], defaultdict(list)
        for slot in slots:
            page = revision.pages[slot]
            since = {run for held in page.statements for run in _runs(held)} - undone
            alone = max(since - {revision.moment.run}, default=0) <= number
            if page.edited > number or (self.record.kind in _FOUND and not alone):
                skipped.append(slot)
                continue
            for heir in self._withdraw(page, undone, revision.moment.at):
                heirs[heir].append(slot)
            revision.changed.add(slot)
            if alone and (self.record.kind in _FOUND or page.edited == number):
                restored.append(slot)
                page.on_hold = True
        self.skipped = tuple(skipped)
        unseen = revision.changed.intersection(skipped)  # these edits are left to `watch`
        revision.changed -= unseen
        revision.decide(set(slots).difference(skipped))
        for slot in unseen:
            revision.due.pop(slot, None)
        writer = revision.write_back(undoing=number)
        for slot in restored:
            page = revision.pages[slot]
            for want in filter(None, map(self._before, page.statements)):
                writer.bring_about(slot, page, want, revision.bound.get(slot, {}))
        for heir, inherited in heirs.items():
            revision.items[touched_key(heir, revision.moment.at)] = json.encode(Touched(inherited))
        return writer

    def _withdraw(self, page: Page, undone: set[int], at: int) -> set[int]:
        """Returns the runs that now answer for claims that they had only repeated."""
        number, heirs, in_graph = self.record.number, set[int](), carried(page)
        page.replies = tuple(reply for reply in page.replies if reply.run != number)
        page.opinions = tuple(
            replace(each, undone=True) if each.run == number else each for each in page.opinions
        )
        for place, entry in enumerate(page.entries):
            if number in entry.runs:
                # A first run that is undone and still here skipped the slot, so its claim stays.
                first, *repeats = entry.runs
                repeats = [run for run in repeats if run not in undone]
                entry.runs = tuple(run for run in (first, *repeats) if run != number)
                heirs.update(filter(None, entry.runs[:1]))
                if not entry.runs and place not in in_graph:
                    withdraw(page, [place], at)
        return heirs

    def _before(self, held: Held) -> Want | None:
        """How a statement stood before the run, if the run changed it."""
        step = next((each for each in held.trail if each.run == self.record.number), None)
        if held.own == self.record.number:
            return Want(held, False)
        return Want(held, not step.out, step.mark) if step and held.state != "gone" else None


def _runs(held: Held) -> list[int]:
    """Those that wrote the statement or changed it."""
    return [held.own, *(step.run for step in held.trail)]

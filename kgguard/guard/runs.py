"""A run: numbered, recorded, and carried out a transaction at a time."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from operator import itemgetter

from msgspec import json

from kgguard.collector import collector_paused
from kgguard.errors import ConfigError, TooManyRemovalsError
from kgguard.guard.keeper import Keeper
from kgguard.ledger.head import HEAD, Head, RunRecord, Touched, read_head, run_key, touched_key
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Edits, Slot
from kgguard.stores.protocol import Layout, Naming, OvertakenError, Transaction

MOST_CHANGES = 10_000
"""Claims or slots that a transaction starts from. One subject's are never parted."""

FEW_REMOVALS, FEW_SHARE = 100, 0.05
"""A run that would remove more of a predicate's statements than both of these stops and asks."""

_ATTEMPTS = 10

Work = Callable[[Revision], WriteBack]
"""Changes pages and decides them. It may be called again, so it changes nothing else."""


@dataclass
class Outcome:
    """What a run did."""

    run: int | None = None
    """Its number, for `undo`. None if it wrote nothing."""
    decisions: Counter[str] = field(default_factory=Counter)
    """The new decisions, counted by status."""
    added: int = 0
    removed: int = 0
    marked: int = 0
    """These three count edges, rows and property values."""
    skipped: list[Slot] = field(default_factory=list)
    """The subjects and predicates that it left alone, because they had changed."""

    def as_json(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(Outcome)}

    def count(self, decisions: Counter[str], edits: Edits) -> None:
        self.decisions += decisions
        self.added += len(edits.additions)
        self.removed += len(edits.removals)
        self.marked += sum(change.shows for change in edits.changes)


def batches(
    slots: Iterable[Slot], size: Callable[[Slot], int] = lambda _: 1
) -> Iterator[list[Slot]]:
    """Slots in order, a transaction's worth at a time."""
    batch: list[Slot] = []
    filled = 0
    for _, group in groupby(sorted(slots), itemgetter(0)):
        own = list(group)
        more = sum(map(size, own))
        if batch and filled + more > MOST_CHANGES:
            yield batch
            batch, filled = [], 0
        batch += own
        filled += more
    if batch:
        yield batch


@dataclass
class Run:
    keeper: Keeper
    kind: str
    note: str = ""
    yes: bool = False  # it may remove any number of statements
    prepare: Callable[[Transaction, Head], dict[str, bytes]] | None = None
    """Changes the head before each transaction, and returns the items that this needs."""
    naming: Naming | None = None  # if its slots were found by an earlier reading
    outcome: Outcome = field(default_factory=Outcome)
    removals: Counter[str] = field(default_factory=Counter)  # so far, by predicate
    everything_due: bool = False
    _recorded: bool = False

    def step(self, work: Work) -> Revision:
        """One writing transaction. It is tried again if another writer gets in its way."""
        for attempt in range(1, _ATTEMPTS):
            try:
                return self._write(work)
            except OvertakenError:
                time.sleep(random.uniform(0, 0.002 * 2**attempt))
        return self._write(work)

    def preview(self, work: Work) -> tuple[Revision, Edits]:
        """What a step would decide and edit. Nothing is written."""
        with self.keeper.store.transaction(write=False) as transaction:
            revision = self._revision(transaction, read_head(transaction))
            return revision, work(revision).edits

    def require_few_removals(self, works: Iterable[Work]) -> None:
        """Stop before anything is written, if these steps together would remove too much."""
        removals: Counter[str] = Counter()
        for work in () if self.yes else works:
            removals.update(each.slot[1] for each in self.preview(work)[1].removals)
        if removals.total() > FEW_REMOVALS:
            with self.keeper.reading() as (transaction, _):
                self.limit(transaction, removals)
        self.yes = True

    def limit(self, transaction: Transaction, removals: Counter[str]) -> None:
        """Stop if these removals, with the run's earlier ones, are too many."""
        for predicate, count in removals.items():
            if (total := count + self.removals[predicate]) <= FEW_REMOVALS:
                continue
            there = transaction.count(predicate) + self.removals[predicate]
            if total > FEW_SHARE * there:
                done = f"; what it has done is run {self.outcome.run}" if self.outcome.run else ""
                raise TooManyRemovalsError(
                    f"{self.kind} stopped: it would remove {total:,} of the {there:,} statements "
                    f"of {predicate}{done}; if that is right, repeat it with --yes"
                )

    def _revision(self, transaction: Transaction, head: Head) -> Revision:
        keeper = self.keeper
        items = (self.prepare or keeper.offer_config)(transaction, head)
        config = keeper.pins.config(transaction, head)
        if name := config.graph.get("predicate"):
            raise ConfigError(
                f"a graph whose edges have their predicate in {name} can be audited and checked, "
                "but kgguard does not write to it"
            )
        moment = head.moment(self.outcome.run)
        transaction.layout = Layout(
            config, frozenset(head.former), self.naming or Naming(moment.run), keeper.store.rdf
        )
        model = keeper.pins.model(transaction, head)
        revision = Revision(transaction, head, config, keeper.links(head, config), model, moment)
        revision.items |= items
        return revision

    @collector_paused()
    def _write(self, work: Work) -> Revision:
        with self.keeper.store.transaction(write=True) as transaction:
            head = read_head(transaction)
            pins, settings = (head.config, head.model), _settings(head)
            revision = self._revision(transaction, head)
            writer, items, (number, at) = work(revision), revision.items, revision.moment
            removals = writer.removals()
            if not self.yes:
                self.limit(transaction, removals)
            saved, touched, decisions = revision.save(writer)
            notable = bool(touched or items or revision.notable) or _settings(head) != settings
            if touched:
                items[touched_key(number, at)] = json.encode(Touched(touched, transaction.traces()))
            if notable and not self._recorded:
                repinned = self.kind == "apply" and pins != (head.config, head.model)
                record = RunRecord(number, self.kind, at, self.note, pins if repinned else None)
                items[run_key(number)] = json.encode(record)
            if saved or notable:
                head.runs, head.at = max(head.runs, number), at
                transaction.put(items | {HEAD: json.encode(head)})
        if saved or notable:
            self.outcome.run = number
        self.keeper.committed(head)
        self._recorded |= notable
        self.outcome.count(decisions, writer.edits)
        self.removals += removals
        self.everything_due |= revision.everything_due
        return revision

    def finish(self) -> Outcome:
        """Decide every slot again after a change whose dependents cannot be looked up."""
        if self.everything_due:
            slots = {slot for slot, _ in self.keeper.store.all_pages()}
            for batch in batches(slots.difference(self.outcome.skipped)):
                self.step(deciding(batch))
        self.everything_due = False
        return replace(self.outcome, skipped=sorted(set(self.outcome.skipped)))


def _settings(head: Head) -> object:
    return head.config, head.model, tuple(head.muted), tuple(head.undone)


def deciding(slots: Iterable[Slot]) -> Work:
    """The work of deciding slots as they now are."""

    def work(revision: Revision) -> WriteBack:
        revision.decide(slots)
        return revision.write_back()

    return work

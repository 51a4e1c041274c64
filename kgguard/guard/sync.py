"""Catching up with other writers: through the outbox, and by scanning the graph and the ledger."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import json

from kgguard.chunks import chunks
from kgguard.errors import ConfigError, TooManyRemovalsError, UnreachableError
from kgguard.guard.ingest import assert_rows
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, Work, deciding
from kgguard.ledger.head import ASIDE, read_aside
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Edits, Slot
from kgguard.stores.protocol import Naming, News, OvertakenError

_NEWS = 5000  # changes in a transaction
_SCANNED = 1000  # subjects or slots in a transaction, so that news does not wait long behind one
_MOST_ASIDE = 100  # past it, the fault is not that of a few slots
_NOT_A_SLOTS = (UnreachableError, OvertakenError, TooManyRemovalsError, ConfigError)

_log = logging.getLogger("kgguard")


class _UncountedError(TooManyRemovalsError):
    """A first scan has come to its first removal."""


class Sync:
    """Each of its transactions that changes anything is a run, which `on_run` is told of."""

    def __init__(self, keeper: Keeper, on_run: Callable[[Outcome], None], *, yes: bool) -> None:
        self._keeper, self._on_run, self._yes = keeper, on_run, yes
        self.scan_due = False  # news has changed what every slot rests on
        self._counted = yes  # a scan may remove statements without counting them all first
        self._failed: dict[Slot, str] = {}  # since the last scan began, each with why
        self._told: dict[Slot, str] = {}  # what was logged, so that no scan repeats it

    def catch_up(self) -> bool:
        """Decide what the oldest events touched. False if there were none."""
        if not self._keeper.store.waiting():
            return False
        tried, salted = set[Slot](), None
        while True:  # more may arrive while those that fail are looked for
            try:
                self._step(self._deciding_news(tried & self._failed.keys()), salted)
                return True
            except _NOT_A_SLOTS:
                raise
            except Exception:
                with self._keeper.reading() as (transaction, _):
                    news, naming = transaction.news(_NEWS), transaction.naming()
                if news.slots <= tried:
                    raise
            self._isolate(sorted(news.slots - tried), naming, Counter(), partial(_of_news, news))
            tried, salted = tried | news.slots, Naming(naming.salt)  # events find their own nodes

    def _deciding_news(self, failed: set[Slot]) -> Work:
        def work(revision: Revision) -> WriteBack:
            news = revision.transaction.news(_NEWS)
            revision.written = news.written
            handed = {slot: list(enumerate(saids)) for slot, saids in news.claims.items()}
            asserted = assert_rows(revision, handed)[0] if handed else set()
            revision.decide(news.slots - failed | asserted)
            if failed:
                earlier = {(s, p): why for s, p, why in read_aside(revision.transaction)}
                _set_aside(revision, earlier | self._failed)
            return revision.write_back()

        return work

    def scan(self) -> Iterator[None]:
        """Decide every slot of the graph and of the ledger. It yields between transactions."""
        self.scan_due, self._failed = False, {}
        removals: Counter[str] = Counter()
        for slots, naming in self._all_slots():
            try:
                self._isolate(slots, naming, removals, self._scanning)
            except _UncountedError:
                yield from self._count_removals()
                self._isolate(slots, naming, removals, self._scanning)
            yield
        self._counted = True

        def conclude(revision: Revision) -> WriteBack:
            if self._failed or read_aside(revision.transaction):
                _set_aside(revision, self._failed)
            return revision.write_back()

        self._step(conclude)

    def _scanning(self, slots: list[Slot], revision: Revision) -> WriteBack:
        writer = deciding(slots)(revision)
        if writer.edits.removals and not self._counted:
            raise _UncountedError
        return writer

    def _count_removals(self) -> Iterator[None]:
        """A first scan that would remove too much stops before it removes anything. Otherwise each
        restart would take another share of the graph."""
        removals: Counter[str] = Counter()
        for slots, naming in self._all_slots():
            try:
                _, edits = Run(self._keeper, "watch", naming=naming).preview(deciding(slots))
                removals.update(each.slot[1] for each in edits.removals)
            except _NOT_A_SLOTS:
                raise
            except Exception:  # the scan sets the slot aside, and counts the rest as it goes
                pass
            yield
        with self._keeper.reading() as (transaction, _):
            Run(self._keeper, "watch").limit(transaction, removals)
        self._counted = True

    def preview(self) -> Iterator[tuple[Revision, Edits]]:
        """What a scan would decide and edit."""
        for slots, naming in self._all_slots():
            yield Run(self._keeper, "watch", naming=naming).preview(deciding(slots))

    def _all_slots(self) -> Iterator[tuple[list[Slot], Naming | None]]:
        store, seen = self._keeper.store, set[int]()
        for places in chunks(store.places(), _SCANNED):
            with self._keeper.reading() as (transaction, _):
                slots, naming = transaction.slots_at(places), transaction.naming()
            seen.update(map(hash, slots))
            yield sorted(slots), naming
        unseen = (slot for slot, _ in store.all_pages() if hash(slot) not in seen)
        for rest in chunks(unseen, _SCANNED):
            yield rest, None

    def _isolate(
        self,
        slots: list[Slot],
        naming: Naming | None,
        removals: Counter[str],
        work: Callable[[list[Slot], Revision], WriteBack],
    ) -> int:
        """Decide the slots, halving any batch that fails. Returns how many fail alone."""
        try:
            self._step(partial(work, slots), naming, removals)
        except _NOT_A_SLOTS:
            raise
        except Exception as error:
            if len(slots) <= 1:
                self._step(deciding(()))  # if even this fails, the store is at fault
                why = str(error).partition("\n")[0] or type(error).__name__
                for slot in slots:
                    if self._told.get(slot) != why:
                        _log.warning("set aside %s %s: %s", *slot, why)
                    self._failed[slot] = self._told[slot] = why
                return len(slots)
            half = len(slots) // 2
            failed = self._isolate(slots[:half], naming, removals, work)
            if failed >= _MOST_ASIDE:
                raise
            return failed + self._isolate(slots[half:], naming, removals, work)
        for slot in self._failed.keys() & slots if self._failed else ():
            del self._failed[slot]
        return 0

    def _step(
        self, work: Work, naming: Naming | None = None, removals: Counter[str] | None = None
    ) -> None:
        run = Run(self._keeper, "watch", yes=self._yes, naming=naming)
        run.removals = run.removals if removals is None else removals
        run.step(work)
        self.scan_due |= run.everything_due
        if run.outcome.run:
            self._on_run(run.outcome)


def _of_news(news: News, slots: list[Slot], revision: Revision) -> WriteBack:
    revision.written = news.written
    return deciding(slots)(revision)


def _set_aside(revision: Revision, failed: dict[Slot, str]) -> None:
    data = json.encode(sorted((*slot, why) for slot, why in failed.items())[-_MOST_ASIDE:])
    if data != revision.transaction.get(ASIDE):
        revision.items[ASIDE] = data

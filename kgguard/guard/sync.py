"""Catching up with other writers: through the outbox, and by scanning the graph and the ledger."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from msgspec import json

from kgguard.errors import ConfigError, TooManyRemovalsError, UnreachableError
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, Work, deciding
from kgguard.ledger.head import ASIDE, read_aside
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Edits, Slot
from kgguard.stores.protocol import Naming, OvertakenError

Item = TypeVar("Item")

_NEWS = 5000  # changes in a transaction
_SCANNED = 1000  # subjects or slots in a transaction, so that news does not wait long behind one
_MOST_ASIDE = 100  # past it, the fault is not that of a few slots
_NOT_A_SLOTS = (UnreachableError, OvertakenError, TooManyRemovalsError, ConfigError)

_log = logging.getLogger("kgguard")


class Sync:
    """Each of its transactions that changes anything is a run, which `on_run` is told of."""

    def __init__(self, keeper: Keeper, on_run: Callable[[Outcome], None], *, yes: bool) -> None:
        self._keeper, self._on_run, self._yes = keeper, on_run, yes
        self.scan_due = False  # news has changed what every slot rests on

    def catch_up(self) -> bool:
        """Decide what the oldest events touched. False if there were none."""
        if not self._keeper.store.waiting():
            return False
        try:
            self._step(self._deciding_news({}))
        except _NOT_A_SLOTS:
            raise
        except Exception:
            with self._keeper.reading() as (transaction, _):
                slots, naming = transaction.news(_NEWS).slots, transaction.naming()
            failed = self._isolate(sorted(slots), naming, Counter())
            self._step(self._deciding_news(failed), naming)
        return True

    def _deciding_news(self, failed: dict[Slot, str]) -> Work:
        def work(revision: Revision) -> WriteBack:
            news = revision.transaction.news(_NEWS)
            revision.written = news.written
            revision.decide(news.slots - failed.keys())
            if failed:
                earlier = {(s, p): why for s, p, why in read_aside(revision.transaction)}
                _set_aside(revision, earlier | failed)
            return revision.write_back()

        return work

    def scan(self) -> Iterator[None]:
        """Decide every slot of the graph and of the ledger. It yields between transactions."""
        self.scan_due = False
        failed: dict[Slot, str] = {}
        removals: Counter[str] = Counter()
        for slots, naming in self._all_slots():
            failed |= self._isolate(slots, naming, removals)
            yield

        def conclude(revision: Revision) -> WriteBack:
            if failed or read_aside(revision.transaction):
                _set_aside(revision, failed)
            return revision.write_back()

        self._step(conclude)

    def preview(self) -> Iterator[tuple[Revision, Edits]]:
        """What a scan would decide and edit."""
        for slots, naming in self._all_slots():
            yield Run(self._keeper, "watch", naming=naming).preview(deciding(slots))

    def _all_slots(self) -> Iterator[tuple[list[Slot], Naming | None]]:
        store, seen = self._keeper.store, set[int]()
        for places in _chunks(store.places()):
            with self._keeper.reading() as (transaction, _):
                slots, naming = transaction.slots_at(places), transaction.naming()
            seen.update(map(hash, slots))
            yield sorted(slots), naming
        for rest in _chunks(slot for slot, _ in store.all_pages() if hash(slot) not in seen):
            yield rest, None

    def _isolate(
        self, slots: list[Slot], naming: Naming | None, removals: Counter[str]
    ) -> dict[Slot, str]:
        """Decide the slots, halving any batch that fails. Returns those that fail alone."""
        try:
            self._step(deciding(slots), naming, removals)
        except _NOT_A_SLOTS:
            raise
        except Exception as error:
            if not slots:
                raise
            if len(slots) == 1:
                why = str(error).partition("\n")[0] or type(error).__name__
                _log.warning("set aside %s %s: %s", *slots[0], why)
                return {slots[0]: why}
            half = len(slots) // 2
            failed = self._isolate(slots[:half], naming, removals)
            if len(failed) >= _MOST_ASIDE:
                raise
            return failed | self._isolate(slots[half:], naming, removals)
        return {}

    def _step(
        self, work: Work, naming: Naming | None = None, removals: Counter[str] | None = None
    ) -> None:
        run = Run(self._keeper, "watch", yes=self._yes, naming=naming)
        run.removals = run.removals if removals is None else removals
        run.step(work)
        self.scan_due |= run.everything_due
        if run.outcome.run:
            self._on_run(run.outcome)


def _set_aside(revision: Revision, failed: dict[Slot, str]) -> None:
    data = json.encode(sorted((*slot, why) for slot, why in failed.items())[-_MOST_ASIDE:])
    if data != revision.transaction.get(ASIDE):
        revision.items[ASIDE] = data


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, _SCANNED)):
        yield chunk

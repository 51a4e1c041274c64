"""The judge's loop: it answers a store's disputes as they come, beside whatever writes them."""

import logging
import time
from collections.abc import Callable, Sequence
from threading import Event

from kgguard.chunks import chunks
from kgguard.errors import (
    ConfigError,
    JudgeUnreachableError,
    TooManyRemovalsError,
    UnreachableError,
)
from kgguard.guard.docket import BATCH, Docket
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.judge.judge import Judge
from kgguard.judge.summary import in_words
from kgguard.stores.protocol import OvertakenError

PASSING = (JudgeUnreachableError, UnreachableError, OvertakenError)
"""Errors that may be gone at the next try."""

TICK = 0.25
"""Seconds between two looks at the store."""

_DAY = 86_400  # a budget's seconds
_AGAIN = 20  # seconds after which a store that has not changed is searched anyway
_LONGEST_PAUSE = 60

_log = logging.getLogger("kgguard")


class Clerk:
    """What a worker does, with a queue or without. One thread may look while another hears."""

    def __init__(
        self, guard: Guard, judge: Judge, on_run: Callable[[Outcome], None], *, yes: bool
    ) -> None:
        self._keeper, self._judge, self._on_run = guard.keeper, judge, on_run
        self._docket = Docket(guard.keeper, judge, yes=yes)
        self._budgeted = time.monotonic()
        self._seen, self._searched, self._rest = -1, 0.0, 0.0
        self._aside: set[str] = set()
        self._told: set[str] = set()

    def due(self) -> list[str]:
        """The open cases, if it is time to search. Searching takes a sixth of the time at most."""
        now = time.monotonic()
        if now > self._budgeted + _DAY:
            self._budgeted = now
            self._judge.renew()
        if self._judge.spent or now < self._searched + self._rest:
            return []
        with self._keeper.reading() as (_, head):
            if head.at == self._seen and now < self._searched + _AGAIN:
                return []
        keys = [key for key in self._docket.waiting() if key not in self._aside]
        self._seen, self._searched = head.at, time.monotonic()
        self._rest = 5 * (self._searched - now)
        return keys

    def hear(self, keys: Sequence[str]) -> None:
        """What was answered is written before any of `PASSING` is raised. A case that fails in
        another way is set aside until the process starts again."""
        run, judge = self._docket.new_run(), self._judge
        if judge.spent:
            return
        judge.failure = None
        try:
            self._docket.hear(keys, run)
        except (*PASSING, ConfigError, TooManyRemovalsError):
            raise
        except Exception as error:
            if len(keys) == 1:
                self._aside.update(keys)
                _log.warning("set aside the case %s: %s", *keys, str(error).partition("\n")[0])
            for key in keys if len(keys) > 1 else ():
                self.hear([key])
            return
        if run.outcome.run:
            self._on_run(run.finish())
        self._docket.hearing.fates.clear()
        grades = set(map(in_words, self._docket.hearing.summary()["grades"]))
        for line in sorted(grades - self._told):
            _log.warning("%s", line)
        self._told = grades
        if judge.spent:
            _log.warning("the judge's budget is spent; disputes wait for a person, or for a day")
        if failure := self._docket.judge.failure:
            self._seen = -1
            raise failure


def work(clerk: Clerk, stop: Event) -> None:
    """With no broker: hear cases in this thread until `stop` is set."""
    pause = TICK
    while not stop.wait(pause):
        try:
            for keys in chunks(clerk.due(), BATCH):
                if not stop.is_set():
                    clerk.hear(keys)
            pause = TICK
        except PASSING as error:
            if pause == TICK:
                _log.warning("%s; trying again", error)
            pause = min(pause * 2, _LONGEST_PAUSE)

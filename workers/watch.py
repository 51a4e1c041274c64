"""The sync loop: it keeps a store's decisions up with what other writers do."""

import logging
import time
from collections.abc import Callable, Iterator
from threading import Event

from kgguard.errors import ConfigError, UnreachableError
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.guard.sync import Sync
from kgguard.stores.protocol import OvertakenError

SCAN_WITH_TRIGGER, SCAN_WITHOUT = 3600.0, 2.0
"""Seconds from the end of one scan to the start of the next."""

_IDLE = 0.02  # seconds between two looks at an empty outbox
_IDLE_INBOX = 0.25  # an endpoint may be remote, and shared
_LONGEST_PAUSE = 5.0  # seconds between two tries to reconnect
_DONE = object()

_log = logging.getLogger("kgguard")


def watch(
    guard: Guard,
    *,
    once: bool = False,
    stop: Event | None = None,
    scan_every: float | None = None,
    yes: bool = False,
    on_run: Callable[[Outcome], None] = lambda _: None,
) -> None:
    """Decide what others write until `stop` is set, or with `once` until all is decided.

    It stops between transactions. A store that goes away is waited for, but one that cannot be
    reached at the start is an error, as the address may be wrong.
    """
    require_rules(guard)
    with guard.keeper.store.writing():
        _loop(guard, Sync(guard.keeper, on_run, yes=yes), stop or Event(), scan_every, once=once)


def _loop(guard: Guard, sync: Sync, stop: Event, scan_every: float | None, *, once: bool) -> None:
    pause, idle = _IDLE, _IDLE_INBOX if guard.keeper.store.rdf else _IDLE
    while not stop.is_set():
        try:
            for busy in _steps(guard, sync, scan_every, once=once):
                if pause > _IDLE:
                    _log.warning("connected again")
                pause = _IDLE
                if stop.wait(0 if busy else idle):
                    break
            return
        except (UnreachableError, OvertakenError) as error:
            if once:
                raise
            if pause == _IDLE:
                _log.warning("%s; trying again", error)
            pause = min(pause * 2, _LONGEST_PAUSE)
            stop.wait(pause)


def require_rules(guard: Guard) -> None:
    """With no rules it would mark every statement as accepted, which nobody wants."""
    with guard.keeper.reading() as (_, head):
        if not (head.config or guard.keeper.has_rules):
            raise ConfigError(
                f"{guard.keeper.store.name} has no rules pinned; give them with --config"
            )


def _steps(guard: Guard, sync: Sync, scan_every: float | None, *, once: bool) -> Iterator[bool]:
    """After each transaction, whether there was work. News goes before the next part of a scan."""
    listening = guard.keeper.store.listening
    heard = listening()  # at each look since the last scan began
    scan: Iterator[None] | None = sync.scan()
    scanned = looked = time.monotonic()
    while True:
        busy = sync.catch_up()
        if scan and (not busy or time.monotonic() > scanned + 1):  # a flood must not starve it
            if next(scan, _DONE) is _DONE:
                scan = None
            busy, scanned = True, time.monotonic()
        if heard and time.monotonic() > looked + SCAN_WITHOUT:  # the trigger may have been removed
            heard, looked = listening(), time.monotonic()
        pause = scan_every or (SCAN_WITH_TRIGGER if heard else SCAN_WITHOUT)
        if not scan and (sync.scan_due or (not once and time.monotonic() >= scanned + pause)):
            heard, scan = listening(), sync.scan()
        if once and not (busy or scan):
            return
        yield busy

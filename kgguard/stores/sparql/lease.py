"""One writer at a time, on a store that has no compare-and-set.

A writer announces itself and then looks for others. Of two that do so at once, at least one sees
the other. An announcement that is not renewed lapses, by the server's clock.
"""

import os
import random
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from threading import Event, Lock, Thread
from uuid import uuid4

from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.rdf.reifiers import KGGUARD, LEDGER
from kgguard.stores.sparql.endpoint import Endpoint
from kgguard.stores.sparql.terms import node

LASTS = 60.0  # seconds
_TRIES = 3
_WRITER = KGGUARD + "writer:"
_OURS: set[str] = set()  # the writers of this process that hold a lease, or are taking one


def _held(writer: str, time: str) -> str:
    return f"GRAPH <{LEDGER}> {{ {writer} <{KGGUARD}writingAt> {time} }}"


def _machine() -> str:
    """Containers may share a host name and not their process ids, and so may cloned machines."""
    marks = [socket.gethostname()]
    with suppress(OSError):
        marks.append(str(Path("/proc/self/ns/pid").stat().st_ino))
        marks.append(Path("/proc/sys/kernel/random/boot_id").read_text())
    return blake2b(" ".join(marks).encode(), digest_size=6).hexdigest()


def _has_died(writer: str) -> bool:
    machine, _, process = writer.removeprefix(_WRITER).rpartition(":")[0].partition(":")
    if machine != _machine() or not process.isdigit() or os.name != "posix":
        return False
    if int(process) == os.getpid():
        return writer not in _OURS
    try:
        os.kill(int(process), 0)  # signal 0 only asks
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


class Lease:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._name = f"{_WRITER}{_machine()}:{os.getpid()}:{uuid4().hex}"
        self._turn, self._users, self._ended = Lock(), 0, Event()
        self._ended.set()
        self._renewed = 0.0  # by the wall clock, which runs on while a machine sleeps

    @contextmanager
    def held(self) -> Iterator[None]:
        """It nests, and threads share it."""
        try:
            with self._turn:
                self._users += 1
                if self._ended.is_set():
                    _OURS.add(self._name)
                    self._take()
                    self._ended = Event()
                    Thread(target=self._keep, args=(self._ended,), daemon=True).start()
            yield
        finally:
            with self._turn:
                self._users -= 1
                if not self._users:
                    self._ended.set()
                    _OURS.discard(self._name)
                    with suppress(StoreError):  # it will lapse
                        self._withdraw(self._name)

    def renew(self) -> None:
        """Call before a transaction reads anything: another writer may have come in a lapse."""
        with self._turn:
            if time.time() > self._renewed + LASTS / 2:
                self._take()

    def require_unbroken(self) -> None:
        if time.time() > self._renewed + LASTS * 0.9:
            raise UnreachableError(f"{self._endpoint.name} was out of reach for too long")

    def _keep(self, ended: Event) -> None:
        """A lease that is gone, as after a restore from a backup, is left for `renew` to take."""
        own = _held(node(self._name), "?old")
        while not ended.wait(LASTS / 6):
            with self._turn, suppress(StoreError):
                if not ended.is_set() and (now := time.time()) < self._renewed + LASTS * 0.9:
                    self._announce(own)
                    self._renewed = now if self._endpoint.ask(own) else 0

    def _announce(self, where: str) -> None:
        old, new = (_held(node(self._name), time) for time in ("?old", "?now"))
        self._endpoint.update(
            f"DELETE {{ {old} }} INSERT {{ {new} }} WHERE {{ {where} BIND(NOW() AS ?now) }}"
        )

    def _withdraw(self, writer: str) -> None:
        self._endpoint.update(f"DELETE WHERE {{ {_held(node(writer), '?at')} }}")

    def _take(self) -> None:
        self._renewed = 0
        for _ in range(_TRIES):
            started = time.time()
            self._announce(f"OPTIONAL {{ {_held(node(self._name), '?old')} }}")
            writers = self.writers()
            if self._name not in writers:
                raise StoreError(
                    f"an update did not show at {self._endpoint.name}; check SPARQL_UPDATE_URL"
                )
            for lapsed in (writer for writer, alive in writers.items() if not alive):
                self._withdraw(lapsed)
            if [writer for writer, alive in writers.items() if alive] == [self._name]:
                self._renewed = started
                return
            self._withdraw(self._name)
            time.sleep(random.uniform(0, 0.2))
        raise StoreError(
            f"another kgguard is writing to {self._endpoint.name}, which can have only one; stop "
            f"it, or give it claims through the inbox graph. A crashed one counts for {LASTS:g} s"
        )

    def writers(self) -> dict[str, bool]:
        """Each announced writer, with whether it still counts."""
        rows = self._endpoint.select("?w ?at ?now", f"{_held('?w', '?at')} BIND(NOW() AS ?now)")
        return {
            writer: age.total_seconds() < LASTS and not _has_died(writer)
            for writer, at, now in rows
            for age in [datetime.fromisoformat(now) - datetime.fromisoformat(at)]
        }

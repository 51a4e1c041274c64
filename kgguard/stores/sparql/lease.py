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
from threading import Event, Lock, Thread
from uuid import uuid4

from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.rdf.reifiers import KGGUARD
from kgguard.stores.sparql.endpoint import Endpoint
from kgguard.stores.sparql.terms import LEDGER, node

LASTS = 60.0  # seconds
_TRIES = 3
_WRITER = KGGUARD + "writer:"


def _held(writer: str, time: str) -> str:
    return f"GRAPH <{LEDGER}> {{ {writer} <{KGGUARD}writingAt> {time} }}"


def _machine() -> str:
    """Containers may share a host name, and not their process ids."""
    try:
        namespace = os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116
    except OSError:
        namespace = 0
    return blake2b(f"{socket.gethostname()} {namespace}".encode(), digest_size=6).hexdigest()


def _has_died(writer: str) -> bool:
    machine, _, process = writer.removeprefix(_WRITER).rpartition(":")[0].partition(":")
    if machine != _machine() or not process.isdigit() or os.name != "posix":
        return False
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
        self._renewed = 0.0

    @contextmanager
    def held(self) -> Iterator[None]:
        """It nests, and threads share it."""
        with self._turn:
            if not self._users:
                self._take()
                self._ended = Event()
                Thread(target=self._keep, args=(self._ended,), daemon=True).start()
            self._users += 1
        try:
            yield
        finally:
            with self._turn:
                self._users -= 1
                if not self._users:
                    self._ended.set()
                    with suppress(StoreError):  # it will lapse
                        self._withdraw(self._name)

    def renew(self) -> None:
        """Call before a transaction reads anything: another writer may have come in a lapse."""
        with self._turn:
            if time.monotonic() > self._renewed + LASTS / 2:
                self._take()

    def require_unbroken(self) -> None:
        if time.monotonic() > self._renewed + LASTS * 0.9:
            raise UnreachableError(f"{self._endpoint.name} was out of reach for too long")

    def _keep(self, ended: Event) -> None:
        while not ended.wait(LASTS / 6):
            with self._turn, suppress(StoreError):
                if not ended.is_set() and time.monotonic() < self._renewed + LASTS * 0.9:
                    self._announce()

    def _announce(self) -> None:
        own, started = node(self._name), time.monotonic()
        self._endpoint.update(
            f"DELETE {{ {_held(own, '?old')} }} INSERT {{ {_held(own, '?now')} }} "
            f"WHERE {{ OPTIONAL {{ {_held(own, '?old')} }} BIND(NOW() AS ?now) }}"
        )
        self._renewed = started

    def _withdraw(self, writer: str) -> None:
        self._endpoint.update(f"DELETE WHERE {{ {_held(node(writer), '?at')} }}")

    def _take(self) -> None:
        for _ in range(_TRIES):
            self._announce()
            writers = self.writers()
            if self._name not in writers:
                raise StoreError(
                    f"an update did not show at {self._endpoint.name}; check SPARQL_UPDATE_URL"
                )
            for lapsed in (writer for writer, alive in writers.items() if not alive):
                self._withdraw(lapsed)
            if sum(writers.values()) == 1:
                return
            self._withdraw(self._name)
            self._renewed = 0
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

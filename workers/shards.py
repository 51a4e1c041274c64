"""The Celery `shards` queue, over which workers on any machines decide an audit's shards.

The audit puts its brief and a few shards at a time in Redis, and deletes them when it has the
answers. A shard whose mark lapses is sent again, so workers may die and Redis may forget.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from importlib.metadata import version
from threading import Event
from typing import cast
from uuid import uuid4

import polars as pl
from kgguard.workers.broker import AWAY, MARKED, REFUSED, Broker

from kgguard.audits.decided import Brief, Decided, pack, unpack
from kgguard.claims import Claim

_VERSION = version("kgguard")
_TASK = "kgguard.decide"
_KEPT = 6 * 3600  # seconds; what an audit that was killed has left
_PART = 32 << 20  # bytes; a value in Redis has at most 512 MB
_TRIES = 3  # after so many, a shard may be what kills its workers
_PATIENCE = 30  # seconds

_log = logging.getLogger("kgguard")


def _open(url: str) -> Broker:
    """Only workers of the same version are sure to decide alike."""
    return Broker(url, f"kgguard:{_VERSION}:", "shards")


def _put(broker: Broker, key: str, data: bytes) -> None:
    key, parts = broker.prefix + key, (data[at : at + _PART] for at in range(0, len(data), _PART))
    whole = broker.redis.pipeline()
    whole.delete(key)
    whole.rpush(key, *parts)
    whole.expire(key, _KEPT)
    whole.execute()


def _get(broker: Broker, key: str) -> bytes:
    return b"".join(cast("list[bytes]", broker.redis.lrange(broker.prefix + key, 0, -1)))


def decide_shards(url: str, stop: Event, on_shard: Callable[[str], object]) -> None:
    """Be a worker until `stop` is set."""
    broker = _open(url)

    @lru_cache(1)
    def brief_of(audit: str) -> Brief:
        return Brief.from_bytes(_get(broker, audit))

    @broker.app.task(name=_TASK, shared=False)
    def decide(audit: str, number: int) -> None:
        broker.in_hand = [shard := f"{audit}:{number}"]
        try:
            broker.mark(broker.in_hand, MARKED)
            if claims := _get(broker, shard):  # or else it is done, or its audit has ended
                on_shard(f"Deciding shard {number} of audit {audit}.")
                decided = brief_of(audit).decide(*unpack(claims))
                if broker.redis.exists(broker.prefix + shard):
                    _put(broker, f"{shard}:decided", pack(*decided))
        finally:
            broker.in_hand = ()

    broker.work(stop, lambda: None, ())


class OnCelery:
    """The `workers` of `audit` that run `kgguard worker --shards` on this Redis. The claims in
    question, the rules and the model pass through it."""

    def __init__(self, url: str) -> None:
        self._url = url
        _open(url).close()  # a wrong address is an error before anything is read

    def __call__(
        self, brief: Brief, claims: pl.DataFrame, shards: Sequence[pl.Series]
    ) -> list[Decided]:
        with closing(_open(self._url)) as broker:
            sending = _Sending(broker, brief, claims.select(*Claim._fields, "entity"), shards)
            try:
                return sending.wait()
            finally:
                with suppress(*AWAY):
                    for key in broker.redis.scan_iter(f"{broker.prefix}{sending.audit}*"):
                        broker.redis.delete(key)


class _Sending:
    def __init__(
        self, broker: Broker, brief: Brief, claims: pl.DataFrame, shards: Sequence[pl.Series]
    ) -> None:
        self._broker, self._brief, self._claims, self._shards = broker, brief, claims, shards
        self.audit = uuid4().hex[:12]
        self._done: dict[int, Decided] = {}
        self._sent = Counter[int]()
        self._queued: list[str] = []

    def wait(self) -> list[Decided]:
        heard: float | None = time.monotonic()
        while len(self._done) < len(self._shards):
            awaited = f"kgguard worker --shards, of version {_VERSION}"
            try:
                if self._collect():
                    heard = time.monotonic()
                if self._broker.is_empty():
                    self._send()
                else:
                    self._broker.mark(self._queued, MARKED)
            except REFUSED as error:
                _log.warning("the broker refuses shards, so the rest are decided here: %s", error)
                for number in set(range(len(self._shards))) - self._done.keys():
                    self._done[number] = self._brief.decide(self._claims[self._shards[number]])
            except AWAY as error:
                awaited = f"the broker: {error}"
            if heard and time.monotonic() > heard + _PATIENCE:
                heard = None
                _log.warning("waiting for %s", awaited)
            time.sleep(0.05)
        return [self._done[number] for number in range(len(self._shards))]

    def _collect(self) -> bool:
        before, broker = len(self._done), self._broker
        for number in self._sent.keys() - self._done.keys():
            if data := _get(broker, f"{self.audit}:{number}:decided"):
                self._done[number] = Decided(*unpack(data))
                shard = f"{broker.prefix}{self.audit}:{number}"
                broker.redis.delete(shard, f"{shard}:decided")
        return len(self._done) > before

    def _send(self) -> None:
        """The first shard that nobody has."""
        broker, audit, self._queued = self._broker, self.audit, []
        due = (number for number in range(len(self._shards)) if number not in self._done)
        free = (n for n in due if broker.mark([f"{audit}:{n}"], MARKED, only_new=True))
        if (number := next(free, None)) is None:
            return
        claims = self._claims[self._shards[number]]
        self._sent[number] += 1
        if self._sent[number] > _TRIES:
            _log.warning("no worker finished shard %d, so it is decided here", number)
            self._done[number] = self._brief.decide(claims)
            return
        if not broker.redis.expire(broker.prefix + audit, _KEPT):
            _put(broker, audit, self._brief.to_bytes())
        _put(broker, f"{audit}:{number}", pack(claims))
        broker.app.send_task(_TASK, (audit, number), retry=False, ignore_result=True)
        self._queued = [f"{audit}:{number}"]

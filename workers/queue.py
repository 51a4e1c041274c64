"""The Celery `judge` queue on Redis, over which several workers share a store's cases.

The queue only carries keys. Each worker refills it from the store whenever it is empty, and a
case is left out while Redis holds a mark for it. A worker renews the marks of what it is hearing,
so a case comes round again soon after its worker dies, or Redis forgets it.
"""

import logging
from collections import deque
from collections.abc import Sequence
from hashlib import blake2b
from threading import Event, Thread
from typing import Any

import redis
from celery import Celery
from celery.worker import state
from kgguard.workers.judge import PASSING, TICK, Clerk
from kombu.exceptions import OperationalError

from kgguard.errors import ConfigError
from kgguard.guard.docket import BATCH

QUEUE = "judge"

_MARKED = 10  # seconds
_RETRIES = 3
_REFILL = 4  # batches at a time

_log = logging.getLogger("kgguard")


class Queue:
    """Workers share a queue if they have the same `name`."""

    def __init__(self, broker: str, name: str) -> None:
        if not broker.startswith(("redis://", "rediss://")):
            raise ConfigError("a broker's address starts with redis:// or rediss://")
        self._prefix = f"kgguard:{blake2b(name.encode(), digest_size=6).hexdigest()}:"
        try:
            self._redis = redis.Redis.from_url(broker, socket_timeout=5, socket_connect_timeout=5)
            self._redis.ping()
        except ValueError as error:  # its message may hold a part of the password
            raise ConfigError(
                "the broker's address cannot be read; percent-encode any / # ? or @ in its password"
            ) from error
        except redis.RedisError as error:
            raise ConfigError(f"the broker cannot be used: {error}") from error
        self._hearing: Sequence[str] = ()
        self._failure: Exception | None = None
        self._app = Celery("kgguard")
        self._app.conf.update(
            broker_read_url=broker,  # unlike broker_url, no CELERY_BROKER_URL overrides these
            broker_write_url=broker,
            broker_transport_options={"global_keyprefix": self._prefix},
            broker_use_ssl={"ssl_cert_reqs": "required"} if broker.startswith("rediss") else None,
            broker_connection_max_retries=None,
            task_default_queue=QUEUE,
            task_acks_late=True,
            task_ignore_result=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )

    def serve(self, clerk: Clerk, stop: Event) -> None:
        """Take tasks in this process, so that its model is loaded once, until `stop` is set."""

        @self._app.task(name="kgguard.hear", bind=True, shared=False)
        def hear(task: Any, keys: list[str]) -> None:
            self._hearing = keys
            try:
                clerk.hear(keys)
            except PASSING as error:
                _log.warning("%s; its cases stay open", error)
                if task.request.retries < _RETRIES:
                    pause = 2 * 4**task.request.retries
                    self._mark(keys, pause + _MARKED)
                    raise task.retry(countdown=pause) from error
            except Exception as error:
                self._failure = error
            finally:
                self._hearing = ()

        ended = Event()
        refilling = Thread(target=self._keep_filled, args=(clerk, hear, stop, ended), daemon=True)
        worker = self._app.WorkController(
            pool="solo",
            concurrency=1,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        )
        celery_log = logging.getLogger("celery")
        celery_log.parent = _log
        celery_log.setLevel(logging.ERROR)
        refilling.start()
        try:
            worker.start()
        finally:
            ended.set()
            refilling.join()
            state.should_stop = None
            self._app.close()
            self._redis.close()
        if self._failure:
            raise self._failure

    def _mark(self, keys: Sequence[str], seconds: int, *, only_new: bool = False) -> list[str]:
        pipeline = self._redis.pipeline(transaction=False)
        for key in keys:
            pipeline.set(f"{self._prefix}case:{key}", 1, ex=seconds, nx=only_new)
        return [key for key, done in zip(keys, pipeline.execute(), strict=True) if done]

    def _keep_filled(self, clerk: Clerk, task: Any, stop: Event, ended: Event) -> None:
        backlog, troubled = deque[str](), False
        while not ended.wait(TICK):
            try:
                self._mark(self._hearing, _MARKED)
                if not self._redis.llen(self._prefix + QUEUE):
                    backlog = backlog or deque(clerk.due())
                    self._refill(backlog, task)
                troubled = False
            except (*PASSING, redis.RedisError, OperationalError) as error:
                if not troubled:
                    _log.warning("%s; trying again", error)
                troubled = True
            except Exception as error:
                self._failure = error
            if stop.is_set() or self._failure:
                state.should_stop = 0  # type: ignore[assignment]  # the exit code, after this task

    def _refill(self, backlog: deque[str], task: Any) -> None:
        sent = 0
        while backlog and sent < _REFILL:
            keys = [backlog.popleft() for _ in range(min(BATCH, len(backlog)))]
            if keys := self._mark(keys, _MARKED, only_new=True):
                task.apply_async([keys], retry=False)
                sent += 1

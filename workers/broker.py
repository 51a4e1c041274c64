"""A Celery application on Redis, for tasks that are sent again when their marks lapse.

Celery would hand a dead worker's task to another only after an hour. So a worker renews a mark in
Redis for what it has in hand, and the sender looks at the marks.
"""

import logging
from collections.abc import Callable, Sequence
from threading import Event, Thread

import redis
from celery import Celery
from celery.worker import state
from kombu.exceptions import OperationalError

from kgguard.errors import ConfigError

MARKED = 10
"""Seconds for which a mark lasts."""

AWAY: tuple[type[Exception], ...] = (redis.RedisError, OperationalError)
REFUSED = redis.ResponseError
"""Of those, what waiting does not mend, as when Redis is full."""

_TICK = 0.25  # seconds

_log = logging.getLogger("kgguard")


class Broker:
    """All its keys start with `prefix`."""

    def __init__(self, url: str, prefix: str, queue: str) -> None:
        if not url.startswith(("redis://", "rediss://")):
            raise ConfigError("a broker's address starts with redis:// or rediss://")
        options = url.partition("?")[2].split("&") if "?" in url.rpartition("@")[2] else ()
        if not all(each.startswith("ssl_") for each in options):  # Celery reads others otherwise
            raise ConfigError("a broker's address takes no options but ssl_*; end it like :6379/0")
        self.prefix, self._queue = prefix, queue
        try:
            self.redis = redis.Redis.from_url(
                url.replace("=CERT_REQUIRED", "=required"),
                socket_timeout=30,
                socket_connect_timeout=5,
            )
            self.redis.ping()
        except ValueError as error:  # its message may hold a part of the password
            raise ConfigError(
                "the broker's address cannot be read; percent-encode any / # ? or @ in its password"
            ) from error
        except redis.RedisError as error:
            raise ConfigError(f"the broker cannot be used: {error}") from error
        self.in_hand: Sequence[str] = ()
        self.failure: Exception | None = None  # it ends the worker
        self.app = Celery("kgguard")
        self.app.conf.update(
            broker_read_url=url,  # unlike broker_url, no CELERY_BROKER_URL overrides these
            broker_write_url=url,
            broker_transport_options={"global_keyprefix": prefix},
            broker_use_ssl={"ssl_cert_reqs": "required"} if url.startswith("rediss") else None,
            broker_connection_max_retries=None,
            task_default_queue=queue,
            task_acks_late=True,
            task_ignore_result=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )

    def is_empty(self) -> bool:
        return not self.redis.llen(self.prefix + self._queue)

    def mark(self, keys: Sequence[str], seconds: int, *, only_new: bool = False) -> list[str]:
        """Returns those that it marked."""
        pipeline = self.redis.pipeline(transaction=False)
        for key in keys:
            pipeline.set(f"{self.prefix}mark:{key}", 1, ex=seconds, nx=only_new)
        return [key for key, done in zip(keys, pipeline.execute(), strict=True) if done]

    def work(
        self, stop: Event, beside: Callable[[], None], passing: tuple[type[Exception], ...]
    ) -> None:
        """Take tasks in this process, so that a model is loaded once, until `stop` is set.

        Another thread calls `beside` several times a second, and outlasts its `passing` errors.
        """
        ended = Event()
        keeping = Thread(target=self._keep, args=(stop, ended, beside, passing), daemon=True)
        worker = self.app.WorkController(
            pool="solo",
            concurrency=1,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        )
        celery_log = logging.getLogger("celery")
        celery_log.parent = _log
        celery_log.setLevel(logging.ERROR)
        keeping.start()
        try:
            worker.start()
        finally:
            ended.set()
            keeping.join()
            state.should_stop = None
            self.close()
        if self.failure:
            raise self.failure

    def _keep(
        self,
        stop: Event,
        ended: Event,
        beside: Callable[[], None],
        passing: tuple[type[Exception], ...],
    ) -> None:
        troubled, outlasted = False, passing + AWAY
        while not ended.wait(_TICK):
            try:
                self.mark(self.in_hand, MARKED)
                beside()
                troubled = False
            except outlasted as error:
                if not troubled:
                    _log.warning("%s; trying again", error)
                troubled = True
            except Exception as error:
                self.failure = error
            if stop.is_set() or self.failure:
                state.should_stop = 0  # type: ignore[assignment]  # the exit code, after this task

    def close(self) -> None:
        self.app.close()
        self.redis.close()

"""The Celery `judge` queue, over which several workers share a store's cases.

The queue only carries keys. Each worker refills it from the store whenever it is empty, with the
cases that have no mark. So a case comes round again soon after its worker dies, or Redis forgets.
"""

import logging
from collections import deque
from hashlib import blake2b
from threading import Event
from typing import Any

from kgguard.workers.broker import MARKED, Broker
from kgguard.workers.judge import PASSING, Clerk

from kgguard.guard.docket import BATCH

_RETRIES = 3
_REFILL = 4  # batches at a time

_log = logging.getLogger("kgguard")


def hear_cases(url: str, name: str, clerk: Clerk, stop: Event) -> None:
    """Until `stop` is set. Workers share a queue if they have the same `name`."""
    broker = Broker(url, f"kgguard:{blake2b(name.encode(), digest_size=6).hexdigest()}:", "judge")
    backlog = deque[str]()

    @broker.app.task(name="kgguard.hear", bind=True, shared=False)
    def hear(task: Any, keys: list[str]) -> None:
        broker.in_hand = keys
        try:
            clerk.hear(keys)
        except PASSING as error:
            _log.warning("%s; its cases stay open", error)
            if task.request.retries < _RETRIES:
                broker.in_hand, pause = (), 2 * 4**task.request.retries
                broker.mark(keys, pause + MARKED)
                raise task.retry(countdown=pause) from error
        except Exception as error:
            broker.failure = error
        finally:
            broker.in_hand = ()

    def refill() -> None:
        if not broker.is_empty():
            return
        backlog.extend(() if backlog else clerk.due())
        sent = 0
        while backlog and sent < _REFILL:
            keys = [backlog.popleft() for _ in range(min(BATCH, len(backlog)))]
            if keys := broker.mark(keys, MARKED, only_new=True):
                hear.apply_async((keys,), retry=False)
                sent += 1

    broker.work(stop, refill, PASSING)

"""A real server on loopback, in a thread of this process."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event

import httpx

from kgguard import Guard
from kgguard.server.app import serve


@contextmanager
def served(guard: Guard, token: str | None = None) -> Iterator[httpx.Client]:
    """Its client does not know the token."""
    stop, url = Event(), Future[str]()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(serve, guard, "127.0.0.1", 0, token, stop, url.set_result)
        try:
            wait([url, running], return_when="FIRST_COMPLETED")
            with httpx.Client(base_url=url.result(0), trust_env=False, timeout=120) as client:
                yield client
        finally:
            stop.set()
            running.result()

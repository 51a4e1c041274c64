"""Memory in bulk work, which sets off the cycle collector and leaves much with the allocator."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """A transaction makes a million objects and hardly a cycle. Collecting costs it a fifth."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def release_memory() -> None:
    """glibc keeps what NumPy frees, where Polars, with an allocator of its own, cannot use it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""What the commands that keep running share: their log, signals, broker and reports."""

import logging
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib.util import find_spec
from threading import Event, Thread

from kgguard.cli.changes import in_words
from kgguard.cli.terminal import printable, say, say_json
from kgguard.errors import ConfigError
from kgguard.guard.runs import Outcome


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(f"kgguard: {record.getMessage()}")


@contextmanager
def until_stopped() -> Iterator[Event]:
    """A first SIGINT or SIGTERM sets the event, so that the transaction in hand can finish."""
    stop = Event()

    def finish(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        Thread(target=stop.set).start()  # this thread may hold the event's lock, inside a wait

    handler, log = logging.StreamHandler(), logging.getLogger("kgguard")
    handler.setFormatter(_Printable())
    log.addHandler(handler)
    before = {each: signal.signal(each, finish) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        log.removeHandler(handler)
        for number, action in before.items():
            signal.signal(number, action)


def broker_of(arguments: Namespace) -> str:
    """Empty if there is none, which `--shards` does not allow."""
    broker: str = arguments.broker or os.environ.get("KGGUARD_BROKER", "")
    if arguments.shards and not broker:
        raise ConfigError("--shards needs Redis; name it with --broker or KGGUARD_BROKER")
    if broker and not find_spec("celery"):
        raise ConfigError("a broker needs an extra: pip install 'kgguard[celery]'")
    return broker


def together(stop: Event, *loops: Callable[[], None]) -> None:
    """Run each in a thread. When one ends or fails, all end."""
    with ThreadPoolExecutor(len(loops)) as pool:
        running = [pool.submit(each) for each in loops]
        while not wait(running, 0.5, FIRST_COMPLETED).done:
            pass  # a signal that another thread has caught is handled only when this one wakes
        stop.set()
    for each in running:
        each.result()


def report_run(arguments: Namespace, outcome: Outcome) -> None:
    say_json(outcome.as_json()) if arguments.json else say(in_words(outcome))
    sys.stdout.flush()

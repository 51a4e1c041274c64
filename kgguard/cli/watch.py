"""`kgguard watch`."""

import logging
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from threading import Event, Thread

from kgguard.cli.changes import as_json, in_words
from kgguard.cli.reading import guard_of
from kgguard.cli.terminal import printable, say, say_json
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.guard.sync import Sync
from kgguard.workers import watch as worker


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(f"kgguard: {record.getMessage()}")


def watch(arguments: Namespace) -> int:
    """Print a line for each run. A first SIGINT or SIGTERM lets the transaction finish."""
    stop, runs = Event(), list[Outcome]()

    def report(outcome: Outcome) -> None:
        runs[:] = [outcome]
        say_json(as_json(outcome)) if arguments.json else say(in_words(outcome))
        sys.stdout.flush()

    def finish(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        Thread(target=stop.set).start()  # this thread may hold the event's lock, inside a wait

    handler, log = logging.StreamHandler(), logging.getLogger("kgguard")
    handler.setFormatter(_Printable())
    log.addHandler(handler)
    before = {each: signal.signal(each, finish) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        with guard_of(arguments) as guard:
            if arguments.dry_run:
                _preview(guard, arguments, stop)
                return 0
            every, yes = arguments.scan_every, arguments.yes
            worker.watch(
                guard, once=arguments.once, stop=stop, scan_every=every, yes=yes, on_run=report
            )
    finally:
        log.removeHandler(handler)
        for number, action in before.items():
            signal.signal(number, action)
    if arguments.once and not (runs or arguments.json):
        say(in_words(Outcome()))
    return 0


def _preview(guard: Guard, arguments: Namespace, stop: Event) -> None:
    """Scan again and again, and print each edit when it first comes up."""
    worker.require_rules(guard)
    shown: set[tuple[str, ...]] = set()
    while not stop.is_set():
        found = set()
        for edit in _edits(guard, stop):
            if edit not in shown and edit not in found:
                names = ("would", "subject", "predicate", "object", "status")
                row = dict(zip(names, edit, strict=True))
                say_json(row) if arguments.json else say("would " + "  ".join(edit))
            found.add(edit)
        shown = found
        sys.stdout.flush()
        if arguments.once or stop.wait(arguments.scan_every or worker.SCAN_WITHOUT):
            break
    if not (shown or arguments.json):
        say("Nothing would be added, removed, closed or disputed.")


def _edits(guard: Guard, stop: Event) -> Iterator[tuple[str, ...]]:
    """Marking an edge as accepted is not worth a line."""
    for _, edits in Sync(guard.keeper, print, yes=True).preview():
        for removal in edits.removals:
            yield "remove", *removal.slot, removal.statement.said.object, ""
        for addition in edits.additions:
            status = addition.mark.status if addition.mark else ""
            yield "add", *addition.slot, addition.said.object, status
        for change in edits.changes:
            if change.mark and change.mark.status != "accepted":
                yield "mark", *change.slot, change.said.object, change.mark.status
        if stop.is_set():
            return

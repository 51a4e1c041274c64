"""`kgguard watch`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from kgguard.cli.changes import in_words
from kgguard.cli.judging import judge_of
from kgguard.cli.reading import guard_of
from kgguard.cli.running import report_run, until_stopped
from kgguard.cli.terminal import say, say_json
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.guard.sync import Sync
from kgguard.workers import watch as worker


def watch(arguments: Namespace) -> int:
    """Print a line for each run. A judge works in a thread of its own, and holds up no decision."""
    runs = list[Outcome]()

    def report(outcome: Outcome) -> None:
        runs[:] = [outcome]
        report_run(arguments, outcome)

    with until_stopped() as stop, guard_of(arguments) as guard:
        if arguments.dry_run:
            _preview(guard, arguments, stop)
            return 0

        def sync() -> None:
            every, yes = arguments.scan_every, arguments.yes
            worker.watch(
                guard, once=arguments.once, stop=stop, scan_every=every, yes=yes, on_run=report
            )

        if judge := judge_of(arguments):
            from kgguard.cli.worker import clerk_of, judge_once
            from kgguard.workers.judge import work

            if arguments.once:
                sync()
                return judge_once(guard, judge, arguments)
            _together(stop, sync, lambda: work(clerk_of(guard, judge, arguments), stop))
        else:
            sync()
    if arguments.once and not (runs or arguments.json):
        say(in_words(Outcome()))
    return 0


def _together(stop: Event, main: Callable[[], None], beside: Callable[[], None]) -> None:
    """If either fails, both end."""
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(beside)
        other.add_done_callback(lambda _: stop.set())
        try:
            main()
        finally:
            stop.set()
        other.result()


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

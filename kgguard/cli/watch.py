"""`kgguard watch`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from kgguard.cli.changes import in_words
from kgguard.cli.judging import judge_of
from kgguard.cli.reading import guard_of
from kgguard.cli.running import report_run, together, until_stopped
from kgguard.cli.terminal import say, say_json
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.guard.sync import Sync
from kgguard.workers import watch as worker

if TYPE_CHECKING:
    from kgguard.judge.judge import Judge


def watch(arguments: Namespace) -> int:
    """Print a line for each run."""
    with until_stopped() as stop, guard_of(arguments) as guard:
        if arguments.dry_run:
            _preview(guard, arguments, stop)
            return 0
        judge = judge_of(arguments)
        if not arguments.once:
            together(stop, *loops(guard, judge, arguments, stop))
            return 0
        runs = list[Outcome]()

        def report(outcome: Outcome) -> None:
            runs[:] = [outcome]
            report_run(arguments, outcome)

        worker.watch(guard, once=True, stop=stop, yes=arguments.yes, on_run=report)
        if judge:
            from kgguard.cli.worker import judge_once

            return judge_once(guard, judge, arguments)
    if not (runs or arguments.json):
        say(in_words(Outcome()))
    return 0


def loops(
    guard: Guard, judge: "Judge | None", arguments: Namespace, stop: Event
) -> list[Callable[[], None]]:
    """The sync loop, and the judge's, which then holds up no decision."""
    options = {"scan_every": arguments.scan_every, "yes": arguments.yes}
    sync = partial(worker.watch, guard, stop=stop, on_run=partial(report_run, arguments), **options)
    if judge is None:
        return [sync]
    from kgguard.cli.worker import clerk_of
    from kgguard.workers.judge import work

    return [sync, partial(work, clerk_of(guard, judge, arguments), stop)]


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

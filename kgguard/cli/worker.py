"""`kgguard worker`."""

from argparse import Namespace
from functools import partial
from threading import Event

from kgguard.cli.changes import in_words
from kgguard.cli.judging import describe_judging, judge_of, show_preview
from kgguard.cli.reading import guard_of
from kgguard.cli.running import broker_of, report_run, until_stopped
from kgguard.cli.terminal import say, say_json
from kgguard.errors import ConfigError
from kgguard.guard.docket import Docket
from kgguard.guard.guard import Guard
from kgguard.judge.judge import Judge
from kgguard.workers.judge import Clerk, work


def worker(arguments: Namespace) -> int:
    """Put a store's disputes to a judge. With `--once`, exit with 1 if it could not be reached."""
    if arguments.shards:
        return _decide_shards(arguments)
    with guard_of(arguments) as guard:
        guard.keeper.layout()  # a wrong address is an error, and is not waited for
        if (judge := judge_of(arguments)) is None:
            raise ConfigError("name a judge, as in --judge hf:MODEL or --judge openai:MODEL")
        if arguments.dry_run:
            preview = Docket(guard.keeper, judge, yes=False).preview()
            show_preview(preview, judge, as_json=arguments.json)
        elif arguments.once:
            return judge_once(guard, judge, arguments)
        else:
            with until_stopped() as stop, guard.keeper.store.writing():
                _serve(guard, judge, arguments, stop)
    return 0


def judge_once(guard: Guard, judge: Judge, arguments: Namespace) -> int:
    done = guard.judge(judge, yes=arguments.yes)
    if arguments.json:
        say_json(done.as_json() | {"judge": done.judge})
    else:
        say(*describe_judging(done.judge), in_words(done))
    return int(bool(done.judge["failure"]))


def clerk_of(guard: Guard, judge: Judge, arguments: Namespace) -> Clerk:
    return Clerk(guard, judge, partial(report_run, arguments), yes=arguments.yes)


def _serve(guard: Guard, judge: Judge, arguments: Namespace, stop: Event) -> None:
    clerk = clerk_of(guard, judge, arguments)
    if not (broker := broker_of(arguments)):
        work(clerk, stop)
        return
    from kgguard.workers.queue import hear_cases

    hear_cases(broker, f"{guard.keeper.store.name} {judge.asker}", clerk, stop)


def _decide_shards(arguments: Namespace) -> int:
    if arguments.judge or arguments.once or arguments.dry_run:
        raise ConfigError("--shards goes only with --broker; a judge needs a worker of its own")
    broker = broker_of(arguments)
    from kgguard.workers.shards import decide_shards

    with until_stopped() as stop:
        decide_shards(broker, stop, partial(print, flush=True))
    return 0

"""`kgguard tune`."""

import shlex
import sys
from argparse import Namespace

import msgspec

from kgguard.audits import tune as tuning
from kgguard.cli.reading import config_of
from kgguard.cli.terminal import columns, count, say, say_json

_REPORTS = 20


def tune(arguments: Namespace) -> int:
    """Train an adapter. The exit code is 1 if it is no better, and so was not saved."""
    losses: list[float] = []

    def on_step(done: int, steps: int, loss: float) -> None:
        losses.append(loss)
        if done % -(-steps // _REPORTS) == 0 or done == steps:
            print(f"step {done} of {steps}, loss {sum(losses) / len(losses):.3f}", file=sys.stderr)
            losses.clear()

    tuned = tuning.tune(
        *arguments.inputs,
        judge=arguments.judge,
        out=arguments.out,
        config=config_of(arguments),
        labels=arguments.labels,
        questions=arguments.questions,
        progress=lambda stage: print(stage, file=sys.stderr),
        on_step=on_step,
    )
    if arguments.json:
        say_json(msgspec.to_builtins(tuned._asdict()))
        return int(not tuned.saved)
    rows = [
        (
            f"{kind} ({after.questions})",
            f"right {before.right:.0%} -> {after.right:.0%}",
            f"loss {before.loss:.3f} -> {after.loss:.3f}",
        )
        for kind, after in tuned.after.items()
        if (before := tuned.before.get(kind))
    ]
    say(*(f"Note: {note}" for note in tuned.notes))
    say(f"Trained on {count(tuned.questions, 'question')}. On held-out ones, before and after:")
    say(*columns(rows, "  "))
    if tuned.saved:
        say(f"Next: pass --judge {shlex.quote(f'hf:{arguments.out}')} to audit or worker.")
    else:
        say("The adapter is no better, so it was not saved. More --questions or --labels may help.")
    return int(not tuned.saved)

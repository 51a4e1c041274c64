"""The options that name a judge, and the account of what it was asked."""

from argparse import Namespace
from typing import TYPE_CHECKING

from kgguard.cli.terminal import count, say, say_json
from kgguard.errors import ConfigError
from kgguard.judge.summary import JudgeSummary, in_words

if TYPE_CHECKING:
    from kgguard.judge.hearing import Preview
    from kgguard.judge.judge import Judge

_FATES = {
    "answered": "answered",
    "unclear": "with no clear answer",
    "not asked": "not asked, as it was tuned on them or their text seems to address it",
    "no weight": "not asked, as the judge has no weight there",
    "over budget": "left for a person, as the budget ran out",
    "unreachable": "left open, as the judge could not be reached",
}


def judge_of(arguments: Namespace) -> "Judge | None":
    """The judge that `--judge` and its options describe."""
    given = {name: getattr(arguments, name) for name in ("style", "max_calls", "max_tokens")}
    options = {name: value for name, value in given.items() if value is not None}
    if arguments.judge is None:
        if options:
            raise ConfigError(f"--{min(options).replace('_', '-')} needs --judge")
        return None
    from kgguard.judge.judge import Judge

    return Judge(arguments.judge, **options)


def describe_judging(summary: JudgeSummary) -> list[str]:
    cases = summary["cases"]
    fates = "; ".join(f"{cases[fate]:,} {text}" for fate, text in _FATES.items() if fate in cases)
    return [
        f"Judge {summary['judge']}: {count(summary['calls'], 'call')}, "
        f"{count(summary['tokens'], 'token')}. Cases: {fates or 'none'}.",
        *(f"  {in_words(each)}" for each in summary["grades"]),
        *([f"Note: {summary['failure']}"] if summary["failure"] else []),
    ]


def show_preview(preview: "Preview", judge: "Judge", *, as_json: bool) -> None:
    """Every prompt whole. An instruction is printed when it changes."""
    parts = {"exam": preview.exam, "cases": preview.cases}
    if as_json:
        listed = {name: [each._asdict() for each in prompts] for name, prompts in parts.items()}
        say_json({**listed, "tokens": preview.tokens})
        return
    instruction = None
    for name, prompts in parts.items():
        for prompt in prompts:
            if prompt.instruction != instruction:
                say("--- instruction", *(instruction := prompt.instruction).split("\n"))
            say(f"--- {name}", *prompt.text.split("\n"))
    say(
        f"Nothing was sent. {judge.name} would get at most {count(len(preview.exam), 'call')} for "
        f"its exam and {len(preview.cases):,} on disputes, of about {preview.tokens:,} tokens. "
        f"The caps are {judge.max_calls:,} calls and {judge.max_tokens:,} tokens."
    )

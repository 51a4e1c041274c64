"""`kgguard audit`."""

import shlex
from argparse import Namespace
from pathlib import Path

from kgguard.audits import run
from kgguard.audits.decided import Workers
from kgguard.audits.folder import SUGGESTED
from kgguard.audits.summary import AuditSummary, is_of_one_store
from kgguard.cli.judging import describe_judging, judge_of, show_preview
from kgguard.cli.reading import config_of, describe
from kgguard.cli.terminal import count, progress_bar, say, say_json
from kgguard.errors import ConfigError


def audit(arguments: Namespace) -> int:
    """Audit the inputs, save the result, and say what to do next. 1 if the judge is unreachable."""
    folder = Path(arguments.out)
    given = {"config": config_of(arguments), "labels": arguments.labels, "model": arguments.model}
    judge = judge_of(arguments)
    if arguments.dry_run:
        if judge is None:
            raise ConfigError("--dry-run needs --judge; an audit itself only reads")
        preview = run.preview(*arguments.inputs, judge=judge, **given)
        show_preview(preview, judge, as_json=arguments.json)
        return 0
    if arguments.shards or arguments.broker:
        given["workers"] = _workers(arguments)
    with progress_bar(run.STAGES + bool(judge)) as progress:
        done = run.audit(*arguments.inputs, judge=judge, out=folder, progress=progress, **given)
    summary, judged = done.summary, done.summary["judge"]
    say_json(summary) if arguments.json else _describe(summary, folder)
    return int(bool(judged and judged["failure"]))


def _workers(arguments: Namespace) -> Workers:
    from kgguard.cli.running import broker_of  # most audits have no use for these imports

    broker = broker_of(arguments)
    from kgguard.workers.shards import OnCelery

    return OnCelery(broker)


def _describe(summary: AuditSummary, folder: Path) -> None:
    statuses = ("accepted", "superseded", "rejected", "disputed")
    facts = ", ".join(f"{summary['facts'].get(status, 0):,} {status}" for status in statuses)
    say(*describe(summary), f"Facts: {facts}.")
    if summary["judge"]:
        say(*describe_judging(summary["judge"]))
    if summary["ignored"]:
        say(f"Ignored {count(summary['ignored'], 'claim')} with a placeholder for a value.")
    if summary["facts"].get("disputed"):
        say(f"Disputes to answer, most informative first: {folder / 'disputes.csv'}")
    say(f"Report: {folder / 'report.html'}", f"Next: {_next_step(summary, folder)}")


def _next_step(summary: AuditSummary, folder: Path) -> str:
    if summary["suggested"]:
        return f"keep the right rules in {folder / SUGGESTED}, and pass it with --config."
    if not summary["rule_count"]:
        return "no rule applies to this graph; declare some, and pass them with --config."
    first = summary["inputs"][0]
    if is_of_one_store(summary):
        return f"kgguard apply {shlex.quote(str(folder))}"
    suffix = Path(first["name"].removesuffix(".gz")).suffix
    same_kind = all(each["kind"] == first["kind"] in ("table", "rdf") for each in summary["inputs"])
    return (
        f"kgguard export {shlex.quote(str(folder))} --out cleaned{suffix if same_kind else '.csv'}"
    )

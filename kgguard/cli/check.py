"""`kgguard check`."""

import sys
from argparse import Namespace
from io import TextIOWrapper

import polars as pl

from kgguard.audits import check as checking
from kgguard.cli.reading import config_of, describe
from kgguard.cli.terminal import columns, period, progress_bar, say, say_json
from kgguard.errors import KgguardError

_MOST_SHOWN = 10  # conflicts, and facts of each


def check(arguments: Namespace) -> int:
    """List the conflicts. The exit code is 1 if there are any."""
    if arguments.json and arguments.format not in (None, "json"):
        raise KgguardError(f"--json and --format {arguments.format} disagree; give one of them")
    # The rule files go in by name, as a SHACL report cites their shapes.
    config, rules = config_of(Namespace(**vars(arguments) | {"rules": ()})), arguments.rules
    with progress_bar(checking.STAGES) as progress:
        result = checking.check(*arguments.inputs, config=config, rules=rules, progress=progress)
    if arguments.format == "shacl":
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # Turtle has no other
        print(result.shacl_report(), end="")
    elif arguments.json or arguments.format == "json":
        say_json({**result.summary, "conflicts": result.conflicts.to_dicts()})
    else:
        shown = result.conflicts.filter(pl.col("conflict") <= _MOST_SHOWN)
        for facts in shown.partition_by("conflict"):
            rows = facts.drop("conflict", "rule").head(_MOST_SHOWN).iter_rows()
            say(facts["rule"][0], *columns(((*row[:3], period(*row[3:])) for row in rows), "  "))
        say(*describe(result.summary))
        if result.summary["conflicts"]:
            say("Next: --json lists every conflict, and kgguard audit resolves them.")
        elif not result.summary["rule_count"]:
            say("Next: no rule applies; declare some, and pass them with --config or --rules.")
    return int(result.summary["conflicts"] > 0)

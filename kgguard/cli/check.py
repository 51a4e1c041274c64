"""`kgguard check`."""

from argparse import Namespace

import polars as pl

from kgguard.audits import check as checking
from kgguard.cli.reading import config_of, describe
from kgguard.cli.terminal import columns, period, progress_bar, say, say_json

_MOST_SHOWN = 10  # conflicts, and facts of each


def check(arguments: Namespace) -> int:
    """List the conflicts. The exit code is 1 if there are any."""
    with progress_bar(checking.STAGES) as progress:
        result = checking.check(*arguments.inputs, config=config_of(arguments), progress=progress)
    if arguments.json:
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

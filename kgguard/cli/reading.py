"""What `audit` and `check` share: their options, and their account of what was read."""

from argparse import Namespace
from dataclasses import replace

from kgguard import claims
from kgguard.audits.summary import Summary
from kgguard.cli.terminal import columns, count
from kgguard.config import Config
from kgguard.errors import ConfigError
from kgguard.formats.paths import legible
from kgguard.graph import load_config

_MOST_LINES = 10


def config_of(arguments: Namespace) -> Config:
    """The config that `--config`, `--rules` and `--column` describe."""
    config = load_config(arguments.config, arguments.rules)
    mapped = dict(config.columns)
    for pair in arguments.column:
        name, _, header = legible(pair).partition("=")
        if not header or name not in claims.REQUIRED + claims.OPTIONAL:
            names = ", ".join(claims.REQUIRED + claims.OPTIONAL)
            raise ConfigError(f"--column {pair}: write NAME=HEADER, where NAME is one of {names}")
        mapped[name] = header
    return replace(config, columns=mapped)


def describe(summary: Summary) -> list[str]:
    """What was read, which rules it broke, and which rules were not applied."""
    read = count(sum(each["claims"] for each in summary["inputs"]), "claim")
    rules = count(summary["rule_count"], "suggested rule" if summary["suggested"] else "rule")
    broken = [
        (f"{each['conflicts']:,}", each["rule"]) for each in summary["rules"] if each["conflicts"]
    ]
    skipped = [f"{each['constraint']}: {each['why']}" for each in summary["skipped"]]
    return [
        *(f"Note: {note}" for note in summary["notes"]),
        *_listing(f"Skipped {count(len(skipped), 'constraint')}:", skipped),
        *_listing("Rules that match no predicate:", summary["unmatched"]),
        f"{read}, {rules}, {count(summary['conflicts'], 'conflict')}.",
        *_listing("", columns((number.rjust(6), rule) for number, rule in broken))[1:],
    ]


def _listing(title: str, lines: list[str]) -> list[str]:
    more = (
        [f"and {len(lines) - _MOST_LINES:,} more; --json lists all"] if lines[_MOST_LINES:] else []
    )
    return [title, *(f"  {line}" for line in lines[:_MOST_LINES] + more)] if lines else []

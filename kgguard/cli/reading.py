"""What commands share: their options, and their account of what was read."""

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from kgguard import claims
from kgguard.audits.summary import Summary
from kgguard.cli.terminal import columns, count, listing
from kgguard.config import Config
from kgguard.configuring import load_config
from kgguard.errors import ConfigError
from kgguard.formats.paths import legible
from kgguard.stores.address import require_store

if TYPE_CHECKING:
    from kgguard.guard.guard import Guard


def config_of(arguments: Namespace) -> Config:
    """The config that `--config`, `--rules` and `--column` describe."""
    config = load_config(arguments.config, arguments.rules)
    mapped = dict(config.columns)
    for pair in getattr(arguments, "column", ()):
        name, _, header = legible(pair).partition("=")
        if not header or name not in claims.REQUIRED + claims.OPTIONAL:
            names = ", ".join(claims.REQUIRED + claims.OPTIONAL)
            raise ConfigError(f"--column {pair}: write NAME=HEADER, where NAME is one of {names}")
        mapped[name] = header
    return replace(config, columns=mapped)


def guard_of(arguments: Namespace, *, create: bool = False) -> "Guard":
    """The guard that `--store` and the config's options describe."""
    from kgguard.guard.guard import Guard

    if not create:
        require_store(arguments.store)
    given = any(getattr(arguments, name, None) for name in ("config", "rules", "column"))
    return Guard(arguments.store, config_of(arguments) if given else None)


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
        *listing(f"Skipped {count(len(skipped), 'constraint')}:", skipped),
        *listing("Rules that match no predicate:", summary["unmatched"]),
        f"{read}, {rules}, {count(summary['conflicts'], 'conflict')}.",
        *listing("", columns((number.rjust(6), rule) for number, rule in broken))[1:],
    ]

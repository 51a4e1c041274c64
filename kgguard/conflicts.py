"""Conflicts: facts that together break a rule."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from kgguard.components import connected
from kgguard.facts import Fact
from kgguard.rules import Rule

MOST_PAIRS = 20_000
"""Pairs of facts listed for one conflict: as many as 200 facts have. Past it, it is oversized."""

OVERSIZED = "the conflict is too large to weigh exactly"


CONFLICTS = pl.Schema(
    {
        "fact": pl.UInt32,
        "conflict": pl.UInt32,
        "rule": pl.String,
        "subject": pl.String,
        "predicate": pl.String,
        "object": pl.String,
        "valid_from": pl.String,
        "valid_to": pl.String,
    }
)


class AtMost(NamedTuple):
    """True facts may come from at most so many of the groups. Groups do not share facts."""

    groups: tuple[tuple[Fact, ...], ...]
    most: int = 1


@dataclass(slots=True, eq=False)
class Conflict:
    """The facts of one slot that break one rule, and exactly which of them cannot go together."""

    rule: Rule
    facts: list[Fact]
    constraints: list[AtMost]
    doubt: str | None = None  # why it may only dispute, never reject
    slot: list[Fact] | None = None  # for a set: all members, including those that every source has


def alone(rule: Rule, fact: Fact, doubt: str | None = None) -> Conflict:
    """The conflict of a fact that breaks a rule by itself."""
    return Conflict(rule, [fact], [AtMost(((fact,),), 0)], doubt)


def among(rule: Rule, constraints: list[AtMost], doubt: str | None = None) -> Conflict:
    """The conflict that the constraints describe."""
    facts = {fact for constraint in constraints for group in constraint.groups for fact in group}
    return Conflict(rule, sorted(facts, key=lambda fact: fact.index), constraints, doubt)


def from_pairs(
    rule: Rule, pairs: Iterable[tuple[Fact, Fact]], doubt: str | None = None
) -> list[Conflict]:
    """One conflict for each connected group of pairs that cannot both be true."""
    return [
        among(rule, [AtMost(((one,), (other,))) for one, other in group], doubt)
        for group in connected(list(pairs), lambda pair: pair)
    ]


def conflict_rows(conflicts: list[Conflict]) -> Iterator[tuple[object, ...]]:
    """Rows of `CONFLICTS`, with conflicts numbered from 1."""
    for number, conflict in enumerate(conflicts, 1):
        for fact in conflict.facts:
            names = fact.subject, fact.predicate, fact.value.written
            yield fact.index, number, conflict.rule.text, *names, *fact.stated

"""What rules need to know about entities: which are the same, which lie in which, their classes."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

import polars as pl

from kgguard.components import connected
from kgguard.config import Config
from kgguard.names import SUBCLASS_OF, TYPE
from kgguard.rulebook import Rulebook
from kgguard.rules import Targets

MOST_LEVELS = 32
"""How far `within` is followed."""

Parents = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Background:
    """Read from the graph's own claims, contested or not, and from `[aliases]`."""

    same: Mapping[str, str] = field(default_factory=dict)  # another name -> the entity
    parents: Mapping[str, Parents] = field(default_factory=dict)  # by `Reading.within`
    members: Mapping[Targets, Container[str]] = field(default_factory=dict)


def reachable(starts: Iterable[str], edges: Parents) -> frozenset[str]:
    """What lies one or more steps on from `starts`, within `MOST_LEVELS`. Cycles are harmless."""
    found: set[str] = set()
    level = set(starts)
    for _ in range(MOST_LEVELS):
        level = {step for name in level for step in edges.get(name, ())} - found
        if not level:
            break
        found |= level
    return frozenset(found)


def read_background(claims: pl.DataFrame, predicates: list[str], rulebook: Rulebook) -> Background:
    """The background of a whole graph. `predicates` are those that it has."""
    config = rulebook.config

    def pairs(*names: str) -> pl.LazyFrame:
        chosen = [p for p in predicates if any(config.names(name, p) for name in names)]
        rows = claims.lazy().filter(pl.col("predicate").is_in(chosen) if chosen else pl.lit(False))
        return rows.select(pl.col("subject", "object").replace(same))

    same: dict[str, str] = {}
    stated = pairs(*rulebook.same_as).collect().rows()
    blank = rulebook.placeholders()
    same = _entities([pair for pair in stated if pair[1].strip().lower() not in blank], config)

    @cache
    def edges(name: str, *, reverse: bool = False) -> Parents:
        found = defaultdict(set)
        for subject, value in pairs(name).collect().iter_rows():
            found[value if reverse else subject].add(subject if reverse else value.strip())
        return dict(found)

    def members(targets: Targets) -> set[str]:
        classes = targets.classes | reachable(targets.classes, edges(SUBCLASS_OF, reverse=True))
        parts = [
            pairs(TYPE).filter(pl.col("object").is_in(list(classes))).select("subject"),
            pairs(*targets.subjects_of).select("subject"),
            pairs(*targets.objects_of).select(subject="object"),
        ]
        named = {same.get(node, node) for node in targets.nodes}
        return named.union(pl.concat(parts).collect().to_series().to_list())

    within = {reading.within for reading in rulebook.readings.values() if reading.within}
    targeted = {rule.targets for rule in rulebook.rules if rule.targets}
    return Background(
        same, {name: edges(name) for name in within}, {each: members(each) for each in targeted}
    )


def _entities(stated: list[tuple[str, str]], config: Config) -> dict[str, str]:
    """Each name's entity: the one that `[aliases]` points to, else the first in sorted order."""
    preferred = set(config.aliases.values()) - set(config.aliases)
    same: dict[str, str] = {}
    for group in connected([*stated, *config.aliases.items()], lambda pair: pair):
        names = {name for pair in group for name in pair}
        entity = min(names & preferred or names, key=lambda name: (name.startswith("_:"), name))
        same |= dict.fromkeys(names - {entity}, entity)
    return same

"""What rules need to know about entities: which are the same, which lie in which, their classes."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field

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


def read_background(claims: pl.DataFrame, rulebook: Rulebook) -> Background:
    """The background of a whole graph."""

    def rows(*names: str) -> pl.DataFrame:
        chosen, triples = rulebook.predicates(*names), claims["subject", "predicate", "object"]
        if not chosen:
            return triples.clear()
        triples = triples.filter(pl.col("predicate").is_in(chosen))
        return triples.with_columns(pl.col("subject", "object").replace(same)) if same else triples

    same: dict[str, str] = {}
    blank = rulebook.placeholders()
    stated = rows(*rulebook.same_as).iter_rows()
    same = _entities(
        [(s, o) for s, _, o in stated if o.strip().lower() not in blank], rulebook.config
    )

    def edges(name: str, *, reverse: bool = False) -> Parents:
        found = defaultdict(set)
        for subject, _, value in rows(name).iter_rows():
            found[value if reverse else subject].add(subject if reverse else value.strip())
        return dict(found)

    within = {reading.within for reading in rulebook.readings.values() if reading.within}
    parents = {name: edges(name) for name in within}
    if not (targeted := {rule.targets for rule in rulebook.rules if rule.targets}):
        return Background(same, parents)
    below = edges(SUBCLASS_OF, reverse=True)
    classes = {each: each.classes | reachable(each.classes, below) for each in targeted}
    typed = rows(TYPE).filter(pl.col("object").is_in(list(set().union(*classes.values()))))
    instances = _grouped(typed, "object", "subject")
    subjects = _grouped(rows(*(n for t in targeted for n in t.subjects_of)), "predicate", "subject")
    objects = _grouped(rows(*(n for t in targeted for n in t.objects_of)), "predicate", "object")

    def members(targets: Targets) -> set[str]:
        return {same.get(node, node) for node in targets.nodes}.union(
            *(instances.get(name, ()) for name in classes[targets]),
            *(subjects.get(name, ()) for name in rulebook.predicates(*targets.subjects_of)),
            *(objects.get(name, ()) for name in rulebook.predicates(*targets.objects_of)),
        )

    return Background(same, parents, {each: members(each) for each in targeted})


def _grouped(rows: pl.DataFrame, by: str, column: str) -> dict[str, list[str]]:
    return dict(rows.group_by(by).agg(column).iter_rows()) if rows.height else {}


def _entities(stated: list[tuple[str, str]], config: Config) -> dict[str, str]:
    """Each name's entity: the one that `[aliases]` points to, else the first in sorted order."""
    preferred = set(config.aliases.values()) - set(config.aliases)
    same: dict[str, str] = {}
    for group in connected([*stated, *config.aliases.items()], lambda pair: pair):
        names = {name for pair in group for name in pair}
        entity = min(names & preferred or names, key=lambda name: (name.startswith("_:"), name))
        same |= dict.fromkeys(names - {entity}, entity)
    return same

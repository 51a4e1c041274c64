"""The rules of a config, matched to the predicates that a graph really has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from kgguard.claims import PLACEHOLDERS
from kgguard.config import Config, Reading
from kgguard.names import expand
from kgguard.rules import Excludes, Link, Rule


@dataclass(frozen=True)
class Rulebook:
    """Rules and readings that name predicates as the graph does."""

    config: Config
    rules: tuple[Rule, ...]
    unmatched: tuple[Rule, ...]  # they name a predicate that the graph lacks
    readings: Mapping[str, Reading]  # only for predicates that the config mentions
    rules_of: Mapping[str, list[Rule]]  # by `Rule.predicate`
    same_as: frozenset[str]  # the predicates whose claims make two names one entity
    meant: Mapping[str, list[str]]  # the graph's predicates, by each name that a config may use

    @cached_property
    def inverse(self) -> set[str]:
        """The predicates with a limit on subjects."""
        return {rule.predicate for rule in self.rules if getattr(rule, "side", "") == "subjects"}

    def predicates(self, *names: str) -> list[str]:
        """Those of the graph that a config means by these names."""
        full = {expand(name, self.config.prefixes) for name in names}
        return sorted({predicate for name in full for predicate in self.meant.get(name, ())})

    def placeholders(self, predicate: str | None = None) -> frozenset[str]:
        """The texts, in lower case, that stand for no value of this predicate, or of any."""
        reading = self.readings.get(predicate or "")
        return PLACEHOLDERS | self.config.missing | (reading.missing if reading else frozenset())


def match_rules(config: Config, predicates: Iterable[str]) -> Rulebook:
    """Match a config to predicates. The result does not depend on the order of either."""
    meant: defaultdict[str, list[str]] = defaultdict(list)
    readings = {}
    predicates = sorted(predicates)
    for predicate in predicates:
        for name in set(config.names_for(predicate)):
            meant[name].append(predicate)
        if reading := config.reading(predicate):
            readings[predicate] = reading
    matched: set[Rule] = set()
    unmatched = []
    for rule in config.rules:
        found = list(product(*(meant[expand(name, config.prefixes)] for name in rule.predicates)))
        matched.update(_renamed(rule, names) for names in found if len(set(names)) == len(names))
        if not found:
            unmatched.append(rule)
    rules = tuple(sorted(matched, key=lambda rule: (rule.predicates, rule.text, rule.exceptions)))
    rules_of = defaultdict(list)
    for rule in rules:
        rules_of[rule.predicate].append(rule)
    same_as = frozenset(filter(config.is_same_as, predicates))
    return Rulebook(config, rules, tuple(unmatched), readings, dict(rules_of), same_as, dict(meant))


def _renamed(rule: Rule, names: tuple[str, ...]) -> Rule:
    if not isinstance(rule, Link):
        return replace(rule, predicate=names[0])
    # Two predicates that each exclude the other state one rule.
    first, second = sorted(names) if isinstance(rule, Excludes) else names
    return replace(rule, predicate=first, other=second)

"""The configuration: rules, how each predicate's values are read, and whom to trust."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from kgguard.dates import Order
from kgguard.names import STANDARD_PREFIXES, expand, local_name
from kgguard.rules import Rule, Skipped
from kgguard.values.numbers import Mark

ValueType = Literal["entity", "text", "person", "number", "date", "time"]


@dataclass(frozen=True)
class Reading:
    """How the values of one predicate are read and compared."""

    type: ValueType | None = None  # None: inferred, value by value
    tolerance: Decimal = Decimal(0)  # in the value's unit; seconds for dates and times
    relative: bool = False  # the tolerance is a share of the larger value
    within: str | None = None  # the predicate that says which value lies in which
    lists: bool = False  # a cell may hold several values
    latest_wins: bool = False
    missing: frozenset[str] = frozenset()  # more placeholders, in lower case


@dataclass(frozen=True)
class Config:
    """A parsed kgguard.toml, with any imported rules. Predicates are named as the user did."""

    rules: tuple[Rule, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    readings: Mapping[str, Reading] = field(default_factory=dict)
    trust: Mapping[str, float] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # another name -> the entity
    prefixes: Mapping[str, str] = field(default_factory=STANDARD_PREFIXES.copy)
    missing: frozenset[str] = frozenset()
    threshold: float = 0.95
    columns: Mapping[str, str] = field(default_factory=dict)  # claim column -> a table's header
    graph: Mapping[str, str] = field(default_factory=dict)  # claim column -> a graph's property
    dates: Order | None = None
    decimal: Mark | None = None

    def names(self, name: str, predicate: str) -> bool:
        """Whether a name in the config means this predicate. A bare name matches an IRI's end."""
        return expand(name, self.prefixes) in (
            expand(predicate, self.prefixes),
            local_name(predicate),
        )

    def reading(self, predicate: str) -> Reading | None:
        """How to read a predicate's values; None if no rule or setting mentions it."""
        for name in sorted(self.readings, key=lambda name: ":" not in name):
            if self.names(name, predicate):
                return self.readings[name]
        ruled = {name for rule in self.rules for name in rule.predicates}
        return Reading() if any(self.names(name, predicate) for name in ruled) else None

"""The configuration: rules, how each predicate's values are read, and whom to trust."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal

from kgguard.dates import Order
from kgguard.names import RDFS, SAME_AS, STANDARD_PREFIXES, expand, local_name
from kgguard.rules import Rule, Skipped
from kgguard.values.numbers import Mark

ValueType = Literal["entity", "text", "person", "number", "date", "time"]
Keep = Literal["all", "current"]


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
    verify: bool = False  # an implausible fact is disputed even with no rival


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
    keys: tuple[str, ...] = ("id", "uri")  # a node's identity is the first of these that it has
    label: str = "name"  # the property by which people know a node
    ignore: tuple[str, ...] = ()  # types of edges that are no claims
    keep: Keep = "all"  # whether superseded facts stay in a store's graph
    dates: Order | None = None
    decimal: Mark | None = None
    select: str | None = None  # reads an endpoint's claims for `audit` and `check`

    def names(self, name: str, predicate: str) -> bool:
        """Whether a name in the config means this predicate."""
        return expand(name, self.prefixes) in self.names_for(predicate)

    def names_for(self, predicate: str) -> tuple[str, str]:
        """The two expanded names that mean a predicate: its own, and the last part of its IRI."""
        iri = expand(predicate, self.prefixes)
        return iri, local_name(iri)

    def mentions(self, predicate: str) -> bool:
        """Whether any rule or setting needs the predicate's claims."""
        within = (reading.within for reading in self.readings.values() if reading.within)
        return bool(self.reading(predicate)) or any(self.names(name, predicate) for name in within)

    def is_same_as(self, predicate: str) -> bool:
        """Whether claims of this predicate make two names one entity."""
        return predicate == "sameAs" or self.names(SAME_AS, predicate)

    def is_label(self, predicate: str) -> bool:
        """Whether claims of this predicate give the text that people know an entity by."""
        return any(self.names(name, predicate) for name in (RDFS + "label", "label", self.label))

    def reading(self, predicate: str) -> Reading | None:
        """How to read a predicate's values; None if no rule or setting mentions it."""
        whole, last = self.names_for(predicate)
        return self._readings.get(whole) or self._readings.get(last)

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        inferred = Reading()
        ruled = {expand(name, self.prefixes) for rule in self.rules for name in rule.predicates}
        declared = {expand(name, self.prefixes): each for name, each in self.readings.items()}
        # An imported rule names an IRI; it must not hide what a bare name declares for it.
        return {iri: declared.get(local_name(iri), inferred) for iri in ruled} | declared

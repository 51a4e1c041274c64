"""For each rule, the queries in cypher/detect that find the slots where it may be broken."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from kgguard.config import Reading
from kgguard.rulebook import Rulebook
from kgguard.rules import (
    Before,
    DisjointClasses,
    DisjointProperties,
    Excludes,
    Limit,
    OneAtATime,
    Range,
    Rule,
    SameSet,
)
from kgguard.stores.neo4j.plain import ISO, NUMBER, OF_TYPE, OWN_KEY, WORD


class Probe(NamedTuple):
    """A query, with the predicates and parameters that are its own."""

    name: str
    predicates: tuple[str, ...]
    values: Mapping[str, Any] = {}


def whole(predicate: str) -> Probe:
    """For where no query is a safe filter."""
    return Probe("subjects", (predicate,))


def probes(rulebook: Rulebook) -> Iterator[Probe]:
    """Exceptions and targets only narrow a rule, so they are left to the core."""
    for rule in rulebook.rules:
        probe = _probe(rule, rulebook)
        yield from [probe] if probe else map(whole, rule.predicates)
    for name, reading in rulebook.readings.items():
        if reading.type in OF_TYPE:
            yield _bad_values(name, OF_TYPE[reading.type])
        if reading.latest_wins:
            yield Probe("observed", (name,))


def _probe(rule: Rule, rulebook: Rulebook) -> Probe | None:
    names = rule.predicates
    readings = [rulebook.readings[name] for name in names]
    match rule:
        case SameSet(side="values"):
            return Probe("uneven_sources", names)
        case Excludes():
            return Probe("excluded", names)
        case DisjointProperties():
            return Probe("excluded", names, {"iso": "(?!)"})  # dates keep nothing apart
        case _ if any(reading.lists for reading in readings):
            return None  # only the core can split a cell
        case Limit(side="values"):
            return Probe("too_many_values", names, {"most": rule.most})
        case DisjointClasses():
            return Probe("too_many_values", names, {"most": 1})
        case OneAtATime(side="values"):
            return Probe("overlapping_values", names)
        case Limit() | OneAtATime():
            return _from_object(rule, readings[0])
        case Range():
            return _range(rule, readings[0])
        case Before() if all(reading.type != "time" for reading in readings):
            cells = ["valid_from", "valid_to"]
            cells += ["observed_at"] if any(reading.latest_wins for reading in readings) else []
            cells = [rulebook.config.graph.get(name, name) for name in cells]
            return Probe("misordered", names, {"cells": cells, "word": WORD})
    return None


def _from_object(rule: Limit | OneAtATime, reading: Reading) -> Probe | None:
    if reading.type not in OWN_KEY or reading.tolerance or reading.within:
        return None
    values = {"plain": OWN_KEY[reading.type]}
    if isinstance(rule, OneAtATime):
        return Probe("overlapping_subjects", rule.predicates, values)
    return Probe("too_many_subjects", rule.predicates, {**values, "most": rule.most, "also": []})


def _range(rule: Range, reading: Reading) -> Probe | None:
    ends = [end for end in (rule.least, rule.most) if end is not None]
    if reading.type in (None, "number") and all(isinstance(end, Decimal) for end in ends):
        numbers = (None if end is None else float(end) for end in (rule.least, rule.most))
        return _bad_values(rule.predicate, NUMBER, *numbers)
    if reading.type in (None, "date") and all(re.fullmatch(ISO, str(end)) for end in ends):
        dates = (None if end is None else str(end).rstrip("Z") for end in (rule.least, rule.most))
        return _bad_values(rule.predicate, ISO, *dates)
    return None


def _bad_values(
    predicate: str, plain: str, least: float | str | None = None, most: float | str | None = None
) -> Probe:
    return Probe("bad_values", (predicate,), {"plain": plain, "least": least, "most": most})

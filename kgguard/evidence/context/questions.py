"""Facts by name, as a frame, and the same facts as the numbers that a context works with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from kgguard.evidence.arrays import Flags, Floats, Ints
from kgguard.evidence.network import Edges, Numbers
from kgguard.names import spoken
from kgguard.values.quantities import number_in

Kind = Literal["edge", "date", "number"]
"""What a predicate's objects are."""

NAMED = pl.Schema(
    dict.fromkeys(("subject", "predicate", "value", "valid_from", "valid_to"), pl.String)
)
"""`value` is the canonical form of the object."""

_ISO = r"^(?P<year>-?[0-9]{4,9})(?:-(?P<month>[0-9]{2})(?:-(?P<day>[0-9]{2}))?(?:T.*)?)?$"
_LARGEST = 1e30


@dataclass(frozen=True)
class Questions:
    """A date stands as `start`, and a number as `value`. Neither has an object, which is -1.

    An unknown predicate is -1, and an unknown entity is numbered after the known ones.
    """

    triples: Numbers
    start: Floats  # in years; NaN where there is none
    end: Floats
    value: Floats
    unseen: pl.Series

    def __len__(self) -> int:
        return len(self.triples)

    def take(self, chosen: Flags | Ints | slice) -> "Questions":
        parts = (each[chosen] for each in (self.triples, self.start, self.end, self.value))
        return Questions(*parts, self.unseen)  # type: ignore[call-arg, arg-type]

    def then(self, other: "Questions") -> "Questions":
        """These, followed by others with the same unseen entities."""
        return Questions(
            np.concatenate([self.triples, other.triples]),
            np.append(self.start, other.start),
            np.append(self.end, other.end),
            np.append(self.value, other.value),
            self.unseen,
        )

    def as_edges(self) -> Edges:
        return Edges(self.triples, self.start, self.end, list(map(spoken, self.unseen)))


def years(texts: pl.Series) -> Floats:
    """ISO dates as the middle of what each names; NaN for anything else."""
    known = texts.drop_nulls().unique()
    if known.is_empty():
        return np.full(len(texts), np.nan)
    parts = known.str.extract_groups(_ISO).struct.unnest().cast(pl.Float64)
    within = (pl.col("month") - 1 + (pl.col("day").fill_null(16) - 0.5) / 31) / 12
    middle = parts.select(pl.col("year") + within.fill_null(0.5)).to_series()
    return texts.replace_strict(known, middle, default=None).cast(pl.Float64).to_numpy()


def usual_units(facts: pl.DataFrame, kinds: Mapping[str, Kind]) -> dict[str, str]:
    """For each predicate whose numbers mostly have one."""
    measured = [name for name, kind in kinds.items() if kind == "number"]
    unit = pl.col("value").str.extract(r"^\S+ (\S+)$").fill_null("").mode().min()
    distinct = facts.filter(pl.col("predicate").is_in(measured)).unique()
    return {name: unit for name, unit in distinct.group_by("predicate").agg(unit).rows() if unit}


def numbers(facts: pl.DataFrame, units: Mapping[str, str]) -> Floats:
    """In the predicate's unit. NaN for what is no number, or cannot be converted."""
    values = facts["value"].cast(pl.Float64, strict=False).to_numpy().copy()
    rows = np.flatnonzero(np.isnan(values) & facts["predicate"].is_in(list(units)).to_numpy())
    pairs = facts[rows].select("value", "predicate").rows()
    converted = {(text, name): number_in(text, units[name]) for text, name in set(pairs)}
    values[rows] = [converted[pair] for pair in pairs]
    values[np.abs(values) < 1 / _LARGEST] = 0
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def places(known: pl.Series, wanted: pl.Series) -> Ints:
    """Positions in a sorted list, or -1."""
    if known.is_empty():
        return np.full(len(wanted), -1)
    if len(wanted) * 20 > len(known):
        order = pl.int_range(len(known), eager=True)
        return wanted.replace_strict(known, order, default=-1, return_dtype=pl.Int64).to_numpy()
    at = known.search_sorted(wanted).clip(upper_bound=len(known) - 1)  # a large model costs no more
    return np.where(known.gather(at) == wanted, at.cast(pl.Int64), -1)


def numbered(
    facts: pl.DataFrame, entities: pl.Series, kinds: Mapping[str, Kind], units: Mapping[str, str]
) -> Questions:
    """From `NAMED` rows. `kinds` is in the order of the predicates."""
    number = {name: place for place, name in enumerate(kinds)}
    predicate = facts["predicate"].replace_strict(number, default=-1, return_dtype=pl.Int32)
    kind = np.array([*kinds.values(), ""])
    edge, date, measure = (
        np.flatnonzero((kind == each)[predicate.to_numpy()]) for each in ("edge", "date", "number")
    )
    names = pl.concat([facts["subject"], facts["value"].gather(edge)])
    found = places(entities, names).copy()
    unseen = names.filter(found < 0).unique().sort()
    found[found < 0] = len(entities) + places(unseen, names.filter(found < 0))
    triples = np.full((facts.height, 3), -1, np.int32)
    triples[:, 0], triples[:, 1], triples[edge, 2] = (
        found[: facts.height],
        predicate,
        found[facts.height :],
    )
    start, end = (years(facts[name]).copy() for name in ("valid_from", "valid_to"))
    start[date], end[date] = years(facts["value"].gather(date)), np.nan
    value = np.full(facts.height, np.nan)
    if len(measure):
        value[measure] = numbers(facts[measure], units)
    return Questions(triples, start, end, value, unseen)

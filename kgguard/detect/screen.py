"""The screen: which claims need the exact call. It may pass too many, and never too few.

A claim that it holds back is a fact by itself, in no conflict. Names are compared by their hashes,
as a collision only passes one claim too many.
"""

from collections.abc import Iterator

import polars as pl

from kgguard.detect.columns import instants
from kgguard.detect.exact import HORIZON
from kgguard.rulebook import Rulebook
from kgguard.rules import (
    Before,
    DisjointClasses,
    DisjointProperties,
    Excludes,
    Limit,
    Link,
    OneAtATime,
    Range,
    SameSet,
)

_PREDICATE = pl.col("predicate")


def compared_by_value(rulebook: Rulebook) -> set[str]:
    """The predicates whose values the screen must read to miss no conflict."""
    names = {name for name, reading in rulebook.readings.items() if reading.type or reading.lists}
    for rule in rulebook.rules:
        from_object = getattr(rule, "side", None) == "subjects"
        if from_object or isinstance(rule, Before | Range | DisjointProperties):
            names.update(rule.predicates)
    return names


def screen(claims: pl.DataFrame, rulebook: Rulebook, now: float, *, agreeing: bool) -> pl.Series:
    """Whether each claim may be in a conflict or be closed; with `agreeing`, or share its fact.

    `claims` has `id`, `entity` and the columns of `with_values`.
    """
    frame = claims.select(
        "id",
        "predicate",
        "key",
        "fuzzy",
        "odd",
        "moment",
        "number",
        entity=pl.col("entity").hash(),
        observed=pl.col("observed_at").is_not_null(),
        start=instants(claims["valid_from"]),
        end=instants(claims["valid_to"]),
    ).with_columns(slot=pl.col("entity") ^ _PREDICATE.hash(1))
    # Facts of a predicate that no rule mentions have nothing to do with each other.
    listed = _PREDICATE.is_in(list(rulebook.readings))
    frame = frame.with_columns(
        slot=pl.when(listed).then("slot").otherwise(pl.col("slot") ^ pl.col("key").hash(2))
    )
    valued = frame.lazy().filter(pl.col("key").is_not_null())
    found = [*_by_count(valued, rulebook, agreeing), _by_itself(valued, rulebook, now)]
    if any(isinstance(rule, Link | DisjointClasses) for rule in rulebook.rules):
        found += _by_link(valued, rulebook)
    slots = pl.concat(each.select("slot") for each in found).collect().to_series()
    suspect = frame["slot"].is_in(slots.implode())
    return _with_linked(frame, suspect, rulebook) & frame["key"].is_not_null()


def _by_count(claims: pl.LazyFrame, rulebook: Rulebook, agreeing: bool) -> Iterator[pl.LazyFrame]:
    counted = [rule for rule in rulebook.rules if isinstance(rule, Limit | OneAtATime | SameSet)]
    limited = _PREDICATE.is_in([rule.predicate for rule in counted if rule.side == "values"])
    yield claims.filter(pl.lit(True) if agreeing else limited).filter(
        pl.col("slot").is_duplicated() & (limited | pl.col("fuzzy"))
    )
    same_value = pl.col("slot") ^ pl.col("key").hash(3)
    excluding = [name for r in rulebook.rules if isinstance(r, Excludes) for name in r.predicates]
    yield claims.filter(pl.lit(True) if agreeing else _PREDICATE.is_in(excluding)).filter(
        same_value.is_duplicated()
    )
    if inverse := list(rulebook.inverse):
        # A list's members are not in `key`, so any value may be among them.
        lists = [name for name in inverse if rulebook.readings[name].lists]
        shared = (_PREDICATE.hash() ^ pl.col("key").hash(1)).is_duplicated()
        yield claims.filter(_PREDICATE.is_in(inverse)).filter(shared | _PREDICATE.is_in(lists))


def _by_itself(claims: pl.LazyFrame, rulebook: Rulebook, now: float) -> pl.LazyFrame:
    start, end = pl.col("start"), pl.col("end")
    never = [r.predicate for r in rulebook.rules if isinstance(r, Limit) and r.most == 0]
    latest_wins = [name for name, reading in rulebook.readings.items() if reading.latest_wins]
    return claims.filter(
        pl.col("odd")
        | start.is_nan()
        | end.is_nan()
        | (start > end)
        | (start > now + HORIZON)
        | _PREDICATE.is_in(never)
        | (_PREDICATE.is_in(latest_wins) & pl.col("observed"))
    )


def _by_link(claims: pl.LazyFrame, rulebook: Rulebook) -> Iterator[pl.LazyFrame]:
    linked = [r for r in rulebook.rules if isinstance(r, Link | DisjointClasses)]
    names = list({name for rule in linked for name in rule.predicates})
    rows = claims.filter(_PREDICATE.is_in(names)).collect()
    of = {key[0]: part.lazy() for key, part in rows.partition_by("predicate", as_dict=True).items()}
    times = pl.col("moment", "start", "end")
    for rule in linked:
        if any(name not in of for name in rule.predicates):
            continue
        if isinstance(rule, DisjointClasses):
            one, other = (of[rule.predicate].filter(pl.col("key").is_in(m)) for m in rule.members)
        else:
            one, other = of[rule.predicate], of[rule.other]
        one = one.group_by("entity", "slot").agg(
            last=pl.max_horizontal(times).max(), greatest=pl.col("number").max()
        )
        other = other.group_by("entity", other="slot").agg(
            first=pl.min_horizontal(times).min(), least=pl.col("number").min()
        )
        both = one.join(other, on="entity")
        if isinstance(rule, Before):
            both = both.filter(
                (pl.col("last") >= pl.col("first")) | (pl.col("greatest") >= pl.col("least"))
            )
        yield both.select(slot=pl.concat_list("slot", "other")).explode("slot")


def _with_linked(frame: pl.DataFrame, suspect: pl.Series, rulebook: Rulebook) -> pl.Series:
    """Add what `before` links to a slot whose dates or members only the exact call will know."""
    unsettled = {
        name
        for r in rulebook.rules
        if isinstance(r, OneAtATime | Excludes)
        for name in r.predicates
    }
    unsettled |= {name for name, reading in rulebook.readings.items() if reading.lists}
    linked = [
        name
        for rule in rulebook.rules
        if isinstance(rule, Before) and not unsettled.isdisjoint(rule.predicates)
        for name in rule.predicates
    ]
    if not linked:
        return suspect
    entities = frame.filter(suspect & frame["predicate"].is_in(unsettled))["entity"]
    return suspect | (frame["predicate"].is_in(linked) & frame["entity"].is_in(entities.implode()))

"""What a context learns from: a graph's claims, parted by whether they are in a conflict."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kgguard.claims import NODE
from kgguard.config import ValueType
from kgguard.conflicts import Conflict
from kgguard.detect.exact import Findings
from kgguard.evidence.context.learning import Lesson
from kgguard.evidence.context.questions import NAMED, Kind
from kgguard.evidence.signals import as_named
from kgguard.facts import Fact
from kgguard.rulebook import Rulebook
from kgguard.rules import Limit

_KINDS: dict[ValueType | None, Kind] = {"date": "date", "number": "number"}
_MOSTLY = 0.8  # of a predicate's distinct values, for it to hold dates or numbers
_MOST_RIVALS = 20  # facts in a constraint; past it, they are not learned from
_DATE = r"^-?[0-9]{4}(?:-[0-9]{2}(?:-[0-9]{2}(?:T.*)?)?)?$"


def make_lesson(
    claims: pl.DataFrame,
    findings: Findings,
    rulebook: Rulebook,
    others: pl.DataFrame | None,
    *,
    any_edge: bool,
) -> Lesson:
    """`claims` has `entity` and `value`. `others` are labelled facts that the graph lacks."""
    contested = sorted(
        {fact for conflict in findings.conflicts for fact in conflict.facts}
        - findings.answers.keys(),
        key=lambda fact: fact.index,
    )
    answered = sorted(findings.answers, key=lambda fact: fact.index)
    apart = np.zeros(claims.height + 1, dtype=bool)  # a label's claim comes after all others
    ids = [claim.id for fact in (*contested, *answered) for claim, _ in fact.mentions]
    apart[np.minimum(np.array(ids, np.int64), claims.height)] = True
    said = claims.select(
        "predicate", "value", "valid_from", "valid_to", "datatype", "language", subject="entity"
    )
    naming = [name for name in said["predicate"].unique() if _is_label(name, rulebook)]
    is_fact = (
        pl.col("value").is_not_null()
        & pl.col("language").is_null()
        & ~pl.col("predicate").is_in(naming)
    )
    labelled = as_named(answered).with_columns(
        true=pl.Series([findings.answers[f] for f in answered], dtype=pl.Boolean)
    )
    place = {fact: number for number, fact in enumerate(contested)}
    rivals = {
        (place[a], place[b])
        for c in findings.conflicts
        for a, b in _rivals(c)
        if a in place and b in place
    }
    crowding = {f for c in findings.conflicts if isinstance(c.rule, Limit) for f in c.facts}
    return Lesson(
        _kinds(said.filter(is_fact), rulebook),
        said.filter(is_fact & pl.Series(~apart[:-1])).select(NAMED.names()),
        as_named(contested),
        np.array([fact in crowding for fact in contested], dtype=bool),
        np.array(sorted(rivals), np.int64).reshape(-1, 2),
        labelled if others is None else pl.concat([labelled, others]),
        best_labels(said.filter(pl.col("predicate").is_in(naming))),
        any_edge,
    )


def _is_label(predicate: str, rulebook: Rulebook) -> bool:
    return rulebook.config.is_label(predicate) and predicate not in rulebook.readings


def best_labels(claims: pl.DataFrame) -> pl.DataFrame:
    """One for each entity: an English one or one with no language, if there is one."""
    foreign = ~pl.col("language").fill_null("en").str.starts_with("en")
    ordered = claims.drop_nulls("value").sort(foreign, "value")
    return ordered.unique("subject", keep="first").select("subject", label="value")


def _rivals(conflict: Conflict) -> Iterator[tuple[Fact, Fact]]:
    for groups, most in conflict.constraints:
        if most == 1 and sum(map(len, groups)) <= _MOST_RIVALS:
            yield from (
                (a, b)
                for one in groups
                for other in groups
                if one is not other
                for a in one
                for b in other
            )


def _kinds(said: pl.DataFrame, rulebook: Rulebook) -> dict[str, Kind]:
    """As declared, or else as most values read. A number that is a subject too is a node's key."""
    declared = {name: reading.type for name, reading in rulebook.readings.items() if reading.type}
    value, names = pl.col("value"), said["predicate"].unique().sort()
    plain = said.filter(~pl.col("predicate").is_in(list(declared))).select(
        "predicate", value=pl.when(pl.col("datatype").ne_missing(NODE)).then(value)
    )
    digits = value.str.contains(r"^[-.0-9]")
    values = plain.filter(
        pl.col("predicate").is_in(plain.filter(digits)["predicate"].unique().implode())
    ).unique()
    subjects = said["subject"].filter(said["subject"].str.contains(r"^[-0-9]"))
    literal = ~value.is_in(subjects.implode())
    shares = values.group_by("predicate").agg(
        date=(value.str.contains(_DATE) & literal).mean(),
        number=(value.cast(pl.Float64, strict=False).is_not_null() & literal).mean(),
    )
    found: dict[str, Kind] = {
        name: "date" if date >= _MOSTLY else "number"
        for name, date, number in shares.iter_rows()
        if max(date, number) >= _MOSTLY
    }
    return {
        name: found.get(name) or _KINDS.get(declared.get(name), "edge")
        for name in names
        if declared.get(name) != "time" and name not in rulebook.same_as
    }

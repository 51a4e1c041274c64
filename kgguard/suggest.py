"""Suggests one-value rules from the data, for a graph that has no rules yet."""

import json
from collections import Counter
from typing import NamedTuple

import polars as pl

from kgguard.background import Background
from kgguard.claims import PLACEHOLDERS
from kgguard.config import Config, Reading, ValueType
from kgguard.names import TYPE
from kgguard.rulebook import match_rules
from kgguard.rules import Limit, OneAtATime
from kgguard.values.reader import ValueReader
from kgguard.values.value import Value

_FEWEST_SUBJECTS = 10
_LEAST_SHARE = 0.9  # real single-valued predicates, such as DBpedia's birthDate, reach 0.96
_TYPED_SHARE = 0.95  # the other values are disputed once the type is declared
_SAMPLE = 1000  # subjects; they give such a share to about a point
_SLOT = ("predicate", "slot")


class Suggestion(NamedTuple):
    rule: Limit | OneAtATime
    subjects: int
    share: float  # of the subjects, those to which no source gives two values
    type: ValueType | None  # for the user to declare; the suggested rule still infers it

    @property
    def toml(self) -> str:
        limit = "one" if isinstance(self.rule, Limit) else "one-at-a-time"
        name = json.dumps(self.rule.predicate, ensure_ascii=False).replace("\x7f", "\\u007f")
        support = f"{self.share:.1%} of {self.subjects:,} subjects get one value from each source"
        typed = f'type = "{self.type}"\n' if self.type else ""
        return f'[predicates.{name}]\nvalues = "{limit}"  # {support}\n{typed}'


def suggest_rules(claims: pl.DataFrame, config: Config) -> list[Suggestion]:
    """Predicates to which sources nearly always give one value, and mostly the same one."""
    blank = (
        pl.col("object").str.strip_chars().str.to_lowercase().is_in(PLACEHOLDERS | config.missing)
    )
    start, end = pl.col("valid_from"), pl.col("valid_to")
    frame = (
        claims.lazy()
        .filter(~blank)
        .select(
            "predicate",
            "object",
            "spelled",
            "datatype",
            "source",
            slot=pl.col("subject").hash() ^ pl.col("language").hash(1),
            lasting=start.ne_missing(end) & start.ne_missing(pl.col("object")),
        )
        .collect()
    )
    counts = frame.group_by("predicate").agg(
        subjects=pl.col("slot").n_unique(), lasting=pl.col("lasting").mean() > 0.5
    )
    several = frame.filter((pl.col("slot") ^ pl.col("predicate").hash(2)).is_duplicated())
    doubled = (
        several.group_by(*_SLOT, "source")
        .agg(values=pl.col("object").n_unique())
        .filter(pl.col("values") > 1)
        .group_by("predicate")
        .agg(doubled=pl.col("slot").n_unique())
    )
    share = 1 - pl.col("doubled").fill_null(0) / pl.col("subjects")
    candidates = (
        counts.join(doubled, on="predicate", how="left")
        .select("predicate", "subjects", "lasting", share=share)
        .filter(pl.col("subjects") >= _FEWEST_SUBJECTS, pl.col("share") >= _LEAST_SHARE - 1e-9)
        .sort("predicate")
    )
    of = several.partition_by("predicate", as_dict=True)
    types = _types(frame, dict(candidates["predicate", "subjects"].iter_rows()))
    return [
        Suggestion(
            (OneAtATime if lasting else Limit)(name, suggested=True),
            subjects,
            share,
            types.get(name),
        )
        for name, subjects, lasting, share in candidates.iter_rows()
        if not (config.names(TYPE, name) or config.is_same_as(name))
        and ((name,) not in of or _sources_agree(name, of[name,], subjects))
    ]


def _sources_agree(predicate: str, claims: pl.DataFrame, subjects: int) -> bool:
    """Tell one value that some get wrong from many values of which each source knows one."""
    claims = claims.filter(pl.col("source").n_unique().over("slot") > 1)
    shared = claims["slot"].n_unique()
    if shared <= (1 - _LEAST_SHARE) * subjects:
        return True
    values = _values(predicate, claims)
    keys = pl.Series([str(value.clock.start) if value.clock else value.key for value in values])
    votes = claims.group_by("slot", keys.alias("key")).agg(votes=pl.col("source").n_unique())
    slots = votes.group_by("slot").agg(most=pl.col("votes").max(), all=pl.col("votes").sum())
    return (
        slots.filter(pl.col("most") > 1, pl.col("most") * 3 >= pl.col("all")).height * 2 >= shared
    )


def _types(claims: pl.DataFrame, subjects: dict[str, int]) -> dict[str, ValueType | None]:
    """The type of each of these predicates, from a sample that the claims' order does not sway."""
    steps = {name: max(1, count // _SAMPLE) for name, count in subjects.items()}
    step = pl.col("predicate").replace_strict(steps, default=None, return_dtype=pl.UInt64)
    sample = claims.filter(pl.col("slot") % step == 0).drop("source", "lasting").unique()
    return {
        name: _usual_type(_values(name, part))
        for (name,), part in sample.partition_by("predicate", as_dict=True).items()
    }


def _usual_type(values: list[Value]) -> ValueType | None:
    """Four digits are a year only beside dates. A declared time would lose the date beside it."""
    counts: Counter[ValueType] = Counter()
    counts["number"] = sum(value.kind == "number" for value in values)
    counts["date"] = sum(value.moment is not None for value in values)
    counts["time"] = sum(
        value.kind == "time" and not (value.clock and value.clock.day) for value in values
    )
    [(kind, count)] = counts.most_common(1)
    return kind if count >= _TYPED_SHARE * len(values) else None


def _values(predicate: str, claims: pl.DataFrame) -> list[Value]:
    """Each claim's value, by its inferred type."""
    rulebook = match_rules(Config(readings={predicate: Reading()}), [predicate])
    reader = ValueReader(predicate, rulebook, Background())
    return [reader.read(*row)[0] for row in claims["object", "spelled", "datatype"].iter_rows()]

"""What counting alone says of each predicate. It reads only a sample of the values.

`audit` takes its suggested rules straight from here; `rules` goes on to try them.
"""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import polars as pl

from kgguard.background import Background
from kgguard.claims import PLACEHOLDERS
from kgguard.config import Config, Reading, ValueType
from kgguard.mining.confidence import FEWEST, LOWEST, USUAL
from kgguard.names import TYPE
from kgguard.rulebook import match_rules
from kgguard.rules import Limit, OneAtATime, Side
from kgguard.values.reader import ValueReader
from kgguard.values.value import Value

_TYPED_SHARE = 0.95  # the other values are disputed once the type is declared
_SAMPLE = 1000  # subjects; they give such a share to about a point
_SMALLEST_SAMPLE, _ALL_SAMPLES = 100, 100_000  # many predicates share about a second's reading
_LASTING = 1 / 3  # of the claims; at a year's precision, many short periods look like instants


class Profile(NamedTuple):
    predicate: str
    slots: int
    single: float  # of the slots, those to which no source gives two values, as written
    lasting: bool  # its facts hold for periods, not at instants or for ever

    def rule(self, side: Side = "values", *, suggested: bool = False) -> Limit | OneAtATime:
        """The limit that fits, if any does: what lasts may change."""
        return (OneAtATime if self.lasting else Limit)(self.predicate, side, suggested=suggested)


class Typing(NamedTuple):
    type: ValueType | None
    sample: int  # values
    misfits: list[str]  # those of the sample that are not of the type
    dated: bool  # most values are dates or years
    measured: bool  # most values are dates, times or numbers


def slot_of(name: str) -> pl.Expr:
    """A number for each slot of a predicate. Its order is as good as random."""
    return pl.col(name).hash() ^ pl.col("language").hash(1)


class Survey:
    """The claims' slots, counted. Their order sways nothing."""

    def __init__(self, claims: pl.DataFrame, config: Config) -> None:
        text, start, end = pl.col("object"), pl.col("valid_from"), pl.col("valid_to")
        bare = text.str.strip_chars().str.strip_chars(" \t\r\n\x1c\x1d\x1e\x1f")  # as Python strips
        blank = bare.str.to_lowercase().is_in(PLACEHOLDERS | config.missing)
        self._config = config
        self._claims = (
            claims.lazy()
            .filter(~blank)
            .select(
                "predicate",
                "object",
                "spelled",
                "datatype",
                "source",
                slot=slot_of("subject"),
                lasting=start.ne_missing(end) & start.ne_missing(text),
            )
            .collect()
        )
        shared = (pl.col("slot") ^ pl.col("predicate").hash(2)).is_duplicated()
        self._several = self._claims.filter(shared)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """The predicates with enough slots, by name. Classes and identity take no rules."""
        counts = self._claims.group_by("predicate").agg(
            slots=pl.col("slot").n_unique(), lasting=pl.col("lasting").mean() > _LASTING
        )
        doubled = (
            self._several.group_by("predicate", "slot", "source")
            .agg(values=pl.col("object").n_unique())
            .filter(pl.col("values") > 1)
            .group_by("predicate")
            .agg(doubled=pl.col("slot").n_unique())
        )
        rows = (
            counts.filter(pl.col("slots") >= FEWEST)
            .join(doubled, on="predicate", how="left")
            .select(
                "predicate",
                "slots",
                1 - pl.col("doubled").fill_null(0) / pl.col("slots"),
                "lasting",
            )
            .sort("predicate")
        )
        return {
            each.predicate: each
            for each in map(Profile._make, rows.iter_rows())
            if not (
                self._config.names(TYPE, each.predicate) or self._config.is_same_as(each.predicate)
            )
        }

    @cached_property
    def _several_of(self) -> dict[tuple[object, ...], pl.DataFrame]:
        return self._several.partition_by("predicate", as_dict=True)

    def sources_agree(self, predicate: str) -> bool:
        """Tell one value that some get wrong from many values of which each source knows one."""
        if (claims := self._several_of.get((predicate,))) is None:
            return True
        claims = claims.filter(pl.col("source").n_unique().over("slot") > 1)
        shared = claims["slot"].n_unique()
        if shared <= (1 - USUAL) * self.profiles[predicate].slots:
            return True
        values = _values(predicate, claims)
        keys = pl.Series([str(value.clock.start) if value.clock else value.key for value in values])
        votes = claims.group_by("slot", keys.alias("key")).agg(votes=pl.col("source").n_unique())
        slots = votes.group_by("slot").agg(most=pl.col("votes").max(), all=pl.col("votes").sum())
        led = slots.filter(pl.col("most") > 1, pl.col("most") * 3 >= pl.col("all"))
        return led.height * 2 >= shared

    def types(self, predicates: Collection[str]) -> dict[str, Typing]:
        """The type of each of these predicates, from a sample of its subjects."""
        size = min(_SAMPLE, max(_SMALLEST_SAMPLE, _ALL_SAMPLES // max(1, len(predicates))))
        steps = {name: max(1, self.profiles[name].slots // size) for name in predicates}
        step = pl.col("predicate").replace_strict(steps, default=None, return_dtype=pl.UInt64)
        sample = self._claims.filter(pl.col("slot") % step == 0).drop("source", "lasting").unique()
        return {
            name: _typing(name, part)
            for (name,), part in sample.partition_by("predicate", as_dict=True).items()
        }


_TESTS: dict[ValueType, Callable[[Value], bool]] = {
    "number": lambda value: value.kind == "number",
    "date": lambda value: value.moment is not None,
    "time": lambda value: value.kind == "time" and not (value.clock and value.clock.day),
}


def _typing(predicate: str, sample: pl.DataFrame) -> Typing:
    """Four digits are a year only beside dates. A declared time would lose the date beside it."""
    values = _values(predicate, sample)
    counts = Counter({kind: sum(map(test, values)) for kind, test in _TESTS.items()})
    [(kind, count)] = counts.most_common(1)
    typed = count >= _TYPED_SHARE * len(values)
    return Typing(
        kind if typed else None,
        len(values),
        sorted(value.written for value in values if not _TESTS[kind](value)) if typed else [],
        dated=counts["date"] >= LOWEST * len(values),
        measured=count * 2 > len(values),
    )


def _values(predicate: str, claims: pl.DataFrame) -> list[Value]:
    """Each claim's value, by its inferred type."""
    rulebook = match_rules(Config(readings={predicate: Reading()}), [predicate])
    reader = ValueReader(predicate, rulebook, Background())
    return [reader.read(*row)[0] for row in claims["object", "spelled", "datatype"].iter_rows()]

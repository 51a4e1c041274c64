"""An audit's tables, from the decided claims and from those that the screen held back."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgguard.audits.decided import OUTCOMES, Decided
from kgguard.audits.disputes import as_table
from kgguard.audits.lone import lone_signals
from kgguard.config import Config
from kgguard.evidence.arrays import expit
from kgguard.evidence.profiles import Sources
from kgguard.outcomes import FACTS, IGNORED
from kgguard.resolve.decisions import NO_CONFLICT

_FACT_ORDER = (
    "subject",
    "predicate",
    "language",
    "value",
    "valid_from",
    "valid_to",
    "object",
    "fact",
)
_CLAIM_COLUMNS = ("row", "subject", "predicate", "object", "valid_from", "valid_to", "source")


def build_tables(
    claims: pl.DataFrame,
    suspect: pl.Series,
    rows: Decided,
    learned: Sources,
    names: list[str],
    config: Config,
) -> dict[str, pl.DataFrame]:
    """`facts`, `claims`, `conflicts`, `disputes`, `opinions`, and `support`: claims' facts.

    Facts are numbered from 1 in sorted order, so that the order of the input does not show.
    """
    lone = (~suspect & claims["value"].is_not_null()).arg_true()
    lone_column = _lone_facts(claims, lone, rows.facts.height, learned, config)
    decided = rows.facts

    def column(name: str) -> pl.Series:
        return pl.concat([decided[name], lone_column(name)], rechunk=True)

    # A column at a time, so that the table is in memory once and not three times.
    keys = pl.DataFrame(
        each for each in map(column, _FACT_ORDER) if each.count() or each.name == "fact"
    )
    order = keys.select(pl.arg_sort_by(keys.columns)).to_series()
    numbers = order.arg_sort() + 1
    del keys
    zeros = pl.zeros(len(order), eager=True)  # in memory once, for all signals that are silent
    silent = {name for name in FACTS if name.startswith("signal_") and (decided[name] == 0).all()}
    silent -= {"signal_sources", "signal_confidence"}
    facts = pl.DataFrame(
        zeros.alias(name) if name in silent else _gathered(column(name), order) for name in FACTS
    )

    def renumbered(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return frame.with_columns(numbers.gather(frame[name]).alias(name) for name in columns)

    own = rows.outcomes.filter(pl.col("id") < claims.height)
    ids = pl.concat([own["id"], lone.alias("id")])
    places = ids.clear(claims.height).scatter(
        ids, pl.int_range(len(ids), dtype=pl.UInt32, eager=True)
    )
    outcomes = pl.DataFrame(
        pl.concat([own[name], lone_column(name)]).gather(places) for name in OUTCOMES.names()[1:]
    )
    support = rows.support.filter(pl.col("claim") < claims.height)  # a label's is in no input
    facts = renumbered(facts, "fact", "by")
    conflicts, disputes = renumbered(rows.conflicts, "fact"), renumbered(rows.disputes, "fact")
    disputed = facts[disputes["fact"] - 1].with_columns(disputes["dispute"])
    return {
        "facts": facts,
        "claims": claims.select(
            pl.lit(pl.Series(names)).gather("input").alias("input"),
            *_CLAIM_COLUMNS,
            pl.col("confidence").alias("stated_confidence"),
            "observed_at",
            "evidence",
            "language",
            "datatype",
            outcomes["status"].fill_null(IGNORED),
            outcomes["confidence"],
            renumbered(outcomes, "fact")["fact"],
        ),
        "conflicts": conflicts.hstack(facts["status", "confidence"][conflicts["fact"] - 1]),
        "disputes": as_table(disputed.lazy()).collect(),
        "opinions": renumbered(rows.opinions, "number"),
        "support": renumbered(support, "fact"),
    }


def _gathered(column: pl.Series, places: pl.Series) -> pl.Series:
    """An empty column that is made anew takes no memory, where a gathered one would."""
    return column.gather(places) if column.count() else column.clear(len(places))


def _lone_facts(
    claims: pl.DataFrame, lone: pl.Series, first: int, learned: Sources, config: Config
) -> Callable[[str], pl.Series]:
    """The `FACTS` columns of the claims at these places: accepted, as surely as one vote says."""
    said = claims.select("source", "predicate", "confidence")[lone]
    trust, stated = lone_signals(said, learned, config.trust)
    computed: dict[str, NDArray[np.generic]] = {
        "fact": np.arange(len(lone), dtype=np.uint32) + first,
        "confidence": expit(trust + stated).round(6),
        "signal_sources": trust.round(4),
        "signal_confidence": stated.round(4),
    }
    constant: dict[str, str | int] = {
        "status": "accepted",
        "best": True,
        "reason": NO_CONFLICT,
        "sources": 1,
    }

    def column(name: str) -> pl.Series:
        if name in computed:
            return pl.Series(name, computed[name])
        if name in claims:
            return _gathered(claims["entity" if name == "subject" else name], lone).alias(name)
        value = 0 if name.startswith("signal_") else constant.get(name)
        return pl.repeat(value, len(lone), dtype=FACTS[name], eager=True).alias(name)

    return column

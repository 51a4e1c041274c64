"""An audit's tables, from the decided claims and from those that the screen held back."""

import numpy as np
import polars as pl

from kgguard.config import Config
from kgguard.evidence.signals import SIGNALS, source_signals
from kgguard.evidence.sources import Votes, expit
from kgguard.outcomes import (
    CONFLICTS,
    FACTS,
    IGNORED,
    claim_outcomes,
    conflict_rows,
    fact_rows,
)
from kgguard.pipeline import Resolution
from kgguard.resolve.decisions import NO_CONFLICT

_OUTCOMES = pl.Schema(
    {"id": pl.UInt32, "status": pl.String, "confidence": pl.Float64, "fact": pl.UInt32}
)
_SUPPORT = pl.Schema({"claim": pl.UInt32, "fact": pl.UInt32, "written": pl.String})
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
    resolution: Resolution,
    names: list[str],
    config: Config,
) -> dict[str, pl.DataFrame]:
    """`facts`, `claims`, `conflicts`, and `support`, which links each suspect claim to its facts.

    Facts are numbered from 1 in sorted order, so that the order of the input does not show.
    """
    lone = _lone_facts(claims, ~suspect & claims["value"].is_not_null(), resolution, config)
    decided = pl.DataFrame(list(fact_rows(resolution)), FACTS, orient="row")
    facts = pl.concat([decided, lone.select(FACTS.names())])
    order = facts.select(pl.arg_sort_by(_FACT_ORDER)).to_series()
    numbers = order.arg_sort() + 1

    def renumbered(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return frame.with_columns(numbers.gather(frame[name]).alias(name) for name in columns)

    outcomes = pl.concat(
        [
            pl.DataFrame(
                list(claim_outcomes(resolution, config.threshold)), _OUTCOMES, orient="row"
            ),
            lone.select(_OUTCOMES.names()),
        ]
    )
    outcomes = claims.select("id").join(outcomes, on="id", how="left", maintain_order="left")
    support = [(c.id, f.index, value.written) for f in resolution.facts for c, value in f.mentions]
    facts = renumbered(facts, "fact", "by")[order]
    conflicts = pl.DataFrame(list(conflict_rows(resolution.conflicts)), CONFLICTS, orient="row")
    conflicts = renumbered(conflicts, "fact")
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
        "support": renumbered(pl.DataFrame(support, _SUPPORT, orient="row"), "fact"),
    }


def _lone_facts(
    claims: pl.DataFrame, lone: pl.Series, resolution: Resolution, config: Config
) -> pl.DataFrame:
    """Each is accepted, with the confidence that its one vote gives."""
    kept = ("id", "predicate", "object", "value", "valid_from", "valid_to", "language")
    frame = claims.select(*kept, "source", "confidence", subject="entity").filter(lone)
    sources = frame["source"].fill_null("")
    names = sources.unique()
    votes = Votes(
        names.to_list(),
        np.arange(frame.height),
        sources.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64),
        frame["confidence"].to_numpy(),
        np.ones(frame.height),
    )
    trust, stated = source_signals(votes, resolution.model, config.trust)
    signals = dict.fromkeys(SIGNALS, pl.lit(0.0))
    signals |= {"sources": pl.lit(trust.round(4)), "confidence": pl.lit(stated.round(4))}
    return frame.with_columns(
        *(share.alias(f"signal_{name}") for name, share in signals.items()),
        fact=pl.int_range(pl.len(), dtype=pl.UInt32) + len(resolution.facts),
        status=pl.lit("accepted"),
        confidence=pl.Series(expit(trust + stated).round(6)),
        best=True,
        reason=pl.lit(NO_CONFLICT),
        sources=pl.lit(1, pl.UInt32),
        stated_from=pl.lit(None, pl.String),
        stated_to=pl.lit(None, pl.String),
        by=pl.lit(None, pl.UInt32),
    )

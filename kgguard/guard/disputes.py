"""A store's disputes, as a table to answer: those that would teach most come first."""

from heapq import nsmallest
from zlib import crc32

import polars as pl

from kgguard.audits.disputes import as_table, rank_disputes
from kgguard.errors import InputError
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Run, deciding
from kgguard.ledger.rulings import DOUBTS
from kgguard.outcomes import FACTS, shown_dates
from kgguard.statements import Slot
from kgguard.stores.protocol import Transaction
from kgguard.values.words import fold

MOST_DISPUTES = 1000
"""In one answer. So many of the most doubtful slots are compared with each other."""

MOST_FACTS = 20
"""Of one dispute, the likeliest."""

_TEXTS = ("subject", "predicate", "object", "valid_from", "valid_to", "reason", "fact")
_ROWS = pl.Schema(
    {"dispute": pl.UInt32} | dict.fromkeys(_TEXTS, pl.String) | {"confidence": FACTS["confidence"]}
)
DISPUTED = as_table(_ROWS.to_frame().lazy()).collect_schema()


def disputes(keeper: Keeper, search: str, limit: int) -> pl.DataFrame:
    if not 0 < limit <= MOST_DISPUTES:
        raise InputError(f"ask for 1 to {MOST_DISPUTES:,} disputes, not {limit:,}")
    with keeper.reading() as (transaction, _):
        slots = _most_doubtful(transaction, _folded(search).split())
    revision, _ = Run(keeper, "disputes").preview(deciding(slots))
    resolution, _ = revision.decided
    ranked = rank_disputes(resolution, revision.config).filter(pl.col("dispute") <= limit)
    rows = [
        (
            rank,
            fact.subject,
            fact.predicate,
            fact.value.written,
            *shown_dates(fact, decision),
            decision.reason,
            fact.id,
            round(float(decision.confidence), 6),
        )
        for rank, index in ranked.group_by("dispute", maintain_order=True).head(MOST_FACTS).rows()
        for fact, decision in [(resolution.facts[index], resolution.decisions[index])]
    ]
    return as_table(pl.LazyFrame(rows, _ROWS, orient="row")).collect()


def _folded(text: str) -> str:
    return fold(text).replace("_", " ")


def _drawn(slot: Slot) -> tuple[int, Slot]:
    """Among equals, a sample teaches more than the first in the alphabet."""
    return crc32(" ".join(slot).encode()), slot


def _most_doubtful(transaction: Transaction, terms: list[str]) -> list[Slot]:
    def matches(slot: Slot) -> bool:
        text = _folded(" ".join(slot))
        return all(term in text for term in terms)

    found: list[Slot] = []
    for tag in DOUBTS:
        if room := MOST_DISPUTES - len(found):
            slots = transaction.tagged([tag])
            found += nsmallest(room, filter(matches, slots) if terms else slots, _drawn)
    return found

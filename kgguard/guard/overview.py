"""A store as a whole: its counts, its runs and its sources."""

import time
from collections import Counter, defaultdict
from typing import TypedDict

import polars as pl
from msgspec.structs import asdict

from kgguard.audits.sources import basis_of
from kgguard.guard.keeper import Keeper
from kgguard.ledger.head import read_runs
from kgguard.ledger.pages import GONE, decode_page, timestamp
from kgguard.ledger.tally import read_judging

STANDING = ("accepted", "superseded", "disputed", "rejected")

SOURCES = pl.Schema(
    {"source": pl.String, "trust": pl.Float64, "basis": pl.String, "muted": pl.Boolean}
    | dict.fromkeys(("claims", *STANDING), pl.UInt64)
)


class Status(TypedDict):
    """How a store stands. The counts are those of all its writers."""

    store: str
    facts: dict[str, int]  # by their present status
    claims: int  # these three never fall
    decisions: dict[str, int]
    runs: int
    waiting: int  # events that `watch` has yet to take
    lag: float  # seconds for which the oldest of those has waited; an endpoint cannot tell
    judge: dict[str, int]  # calls, tokens and cases


class PastRun(TypedDict):
    run: int
    command: str
    at: str
    note: str  # its input, or the source or run that it took back
    undone: bool


def status(keeper: Keeper) -> Status:
    waiting, now = keeper.store.waiting(), time.time()
    with keeper.reading() as (transaction, head):
        judging, written = read_judging(transaction), transaction.news(1).written if waiting else {}
    return Status(
        store=keeper.store.name,
        facts=dict.fromkeys((*STANDING, "withdrawn"), 0) | head.tally.facts,
        claims=head.tally.claims,
        decisions=head.tally.decisions,
        runs=head.runs,
        waiting=waiting,
        lag=round(max([0, *(now - at / 1e6 for at in written.values())]), 3),
        judge=asdict(judging),
    )


def runs(keeper: Keeper, last: int | None, before: int | None) -> list[PastRun]:
    with keeper.reading() as (transaction, head):
        newest = head.runs if before is None else min(head.runs, before - 1)
        records, undone = read_runs(transaction, newest, last), set(head.undone)
    return [
        PastRun(
            run=each.number,
            command=each.kind,
            at=timestamp(each.at),
            note=each.note,
            undone=each.number in undone and each.kind != "undo",
        )
        for each in records
    ]


def sources(keeper: Keeper) -> pl.DataFrame:
    with keeper.reading() as (transaction, head):
        config = transaction.layout.config
        learned = keeper.pins.model(transaction, head).sources
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, data in keeper.store.all_pages():
        page = decode_page(data)
        standing = sorted(
            (fact for fact in page.facts if fact.now.status not in GONE),
            key=lambda fact: -STANDING.index(fact.now.status),
        )
        best = {place: f.now.status for f in standing for place in f.entries + f.vaguer}
        for place, entry in enumerate(page.entries):
            if not entry.withdrawn:
                counts[entry.said.source or ""][best.get(place, "")] += 1
    muted = set(head.muted)
    rows = [
        (
            name,
            learned.trust_in(name, "", config.trust),
            basis_of(name, learned, config),
            name in muted,
            own.total(),
            *(own[status] for status in STANDING),
        )
        for name, own in counts.items()
    ]
    table = pl.DataFrame(rows, SOURCES, orient="row")
    return table.sort("claims", "source", descending=[True, False])

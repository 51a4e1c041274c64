"""What an audit says about each source."""

from collections import defaultdict
from math import exp
from typing import TypedDict

import numpy as np
import polars as pl

from kgguard.config import Config
from kgguard.evidence.arrays import sums
from kgguard.evidence.profiles import DEFAULT_TRUST, Sources
from kgguard.pipeline import Resolution

MOST_COPIES = 10
"""Listed for one source, the closest first."""

_LISTED = pl.Schema({"source": pl.String, "some": pl.Float64, "of": pl.Float64})


class Copy(TypedDict):
    source: str
    rate: float  # of their errors, the share that they have in common beyond chance


class Bias(TypedDict):
    predicate: str
    kind: str  # offset (in the value's unit, or seconds), factor, or lag (in seconds)
    by: float


class SourceSummary(TypedDict):
    source: str
    claims: int
    trust: float
    basis: str  # declared, learned or default
    coverage: float | None  # the share of all slots that it gives a value for
    completeness: float | None  # of the best members of the sets that others give too
    copies: list[Copy]
    biases: list[Bias]


def summarise_sources(
    claims: pl.DataFrame, learned: Sources, members: pl.DataFrame, config: Config
) -> list[SourceSummary]:
    """The busiest first. `claims` has `entity` and `value`, and `members` is `listed_members`."""
    slot = pl.col("entity").hash() ^ pl.col("predicate").hash(1)
    said = claims.select(
        pl.col("source").fill_null(""), slot=pl.when(pl.col("value").is_not_null()).then(slot)
    )
    slots = pl.col("slot").drop_nulls().n_unique()
    counts = said.group_by("source").agg(pl.len(), slots)
    everything = said.select(slots).item() if counts.height > 1 else counts["slot"].sum()
    copies, biases = _copies(learned), _biases(learned)
    totals = members.group_by("source").sum().iter_rows()
    listed = {name: round(some / of, 6) for name, some, of in totals if of}
    return [
        SourceSummary(
            source=name,
            claims=count,
            trust=config.trust.get(name, learned.trust.get(name, DEFAULT_TRUST)),
            basis=basis_of(name, learned, config),
            coverage=round(covered / max(everything, 1), 6),
            completeness=listed.get(name),
            copies=sorted(copies[name], key=lambda copy: (-copy["rate"], copy["source"]))[
                :MOST_COPIES
            ],
            biases=biases[name],
        )
        for name, count, covered in counts.sort("len", "source", descending=[True, False]).rows()
    ]


def listed_members(resolution: Resolution) -> pl.DataFrame:
    """How many each source lists, of the best members of the sets that others give too."""
    poll, sets, names = resolution.poll, resolution.poll.sets, resolution.poll.votes.names
    if not sets.count:
        return _LISTED.to_frame()
    best = sums(
        poll.member, np.array([each.best for each in resolution.decisions]), len(poll.member)
    )
    there = sums(sets.ballot, best[sets.fact], sets.count)[sets.voter_ballot]
    listed = sums(sets.voter, best[sets.fact][sets.entry], sets.voters)
    totals = (sums(sets.voter_source, each * sets.met, len(names)) for each in (listed, there))
    return pl.DataFrame([names, *totals], _LISTED, orient="col")


def basis_of(name: str, learned: Sources, config: Config) -> str:
    return "declared" if name in config.trust else "learned" if name in learned.trust else "default"


def _copies(learned: Sources) -> defaultdict[str, list[Copy]]:
    copies: defaultdict[str, list[Copy]] = defaultdict(list)
    for one, others in learned.copies.items():
        for other, rate in others.items():
            copies[one].append(Copy(source=other, rate=rate))
            copies[other].append(Copy(source=one, rate=rate))
    return copies


def _biases(learned: Sources) -> defaultdict[str, list[Bias]]:
    biases: defaultdict[str, list[Bias]] = defaultdict(list)
    for predicate, profile in sorted(learned.predicates.items()):
        for name, by in profile.offset.items():
            kind, size = ("factor", round(exp(by), 6)) if profile.relative else ("offset", by)
            biases[name].append(Bias(predicate=predicate, kind=kind, by=size))
        for name, by in profile.lag.items():
            biases[name].append(Bias(predicate=predicate, kind="lag", by=by))
    return biases

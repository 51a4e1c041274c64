"""The decisions on a shard, as rows, and all that a worker needs to make them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple, Protocol, Self

import polars as pl
from msgspec import Struct, msgpack

from kgguard.audits.disputes import rank_disputes
from kgguard.audits.sources import listed_members
from kgguard.background import Background
from kgguard.config import Config
from kgguard.conflicts import CONFLICTS, conflict_rows
from kgguard.evidence.model import Model
from kgguard.graph import as_claims
from kgguard.ledger.pins import decode_config, encode_config
from kgguard.opinions import Opinion
from kgguard.outcomes import FACTS, OPINIONS, claim_outcomes, fact_rows, opinion_rows
from kgguard.pipeline import Resolution, resolve
from kgguard.rulebook import match_rules
from kgguard.rules import Targets
from kgguard.values.reader import Readers

OUTCOMES = pl.Schema(
    {"id": pl.UInt32, "status": pl.String, "confidence": pl.Float64, "fact": pl.UInt32}
)
_SUPPORT = pl.Schema({"claim": pl.UInt32, "fact": pl.UInt32, "written": pl.String})


class Decided(NamedTuple):
    """Facts are numbered from 0, and conflicts and disputes from 1."""

    facts: pl.DataFrame
    outcomes: pl.DataFrame
    support: pl.DataFrame
    conflicts: pl.DataFrame
    disputes: pl.DataFrame
    opinions: pl.DataFrame
    listed: pl.DataFrame

    @classmethod
    def of(cls, resolution: Resolution, config: Config) -> Self:
        def table(rows: Iterable[Sequence[object]], schema: pl.Schema) -> pl.DataFrame:
            return pl.DataFrame(list(rows), schema, orient="row")

        links = ((c.id, f.index, v.written) for f in resolution.facts for c, v in f.mentions)
        return cls(
            table(fact_rows(resolution), FACTS),
            table(claim_outcomes(resolution, config.threshold), OUTCOMES),
            table(links, _SUPPORT),
            table(conflict_rows(resolution.conflicts), CONFLICTS),
            rank_disputes(resolution, config),
            table(opinion_rows(resolution), OPINIONS),
            listed_members(resolution),
        )

    @classmethod
    def joined(cls, shards: Sequence["Decided"]) -> Self:
        """Their disputes take turns, each shard's in its own order."""
        moved, facts, conflicts = [], 0, 0
        for number, shard in enumerate(shards):
            shifts = {
                **{name: pl.col(name) + facts for name in ("fact", "by", "number")},
                "conflict": pl.col("conflict") + conflicts,
                "dispute": pl.col("dispute").cast(pl.UInt64) * len(shards) + number,
            }
            moved.append(
                [
                    each.with_columns(
                        e for n, e in shifts.items() if each.schema.get(n) == pl.UInt32
                    )
                    for each in shard
                ]
            )
            facts += shard.facts.height
            conflicts += shard.conflicts["conflict"].n_unique()
        whole = cls(*(pl.concat(each) for each in zip(*moved, strict=True)))
        disputes = whole.disputes.sort("dispute", maintain_order=True)
        return whole._replace(disputes=disputes.with_columns(pl.col("dispute").rank("dense")))


def pack(*frames: pl.DataFrame) -> bytes:
    return msgpack.encode([each.write_ipc(None, compression="lz4").getvalue() for each in frames])


def unpack(data: bytes) -> list[pl.DataFrame]:
    return [pl.read_ipc(BytesIO(each)) for each in msgpack.decode(data, type=list[bytes])]


class _Sent(Struct):
    config: bytes
    predicates: list[str]
    same: dict[str, str]
    parents: dict[str, dict[str, set[str]]]
    members: list[tuple[Targets, set[str]]]
    model: bytes
    now: float
    opinions: list[Opinion]


@dataclass(frozen=True)
class Brief:
    """What the shards of one audit share."""

    readers: Readers
    predicates: list[str]
    model: Model
    now: float
    opinions: list[Opinion]

    def decide(self, claims: pl.DataFrame) -> Decided:
        """Rows of `Graph.claims`, none of which has an answer."""
        readers = Readers(
            self.readers.rulebook, self.readers.background
        )  # they keep what they read
        resolution = resolve(as_claims(claims), readers, self.now, self.model, (), self.opinions)
        return Decided.of(resolution, readers.rulebook.config)

    def to_bytes(self) -> bytes:
        """With no pickles."""
        background = self.readers.background
        return msgpack.encode(
            vars(background)
            | {
                "config": encode_config(self.readers.rulebook.config),
                "predicates": self.predicates,
                "members": list(background.members.items()),
                "model": self.model.to_bytes(),
                "now": self.now,
                "opinions": self.opinions,
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        sent = msgpack.decode(data, type=_Sent)
        rulebook = match_rules(decode_config(sent.config), sent.predicates)
        readers = Readers(rulebook, Background(sent.same, sent.parents, dict(sent.members)))
        return cls(readers, sent.predicates, Model.from_bytes(sent.model), sent.now, sent.opinions)


class Workers(Protocol):
    def __call__(
        self, brief: Brief, claims: pl.DataFrame, shards: Sequence[pl.Series]
    ) -> list[Decided]:
        """The decisions on the claims at each shard's places, in the shards' order."""


def in_this_process(
    brief: Brief, claims: pl.DataFrame, shards: Sequence[pl.Series]
) -> list[Decided]:
    return [brief.decide(claims[each]) for each in shards]

"""Parts a large graph's suspect claims into shards that no rule links.

The parting depends only on the claims, so one process and many workers decide the same shards.
"""

from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from kgguard.rulebook import Rulebook

FIRST = 500_000
"""Distinct claims in the first shard, which the model is learned from."""

LATER = 100_000

_SAID = pl.struct(
    *("entity", "predicate", "object", "datatype", "language", "source", "valid_from", "valid_to"),
    pl.col("observed_at").is_null(),
)


def split(
    suspects: pl.DataFrame,
    rulebook: Rulebook,
    answered: Collection[str],
    is_suspect: Callable[[pl.DataFrame], pl.Series],
) -> list[pl.Series]:
    """The ids of each shard's claims. `suspects` has the columns of `with_values`.

    The first has the `answered` entities, and beside them a random draw of the others. Linked
    entities are never parted, so a shard may be larger than its share. Repeats take no room, and
    nor does a claim that only its repeat made suspect.
    """
    if suspects.height <= FIRST:
        return [suspects["id"]]
    claims = suspects.with_columns(
        group=_groups(suspects, rulebook).hash(), first=pl.col("entity").is_in(list(answered))
    )
    distinct = claims.filter(_SAID.hash().is_first_distinct())
    groups = (
        distinct.with_columns(size=is_suspect(distinct))
        .group_by("group")
        .agg(pl.col("first").any(), pl.col("size").sum().cast(pl.Int64))
    )
    # However large a group is, it leaves room for others to learn from.
    room = pl.when("first").then(0).otherwise(pl.col("size").clip(0, LATER))
    shard = ((room.cum_sum() - room - FIRST) // LATER).clip(-1)
    shards = groups.sort(~pl.col("first"), "group").select("group", shard=shard)
    placed = claims.select("id", "group").join(shards, "group").sort("shard", "id")
    return [each["id"] for each in placed.select("shard", "id").partition_by("shard")]


def _groups(suspects: pl.DataFrame, rulebook: Rulebook) -> pl.Series:
    """A number for each claim's entity, which entities share if a limit on subjects links them."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    inverse = rulebook.inverse
    # The members of a list are not in its `key`.
    whole = [name for name in inverse if rulebook.readings[name].lists]
    predicate, entity = pl.col("predicate"), pl.col("entity").hash()
    value = pl.struct(predicate, pl.when(~predicate.is_in(whole)).then("key")).hash()
    links = suspects.filter(predicate.is_in(list(inverse))).select(entity, value=value)
    entities, one = np.unique(links["entity"].to_numpy(), return_inverse=True)
    values, other = np.unique(links["value"].to_numpy(), return_inverse=True)
    size = len(entities) + len(values)
    edges = coo_array((np.ones(len(one), bool), (one, other + len(entities))), (size, size))
    parts = csgraph.connected_components(edges, directed=False)[1][: len(entities)]
    _, least, part = np.unique(parts, return_index=True, return_inverse=True)
    renaming = pl.Series(entities), pl.Series(entities[least[part]])
    return suspects.select(entity.replace(*renaming)).to_series()

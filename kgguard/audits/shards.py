"""Parts a large graph's suspect claims into shards that no rule links.

The parting depends only on the claims, so one process and many workers decide the same shards.
"""

from collections.abc import Collection

import numpy as np
import polars as pl

from kgguard.rulebook import Rulebook

FIRST = 500_000
"""Distinct claims in the first shard, which the model is learned from."""

LATER = 100_000


def split(
    suspects: pl.DataFrame, rulebook: Rulebook, answered: Collection[str], added: Collection[str]
) -> list[pl.Series]:
    """The ids of each shard's claims. `suspects` has `id`, `entity` and `key`.

    The first has the `answered` entities, and all that may rival a label's claim of an `added`
    predicate. An entity's claims are never parted, so a shard may be larger than its share.
    """
    if suspects.height <= FIRST:
        return [suspects["id"]]
    said = pl.struct("entity", "predicate", "object", "source", "valid_from", "valid_to")
    claims = suspects.select(
        "id",
        group=_groups(suspects, rulebook, added),
        said=said.hash(),
        first=pl.col("entity").is_in(list(answered)),
    )
    groups = claims.group_by("group").agg(pl.col("first").any(), size=pl.col("said").n_unique())
    before = pl.col("size").cum_sum().cast(pl.Int64) - pl.col("size")
    shards = groups.sort(~pl.col("first"), "group").select(
        "group", shard=pl.when("first").then(-1).otherwise((before - FIRST) // LATER).clip(-1)
    )
    placed = claims.join(shards, "group").sort("shard", "id")
    return [each["id"] for each in placed.select("shard", "id").partition_by("shard")]


def _groups(suspects: pl.DataFrame, rulebook: Rulebook, added: Collection[str]) -> pl.Series:
    """A number for each claim's entity, which entities share if a limit on subjects links them."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    inverse = {rule.predicate for rule in rulebook.rules if getattr(rule, "side", "") == "subjects"}
    # The members of a list are not in its `key`.
    whole = [name for name in inverse if rulebook.readings[name].lists or name in added]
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

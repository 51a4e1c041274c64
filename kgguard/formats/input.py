"""What a reader returns, and what a writer is given to clean it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from kgguard.answers import Answer
from kgguard.opinions import Opinion

Kind = Literal["table", "rdf", "store", "query"]


@dataclass(frozen=True)
class Input:
    """One file, data frame, rdflib graph or store."""

    name: str
    kind: Kind
    claims: pl.DataFrame  # `kgguard.claims.SCHEMA`
    original: pl.DataFrame  # all that `export` needs to write it again; saved as Parquet
    layout: dict[str, str]  # what else `export` needs, such as headers or prefixes; saved as JSON
    notes: tuple[str, ...] = ()  # what the user should know about how it was read
    location: str | None = None  # of a file, as `paths.location_of` gives it
    answers: Sequence[Answer] = ()  # these two as a store has recorded them
    opinions: Sequence[Opinion] = ()
    predicates: Collection[str] = ()  # these two for a store that gave only its suspect claims
    unread: int = 0
    settled: Collection[int] = ()  # the rows that a store shows as decided, and not in dispute


EDITS = pl.Schema(
    {
        "row": pl.UInt32,
        "drop": pl.Boolean,
        "status": pl.String,  # of a row that stays: disputed, superseded, or null
        "object": pl.String,  # this and the next two are new contents, or null for "as it was"
        "valid_from": pl.String,
        "valid_to": pl.String,
        "closed": pl.Boolean,  # `valid_to` is an inferred end, for a claim that stated none
    }
)
"""The changes that clean an input: one row for each claim that is not left as it was."""


@dataclass(frozen=True)
class Cleaning:
    """An audited input and its edits."""

    original: pl.DataFrame
    layout: dict[str, str]
    edits: pl.DataFrame

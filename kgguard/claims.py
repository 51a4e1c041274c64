"""Claims: what the sources say. In bulk they are a frame; the few in question are tuples."""

from typing import NamedTuple

import polars as pl

NODE = "@id"
"""The `datatype` of an object that is known to be an entity: an IRI or a blank node."""

REQUIRED = ("subject", "predicate", "object")
TIMES = ("valid_from", "valid_to", "observed_at")
OPTIONAL = ("valid_from", "valid_to", "source", "confidence", "observed_at", "evidence")

SCHEMA = pl.Schema(
    {
        "row": pl.UInt32,  # 1 is the first data row, or the first triple, of its input
        "subject": pl.String,
        "predicate": pl.String,
        "object": pl.String,  # as written; "" for an empty cell
        "spelled": pl.String,  # the object in standard spelling, where that took the whole column
        "datatype": pl.String,  # NODE, a datatype IRI, or null for plain text and table cells
        "language": pl.String,
        "valid_from": pl.String,  # the three times are ISO 8601, at the precision written
        "valid_to": pl.String,
        "source": pl.String,  # null is the anonymous source
        "confidence": pl.Float64,
        "observed_at": pl.String,
        "evidence": pl.String,
        "cleaned": pl.Boolean,  # an earlier export left it disputed, and removed errors around it
    }
)


class Claim(NamedTuple):
    """A row of that frame, with its subject's aliases resolved."""

    id: int
    subject: str
    predicate: str
    object: str
    spelled: str | None = None
    datatype: str | None = None
    language: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None
    source: str | None = None
    confidence: float | None = None
    observed_at: str | None = None
    evidence: str | None = None
    cleaned: bool | None = None


PLACEHOLDERS = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "?", "??", "???", "n/a", "#n/a", "n.a.", "\\n"}
    | {"null", "unknown", "not available", "not applicable", "not specified", "not provided"}
    | {"not given", "not known", "no data", "tba", "tbd", "unavailable", "unspecified"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)
"""What people write for "no value", in lower case. `NA` is Namibia and `None` a town in Italy."""

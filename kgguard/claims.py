"""Claims: what the sources say, as a frame with one row a claim."""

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

PLACEHOLDERS = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "?", "??", "???", "n/a", "#n/a", "n.a.", "\\n"}
    | {"null", "unknown", "not available", "not applicable", "not specified", "tba", "tbd"}
)
"""What people write for "no value", in lower case. `NA` is Namibia and `None` a town in Italy."""

"""Cells of any type, read as text and replaced without losing the type."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

import polars as pl


class Bare(str):
    """JSON that stands without quotes, as it was written: a number or `null`."""

    __slots__ = ()


MIXED = pl.Struct({"kgguard_text": pl.String, "kgguard_bare": pl.Boolean})
"""A column whose cells differ in type, as JSON's may: their text, and whether it is bare JSON."""

_NESTED = (Mapping, list, tuple, set)
_JSON_NUMBER = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"


def column_of(values: Sequence[Any]) -> pl.Series:
    """Python values as a column of text, or a `MIXED` one if some are not strings."""
    kinds = set(map(type, values))
    if kinds <= {str, type(None)}:
        return pl.Series(values, dtype=pl.String)
    texts = pl.Series([text_of(value) for value in values], dtype=pl.String)
    bare = {kind for kind in kinds if issubclass(kind, (Bare, int, float, *_NESTED))}
    return _mixed(texts, pl.Series([type(value) in bare for value in values]))


def text_of(value: Any) -> str | None:
    """A value as a person would type it: 1990.0 is 1990, and a date has no false midnight."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return str(value).removesuffix(".0") if math.isfinite(value) else None
    if isinstance(value, datetime):
        if value != value:  # pandas' missing time
            return None
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return _json(value) if isinstance(value, (bool, *_NESTED)) else str(value)


def _json(value: Any) -> str:
    if isinstance(value, Bare):
        return value
    if isinstance(value, Mapping):
        pairs = (f"{_json(str(key))}:{_json(item)}" for key, item in value.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, _NESTED):
        return "[" + ",".join(map(_json, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=text_of)


def _mixed(texts: pl.Series, bare: pl.Series | bool) -> pl.Series:
    fields = texts.to_frame("kgguard_text").with_columns(kgguard_bare=bare)
    return fields.to_struct(texts.name)


def mixed_parts(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The text of a `MIXED` column, with JSON's `null` spelled out, and where it is bare."""
    texts, bare = column.struct.unnest()
    return texts, bare


def as_text(column: pl.Series) -> pl.Series:
    """Any column as text, by the rules of `text_of`, and without its name."""
    column, dtype = column.alias(""), column.dtype  # Polars takes a name like ^x$ for a pattern
    if dtype == MIXED:
        texts, bare = mixed_parts(column)
        return texts.set((bare & (texts == "null")).fill_null(False), None)
    if dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(dtype, pl.Datetime):
        texts = column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if dtype.time_zone else ""))
        return texts.str.replace("T00:00:00(?:[+-].*)?$", "")
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(map(text_of, column.to_list()), dtype=pl.String)
    return column.cast(pl.String)


def is_blank(column: pl.Series) -> pl.Series:
    return (as_text(column).str.strip_chars() == "").fill_null(True)


def is_nested(column: pl.Series) -> pl.Series:
    """Where a cell holds a list or a mapping."""
    if column.dtype == MIXED:
        texts, bare = mixed_parts(column)
        return (bare & texts.str.contains(r"^[\[{]")).fill_null(False)
    return column.is_not_null() & column.dtype.is_nested()


def alike(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """The columns in one type: their own if they share it, else text."""
    dtypes = {column.dtype for column in columns}
    if len(dtypes) == 1:
        return list(columns)
    if MIXED in dtypes:
        return [c if c.dtype == MIXED else _mixed(as_text(c), False) for c in columns]
    return [as_text(column) for column in columns]


def replaced(column: pl.Series, indices: pl.Series, texts: pl.Series) -> pl.Series:
    """The column with new cells. It keeps its type if they fit it, and becomes text if not."""
    if indices.is_empty():
        return column
    old, new = alike([column, _in_type_of(column, texts)])
    order = pl.int_range(len(old), dtype=pl.UInt32, eager=True)
    order.scatter(indices, pl.int_range(len(old), len(old) + len(new), dtype=pl.UInt32, eager=True))
    return pl.concat([old, new]).gather(order)


def _in_type_of(column: pl.Series, texts: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype == MIXED:
        numbers = mixed_parts(column)[1].filter(~is_blank(column))
        fits = texts.str.contains(_JSON_NUMBER) & (len(numbers) > 0 and numbers.all())
        return _mixed(texts, fits)
    if isinstance(dtype, pl.Datetime | pl.Date):
        in_full = texts.str.replace("^([0-9-]{10})$", "${1}T00:00:00")
        moments = in_full.str.to_datetime("%Y-%m-%dT%H:%M:%S", strict=False)
        if isinstance(dtype, pl.Datetime):
            moments = moments.dt.replace_time_zone(
                dtype.time_zone, ambiguous="null", non_existent="null"
            )
        typed = moments.cast(dtype, strict=False)
    elif dtype.is_numeric() or dtype in (pl.Categorical, pl.Enum):
        typed = texts.cast(dtype, strict=False)
    else:
        return texts
    return typed if as_text(typed).eq_missing(texts).all() else texts

"""Claims as written, put in standard spelling: ISO times, plain numbers, nulls for placeholders."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

from kgguard.claims import PLACEHOLDERS, SCHEMA, TIMES
from kgguard.config import Config
from kgguard.dates import iso_readings
from kgguard.errors import InputError
from kgguard.formats.conventions import filled, settle

Place = Callable[[int], str]
"""From a claim's `row` to where the user finds it, as `file:line`."""

# These can be values of an object, but never a time or a confidence.
_NO_VALUE = PLACEHOLDERS | {"na", "nan", "nat", "none", "0000-00-00", "0000-00-00 00:00:00"}
_NO_END = frozenset({"present", "now", "current", "ongoing", "infinity"})
_UNKNOWN_DATE = re.compile(r"[#?]{4}(?:-[#?]{2}){0,2}")

_MONTH, _DAY = "-(?:0[1-9]|1[0-2])", "-(?:0[1-9]|[12][0-9]|3[01])"
_CLOCK = r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{0,8}[1-9])?)?Z?"
_STANDARD = f"^[0-8][0-9]{{3}}(?:{_MONTH}(?:{_DAY}(?:{_CLOCK})?)?)?$"

_WAYS = {
    "date": ("day-first", "month-first", 'dates = "day-first" or "month-first"'),
    "number": ("decimal point", "decimal comma", 'decimal = "." or ","'),
}
_QUOTED_LENGTH = 60  # characters of a value that a one-line message has room for


def standardise(
    claims: pl.DataFrame, config: Config, place: Place
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """Claims of exactly `kgguard.claims.SCHEMA`, in the same order, and notes on their reading.

    `claims` has `row`, subject, predicate and object, and any other claim columns as raw text.
    Objects are never changed. A time or confidence that cannot be read, or can be read in two
    ways, is an `InputError`, as is an ambiguous object of a predicate that the config mentions.
    """
    times = filled(claims, TIMES)
    columns = claims.to_dict()
    if "confidence" in claims:
        columns["confidence"] = claims["confidence"].cast(pl.String)
        claims = claims.with_columns(columns["confidence"])
    notes: tuple[str, ...] = ()
    settled = settle(claims, config)
    if settled.height:
        settled = _in_use(settled, claims, config)
        notes = _refuse_or_note(settled.filter(pl.col("reading").is_null()), claims, config, place)
        for (name,), cells in settled.group_by("column"):
            target = "spelled" if name == "object" else name
            before = columns[target] if target in columns else _absent(target, claims.height)
            columns[target] = before.clone().scatter(cells["index"], cells["reading"])
    for name in times:
        columns[name] = _times(columns[name], claims["row"], config, place)
    if filled(claims, ("confidence",)):
        columns["confidence"] = _confidences(columns["confidence"], claims["row"], config, place)
    standard = {
        name: columns[name].cast(dtype) if name in columns else _absent(name, claims.height)
        for name, dtype in SCHEMA.items()
    }
    return pl.DataFrame(standard), notes


def quoted(text: str) -> str:
    """A value as a message shows it: in quotes, on one line, and cut if it is long."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "...")


def _absent(name: str, height: int) -> pl.Series:
    empty = pl.Series(name, dtype=SCHEMA[name]).clear(height)  # takes no memory
    return empty.fill_null(False) if name == "cleaned" else empty


def _in_use(settled: pl.DataFrame, claims: pl.DataFrame, config: Config) -> pl.DataFrame:
    """Without the objects that no rule will compare, and with each cell's predicate."""
    settled = settled.with_columns(predicate=claims["predicate"].gather(settled["index"]))
    if not config.rules:
        return settled
    read = [name for name in settled["predicate"].unique() if config.reading(name)]
    return settled.filter((pl.col("column") != "object") | pl.col("predicate").is_in(read))


def _refuse_or_note(
    ambiguous: pl.DataFrame, claims: pl.DataFrame, config: Config, place: Place
) -> tuple[str, ...]:
    def explain(cell: dict[str, Any]) -> str:
        first, second, setting = _WAYS[cell["type"]]
        return (
            f"{place(claims['row'][cell['index']])}: {cell['column']} {quoted(cell['text'])} "
            f"may be {cell['first']} ({first}) or {cell['second']} ({second}); "
            f"set {setting} under [input] in kgguard.toml"
        )

    ambiguous = ambiguous.sort("index", "column")
    examples = ambiguous.unique(["column", "predicate"], keep="first", maintain_order=True)
    for cell in examples.iter_rows(named=True):
        if cell["column"] != "object" or config.reading(cell["predicate"]):
            raise InputError(explain(cell))
    return tuple(
        f"{explain(cells.row(0, named=True))}. Ambiguous {kind}s left as written: {cells.height}."
        for (kind,), cells in ambiguous.group_by("type", maintain_order=True)
    )


def _times(texts: pl.Series, rows: pl.Series, config: Config, place: Place) -> pl.Series:
    other = texts.filter(~texts.str.contains(_STANDARD)).unique(maintain_order=True).to_list()
    respelled = []
    for text in other:
        try:
            respelled.append(standard_time(text, texts.name == "valid_to", config))
        except ValueError as problem:
            where = place(rows.filter(texts == text)[0])
            raise InputError(f"{where}: {texts.name} {quoted(text)} {problem}") from None
    if other:
        texts = texts.replace(other, pl.Series(respelled, dtype=pl.String))
    return texts.str.replace(" ", "T", literal=True)


def standard_time(text: str, is_end: bool, config: Config) -> str | None:
    """A time in ISO 8601, None for a placeholder, or a `ValueError` that says what is wrong."""
    text = text.strip()
    word = text.lower()
    if word in _NO_VALUE or word in config.missing or _UNKNOWN_DATE.fullmatch(word):
        return None
    if is_end and word in _NO_END:
        return None
    # Among times, 950 is a year, and so is 1990.0, as pandas writes it in a column with gaps.
    text = re.sub(r"^(-?[0-9]{3,4})\.0$", r"\1", text)
    padded = "0" + text if re.match("[0-9]{3}(?:-|$)", text) else text
    readings = iso_readings(padded, config.dates)
    if len(readings) > 1:
        raise ValueError(f"may be {readings[0]} or {readings[1]}")
    if readings:
        return None if is_end and readings[0].startswith("9999-12-31") else readings[0]
    if re.fullmatch("[0-9]{5}(?:[.,][0-9]+)?", text):
        raise ValueError("looks like a spreadsheet's serial number; format the column as dates")
    if re.match(r"(?:\d\d?[-/. ]+)?(?:\d\d?[-/.]|[a-z]{3,9}[-/. ]+(?:\d\d?,? )?)\d\d(?: |$)", word):
        raise ValueError("has a two-digit year; write the year in full")
    raise ValueError("is not a date; write it like 2011-04-03, 2011-04 or 2011")


def _confidences(texts: pl.Series, rows: pl.Series, config: Config, place: Place) -> pl.Series:
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.is_between(0, 1).sum() == texts.count():
        return numbers
    words = texts.str.strip_chars().str.to_lowercase()
    plain = words.str.replace(",", ".", literal=True).str.replace(r"\s*%$", "e-2")
    numbers = plain.cast(pl.Float64, strict=False).fill_nan(None)
    missing = words.is_in(list(_NO_VALUE | config.missing)).fill_null(True)
    bad = ~missing & ~numbers.is_between(0, 1).fill_null(False)
    if bad.any():
        raise InputError(
            f"{place(rows.filter(bad)[0])}: confidence {quoted(texts.filter(bad)[0])} "
            "is not a number from 0 to 1, or a percentage such as 90%"
        )
    return numbers.set(missing, None)

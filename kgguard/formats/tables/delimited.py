"""CSV and TSV.

The standard library parses them. Polars' reader is faster, but refuses the quote in `5" disk`,
cannot tell a short row from one with empty cells, and gives no line for a broken row.
"""

import csv
import io
import re
from array import array
from collections.abc import Iterator, Mapping
from itertools import islice

import polars as pl

from kgguard.claims import REQUIRED
from kgguard.errors import InputError
from kgguard.formats.tables.files import encoding_notes, encoding_of
from kgguard.formats.tables.grid import TOP, Grid, cells_of, sheet_of
from kgguard.formats.tables.headers import required_among
from kgguard.formats.tables.table import Contents

_SEPARATORS = ("\t", ";", "|", ",")  # the rarest in text first, to settle a tie
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t|]*\s*', re.IGNORECASE)
# `"Weird Al" Yankovic` or `"1990"^^xsd:gYear`: no writer that quotes its cells leaves these.
_QUOTE_AS_TEXT = re.compile(rb'"(?<![^\t\r\n]")[^"\t\r\n]+"[^"\t\r\n]')
_LONGEST_CELL = 2**31 - 1  # the most that `csv` allows on every platform


def usual_separator(suffix: str) -> str:
    return "," if suffix == ".csv" else "\t"


def read_delimited(data: bytes, name: str, suffix: str, mapped: Mapping[str, str]) -> Contents:
    """The table in a CSV or TSV file, and in `layout` what it takes to write one like it."""
    encoding = encoding_of(data, name)
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    lines = array("I")
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        top = list(islice(text, TOP))
        declared = _DECLARATION.fullmatch(top[0]) if top else None
        separator = declared[1] if declared else _separator(top, suffix, mapped)
        quoted = not (separator == "\t" and _QUOTE_AS_TEXT.search(data))
        dialect = _dialect(separator, quoted, _is_padded(top, separator, mapped))
        text.seek(0)
        cells = cells_of(_rows(text, dialect, bool(declared), name, lines), name)
    except UnicodeDecodeError:
        raise InputError(
            f"{name}:{len(lines) + 1}: from here on the file is not {encoding}; save it as UTF-8"
        ) from None
    finally:
        csv.field_size_limit(limit)
    sheet, notes = sheet_of(Grid(name, cells, pl.Series(lines, dtype=pl.UInt32)), mapped)
    layout = {
        "separator": separator,
        "quote": '"' if quoted else "",
        "newline": "\r\n" if top[0].endswith("\r\n") else "\n",
        "encoding": encoding,
    }
    return Contents([sheet], encoding_notes(encoding, name) + notes, layout)


def _separator(top: list[str], suffix: str, mapped: Mapping[str, str]) -> str:
    """The separator that brings out the header, or else the most rows of three cells."""

    def fit(separator: str) -> tuple[int, int, int, bool]:
        rows = list(csv.reader(top, delimiter=separator))
        return (
            max((n for row in rows if (n := required_among(row, mapped)) > 1), default=0),
            sum(len(row) >= len(REQUIRED) for row in rows),
            sum(len(row) == len(REQUIRED) for row in rows),
            separator == usual_separator(suffix),
        )

    return max(_SEPARATORS, key=fit)


def _is_padded(top: list[str], separator: str, mapped: Mapping[str, str]) -> bool:
    """Whether a space follows each separator, as in a file typed by hand."""
    rows = [row for row in csv.reader(top, delimiter=separator) if len(row) >= len(REQUIRED)]
    headers = [row for row in rows if required_among(row, mapped) == len(REQUIRED)]
    return any(all(cell[:1] == " " for cell in row[1:]) for row in (headers or rows)[:1])


def _dialect(separator: str, quoted: bool, padded: bool) -> type[csv.Dialect]:
    class Dialect(csv.excel):
        delimiter = separator
        quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        skipinitialspace = padded
        strict = True  # or an unclosed quote swallows the rows after it

    return Dialect


def _rows(
    text: io.TextIOWrapper,
    dialect: type[csv.Dialect],
    declared: bool,
    name: str,
    lines: "array[int]",
) -> Iterator[list[str]]:
    """Each row, while its first line is added to `lines`."""
    if declared:
        text.readline()
    reader = csv.reader(text, dialect)
    first = line = 1 + declared
    try:
        for row in reader:
            lines.append(line)
            line = first + reader.line_num
            yield row
    except csv.Error:
        raise InputError(
            f"{name}:{line}: a quote is not closed at the end of its cell; "
            'inside a quoted cell, write a quote twice ("")'
        ) from None

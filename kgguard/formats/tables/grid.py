"""Rows of text, as CSV files and worksheets hold them, and the header somewhere near their top."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import polars as pl

from kgguard.chunks import chunks
from kgguard.claims import REQUIRED
from kgguard.errors import InputError
from kgguard.formats.spelling import quoted
from kgguard.formats.tables.cells import is_blank
from kgguard.formats.tables.headers import claim_columns, listed, looks_like_header, required_among
from kgguard.formats.tables.table import Sheet, place, table_of

TOP = 100
"""The header is among this many first rows."""

_BATCH = 500  # rows; too few to wake the garbage collector, which triples the time at 20,000
_WIDEST = 16_384  # a worksheet's limit; past it, a row is a file whose line ends were lost


@dataclass(frozen=True)
class Grid:
    """Cells by position. A cell is null where its row was too short to have it."""

    name: str
    cells: pl.DataFrame
    lines: pl.Series
    title: str = ""

    def place(self, index: int) -> str:
        return place(self.name, self.lines[index], self.title)

    def top(self) -> dict[int, list[str]]:
        """The first rows that hold something, by position."""
        rows = ([cell or "" for cell in row] for row in self.cells.head(TOP).iter_rows())
        return {index: row for index, row in enumerate(rows) if "".join(row).strip()}


def cells_of(rows: Iterable[Sequence[str | None]], name: str) -> pl.DataFrame:
    """Rows of any lengths as a frame. None is left out; empty ones are rows of nulls."""
    batches = []
    for batch in chunks(rows, _BATCH):
        columns = list(islice(zip_longest(*batch), _WIDEST + 1)) or [(None,) * len(batch)]
        if len(columns) > _WIDEST:
            raise InputError(f"{name}:1: a row has more than {_WIDEST:,} cells")
        series = [pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)]
        batches.append(pl.DataFrame(series))
    return pl.concat(batches, how="diagonal").rechunk() if batches else pl.DataFrame()


def header_row(grid: Grid, mapped: Mapping[str, str]) -> int | None:
    """The position of the first row that heads subject, predicate and object."""
    found = (i for i, row in grid.top().items() if required_among(row, mapped) == len(REQUIRED))
    return next(found, None)


def sheet_of(grid: Grid, mapped: Mapping[str, str]) -> tuple[Sheet, tuple[str, ...]]:
    """The table in a grid, with notes on the rows that were not taken for data."""
    top = grid.top()
    if not top:
        raise InputError(f"{grid.name}:1: the file is empty, or its first {TOP} rows are")
    header = header_row(grid, mapped)
    if header is None:
        return _without_header(grid, top, mapped)
    notes = []
    if above := [index for index in top if index < header]:
        first = quoted(" ".join(top[above[0]]).strip())
        notes.append(
            f"{grid.place(header)}: this is the header; "
            f"skipped {len(above)} row(s) above it, starting with {first}."
        )
    headers = top[header][: _width(top[header])]
    body = Grid(grid.name, grid.cells[header + 1 :], grid.lines[header + 1 :], grid.title)
    columns = _columns(body, len(headers))
    if len(repeats := _repeats(headers, columns)):
        notes.append(f"{body.place(repeats[0])}: skipped {len(repeats)} repeat(s) of the header.")
        columns = [column.clone().scatter(repeats, None) for column in columns]
    used = [i for i, name in enumerate(headers) if name.strip() or not is_blank(columns[i]).all()]
    table = table_of(
        [headers[i] for i in used], [columns[i] for i in used], mapped, grid.place(header)
    )
    return Sheet(table, body.lines, title=grid.title), tuple(notes)


def _without_header(
    grid: Grid, top: dict[int, list[str]], mapped: Mapping[str, str]
) -> tuple[Sheet, tuple[str, ...]]:
    # Rows narrower than a claim may be the title of a header that follows them.
    wide = (index for index, row in top.items() if sum(map(bool, row)) >= len(REQUIRED))
    first = next(wide, min(top))
    margin = min(next(i for i, cell in enumerate(row) if cell.strip()) for row in top.values())
    row = top[first][margin : _width(top[first])]
    # Where the row is a header, `claim_columns` refuses it and names the column that it lacks.
    likeliest = max(top, key=lambda index: required_among(top[index], mapped))
    if required_among(top[likeliest], mapped) >= 2:
        claim_columns(top[likeliest][: _width(top[likeliest])], mapped, grid.place(likeliest))
    if mapped or looks_like_header(row):
        claim_columns(row, mapped, grid.place(first))
    if len(row) > len(REQUIRED):
        raise InputError(
            f"{grid.place(first)}: a table of more than three columns needs the headers subject, "
            f"predicate and object, not {listed(row)}; name others with --column subject=NAME"
        )
    if grid.cells.width - margin < len(REQUIRED):
        raise InputError(
            f"{grid.place(first)}: a claim needs a subject, a predicate and an object, separated "
            f"by commas, semicolons, tabs or |; found {listed(row)}"
        )
    columns = _columns(grid, margin + len(REQUIRED), margin)
    note = f"{grid.place(first)}: no header, so {listed(row)} is a subject, predicate and object."
    return Sheet(table_of(REQUIRED, columns, {}, ""), grid.lines, False, grid.title), (note,)


def _width(row: Sequence[str]) -> int:
    return max(position for position, cell in enumerate(row, 1) if cell.strip())


def _columns(grid: Grid, end: int, start: int = 0) -> list[pl.Series]:
    """The columns from `start` to `end`, given that the others hold nothing."""
    columns = grid.cells.get_columns()
    strays = [
        (filled[0], column)
        for column in columns[:start] + columns[end:]
        if len(filled := (~is_blank(column)).arg_true())
    ]
    if strays:
        index, column = min(strays, key=lambda stray: stray[0])
        raise InputError(
            f"{grid.place(index)}: {quoted(column[index])} is outside the table's {end - start} "
            "columns; quote a cell that holds the separator, or give the column a header"
        )
    return columns[start:end]


def _repeats(headers: Sequence[str], columns: Sequence[pl.Series]) -> pl.Series:
    """The positions of the header's copies, which files that were put end to end have."""
    same = columns[0].str.strip_prefix("\ufeff") == headers[0]
    for header, column in zip(headers[1:], columns[1:], strict=True):
        same &= column == header
    return same.arg_true()

"""Excel workbooks."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from kgguard.errors import InputError
from kgguard.formats.tables.cells import text_of
from kgguard.formats.tables.grid import Grid, cells_of, header_row, sheet_of
from kgguard.formats.tables.headers import listed
from kgguard.formats.tables.table import Contents

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# Excel's limits.
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767


def read_workbook(data: bytes, name: str, mapped: Mapping[str, str]) -> Contents:
    """Every sheet that has the header, or else the first that holds anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        cells = {
            title: _cells(book.get_sheet_by_name(title, load_merged_cells=True), name)
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{name}:1: this is not a readable xlsx workbook: {error}") from None
    grids = {
        title: Grid(
            name,
            frame,
            pl.int_range(1, frame.height + 1, dtype=pl.UInt32, eager=True),
            title if len(cells) > 1 else "",
        )
        for title, frame in cells.items()
        if frame.height
    }
    if not grids:
        raise InputError(f"{name}:1: the workbook is empty")
    headed = [title for title, grid in grids.items() if header_row(grid, mapped) is not None]
    chosen = headed or list(grids)[:1]
    read = [sheet_of(grids[title], mapped) for title in chosen]
    notes = tuple(note for _, sheet_notes in read for note in sheet_notes)
    if skipped := [title for title in grids if title not in chosen]:
        notes += (f"{name}: skipped the sheets that lack the header: {listed(skipped)}.",)
    return Contents([sheet for sheet, _ in read], notes, {"sheet": chosen[0]})


def _cells(sheet: "CalamineSheet", name: str) -> pl.DataFrame:
    from python_calamine import CellError

    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell that is merged down several rows is stored in the first, and meant for each.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
    texts = (
        [cell.value if isinstance(cell, CellError) else text_of(cell) for cell in row]
        for row in rows
    )
    return cells_of(texts, name)


def workbook_bytes(texts: pl.DataFrame, headers: Sequence[str], title: str | None) -> bytes:
    """A workbook of one sheet, in which every cell is a string and none is a formula."""
    from xlsxwriter import Workbook

    _check_fits(texts, bool(headers))
    data = io.BytesIO()
    with Workbook(data, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet(title)
        for position, header in enumerate(headers):
            sheet.write_string(0, position, header)
        for index, row in enumerate(texts.iter_rows(), bool(headers)):
            for position, text in enumerate(row):
                if text:
                    sheet.write_string(index, position, text)
    return data.getvalue()


def _check_fits(texts: pl.DataFrame, headed: bool) -> None:
    advice = "write CSV or Parquet instead"
    if texts.height + headed > _MOST_ROWS or texts.width > _MOST_COLUMNS:
        raise InputError(
            f"{texts.height:,} rows of {texts.width:,} columns do not fit an xlsx sheet, which "
            f"holds {_MOST_ROWS:,} of {_MOST_COLUMNS:,}; {advice}"
        )
    for column in texts:
        if len(long := (column.alias("").str.len_chars() > _LONGEST_CELL).arg_true()):
            raise InputError(
                f"{column.name!r} in row {long[0] + 1} does not fit an xlsx cell, which holds "
                f"{_LONGEST_CELL:,} characters; {advice}"
            )

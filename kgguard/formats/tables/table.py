"""A table whose claim columns are known: what every reader gives, and the writer takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from kgguard.formats.tables.cells import alike, as_text, is_blank
from kgguard.formats.tables.headers import INFERRED_END, STATUS, claim_columns

_REPEAT = "\u2063"  # an invisible separator, before the number that tells equal headers apart


@dataclass(frozen=True)
class Table:
    """Cells as they were written, under their own headers."""

    cells: pl.DataFrame
    columns: Mapping[str, str]  # claim column -> its name in `cells`

    def text(self, column: str) -> pl.Series:
        return as_text(self.cells[self.columns[column]]).alias(column)


@dataclass(frozen=True)
class Sheet:
    """A table and where its rows are in a file."""

    table: Table
    lines: pl.Series
    headed: bool = True
    title: str = ""  # its name, if it is one of several in a workbook


@dataclass(frozen=True)
class Contents:
    """All that was read from a file."""

    sheets: Sequence[Sheet]
    notes: tuple[str, ...] = ()
    layout: Mapping[str, str] = field(default_factory=dict)


def place(name: str, line: int, title: str = "") -> str:
    return f"{name}:{line}: sheet {title!r}" if title else f"{name}:{line}"


def table_of(
    headers: Sequence[str], columns: Sequence[pl.Series], mapped: Mapping[str, str], where: str
) -> Table:
    """A table from its headers, which may repeat, and the columns under them."""
    cells: dict[str, pl.Series] = {}
    for position, (header, column) in enumerate(zip(headers, columns, strict=True)):
        cells[f"{header}{_REPEAT}{position}" if header in cells else header] = column
    names = list(cells)
    positions = claim_columns(headers, mapped, where)
    return Table(pl.DataFrame(cells), {claim: names[at] for claim, at in positions.items()})


def header_of(name: str) -> str:
    """The header that a column of `Table.cells` had."""
    return name.partition(_REPEAT)[0]


def joined(tables: Sequence[Table]) -> Table:
    """The rows of all the tables. A claim column is named as in the first table that has it."""
    if len(tables) == 1:
        return tables[0]
    columns = {claim: name for table in reversed(tables) for claim, name in table.columns.items()}
    frames = [
        table.cells.rename({name: columns[claim] for claim, name in table.columns.items()})
        for table in tables
    ]
    return Table(stacked(frames), columns)


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Frames one under another, with all their columns. Columns of two types become text."""
    parts = [frame.to_dict() for frame in frames]
    for name in {name for part in parts for name in part}:
        holders = [part for part in parts if name in part]
        for part, column in zip(holders, alike([part[name] for part in holders]), strict=True):
            part[name] = column
    return pl.concat([pl.DataFrame(part) for part in parts], how="diagonal")


def inferred_ends(table: Table) -> pl.Series:
    """The positions of the rows whose `valid_to` an earlier export put there."""
    if not {"valid_to", INFERRED_END} <= table.columns.keys():
        return pl.Series(dtype=pl.UInt32)
    end, inferred = table.text("valid_to"), table.text(INFERRED_END)
    return ((end == inferred) & ~is_blank(inferred)).arg_true()


def raw_claims(table: Table) -> pl.DataFrame:
    """The claim columns as text, for `standardise`. An end that kgguard inferred is left out."""
    texts = {name: table.text(name) for name in table.columns}
    for name in texts.keys() & {"subject", "predicate", "source", STATUS}:
        texts[name] = texts[name].str.strip_chars()
    for name in texts.keys() & {"source", "evidence"}:
        texts[name] = texts[name].set((texts[name] == "").fill_null(False), None)
    texts["object"] = texts["object"].fill_null("")
    if len(inferred := inferred_ends(table)):
        texts["valid_to"] = texts["valid_to"].clone().scatter(inferred, None)
    if STATUS in texts:
        texts["cleaned"] = (texts[STATUS] == "disputed").fill_null(False)
    return pl.DataFrame(texts).with_row_index("row", 1)

"""Audited tables written again, changed only where a decision says so."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import polars as pl

from kgguard.claims import REQUIRED
from kgguard.config import Config, Reading
from kgguard.dates import Order
from kgguard.formats.conventions import settle
from kgguard.formats.input import Cleaning
from kgguard.formats.tables.cells import replaced
from kgguard.formats.tables.headers import INFERRED_END, STATUS, looks_like_header
from kgguard.formats.tables.table import Table, inferred_ends, joined, raw_claims
from kgguard.formats.tables.writing import write_like
from kgguard.values.numbers import Mark


def write_table(cleanings: Sequence[Cleaning], path: Path) -> None:
    """Write the inputs as one table, with their edits, in the format that the name ends with.

    Headers, other columns, the order of rows and the spelling of cells stay. Read with the same
    config, the file gives the kept claims: a cell whose reading would change is respelled.
    """
    layouts = [cleaning.layout for cleaning in cleanings]
    config = _config(layouts[0])
    tables: list[Table] = []
    meanings = []
    for cleaning in cleanings:
        original = Table(cleaning.original, json.loads(cleaning.layout["columns"]))
        dropped = cleaning.edits["drop"].fill_null(False)
        kept = pl.repeat(True, original.cells.height, eager=True)
        kept.scatter(cleaning.edits["row"].filter(dropped) - 1, False)
        start = sum(earlier.cells.height for earlier in tables)
        meanings.append(_meanings(original, kept, start, config))
        edited = _edited(_unmarked(original), cleaning.edits.filter(~dropped))
        tables.append(Table(edited.cells.filter(kept), edited.columns))
    table = _respelled(joined(tables), pl.concat(meanings), config)
    # Inputs that were written in different manners get the usual one.
    shared = {k: v for k, v in layouts[0].items() if all(other.get(k) == v for other in layouts)}
    if "separator" not in shared:
        shared.pop("quote", None)
    write_like(table.cells, path, shared, _needs_header(table, layouts))


def _config(layout: Mapping[str, str]) -> Config:
    """As much of the audit's config as bears on how cells are read."""
    return Config(
        readings={name: Reading(kind) for name, kind in json.loads(layout["types"]).items()},
        prefixes=json.loads(layout["prefixes"]),
        dates=cast(Order | None, layout["dates"] or None),
        decimal=cast(Mark | None, layout["decimal"] or None),
    )


def _unmarked(table: Table) -> Table:
    """Without what an earlier export added: its statuses and the ends that it inferred."""
    stale = inferred_ends(table)
    table = _with_cells(table, "valid_to", stale, pl.Series([None] * len(stale), dtype=pl.String))
    marks = table.columns.keys() & {STATUS, INFERRED_END}
    return Table(
        table.cells.drop(table.columns[mark] for mark in marks),
        {claim: name for claim, name in table.columns.items() if claim not in marks},
    )


def _edited(table: Table, edits: pl.DataFrame) -> Table:
    contents = edits.select(
        "object",
        "valid_from",
        "valid_to",
        pl.col("status").alias(STATUS),
        pl.when("closed").then("valid_to").alias(INFERRED_END),
    )
    for texts in contents:
        indices = edits["row"].filter(texts.is_not_null()) - 1
        table = _with_cells(table, texts.name, indices, texts.drop_nulls())
    return table


def _with_cells(table: Table, column: str, indices: pl.Series, texts: pl.Series) -> Table:
    """The table with new cells in a claim column, which is added if it was not there."""
    if indices.is_empty():
        return table
    name = table.columns.get(column, column)
    cells = table.cells.to_dict()
    before = cells.get(name, pl.Series(dtype=pl.String).clear(table.cells.height))
    cells[name] = replaced(before, indices, texts)
    return Table(pl.DataFrame(cells), {**table.columns, column: name})


def _meanings(original: Table, kept: pl.Series, start: int, config: Config) -> pl.DataFrame:
    """How the audit read each kept cell that rests on a convention, by its place in the export."""
    settled = settle(raw_claims(original), config)
    positions = (kept.cum_sum().cast(pl.Int64) + (start - 1)).gather(settled["index"])
    return (
        settled.with_columns(index=positions)
        .filter(kept.gather(settled["index"]))
        .select(pl.col("index").cast(pl.UInt32), "column", "text", meant="reading", settled=True)
    )


def _respelled(table: Table, meanings: pl.DataFrame, config: Config) -> Table:
    """The table with each cell that would now be read otherwise put in standard spelling.

    That happens when the rows that showed a convention are gone, or another input shows the
    other one. A new spelling is evidence for the cells around it, so this repeats until none moves.
    """
    while True:
        now = settle(raw_claims(table), config).filter(pl.col("first").is_not_null())
        now = now.join(meanings, ["index", "column", "text"], how="left")
        # A cell that the audit did not have to settle, or that is new, is meant the first way.
        meant = pl.when("settled").then("meant").otherwise("first")
        moved = now.with_columns(meant=meant).filter(
            pl.col("meant").is_not_null() & pl.col("reading").ne_missing(pl.col("meant"))
        )
        if moved.is_empty():
            return table
        # Among decimal commas even 1.234 has two readings, and 1.234e0 would too; 01.234 has one.
        padded = pl.col("meant").str.replace("^(-?)", "${1}0")
        spelling = pl.when(pl.col("meant") == pl.col("text")).then(padded).otherwise("meant")
        for (column,), cells in moved.with_columns(meant=spelling).group_by("column"):
            table = _with_cells(table, column, cells["index"], cells["meant"])


def _needs_header(table: Table, layouts: Sequence[Mapping[str, str]]) -> bool:
    if any(layout["header"] for layout in layouts) or table.cells.width > len(REQUIRED):
        return True
    return table.cells.is_empty() or looks_like_header(table.cells.row(0))

"""From a table in any format to its claims."""

import json
from dataclasses import replace
from pathlib import Path

import polars as pl

from kgguard.claims import REQUIRED
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.input import Input
from kgguard.formats.paths import legible
from kgguard.formats.spelling import standardise
from kgguard.formats.tables.cells import MIXED, is_blank, is_nested, mixed_parts
from kgguard.formats.tables.delimited import read_delimited
from kgguard.formats.tables.files import format_of, read_bytes, suffix_of
from kgguard.formats.tables.frames import read_in_memory, read_parquet
from kgguard.formats.tables.headers import listed
from kgguard.formats.tables.jsonlines import read_jsonlines
from kgguard.formats.tables.table import Contents, Sheet, header_of, joined, place, raw_claims
from kgguard.formats.tables.workbook import read_workbook


def read_table(path: Path, config: Config) -> Input:
    """The claims in a file: one for each row that is not empty, or an `InputError`.

    Every cell is read as text. A note names each title, column or sheet that is skipped.
    """
    name, suffix, kind = legible(path), suffix_of(path), format_of(path)
    data = read_bytes(path)
    match kind:
        case "delimited":
            contents = read_delimited(data, name, suffix, config.columns)
        case "jsonlines":
            contents = read_jsonlines(data, name, config.columns)
        case "workbook":
            contents = read_workbook(data, name, config.columns)
        case "parquet":
            contents = read_parquet(data, name, config.columns)
    del data  # it is as large as the table
    contents = replace(contents, layout={**contents.layout, "suffix": suffix, "format": kind})
    return _input(name, contents, config)


def read_frame(frame: object, config: Config) -> Input:
    """The claims in a Polars or pandas frame, or a list of mappings, which is left unchanged."""
    name = "records" if isinstance(frame, list | tuple) else "data frame"
    try:
        contents = read_in_memory(frame, name, config.columns)
    except UnicodeEncodeError as error:
        raise InputError(f"{name}: half of a surrogate pair is in {error.object[:60]!a}") from error
    return _input(name, contents, config)


def _input(name: str, contents: Contents, config: Config) -> Input:
    ragged = contents.layout.get("format") in ("delimited", "jsonlines")
    sheets = [_checked(sheet, name, ragged) for sheet in contents.sheets]
    table = joined([sheet.table for sheet in sheets])

    def place_of(row: int) -> str:
        for sheet in sheets:
            if row <= len(sheet.lines):
                break
            row -= len(sheet.lines)
        return place(name, sheet.lines[row - 1], sheet.title)

    claims, notes = standardise(raw_claims(table), config, place_of)
    if unused := [header_of(c) for c in table.cells.columns if c not in table.columns.values()]:
        notes += (
            f"{name}: columns that are not part of a claim: {listed(unused)}; "
            "to use one, name it, as in --column valid_from=NAME.",
        )
    if claims.is_empty():
        notes += (f"{name}: it has no data rows.",)
    if contents.layout.get("format") == "delimited":
        # Two stray quotes on different lines are valid CSV, and make one row of all between them.
        spans = claims.filter(pl.any_horizontal(pl.col(REQUIRED).str.contains("\n", literal=True)))
        if spans.height:
            notes += (
                f"{place_of(spans['row'][0])}: {spans.height} claim(s) run over several lines; "
                "if they should not, look for a stray quote.",
            )
    layout = {
        **contents.layout,
        "columns": json.dumps(table.columns),
        "header": "yes" if sheets[0].headed else "",
        "dates": config.dates or "",
        "decimal": config.decimal or "",
        "types": json.dumps({name: reading.type for name, reading in config.readings.items()}),
        "prefixes": json.dumps(dict(config.prefixes)),
    }
    return Input(name, "table", claims, table.cells, layout, contents.notes + notes)


def _checked(sheet: Sheet, name: str, ragged: bool) -> Sheet:
    """Without its empty rows, given that each of the others is a claim."""
    cells, columns, lines = sheet.table.cells, sheet.table.columns, sheet.lines
    no_subject = is_blank(cells[columns["subject"]])
    if no_subject.any():
        empty = no_subject
        for column in cells:
            empty &= is_blank(column)
        cells, lines, no_subject = (
            cells.filter(~empty),
            lines.filter(~empty),
            no_subject.filter(~empty),
        )
    problems = {
        "the row has no subject": no_subject,
        "the row has no predicate": is_blank(cells[columns["predicate"]]),
    }
    if ragged:  # here an object that is absent, and not just empty, is a row cut short
        objects = cells[columns["object"]]
        absent = (mixed_parts(objects)[0] if objects.dtype == MIXED else objects).is_null()
        problems = {
            "the row lacks a cell: it needs a subject, a predicate and an object": absent,
            **problems,
        }
    for claim, header in columns.items():
        if cells[header].dtype.is_nested():
            problem = f"the {claim} is a list or a mapping; give each value a row of its own"
            problems[problem] = is_nested(cells[header])
    firsts = {problem: rows.arg_true()[0] for problem, rows in problems.items() if rows.any()}
    if firsts:
        problem = min(firsts, key=firsts.__getitem__)
        raise InputError(f"{place(name, lines[firsts[problem]], sheet.title)}: {problem}")
    return replace(sheet, table=replace(sheet.table, cells=cells), lines=lines)

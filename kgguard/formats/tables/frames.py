"""Tables that come with types: Parquet files, data frames and lists of records."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from kgguard.claims import REQUIRED
from kgguard.errors import InputError
from kgguard.formats.tables.cells import column_of
from kgguard.formats.tables.table import Contents, Sheet, place, table_of

_UNNAMED = re.compile(r"(?:column_)?\d")  # what pandas and Polars call columns that have no header


def read_parquet(data: bytes, name: str, mapped: Mapping[str, str]) -> Contents:
    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}:1: this is not a readable Parquet file: {cause}") from None
    return read_in_memory(frame, name, mapped)


def read_in_memory(frame: Any, name: str, mapped: Mapping[str, str]) -> Contents:
    """A Polars or pandas frame, or a sequence of mappings. A row's line is its position from 1."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        columns = (frame.collect() if isinstance(frame, pl.LazyFrame) else frame).get_columns()
        headers = [column.name for column in columns]
        columns = [column_of(c.to_list()) if c.dtype == pl.Object else c for c in columns]
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        headers, columns = _from_pandas(frame)
    elif isinstance(frame, Sequence) and not isinstance(frame, str | bytes):
        headers, columns = _from_records(frame, name, mapped)
    else:
        raise InputError(f"expected a data frame or a list of mappings, not {type(frame).__name__}")
    notes: tuple[str, ...] = ()
    if not mapped and len(headers) == len(REQUIRED) and all(map(_UNNAMED.fullmatch, headers)):
        headers = list(REQUIRED)
        notes = (f"{name}: no header, so the columns are subject, predicate and object.",)
    table = table_of(headers, columns, mapped, place(name, 1))
    return Contents([Sheet(table, pl.Series(range(1, table.cells.height + 1)))], notes)


def _from_pandas(frame: Any) -> tuple[list[str], list[pl.Series]]:
    # Polars' own conversion needs pyarrow, and refuses a column of mixed types.
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, column in frame.items():
        if type(column.dtype).__module__.startswith("numpy") and column.dtype.kind in "biuf":
            columns.append(pl.Series(column.to_numpy(), nan_to_null=True))
        else:
            columns.append(column_of(column.astype(object).where(column.notna(), None).tolist()))
    return [str(header) for header in frame.columns], columns


def _from_records(
    records: Sequence[Any], name: str, mapped: Mapping[str, str]
) -> tuple[list[str], list[pl.Series]]:
    keys: dict[Any, Any] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"{name}:{number}: expected a mapping, not {type(record).__name__}")
        keys.update(record)
    if not records:
        keys = dict.fromkeys(({column: column for column in REQUIRED} | dict(mapped)).values())
    return list(map(str, keys)), [
        column_of([record.get(key) for record in records]) for key in keys
    ]

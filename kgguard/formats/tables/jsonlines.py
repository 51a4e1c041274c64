"""JSON Lines: one object a line, its numbers kept as they were written."""

import io
import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from kgguard.chunks import chunks
from kgguard.errors import InputError
from kgguard.formats.tables.cells import MIXED, Bare, as_text, column_of, mixed_parts
from kgguard.formats.tables.files import encoding_notes, encoding_of
from kgguard.formats.tables.table import Contents, Sheet, place, stacked, table_of

_BATCH = 500  # records that exist as Python objects at one time
_NULL = Bare("null")


def read_jsonlines(data: bytes, name: str, mapped: Mapping[str, str]) -> Contents:
    """The records as a table with a column for each key. A cell is null where its key is absent."""
    encoding = encoding_of(data, name)
    lines: list[int] = []
    records = _records(io.TextIOWrapper(io.BytesIO(data), encoding, newline=None), name, lines)
    batches = []
    try:
        for batch in chunks(records, _BATCH):
            keys = dict.fromkeys(key for record in batch for key in record)
            batches.append(pl.DataFrame({k: column_of([r.get(k) for r in batch]) for k in keys}))
    except UnicodeDecodeError:
        raise InputError(
            f"{name}:{len(lines) + 1}: from here on the file is not {encoding}; save it as UTF-8"
        ) from None
    if not batches:
        raise InputError(f"{name}:1: the file is empty")
    cells = stacked(batches).rechunk()
    table = table_of(cells.columns, cells.get_columns(), mapped, place(name, lines[0]))
    sheet = Sheet(table, pl.Series(lines, dtype=pl.UInt32))
    return Contents([sheet], encoding_notes(encoding, name))


def _records(text: io.TextIOWrapper, name: str, lines: list[int]) -> Iterator[dict[str, Any]]:
    """Each record that has a key, while its line is added to `lines`."""
    decode = json.JSONDecoder(
        object_pairs_hook=_object,
        parse_int=Bare,
        parse_float=Bare,
        parse_constant=lambda word: _NULL if word == "NaN" else word,
    ).decode
    for number, line in enumerate(text, 1):
        if line.isspace():
            continue
        if not line.lstrip("\ufeff \t").startswith("{"):
            raise InputError(f'{name}:{number}: each line must be one object: {{"subject": ...}}')
        try:
            record = decode(line.lstrip("\ufeff"))
            if "\\ud" in line or "\\uD" in line:
                json.dumps(record, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise InputError(f"{name}:{number}: a \\u escape is half of a character") from None
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg}, column {error.pos + 1}"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            raise InputError(f"{name}:{number}: broken JSON: {cause}") from None
        if record:
            lines.append(number)
            yield record


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(record, key=keys.count)!r} appears twice")
    if None in record.values():
        return {key: _NULL if value is None else value for key, value in pairs}
    return record


def jsonlines_bytes(frame: pl.DataFrame, sparse: bool) -> bytes:
    """One object for each row. If `sparse`, a null cell is a key that is left out."""
    members = pl.DataFrame([_member(c, sparse).alias(str(at)) for at, c in enumerate(frame)])
    objects = members.select("{" + pl.concat_str(pl.all(), separator=",", ignore_nulls=True) + "}")
    data = io.BytesIO()
    objects.write_csv(data, include_header=False, quote_style="never")
    return data.getvalue()


def _member(column: pl.Series, sparse: bool) -> pl.Series:
    key = json.dumps(column.name, ensure_ascii=False) + ":"
    if column.dtype == MIXED:
        column, bare = mixed_parts(column)
        values = column.zip_with((bare & column.is_not_null()).fill_null(False), _encoded(column))
    else:
        native = column.dtype.is_integer() or column.dtype.is_float() or column.dtype.is_nested()
        values = _encoded(column if native or column.dtype == pl.Boolean else as_text(column))
    return key + (values.set(column.is_null(), None) if sparse else values)


def _encoded(column: pl.Series) -> pl.Series:
    objects = column.to_frame("v").to_struct().struct.json_encode()
    return objects.str.strip_prefix('{"v":').str.strip_suffix("}")

"""Tables of people's answers: `subject, predicate, object, label`, with dates where they matter."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from kgguard.answers import Answer
from kgguard.claims import REQUIRED
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.files import Readable, read_input
from kgguard.formats.spelling import quoted
from kgguard.formats.tables.writing import unescaped

_TRUE, _FALSE = ("1", "1.0", "true", "yes", "y"), ("0", "0.0", "false", "no", "n")
# Advice on a table of claims that does not hold for one of answers.
_OF_CLAIMS = re.compile(r", which was given for evidence|; name it with --column .*")


def read_labels(readable: Readable, config: Config) -> tuple[str, list[Answer]]:
    """The table's name, and its answers in order. A row with an empty label is no answer."""
    if isinstance(readable, list) and (by_id := list(filter(_names_a_fact, readable))):
        others = [each for each in readable if not _names_a_fact(each)]
        return "records", [
            *(read_labels(others, config)[1] if others else ()),
            *map(_of_a_fact, by_id),
        ]
    # The label is read in the place of the one claim column that takes any text.
    try:
        read = read_input(readable, replace(config, columns={"evidence": "label"}), 1)
    except InputError as error:
        raise InputError(_OF_CLAIMS.sub("", str(error))) from error
    if read.kind != "table":
        raise InputError(f"{read.name}: answers come in a table, such as a .csv file")
    label = pl.col("evidence").str.strip_chars().str.to_lowercase()
    claims = read.claims.with_columns(label).filter(pl.col("evidence") != "")
    unclear = claims.filter(~pl.col("evidence").is_in(_TRUE + _FALSE))
    if unclear.height:
        row, text = unclear["row", "evidence"].row(0)
        raise InputError(f"{read.name}: the label {quoted(text)} of row {row} is not 1 or 0")
    # It may be a filled-in disputes.csv. Records have been in no spreadsheet.
    names = () if isinstance(readable, list) else (unescaped(claims[name]) for name in REQUIRED)
    answers = claims.with_columns(names).select(
        "subject",
        "predicate",
        pl.col("object").str.strip_chars(),
        pl.col("evidence").is_in(_TRUE),
        "valid_from",
        "valid_to",
        "spelled",
    )
    return read.name, [Answer(*row) for row in answers.iter_rows()]


def _names_a_fact(record: object) -> bool:
    return isinstance(record, Mapping) and "fact" in record and "object" not in record


def _of_a_fact(record: Mapping[str, Any]) -> Answer:
    subject, predicate, label = (
        str(record.get(name)) for name in ("subject", "predicate", "label")
    )
    if label.lower() not in _TRUE + _FALSE:
        raise InputError(f"records: the label {quoted(label)} is not 1 or 0")
    return Answer(subject, predicate, "", label.lower() in _TRUE, fact=str(record["fact"]))

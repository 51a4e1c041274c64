"""Claims from the user's own SELECT, for graphs that model statements in their own way."""

import re
from contextlib import closing

import polars as pl

from kgguard.claims import NODE, OPTIONAL, REQUIRED
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.input import Input
from kgguard.formats.rdf.quads import STRING
from kgguard.formats.spelling import standardise
from kgguard.stores.sparql.endpoint import Binding, Endpoint

_COLUMNS = (*REQUIRED, *OPTIONAL)
_PROLOGUE = re.compile(r"(?:\s+|#.*|PREFIX\s+\S*:\s*<[^>]*>|BASE\s*<[^>]*>)*+", re.IGNORECASE)


def read_select(url: str, config: Config) -> Input:
    """The variables are named as claim columns are. Rows are sorted, to give them an order."""
    text = config.select or ""
    prologue = text[: found.end()] if (found := _PROLOGUE.match(text)) else ""
    query = text.removeprefix(prologue)
    if not query.upper().startswith("SELECT"):
        raise InputError("input.select must be a SPARQL SELECT query")
    with closing(Endpoint(url)) as endpoint:
        variables = " ".join(f"?{name}" for name in _COLUMNS)
        bindings = endpoint.bindings(variables, f"{{ {query}\n}}", prologue + "\n")
    if missing := {name for row in bindings for name in REQUIRED if name not in row}:
        raise InputError(f"input.select must bind ?{min(missing)} in every row")
    schema = dict.fromkeys((*_COLUMNS, "datatype", "language"), pl.String)
    rows = pl.DataFrame(list(map(_row, bindings)), schema, orient="row")
    rows = rows.sort(rows.columns).with_row_index("row", 1)

    def place(row: int) -> str:
        return f"{endpoint.name} ({rows['subject'][row - 1]} {rows['predicate'][row - 1]})"

    claims, notes = standardise(rows, config, place)
    notes += (f"{endpoint.name}: input.select gave no rows.",) * rows.is_empty()
    return Input(endpoint.name, "query", claims, rows, {}, notes)


def _row(binding: Binding) -> tuple[str | None, ...]:
    texts = {
        name: f"_:{term['value']}" if term["type"] == "bnode" else str(term["value"])
        for name, term in binding.items()
    }
    value = binding["object"]
    datatype = value.get("datatype") if "literal" in value["type"] else NODE
    language = value.get("xml:lang", "").lower() or None
    return *map(texts.get, _COLUMNS), None if datatype == STRING or language else datatype, language

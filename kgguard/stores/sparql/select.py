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
from kgguard.stores.sparql.endpoint import Binding, Endpoint, RefusedError

_COLUMNS = (*REQUIRED, *OPTIONAL)
_PROLOGUE = re.compile(r"(?:\s+|#.*|PREFIX\s+\S*:\s*<[^>]*>|BASE\s*<[^>]*>)*+", re.IGNORECASE)
# Strings, IRIs and comments match too, so that a FROM inside one is passed over.
_FROM = re.compile(
    r"""("{3}|'{3}|["'])(?:\\.|.)*?\1|<[^\s<>]*>|#[^\n]*"""
    r"|(?<![\w?$:@.-])(FROM\b\s*(?:NAMED\b\s*)?(?:<[^\s<>]*>|[\w.-]*:[^\s{#]*))",
    re.IGNORECASE | re.DOTALL,
)


def read_select(url: str, config: Config) -> Input:
    """The variables are named as claim columns are. Rows are sorted, to give them an order."""
    text = config.select or ""
    prologue = text[: found.end()] if (found := _PROLOGUE.match(text)) else ""
    query = text.removeprefix(prologue)
    if not query.upper().startswith("SELECT"):
        raise InputError("input.select must be a SPARQL SELECT query")
    # It runs as a subquery, which can have no FROM of its own.
    dataset = " ".join(found[2] for found in _FROM.finditer(query) if found[2])
    query = _FROM.sub(lambda found: "" if found[2] else found[0], query)
    with closing(Endpoint(url)) as endpoint:
        variables = " ".join(f"?{name}" for name in _COLUMNS)
        try:
            bindings = endpoint.bindings(variables, f"{{ {query}\n}}", prologue + "\n", dataset)
        except RefusedError as error:
            if error.status != 400:
                raise
            raise InputError(f"input.select: {error}") from None
    if any(term["type"] == "triple" for row in bindings for term in row.values()):
        raise InputError("input.select gave a triple term; take it apart, as with OBJECT(?term)")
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

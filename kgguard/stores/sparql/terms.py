"""Names and values as SPARQL terms. Nothing reaches a query but through these."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from hashlib import blake2b
from typing import NamedTuple

import polars as pl

from kgguard.claims import NODE
from kgguard.config import Reading
from kgguard.errors import InputError
from kgguard.formats.rdf.edits import time_type
from kgguard.formats.rdf.quads import DIRECTED_LANGUAGE, TRIPLE_TERM
from kgguard.formats.rdf.reifiers import KGGUARD, LEDGER, TAKEN
from kgguard.formats.rdf.results import canonical, is_triple_term
from kgguard.formats.spelling import quoted
from kgguard.names import XSD, iri_of, is_iri, name_of
from kgguard.statements import Said
from kgguard.time import bound

INBOX = KGGUARD + "inbox"
OWN_GRAPHS = (LEDGER, INBOX, TAKEN)

SCOPE = "e_"
BLANK = "_:" + SCOPE
"""How the name of an endpoint's blank node starts. It means nothing in a later request."""

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_WRITABLE = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|\\^`]*')
_NUMERIC = re.compile(r"#(?:decimal|double|float|\w*(?:nteger|[iI]nt|[lL]ong|[sS]hort|[bB]yte))$")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_TYPED_LAST = re.compile(r' "([^"]*)"\^\^<([^>]*)>(?: \)>>)+$')
_DECIMAL = re.compile(r"-?\d+(\.\d+)?", re.ASCII)


class Quad(NamedTuple):
    """A row of `quads.QUAD`."""

    subject: str
    predicate: str
    object: str
    datatype: str | None = NODE
    language: str | None = None
    graph: str | None = None


def iri_for(name: str) -> str:
    """The IRI of a subject, a predicate or a source."""
    if name.startswith("<") and name.endswith(">") and not is_iri(name[1:-1]):
        return name[1:-1] if _WRITABLE.fullmatch(name, 1, len(name) - 1) else iri_of(name)
    return iri_of(name)


def name_for(iri: str) -> str:
    """The reverse. An IRI that looks like a prefixed name keeps its brackets."""
    return name_of(iri) if is_iri(iri) or iri.startswith(("_:", "<<(")) else f"<{iri}>"


def with_names(claims: pl.DataFrame) -> pl.DataFrame:
    """Claims from RDF, with `name_for` each absolute IRI."""
    for column in ("subject", "predicate", "object", "source"):
        is_node = claims["datatype"].eq_missing(NODE) if column == "object" else pl.lit(True)
        odd = claims.filter(is_node & ~pl.col(column).str.contains("^https?://"))[column].unique()
        iris = filter(_WRITABLE.fullmatch, odd)
        if names := {iri: name for iri in iris if (name := name_for(iri)) != iri}:
            named = pl.when(is_node).then(pl.col(column).replace(names)).otherwise(column)
            claims = claims.with_columns(named.alias(column))
    return claims


def literal(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def node(iri: str) -> str:
    if not _WRITABLE.fullmatch(iri):
        raise InputError(f"{quoted(iri)} is not an IRI that SPARQL can name")
    return f"<{iri}>"


def term(value: str, datatype: str | None, language: str | None = None) -> str:
    """A triple term is taken as the RDF parser wrote it."""
    if datatype == NODE:
        return node(value)
    if datatype == TRIPLE_TERM:
        return value
    if language and not DIRECTED_LANGUAGE.fullmatch(language):
        raise InputError(f"{quoted(language)} is not a language tag, such as en-GB")
    return literal(value) + (
        f"@{language}" if language else f"^^{node(datatype)}" if datatype else ""
    )


def is_nameable(quad: Quad) -> bool:
    """Whether a later request can mean its predicate, object and graph."""
    iris = [quad.predicate, quad.graph, quad.object if quad.datatype == NODE else None]
    blank = quad.datatype == TRIPLE_TERM and BLANK in _QUOTED.sub("", quad.object)
    return not blank and all(_WRITABLE.fullmatch(iri) for iri in iris if iri is not None)


def in_graph(graph: str | None, triples: str) -> str:
    return triples if graph is None else f"GRAPH {node(graph)} {{ {triples} }}"


def values(variable: str, names: Iterable[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(f'<{iri_for(name)}>' for name in names)} }}"


def object_of(said: Said, reading: Reading | None) -> tuple[str, str | None, str | None]:
    """A claim's object as a `Quad` has it. Text from a table takes its declared type."""
    text, kind = said.object, reading.type if reading else None
    if said.datatype == NODE and is_triple_term(text) and " _:" not in _QUOTED.sub("", text):
        return text, TRIPLE_TERM, None
    if said.datatype == NODE or not (said.datatype or said.language):
        if said.datatype == NODE or kind == "entity" or (kind is None and is_iri(text)):
            return iri_for(text), NODE, None
        if kind == "date" and bound(text):
            return text, time_type(text), None
        if kind == "number" and (number := _DECIMAL.fullmatch(text)):
            return text, XSD + ("decimal" if number[1] else "integer"), None
    return text, None if said.datatype == XSD + "string" else said.datatype, said.language


def digest(quads: Iterable[Quad]) -> str:
    """The same for the same quads, whatever their subject is called and however a server that
    stores literals by value spells them."""
    parts = sorted(repr((q.predicate, *_by_value(q), q.language, q.graph)) for q in quads)
    return blake2b("".join(parts).encode(), digest_size=10).hexdigest()


def _by_value(quad: Quad) -> tuple[str, str | None]:
    text, datatype = quad.object, quad.datatype
    if datatype == TRIPLE_TERM and (last := _TYPED_LAST.search(text)):
        inner = _by_value(quad._replace(object=last[1], datatype=last[2]))
        return f"{text[: last.start()]}{inner}", datatype
    if not (datatype and datatype.startswith(XSD)):
        return text, datatype
    if _NUMERIC.search(datatype):
        try:
            digits = 6 if datatype.endswith("float") else 15 if datatype.endswith("double") else 60
            return f"{Decimal(text):.{digits - 1}e}" if Decimal(text) else "0", "number"
        except InvalidOperation:
            return text, datatype
    if datatype.endswith("boolean"):
        return {"1": "true", "0": "false"}.get(text, text), datatype
    if datatype.endswith("uration") or "24:00:00" in text:
        text = canonical(text, datatype)
    text = re.sub(r"(:\d\d)(?:\.0+|(\.\d*?[1-9])0+)(?!\d)", r"\1\2", text)
    return re.sub(r"[+-]00:00$", "Z", text), datatype.removesuffix("Stamp")

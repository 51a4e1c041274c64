"""Quads: an RDF dataset as a frame with one row a triple, and its terms as N-Quads text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl
import pyoxigraph as ox

from kgguard.claims import NODE
from kgguard.names import XSD

TRIPLE_TERM = "@triple"
"""The `datatype` of an RDF 1.2 triple term. Its `object` is `<<( s p o )>>` in N-Triples."""

STRING = XSD + "string"
LANGUAGE = "[A-Za-z]+(?:-[A-Za-z0-9]+)*"
DIRECTED_LANGUAGE = re.compile(f"{LANGUAGE}(?:--(?:ltr|rtl))?")
TRIPLE = ("subject", "predicate", "object", "datatype", "language")
QUAD = (*TRIPLE, "graph")
SCHEMA = pl.Schema({"line": pl.UInt32} | dict.fromkeys(QUAD, pl.String))
"""Terms are spelled as in claims. `graph` is null in the default graph, `line` where unknown."""

Row = tuple[int | None, str, str, str, str | None, str | None, str | None]

# Dumps hold IRIs with spaces, quotes and braces, which do no harm. These characters are the sign
# of a lost bracket, or would change the meaning of the file that the IRI is written to.
_UNSAFE = re.compile(r"[<>\\\x00-\x1f]")
_LANGUAGE = re.compile(LANGUAGE)
# pyoxigraph calls `[]` by 128 random bits in hex, and JSON-LD allows labels that Turtle does not.
_UNUSABLE_LABEL = re.compile(r"[0-9a-f]{20,32}|.*[^\w-].*", re.ASCII | re.DOTALL)
_NAMES = ("subject", "predicate", "datatype", "language", "graph")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}


@dataclass(frozen=True)
class Document:
    """A parsed file or graph."""

    name: str
    quads: pl.DataFrame  # `SCHEMA`, in the order written
    prefixes: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        """Where a triple is, for a message. The first triple is row 1."""
        line = self.quads["line"][row - 1]
        return f"{self.name}:{line}" if line else f"{self.name} (triple {row})"


@dataclass
class Terms:
    """Spells the terms of one input, so that its blank nodes are its own and always the same."""

    scope: str  # goes before each blank node's label
    anonymous: bool = False  # the syntax has nodes with no label, which the parser names at random
    _numbers: dict[str, int] = field(default_factory=dict)

    def row(self, line: int | None, quad: ox.Quad) -> Row:
        """A row of `SCHEMA`. Raises SyntaxError, as the parser does, for an unsafe IRI."""
        subject, predicate, value, graph = (
            quad.subject,
            quad.predicate,
            quad.object,
            quad.graph_name,
        )
        source = None if isinstance(graph, ox.DefaultGraph) else self._node(graph)
        return (line, self._node(subject), self._node(predicate), *self._object(value), source)

    def _object(
        self, term: ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple
    ) -> tuple[str, str | None, str | None]:
        if isinstance(term, ox.Literal):
            if language := term.language:
                if not _LANGUAGE.fullmatch(language):
                    raise SyntaxError(f"{language[:80]!r} is not a language tag, such as en-GB")
                language, direction = language.lower(), term.direction
                return term.value, None, f"{language}--{direction}" if direction else language
            datatype = self._node(term.datatype)
            return term.value, None if datatype == STRING else datatype, None
        return self._node(term), TRIPLE_TERM if isinstance(term, ox.Triple) else NODE, None

    def _node(self, term: ox.NamedNode | ox.BlankNode | ox.Triple) -> str:
        if isinstance(term, ox.NamedNode):
            return safe_iri(term.value)
        if isinstance(term, ox.Triple):
            return f"<<( {' '.join(map(self._text, term))} )>>"
        label = term.value
        if self.anonymous and _UNUSABLE_LABEL.fullmatch(label):
            return f"_:{self.scope}-{self._numbers.setdefault(label, len(self._numbers) + 1)}"
        return f"_:{self.scope}{label}"

    def _text(self, term: ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple) -> str:
        name, _, _ = self._object(term)
        return name if isinstance(term, ox.BlankNode | ox.Triple) else str(term)


def scope_of(number: int) -> str:
    """The start of the blank node labels of the input at this position. Every syntax allows it."""
    return f"f{number}_"


def safe_iri(iri: str) -> str:
    """The IRI itself. Raises SyntaxError if it is too broken to be read or written safely."""
    if _UNSAFE.search(iri) or iri.startswith("_:"):
        raise SyntaxError(f"{iri[:80]!r} is not an IRI")
    return iri


def frame_of(rows: Iterable[Row]) -> pl.DataFrame:
    """A frame of `SCHEMA`."""
    columns = list(zip(*rows, strict=True))
    return pl.DataFrame(columns or None, schema=SCHEMA, orient="col")


def joined(blocks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Frames of `SCHEMA` as one, with each distinct name stored once."""
    names = pl.Categories.random()
    types = dict(SCHEMA) | dict.fromkeys(_NAMES, pl.Categorical(names))
    pieces = {column: [pl.Series(column, [], dtype)] for column, dtype in types.items()}
    for block in blocks:
        for column, dtype in types.items():
            pieces[column].append(block[column].cast(dtype))
    spellings = names.to_series()

    def whole(column: pl.Series) -> pl.Series:
        if not column.count():
            return pl.Series(dtype=SCHEMA[column.name]).clear(len(column))  # takes no memory
        # A cast would copy every string, where a gather points to it.
        return spellings.gather(column.to_physical()) if column.name in _NAMES else column

    return pl.DataFrame({name: whole(pl.concat(pieces.pop(name), rechunk=True)) for name in SCHEMA})


def triple_text() -> pl.Expr:
    """The `TRIPLE` columns as three N-Triples terms."""
    value, datatype = pl.col("object"), pl.col("datatype")
    literal = pl.concat_str(
        pl.lit('"'),
        value.str.replace_many(_ESCAPES),
        pl.lit('"'),
        pl.coalesce("@" + pl.col("language"), "^^<" + datatype + ">", pl.lit("")),
    )
    term = (
        pl.when(datatype == NODE)
        .then(_node_text("object"))
        .when(datatype == TRIPLE_TERM)
        .then(value)
        .otherwise(literal)
    )
    return pl.concat_str(_node_text("subject"), _node_text("predicate"), term, separator=" ")


def quad_text() -> pl.Expr:
    """The `QUAD` columns as a line of N-Quads."""
    parts = triple_text(), _node_text("graph"), pl.lit(".")
    return pl.concat_str(parts, separator=" ", ignore_nulls=True)


def _node_text(column: str) -> pl.Expr:
    name = pl.col(column)
    return pl.when(name.str.starts_with("_:")).then(name).otherwise("<" + name + ">")

"""What an endpoint gives back: quads as TSV results, and terms in its own spelling."""

import polars as pl
import pyoxigraph as ox

from kgguard.formats.rdf.lines import split_lines
from kgguard.names import XSD

_ANY = ox.NamedNode("urn:kgguard:any")
_BLOCK = 20_000  # rows
# TSV may write these as Turtle does, where N-Quads needs them in full.
_SHORT = {
    "integer": r"[+-]?\d+",
    "decimal": r"[+-]?\d*\.\d+",
    "double": r"[+-]?[\d.]+[eE][+-]?\d+",
    "boolean": "true|false",
}


def quads_of(rows: pl.Series, scope: str) -> pl.DataFrame:
    """`quads.SCHEMA`, from lines of TSV. SyntaxError names a broken one."""
    if rows.str.contains(r"\t(?:[+\-.\dtf]|<<)").any():
        for name, form in _SHORT.items():
            short = rf"[\t ]({form})((?: \)>>)*\t)"  # an object, or that of a triple term
            rows = rows.str.replace(short, f'\t"${{1}}"^^<{XSD}{name}>${{2}}')
    text = rows.str.strip_chars_end("\t").str.replace_all("\t", " ", literal=True) + " ."
    lines = text.to_frame("text").with_row_index("line", 1)
    return split_lines(lines.iter_slices(_BLOCK), ox.RdfFormat.N_QUADS, scope)


def is_triple_term(text: str) -> bool:
    """Whether it is one just as the parser writes it, and so safe to put in a query."""
    if not text.startswith("<<( "):
        return False
    try:
        [quad] = ox.parse(f"{_ANY} {_ANY} {text} .", ox.RdfFormat.N_TRIPLES)
    except (SyntaxError, ValueError):
        return False
    return text == f"<<( {quad.object} )>>"


def canonical(text: str, datatype: str) -> str:
    """A literal as a server that stores it by value gives it back."""
    store = ox.Store()
    store.add(ox.Quad(_ANY, _ANY, ox.Literal(text, datatype=ox.NamedNode(datatype))))
    return next(quad.object.value for quad in store if isinstance(quad.object, ox.Literal))

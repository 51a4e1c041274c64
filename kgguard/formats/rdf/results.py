"""SPARQL results in TSV, whose columns are a subject, a predicate, an object and a graph."""

import polars as pl
import pyoxigraph as ox

from kgguard.formats.rdf.lines import split_lines
from kgguard.names import XSD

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

"""N-Triples and N-Quads, split a column at a time.

Building Python objects for each triple takes several times as long as the rest of `check`. Most
lines have one plain shape, which a pattern can vouch for and which splits at spaces and quotes.
pyoxigraph reads the others, so the pattern may match too little but never too much.
"""

import polars as pl
import pyoxigraph as ox

from kgguard.claims import NODE
from kgguard.formats.rdf.quads import STRING, Row, Terms, frame_of

_IRI = r'<[A-Za-z][^\x00-\x20<>"\\]*>'
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_][A-Za-z0-9_-]*)"
_LITERAL = rf'"[^"\\\r]*"(?:\^\^{_IRI}|@[A-Za-z]+(?:-[A-Za-z0-9]+)*)?'
_TRIPLE = rf"{_NODE} {_IRI} (?:{_NODE}|{_LITERAL})"
_PLAIN = {
    ox.RdfFormat.N_TRIPLES: rf"^{_TRIPLE} \.$",
    ox.RdfFormat.N_QUADS: rf"^{_TRIPLE}(?: {_NODE})? \.$",
}
_NOTHING = r"^[ \t]*(?:#[^\r]*)?$"


def split_lines(lines: pl.DataFrame, syntax: ox.RdfFormat, scope: str) -> pl.DataFrame:
    """The quads in a frame of `line` and `text`, in order. SyntaxError names a broken line."""
    plain = lines["text"].str.contains(_PLAIN[syntax])
    quads = _split_plain(lines.filter(plain), scope)
    others = lines.filter(~plain).filter(~pl.col("text").str.contains(_NOTHING))
    if others.is_empty():
        return quads
    parsed = frame_of(_parse(others, syntax, Terms(scope)))
    return pl.concat([quads, parsed]).sort("line", maintain_order=True)


def _split_plain(lines: pl.DataFrame, scope: str) -> pl.DataFrame:
    subject, predicate, rest = lines["text"].str.splitn(" ", 3).struct.unnest()
    unquoted, lexical, after = rest.str.splitn('"', 3).struct.unnest()
    # `head` is the object, if that is a node, or else what follows the closing quote.
    head, graph, _ = after.fill_null(unquoted).str.splitn(" ", 3).struct.unnest()
    parts = pl.DataFrame(
        {"s": subject, "p": predicate, "lexical": lexical, "head": head, "g": graph}
    )
    mark, is_node = pl.col("head"), pl.col("lexical").is_null()
    is_typed = mark.str.starts_with("^") & (mark != f"^^<{STRING}>")
    datatype = pl.when(is_node).then(pl.lit(NODE)).when(is_typed).then(mark.str.strip_prefix("^^"))
    return parts.select(
        line=lines["line"],
        subject=_name(pl.col("s"), scope),
        predicate=_shared(_unbracketed(pl.col("p"))),
        object=pl.coalesce("lexical", _name(mark, scope)),
        datatype=_shared(_unbracketed(datatype)),
        language=pl.when(mark.str.starts_with("@")).then(mark).str.slice(1).str.to_lowercase(),
        graph=_name(pl.when(pl.col("g") != ".").then("g"), scope),
    )


def _unbracketed(term: pl.Expr) -> pl.Expr:
    return term.str.strip_chars("<>")


def _name(term: pl.Expr, scope: str) -> pl.Expr:
    blank = pl.when(term.str.starts_with("_")).then(term).str.slice(2)
    return pl.coalesce(f"_:{scope}" + blank, _unbracketed(term))


def _shared(names: pl.Expr) -> pl.Expr:
    """The same strings, with each distinct one stored once."""
    return names.cast(pl.Categorical).cast(pl.String)


def _parse(lines: pl.DataFrame, syntax: ox.RdfFormat, terms: Terms) -> list[Row]:
    rows: list[Row] = []
    # One at a time, or the lenient parser would join a line with an open quote to the next.
    for line, text in lines.select("line", "text").iter_rows():
        try:
            rows += (terms.row(line, quad) for quad in ox.parse(text, syntax, lenient=True))
        except SyntaxError as error:
            error.lineno = line
            raise
    return rows

"""N-Triples and N-Quads, split a column at a time.

Building Python objects for each triple takes several times as long as the rest of `check`. Most
lines have one plain shape, which a pattern can vouch for and which splits at spaces and quotes.
pyoxigraph reads the others, so the pattern may match too little but never too much.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl
import pyoxigraph as ox

from kgguard.claims import NODE
from kgguard.formats.rdf.quads import LANGUAGE, STRING, Row, Terms, frame_of, joined

_IRI = r'<[A-Za-z][^\x00-\x20<>"\\]*>'
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_][A-Za-z0-9_-]*)"
_LITERAL = rf'"[^"\\\r]*"(?:\^\^{_IRI}|@{LANGUAGE})?'
_TRIPLE = rf"{_NODE} {_IRI} (?:{_NODE}|{_LITERAL})"
_PLAIN = {
    ox.RdfFormat.N_TRIPLES: rf"^{_TRIPLE} \.$",
    ox.RdfFormat.N_QUADS: rf"^{_TRIPLE}(?: {_NODE})? \.$",
}
_NOTHING = r"^[ \t]*(?:#[^\r]*)?$"
_THREADS = 2  # each takes some 25 MB


def split_lines(blocks: Iterable[pl.DataFrame], syntax: ox.RdfFormat, scope: str) -> pl.DataFrame:
    """The quads in frames of `line` and `text`, in order. SyntaxError names a broken line."""
    return joined(_split_blocks(blocks, syntax, scope))


def _split_blocks(
    blocks: Iterable[pl.DataFrame], syntax: ox.RdfFormat, scope: str
) -> Iterator[pl.DataFrame]:
    # Polars gives so small a block one core. `pool.map` would read the whole file first.
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[pl.DataFrame]] = deque()
        for lines in blocks:
            running.append(pool.submit(_split_block, lines, syntax, scope))
            if len(running) == _THREADS:
                yield running.popleft().result()
        yield from (block.result() for block in running)


def _split_block(lines: pl.DataFrame, syntax: ox.RdfFormat, scope: str) -> pl.DataFrame:
    plain = lines["text"].str.contains(_PLAIN[syntax])
    if plain.all():
        return _split_plain(lines, scope)
    others = lines.filter(~plain).filter(~pl.col("text").str.contains(_NOTHING))
    parsed = frame_of(_parse(others, syntax, Terms(scope)))
    quads = pl.concat([_split_plain(lines.filter(plain), scope), parsed])
    return quads.sort("line", maintain_order=True)


def _split_plain(lines: pl.DataFrame, scope: str) -> pl.DataFrame:
    subject, predicate, rest = lines["text"].str.splitn(" ", 3).struct.unnest()
    unquoted, lexical, after = rest.str.splitn('"', 3).struct.unnest()
    # `head` is the object, if that is a node, or else what follows the closing quote.
    head, graph, _ = after.fill_null(unquoted).str.splitn(" ", 3).struct.unnest()
    is_node = lexical.is_null()
    is_typed = head.str.starts_with("^") & (head != f"^^<{STRING}>")
    datatype = head.set(~is_typed, None).str.strip_prefix("^^").str.strip_chars("<>")
    tag = head.set(~head.str.starts_with("@"), None)
    return pl.DataFrame(
        {
            "line": lines["line"],
            "subject": _names(subject, scope),
            "predicate": predicate.str.strip_chars("<>"),
            "object": lexical.fill_null(_names(head.set(~is_node, None), scope)),
            "datatype": datatype.set(is_node, NODE),
            "language": tag.str.slice(1).str.to_lowercase(),
            "graph": _names(graph.set(graph == ".", None), scope),
        }
    )


def _names(terms: pl.Series, scope: str) -> pl.Series:
    if terms.str.starts_with("_").any():
        terms = terms.str.replace("^_:", f"_:{scope}")
    return terms.str.strip_chars("<>")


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

"""RDF files, parsed into quads. Nothing is fetched, and relative IRIs stay as written."""

import codecs
import gzip
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, RawIOBase
from pathlib import Path
from typing import IO, cast

import polars as pl
import pyoxigraph as ox

from kgguard.chunks import chunks
from kgguard.errors import InputError
from kgguard.formats.paths import legible
from kgguard.formats.rdf.lines import split_lines
from kgguard.formats.rdf.plain_xml import plain_xml
from kgguard.formats.rdf.quads import Document, Terms, frame_of, joined
from kgguard.formats.rdf.syntaxes import LINE_BASED, syntax_of

# Measured on 1M triples: larger pieces take more memory and no less time.
_BLOCK_BYTES = 2 << 20
_BATCH_ROWS = 20_000

_GZIP = b"\x1f\x8b"
_TURTLE_START = re.compile(rb"\s*(?:[@#]|prefix\s|base\s|<\w+://)", re.IGNORECASE)
_POSITION = re.compile(r"^Parser error (?:at|between) [^:]*: ")


def parse_file(path: Path, scope: str) -> Document:
    """Every triple of a file, in order. InputError names the file, and the line if there is one."""
    syntax = syntax_of(path)
    try:
        with _opened(path) as stream:
            if syntax in LINE_BASED:
                return Document(legible(path), split_lines(_blocks(stream), syntax, scope))
            return _parse_stream(legible(path), stream, syntax, scope)
    except SyntaxError as error:
        place = f"{path}:{error.lineno}" if error.lineno else path
        raise InputError(f"{place}: {_cause(error)}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: the gzip data is damaged or cut short") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except MemoryError as error:  # how pyoxigraph refuses a term of over 16 MiB
        raise InputError(f"{path}: too large to read: {error}") from None


@contextmanager
def _opened(path: Path) -> Iterator[BufferedIOBase]:
    """A file's bytes, unzipped and after any byte order mark."""
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        if stream.peek(3).startswith(codecs.BOM_UTF8):
            stream.read(3)
        yield stream


def _cause(error: SyntaxError) -> str:
    message = _POSITION.sub("", error.msg)
    if "remote context" in message:
        return "its @context is in another document, and kgguard fetches nothing; paste it in"
    if "UTF-8" in message:
        return "the text is not UTF-8, as RDF must be; save it as UTF-8"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in message[:300])


def _blocks(stream: BufferedIOBase) -> Iterator[pl.DataFrame]:
    """Frames of `line` and `text`, a few megabytes each."""
    first = 1
    while block := stream.read(_BLOCK_BYTES) + stream.readline():
        try:
            block.decode()
        except UnicodeDecodeError as error:
            line = first + block.count(b"\n", 0, error.start)
            raise SyntaxError("Invalid UTF-8", (None, line, 0, "")) from None
        lines = pl.read_lines(block, name="text", row_index_name="line", row_index_offset=first)
        first += lines.height
        yield lines


class _LineFeed(RawIOBase):
    """Gives the parser a line at a time, and so knows which line each triple ends on."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self.line = 0
        self._stream = stream
        self._ended = True

    def read(self, size: int = -1, /) -> bytes:
        if text := self._stream.readline(size):
            self.line += self._ended
            self._ended = text.endswith(b"\n")
        return text


def _parse_stream(name: str, stream: BufferedIOBase, syntax: ox.RdfFormat, scope: str) -> Document:
    start = stream.tell()
    if syntax == ox.RdfFormat.RDF_XML:
        is_turtle = _TURTLE_START.match(stream.read(256))  # as many a .owl file is
        stream.seek(start)
        syntax, stream = (ox.RdfFormat.TURTLE, stream) if is_turtle else (syntax, plain_xml(stream))
    feed, terms = _LineFeed(stream), Terms(scope, anonymous=True)
    parser = ox.parse(cast("IO[bytes]", feed), syntax, lenient=True)
    is_json = syntax == ox.RdfFormat.JSON_LD  # parsed whole, so the feed's line says nothing
    rows = (terms.row(None if is_json else feed.line, quad) for quad in parser)
    try:
        quads = joined(map(frame_of, chunks(rows, _BATCH_ROWS)))
    except SyntaxError as error:
        error.lineno = error.lineno or (None if is_json else feed.line)
        _refuse_open_quote(stream, start, syntax, error.lineno)
        raise
    if quads["object"].str.contains("\n", literal=True).any():
        _refuse_open_quote(stream, start, syntax, feed.line)
    document = Document(name, quads, dict(sorted(parser.prefixes.items())))
    return _without_undefined_keys(document) if is_json else document


def _refuse_open_quote(
    stream: BufferedIOBase, start: int, syntax: ox.RdfFormat, last_line: int | None
) -> None:
    """The lenient parser lets a string with no closing quote swallow the lines after it."""
    if syntax not in (ox.RdfFormat.TURTLE, ox.RdfFormat.TRIG):
        return
    stream.seek(start)
    strict = ox.parse(cast("IO[bytes]", stream), syntax, base_iri="https://base.invalid/")
    while True:
        try:
            deque(strict, maxlen=0)
            return
        except SyntaxError as error:  # parsing goes on after it
            if (error.lineno or 0) > (last_line or 0):
                return
            if "Line jumps" in error.msg:
                error.msg = "a string has no closing quote on its line"
                raise


def _without_undefined_keys(document: Document) -> Document:
    """JSON-LD ignores the keys that its context does not define. The user should know."""
    defined = document.quads["predicate"].str.contains(":", literal=True)
    if defined.all():
        return document
    if not defined.any():
        raise InputError(
            f"{document.name}: not JSON-LD, as no @context defines any of its keys; "
            "save plain records as .jsonl, one object a line"
        )
    keys = document.quads["predicate"].filter(~defined).unique().sort()
    note = (
        f"{document.name}: ignored {len(keys)} keys that the @context does not define, "
        f"such as {keys[0]!r}"
    )
    return Document(document.name, document.quads.filter(defined), document.prefixes, (note,))

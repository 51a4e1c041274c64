"""Cleaned RDF, written as a file."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import polars as pl
import pyoxigraph as ox

from kgguard.errors import InputError
from kgguard.formats.input import Cleaning
from kgguard.formats.rdf.edits import edited_quads
from kgguard.formats.rdf.quads import QUAD, TRIPLE_TERM, frame_of, quad_text
from kgguard.formats.rdf.reifiers import CLEANED, EXPORT
from kgguard.formats.rdf.syntaxes import LINE_BASED, syntax_of
from kgguard.names import XSD

_BATCH_ROWS = 50_000  # about 7 MB of text
_NOT_XML_TEXT = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_XML_NAME_AT_END = r"[\p{L}_][\p{L}\p{N}_.-]*$"


def write_rdf(cleanings: Sequence[Cleaning], path: Path, mark: bool) -> None:
    """Write RDF inputs, with their edits made, in the syntax that the suffix names.

    `mark` adds the triple that tells a later audit that the file was cleaned. If the syntax cannot
    hold the data, InputError says so before anything is written.
    """
    syntax = syntax_of(path)
    quads = cleaned_quads(cleanings, mark)
    if obstacle := _obstacle(quads, syntax):
        raise InputError(f"{syntax.name} cannot hold {obstacle}; export to .trig or .nq instead")
    texts = (
        batch.select((quad_text() + "\n").str.join()).item().encode()
        for batch in quads.iter_slices(_BATCH_ROWS)
    )
    with _created(path) as file:
        if syntax in LINE_BASED:
            file.writelines(texts)
            return
        # Only the lenient parser can make terms of the slightly invalid IRIs that were read.
        parsed = (q for text in texts for q in ox.parse(text, ox.RdfFormat.N_QUADS, lenient=True))
        ox.serialize(parsed, file, syntax, prefixes=prefixes_of(cleanings))


def cleaned_quads(cleanings: Sequence[Cleaning], mark: bool) -> pl.DataFrame:
    """The `QUAD` columns of all the inputs, with their edits made."""
    marks = [(None, EXPORT, CLEANED, "true", XSD + "boolean", None, None)] if mark else []
    bare = (replace(each, original=each.original.select("row", *QUAD)) for each in cleanings)
    return pl.concat([*map(edited_quads, bare), frame_of(marks).drop("line")])


def _obstacle(quads: pl.DataFrame, syntax: ox.RdfFormat) -> str | None:
    """What the data has that this syntax lacks."""
    if not syntax.supports_datasets and quads["graph"].count():
        return f"named graphs, such as {quads['graph'].drop_nulls()[0]}"
    if syntax == ox.RdfFormat.JSON_LD:
        if (quads["datatype"] == TRIPLE_TERM).any():
            return "RDF 1.2 annotations or triple terms"
        if not quads["predicate"].str.contains(":", literal=True).all():
            return "predicates that are relative IRIs"
    if syntax == ox.RdfFormat.RDF_XML:
        if quads["object"].str.contains(_NOT_XML_TEXT).any():
            return "text with control characters"
        unnamed = quads["predicate"].filter(~quads["predicate"].str.contains(_XML_NAME_AT_END))
        if len(unnamed):
            return f"the predicate {unnamed[0]}, which does not end in an XML name"
    return None


def prefixes_of(cleanings: Sequence[Cleaning]) -> dict[str, str]:
    """Where two inputs declare the same prefix, the first keeps it."""
    prefixes: dict[str, str] = {}
    for cleaning in reversed(cleanings):
        declared: Mapping[str, str] = json.loads(cleaning.layout["prefixes"])
        prefixes |= {prefix: iri for prefix, iri in declared.items() if _is_valid(iri)}
    return prefixes


def _is_valid(iri: str) -> bool:
    try:
        ox.NamedNode(iri)
    except ValueError:
        return False
    return True


@contextmanager
def _created(path: Path) -> Iterator[IO[bytes]]:
    with path.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        # With no name or time in the header, the same graph gives the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as zipped:
            yield cast("IO[bytes]", zipped)

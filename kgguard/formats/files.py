"""Picks the reader or the writer for an input or a path. Each is imported only if it is needed."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats import rdf, tables
from kgguard.formats.input import Input, Kind
from kgguard.formats.paths import location_of
from kgguard.formats.rdf import read_rules as read_rules

if TYPE_CHECKING:
    import pandas
    import rdflib

Readable: TypeAlias = (
    "str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pandas.DataFrame | rdflib.Graph"
    " | Sequence[Mapping[str, Any]] | Mapping[str, Any]"
)


def kind_of(path: Path) -> Kind:
    """Whether a file's name says that it is a table or RDF."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in tables.SUFFIXES:
        return "table"
    if suffix in rdf.SUFFIXES:
        return "rdf"
    known = " ".join([*tables.SUFFIXES, *rdf.SUFFIXES])
    raise InputError(f"{path}: cannot tell the format from the name; use one of {known}")


def read_input(readable: "Readable | Input", config: Config, number: int) -> Input:
    """Read a file, a data frame, records or an rdflib graph. `number` scopes its blank nodes."""
    if isinstance(readable, Input):
        return readable
    if isinstance(readable, str | os.PathLike):
        path = Path(readable)
        if not path.is_file():
            raise InputError(f"{path}: {'is a folder' if path.is_dir() else 'no such file'}")
        if kind_of(path) == "rdf":
            read = rdf.read_rdf(path, config, number)
        else:
            read = tables.read_table(path, config)
        return replace(read, location=location_of(path))
    anything: Any = readable
    if any(base.__module__ == "rdflib.graph" for base in type(readable).__mro__):
        return rdf.read_graph(anything, config, number)
    return tables.read_frame([anything] if isinstance(anything, Mapping) else anything, config)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block ends without an error."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.is_dir())
        with tempfile.TemporaryDirectory(prefix=".kgguard-", dir=nearest) as scratch:
            yield Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(Path(scratch).iterdir()):
                path.replace(folder / path.name)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from error

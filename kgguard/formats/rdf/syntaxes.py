"""The RDF syntaxes, known by a file's suffix."""

from pathlib import Path

from pyoxigraph import RdfFormat

from kgguard.errors import InputError

_SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}

SUFFIXES = tuple(_SYNTAXES)
"""The suffixes of RDF files, in lower case. `.gz` may follow any of them."""

LINE_BASED = (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS)


def syntax_of(path: Path) -> RdfFormat:
    """The syntax that a file's name stands for."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SYNTAXES:
        raise InputError(f"{path}: the name of an RDF file ends in one of {', '.join(SUFFIXES)}")
    return _SYNTAXES[suffix]

"""Names of entities and predicates: plain words, IRIs, and the vocabularies that kgguard reads."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"

TYPE = RDF + "type"
SUBCLASS_OF = RDFS + "subClassOf"
SAME_AS = OWL + "sameAs"

STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}

NAMELIKE = r"^<?[A-Za-z_][\w+.-]*:\S*$"
"""Text that would be taken for an IRI or a prefixed name, if a table held it."""

_NAME = "urn:kgguard:name:"
_IRI = re.compile(  # with a scheme that no prefix or label looks like
    r"(?:[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|tel|tag|doi|geo|did|info|ark|file):)"
    r"""(?:[^\x00-\x20<>"{}|\\^`%\x7f-\x9f]++|%[0-9A-Fa-f]{2})*+"""
)
_NAMESPACE = re.compile(r"[a-z][a-z0-9+.-]*://[^#]*[/#]|urn:.*[:/#]")


def local_name(name: str) -> str:
    """The last part of an IRI. Any other name is returned whole."""
    namespace = _NAMESPACE.match(name)
    return (name[namespace.end() :] or name) if namespace else name


def spoken(name: str) -> str:
    """A name as people would say it, where the graph gives no label."""
    last = local_name(name)
    return (name if last == name else unquote(last)).replace("_", " ").strip() or name


def expand(name: str, prefixes: Mapping[str, str]) -> str:
    """The IRI for `prefix:name` or `<iri>`. Any other name is returned as it is."""
    if name.startswith("<") and name.endswith(">"):
        return name[1:-1]
    prefix, colon, rest = name.partition(":")
    return prefixes[prefix] + rest if colon and prefix in prefixes else name


def is_iri(name: str) -> bool:
    """Whether a name is an absolute IRI that every RDF store takes."""
    return bool(_IRI.fullmatch(name))


def iri_of(name: str) -> str:
    """A name as RDF needs it. One that is no IRI, as in a table, is put in kgguard's namespace."""
    return name if is_iri(name) and not name.startswith(_NAME) else _NAME + quote(name, safe="")


def name_of(iri: str) -> str:
    """The reverse of `iri_of`."""
    name = unquote(iri.removeprefix(_NAME)) if iri.startswith(_NAME) else iri
    return name if name is iri or iri_of(name) == iri else iri

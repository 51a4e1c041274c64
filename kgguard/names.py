"""Names of entities and predicates: plain words, IRIs, and the vocabularies that kgguard reads."""

import re
from collections.abc import Mapping

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"

TYPE = RDF + "type"
SUBCLASS_OF = RDFS + "subClassOf"
SAME_AS = OWL + "sameAs"

STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}

_NAMESPACE = re.compile(r"[a-z][a-z0-9+.-]*://[^#]*[/#]|urn:.*[:/#]")


def local_name(name: str) -> str:
    """The last part of an IRI. Any other name is returned whole."""
    namespace = _NAMESPACE.match(name)
    return (name[namespace.end() :] or name) if namespace else name


def expand(name: str, prefixes: Mapping[str, str]) -> str:
    """The IRI for `prefix:name` or `<iri>`. Any other name is returned as it is."""
    if name.startswith("<") and name.endswith(">"):
        return name[1:-1]
    prefix, colon, rest = name.partition(":")
    return prefixes[prefix] + rest if colon and prefix in prefixes else name

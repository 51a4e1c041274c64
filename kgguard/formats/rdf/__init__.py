"""RDF: files and rdflib graphs in, cleaned files out, and rules from SHACL and OWL."""

from kgguard.formats.rdf.read import read_graph, read_rdf
from kgguard.formats.rdf.syntaxes import SUFFIXES

__all__ = ["SUFFIXES", "read_graph", "read_rdf"]

"""RDF: files and rdflib graphs in, cleaned files out, and rules from SHACL and OWL."""

from kgguard.formats.rdf.rdflib_copies import cleaned_graph, read_graph
from kgguard.formats.rdf.read import read_rdf
from kgguard.formats.rdf.rule_files import read_rules
from kgguard.formats.rdf.syntaxes import SUFFIXES
from kgguard.formats.rdf.write import write_rdf

__all__ = ["SUFFIXES", "cleaned_graph", "read_graph", "read_rdf", "read_rules", "write_rdf"]

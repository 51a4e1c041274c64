"""Files of SHACL shapes and OWL axioms, read as rules."""

from pathlib import Path

from kgguard.errors import ConfigError, InputError
from kgguard.formats.rdf.index import Index
from kgguard.formats.rdf.owl import owl_rules
from kgguard.formats.rdf.parse import parse_file
from kgguard.formats.rdf.shacl import shacl_rules
from kgguard.rules import Rule, Skipped, Targets


def read_rules(path: Path) -> tuple[tuple[Rule, ...], tuple[Skipped, ...]]:
    """The rules in a SHACL or OWL file, and the constraints that kgguard does not check.

    Both are sorted and free of repeats. ConfigError names the file and line of what is broken.
    """
    try:
        graph = Index(parse_file(path, scope="rules_"))
    except InputError as error:
        raise ConfigError(str(error)) from None
    found = {*shacl_rules(graph), *owl_rules(graph)}
    rules = sorted((rule for rule in found if isinstance(rule, Rule)), key=_order)
    skipped = (entry for entry in found if isinstance(entry, Skipped))
    return tuple(rules), tuple(sorted(skipped, key=lambda entry: (entry.constraint, entry.why)))


def _order(rule: Rule) -> tuple[object, ...]:
    """Rules in different vocabularies, or with different targets, may read the same."""
    targets = [sorted(names) for names in vars(rule.targets or Targets()).values()]
    return rule.text, rule.predicates, getattr(rule, "classes", ()), targets

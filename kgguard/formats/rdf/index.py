"""A rules file as a small graph to walk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kgguard.claims import NODE
from kgguard.errors import ConfigError
from kgguard.formats.rdf.quads import Document
from kgguard.names import RDF, STANDARD_PREFIXES, TYPE, local_name

SH = "http://www.w3.org/ns/shacl#"

_PREFIXES = STANDARD_PREFIXES | {"sh": SH}


@dataclass(frozen=True)
class Value:
    """The object of a triple."""

    text: str
    datatype: str | None
    row: int = field(compare=False)

    @property
    def is_iri(self) -> bool:
        return self.datatype == NODE and not is_blank(self.text)


class Index:
    """The triples of all a document's graphs, each once, by subject and by predicate."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._nodes: dict[str, dict[str, dict[Value, None]]] = defaultdict(dict)
        self._pairs: dict[str, list[tuple[str, Value]]] = defaultdict(list)
        triples = document.quads.select("subject", "predicate", "object", "datatype").iter_rows()
        for row, (subject, predicate, text, datatype) in enumerate(triples, 1):
            value = Value(text, datatype, row)
            values = self._nodes[subject].setdefault(predicate, {})
            if value not in values:
                values[value] = None
                self._pairs[predicate].append((subject, value))

    def predicates(self, node: str) -> list[str]:
        return list(self._nodes.get(node, ()))

    def values(self, node: str, predicate: str) -> list[Value]:
        return list(self._nodes.get(node, {}).get(predicate, ()))

    def texts(self, node: str, predicate: str) -> list[str]:
        return [value.text for value in self.values(node, predicate)]

    def pairs(self, predicate: str) -> list[tuple[str, Value]]:
        """The subject and object of each triple with this predicate."""
        return self._pairs.get(predicate, [])

    def instances(self, *classes: str) -> list[str]:
        return [node for node, kind in self.pairs(TYPE) if kind.text in classes]

    def members(self, head: Value) -> list[Value]:
        """The items of an RDF list. ConfigError if it is none."""
        items: dict[str, Value] = {}
        cell = head.text
        while cell != RDF + "nil":
            first, rest = self.values(cell, RDF + "first"), self.texts(cell, RDF + "rest")
            if len(first) != 1 or len(rest) != 1 or cell in items:
                raise self.error(head, "expected a list, such as ( ex:a ex:b )")
            items[cell], cell = first[0], rest[0]
        return list(items.values())

    def error(self, value: Value, cause: str) -> ConfigError:
        """An error that names the value's file and line."""
        return ConfigError(f"{self._document.place(value.row)}: {cause}")


def is_blank(node: str) -> bool:
    return node.startswith("_:")


def short(node: str) -> str:
    """A node as a person would write it: `sh:minCount`, `birthDate`, or `[...]` if it is blank."""
    for prefix, namespace in _PREFIXES.items():
        if node.startswith(namespace):
            return f"{prefix}:{node.removeprefix(namespace)}"
    return "[...]" if is_blank(node) else local_name(node)


def descendants(roots: Iterable[str], children: dict[str, list[str]]) -> Iterator[str]:
    """The roots and all below them, each once, whatever cycles there are."""
    waiting, seen = list(roots), set()
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            yield node
            waiting += children.get(node, ())

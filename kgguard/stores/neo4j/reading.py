"""From edges and node properties to statements."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from neo4j.time import Date, DateTime

from kgguard.claims import NODE
from kgguard.statements import DISPUTED, Form, Said, Slot, Statement
from kgguard.stores.cells import CellReader, Cells, measured, text_of
from kgguard.stores.neo4j.nodes import Nodes
from kgguard.stores.protocol import Layout

Row = Sequence[Any]
"""As queries return it: a node's element id, its edges, its properties and `kgguard_disputed`."""


class Edge(NamedTuple):
    """`Statement.place` of an edge."""

    start: str
    end: str
    cells: list[Any]


def _alike(text: str, example: Any) -> Any:
    return type(example).from_iso_format(text) if isinstance(example, Date | DateTime) else text


def _number(text: str) -> int | float | str:
    """A native number, if that reads back as the same text."""
    if not re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", text):
        return text
    number = float(text) if "." in text else int(text)
    return number if str(number) == text else text


class GraphReader:
    def __init__(self, layout: Layout, nodes: Nodes) -> None:
        own = {"datatype": "kgguard_datatype", "language": "kgguard_language"}
        self.cell_names = [{**own, **layout.config.graph}.get(n, n) for n in Cells._fields]
        self.cells = CellReader(layout.config, _alike)
        self.properties: dict[str, dict[str, Any]] = defaultdict(dict)  # as read, by element id
        self._nodes, self._ignored = nodes, layout.config.ignore
        self._type_of = cache(lambda key: measured(layout.config, [key]).get(key))

    def statements(self, rows: Iterable[Row]) -> dict[Slot, list[Statement]]:
        """The nodes at both ends must have been named. An edge to any other is left out."""
        found = defaultdict(list)
        names = self._nodes.names
        for node, edges, properties, disputed in rows:
            for predicate, handle, values, end, *_ in edges:
                if end in names and predicate not in self._ignored:
                    statement = self.cells.statement(
                        handle, names[end], self.as_read(values, end), Edge(node, end, values)
                    )
                    found[names[node], predicate].append(statement)
            if properties or disputed is not None:
                self.properties[node] |= dict(properties, kgguard_disputed=disputed)
            for key, value in properties:
                flagged = isinstance(disputed, list) and key in disputed
                found[names[node], key] += self._values(f"{node}/{key}", value, flagged=flagged)
        return {slot: statements for slot, statements in found.items() if statements}

    def as_read(self, values: Sequence[Any], end: str) -> Cells:
        """An integer key names an entity, and is no year or amount."""
        cells = Cells._make(values)
        plain = cells.datatype is None and end in self._nodes.numbered
        return cells._replace(datatype=NODE) if plain else cells

    def property_value(self, key: str, text: str, example: Any) -> Any:
        """In the type of the value that it replaces or joins, or else as its predicate declares."""
        declared = self._type_of(key)
        if declared == "number" and not isinstance(example, str):
            return _number(text)
        if declared is None and type(example) in (int, float) and _number(text) is not text:
            return _number(text)
        return self.cells.like(text, example)

    def _values(self, handle: str, value: Any, *, flagged: bool) -> list[Statement]:
        """Their `place` is their position in the list."""
        form: Form = "member" if isinstance(value, list) else "property"
        texts = map(text_of, value if form == "member" else [value])
        mark = DISPUTED if flagged else None
        return [
            Statement(handle, Said(text, spelled=self.cells.spelled(text)), mark, form, (), place)
            for place, text in enumerate(texts)
        ]

"""From edges and node properties to statements."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from neo4j.time import Date, DateTime

from kgguard.claims import NODE
from kgguard.statements import DISPUTED, Form, Said, Slot, Statement
from kgguard.stores.cells import CellReader, Cells, text_of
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


class GraphReader:
    def __init__(self, layout: Layout, nodes: Nodes) -> None:
        own = {"datatype": "kgguard_datatype", "language": "kgguard_language"}
        self.cell_names = [{**own, **layout.config.graph}.get(n, n) for n in Cells._fields]
        self.cells = CellReader(layout.config, _alike)
        self.properties: dict[str, dict[str, Any]] = defaultdict(dict)  # as read, by element id
        self._nodes = nodes

    def statements(self, rows: Iterable[Row]) -> dict[Slot, list[Statement]]:
        """The nodes at both ends must have been named. An edge to any other is left out."""
        found = defaultdict(list)
        names = self._nodes.names
        for node, edges, properties, disputed in rows:
            for predicate, handle, values, end, *_ in edges:
                if end in names:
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

    def _values(self, handle: str, value: Any, *, flagged: bool) -> list[Statement]:
        """Their `place` is their position in the list."""
        form: Form = "member" if isinstance(value, list) else "property"
        texts = map(text_of, value if form == "member" else [value])
        mark = DISPUTED if flagged else None
        return [
            Statement(handle, Said(text, spelled=self.cells.spelled(text)), mark, form, (), place)
            for place, text in enumerate(texts)
        ]

"""Carries out edits on edges, if those are still as they were read."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from kgguard.claims import NODE
from kgguard.cypher import query
from kgguard.statements import Add, Change, Edits, Remove
from kgguard.stores.cells import Cells
from kgguard.stores.neo4j.connection import Ask, require_same
from kgguard.stores.neo4j.kept import Kept
from kgguard.stores.neo4j.nodes import Nodes
from kgguard.stores.neo4j.reading import GraphReader


class EdgeEditor:
    def __init__(self, ask: Ask, nodes: Nodes, reader: GraphReader, kept: Kept) -> None:
        self._ask, self._nodes, self._reader, self._kept = ask, nodes, reader, kept

    def carry_out(self, edits: Edits) -> None:
        if removals := [each for each in edits.removals if each.statement.form == "edge"]:
            self._remove(removals)
        if changes := [each for each in edits.changes if each.statement.form == "edge"]:
            self._mark(changes)
        additions = [each for each in edits.additions if each.form == "edge"]
        self._nodes.make({each.said.object for each in additions})
        self._add("graph/restore_edges", [each for each in additions if each.kept])
        self._add("graph/create_edges", [each for each in additions if not each.kept])

    def _checked(
        self, name: str, edits: Sequence[Remove | Change], rows: list[dict[str, Any]]
    ) -> dict[str, list[Any]]:
        answer = self._ask(query(name), rows=rows, cells=self._reader.cell_names)
        found = {handle: rest for handle, *rest in answer}
        for edit in edits:
            start, end, cells = edit.statement.place
            before = found.get(edit.statement.handle, [None])[0]
            require_same(before, [start, edit.slot[1], end, cells])
        return found

    def _remove(self, removals: list[Remove]) -> None:
        rows = [
            {"handle": each.statement.handle, "copies": each.copies, "name": uuid4().hex}
            for each in removals
        ]
        found = self._checked("graph/remove_edges", removals, rows)
        for each in removals:
            each.kept = found[each.statement.handle][1]

    def _mark(self, changes: list[Change]) -> None:
        rows = [
            {"handle": each.statement.handle, "changes": self._changes(cells, end, each)}
            for each in changes
            for _, end, cells in [each.statement.place]
        ]
        self._checked("graph/mark_edges", changes, rows)

    def _changes(self, values: Sequence[Any], end: str, edit: Change | Add) -> dict[str, Any]:
        """The properties to set, with null for those to remove."""
        before = self._reader.as_read(values, end)
        after = self._stored(self._reader.cells.rewritten(before, edit.said, edit.mark), end)
        cells = zip(self._reader.cell_names, values, after, strict=True)
        return {name: new for name, old, new in cells if new is not old and new != old}

    def _stored(self, cells: Cells, end: str) -> Cells:
        """The reverse of `GraphReader.as_read`."""
        if end not in self._nodes.numbered:
            return cells
        return cells._replace(datatype=None if cells.datatype == NODE else cells.datatype or "")

    def _add(self, name: str, additions: list[Add]) -> None:
        ids, names, written = self._nodes.ids, self._reader.cell_names, self._reader.cells.written
        rows = []
        for each in additions:
            start, end = ids[each.slot[0]], ids[each.said.object]
            if each.kept:
                changes = self._changes(list(map(self._kept[each.kept].get, names)), end, each)
                rows.append([start, end, each.slot[1], changes, each.kept])
            else:
                cells = zip(names, self._stored(written(each.said, each.mark), end), strict=True)
                own = {name: value for name, value in cells if value is not None}
                rows.append([start, end, each.slot[1], (each.properties or {}) | own])
        made = self._ask(query(name), rows=rows) if rows else []
        require_same(len(made), len(rows))
        for place, handle in made:
            additions[place].handle = handle

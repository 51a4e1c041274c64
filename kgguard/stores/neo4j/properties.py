"""Carries out edits on node properties, if those are still as they were read."""

from collections import defaultdict
from typing import Any
from uuid import uuid4

from kgguard.cypher import query
from kgguard.statements import DISPUTED, Add, Edits, Remove, Slot
from kgguard.stores.neo4j.connection import Ask, require_same
from kgguard.stores.neo4j.kept import NAME, Kept
from kgguard.stores.neo4j.nodes import Nodes
from kgguard.stores.neo4j.reading import GraphReader

_FLAG = "kgguard_disputed"  # the names of a node's disputed properties


class PropertyEditor:
    def __init__(self, ask: Ask, nodes: Nodes, reader: GraphReader, kept: Kept) -> None:
        self._ask, self._nodes, self._reader, self._kept = ask, nodes, reader, kept
        self._new: defaultdict[str, dict[str, Any]] = defaultdict(dict)  # by element id
        self._to_keep: list[dict[str, Any]] = []

    def carry_out(self, edits: Edits) -> None:
        back = [each.kept for each in edits.additions if each.kept and each.form != "edge"]
        for slot, own in _by_slot(edits).items():
            self._edit(slot, own)
        if rows := [{"id": node, "changes": new} for node, new in self._new.items()]:
            answer = self._ask(query("graph/set_properties"), rows=rows)
            require_same(len(answer), len(rows))
            for node, before in answer:
                for key, value in before:
                    require_same(value, self._reader.properties[node].get(key))
        if self._to_keep:
            self._ask(query("ledger/keep"), rows=self._to_keep)
        if back:
            self._ask(query("ledger/delete_kept"), names=back)

    def _edit(self, slot: Slot, edits: Edits) -> None:
        node, key = self._nodes.ids[slot[0]], slot[1]
        read: dict[str, Any] = self._reader.properties[node]
        listed = isinstance(read.get(key), list)
        values = read[key] if listed else [read[key]] if key in read else []
        for removal in edits.removals:
            self._keep(removal, values[removal.statement.place])
        leaving = {removal.statement.place for removal in edits.removals}
        example = values[0] if values else None
        values = [value for place, value in enumerate(values) if place not in leaving]
        emptied = not values
        back = [(self._kept[each.kept], each) for each in edits.additions if each.kept]
        for kept, addition in sorted(back, key=lambda each: each[0]["place"]):
            listed = listed or (addition.form == "member" and not values)
            self._put(addition, values, kept["place"], kept["value"], listed=listed)
        for addition in edits.additions:
            if not addition.kept and addition.form != "edge":
                listed = listed or (addition.form == "member" and not values)
                value = self._reader.property_value(key, addition.said.object, example)
                self._put(addition, values, len(values), value, listed=listed)
        new = self._new[node]
        new[key] = values if listed else values[0] if values else None
        if key in self._nodes.keys and (edits.removals or edits.additions):
            self._nodes.unwritten[slot[0]] = node  # its key will not name it any more
        marks = [each.mark for each in edits.changes] + [each.mark for _, each in back]
        if marks or emptied:
            flags = new.get(_FLAG, read.get(_FLAG))
            others = set(map(str, flags)) - {key} if isinstance(flags, list) else set()
            new[_FLAG] = sorted(others | {key} if DISPUTED in marks else others) or None

    def _keep(self, removal: Remove, value: Any) -> None:
        kept = {"value": value, "place": removal.statement.place}
        for name in removal.copies:
            if repr(self._kept.get(name, {}).get("value")) == repr(value):
                removal.kept = name
                return
        removal.kept = uuid4().hex
        self._to_keep.append(kept | {NAME: removal.kept})

    def _put(
        self, addition: Add, values: list[Any], place: int, value: Any, *, listed: bool
    ) -> None:
        """A list holds values of one type, and any other property one value."""
        if values and not (listed and type(values[0]) is type(value)):
            addition.form, addition.kept = "edge", ""
            return
        values.insert(place, value)
        addition.form = "member" if listed else "property"
        addition.handle = f"{self._nodes.ids[addition.slot[0]]}/{addition.slot[1]}"


def _by_slot(edits: Edits) -> dict[Slot, Edits]:
    by_slot: defaultdict[Slot, Edits] = defaultdict(Edits)
    for removal in edits.removals:
        if removal.statement.form != "edge":
            by_slot[removal.slot].removals.append(removal)
    for change in edits.changes:
        if change.statement.form != "edge":
            by_slot[change.slot].changes.append(change)
    for addition in edits.additions:
        if addition.form != "edge":
            by_slot[addition.slot].additions.append(addition)
    return by_slot

"""The names of nodes. Identity is the node, so two that share a key or a name get one each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from kgguard.cypher import query
from kgguard.errors import InputError
from kgguard.formats.spelling import quoted
from kgguard.statements import LONGEST_NAME
from kgguard.stores.cells import measured
from kgguard.stores.neo4j.connection import Ask
from kgguard.stores.neo4j.lookups import Lookups, is_ledger
from kgguard.stores.protocol import Layout, Naming, OvertakenError

ID = "kgguard_id"

Node = Sequence[Any]
"""As queries return it: the element id, the values of `keys_of`, and the labels."""

_EXTRACTED = "__Entity__"
_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")


def keys_of(layout: Layout) -> tuple[str, ...]:
    """A node is named by the first of these that it has."""
    return ID, *layout.config.keys, layout.config.label


def _text(value: object) -> str | None:
    if type(value) is str:
        return value if 0 < len(value) <= LONGEST_NAME else None
    return str(value) if type(value) is int else None


def _naming(node: Node) -> tuple[int, str]:
    """Which key names the node, and how. It is -1 for a node with none."""
    for place, value in enumerate(node[1]):
        if value is not None and (text := _text(value)):
            return place, text
    return -1, ""


class Nodes:
    """The nodes that one transaction or snapshot has met."""

    def __init__(self, ask: Ask, layout: Layout, lookups: Lookups) -> None:
        self._ask, self._layout, self._lookups = ask, layout, lookups
        self.keys = keys_of(layout)
        self.ids: dict[str, str] = {}  # by name
        self.names: dict[str, str] = {}  # by element id
        self.numbered: set[str] = set()  # the ids of those whose name is an integer key
        self.unwritten: dict[str, str] = {}  # names that will last only once they are on the node
        self.made: list[str] = []
        self._rows: dict[str, Node] = {}
        self._having: dict[str, Sequence[Node]] = {}  # for each text searched, by any key

    @cached_property
    def _label(self) -> str:
        """That of new nodes. Extractors that use `__Entity__` merge on it, and must find them."""
        listed = _EXTRACTED in self._lookups.labels  # as a label is while an index has it
        used = listed and self._ask(query("graph/count_nodes", Label=_EXTRACTED))
        return _EXTRACTED if used else "Entity"

    def find(self, names: Iterable[str]) -> None:
        """Look up names. Those of a node are then in `ids`."""
        searched = self._search(name for name in set(names) if name not in self.ids)
        self._name([n for name in searched for n in self._having[name] if _naming(n)[1] == name])
        hints = self._layout.naming.nodes
        if hinted := [hints[name] for name in searched if name in hints and name not in self.ids]:
            self.meet(self.fetch(hinted))

    def fetch(self, ids: Collection[str]) -> list[Node]:
        """Those of the user's nodes that still exist."""
        rows = self._ask(query("graph/nodes_by_id"), ids=list(ids), keys=self.keys) if ids else []
        return [node for node in rows if not is_ledger(node[2])]

    def meet(self, nodes: Iterable[Node], *, all_there_are: bool = False) -> None:
        """Name nodes that a query has found."""
        new = [node for node in nodes if node[0] not in self.names]
        if new and not all_there_are:
            for labels, place in {
                (tuple(node[2]), place)
                for node in new
                for place, value in enumerate(node[1])
                if value is not None
            }:
                self._lookups.cover(labels, self.keys[place])
            self.find(filter(None, (_naming(node)[1] for node in new)))
        self._name(new)

    def adopt(self, nodes: list[Node]) -> None:
        """Name nodes by a `kgguard_id` that they have lost, and see that it is written again."""
        self._name(nodes)
        self.unwritten.update((self.names[node[0]], node[0]) for node in nodes)

    def _search(self, texts: Iterable[str]) -> list[str]:
        texts = [text for text in texts if text not in self._having]
        self._having.update(dict.fromkeys(texts, ()))
        if not (texts and self._lookups.pairs):
            return texts
        values = texts + list(map(int, filter(_INTEGER.fullmatch, texts)))
        found = self._ask(self._lookups.search(), values=values, keys=self.keys)
        parts = [found] if len(self._lookups.pairs) == 1 else [part for (part,) in found]
        wanted = set(texts)
        for node in {node[0]: node for part in parts for node in part}.values():
            if not is_ledger(node[2]):
                for text in wanted.intersection(map(_text, node[1])):
                    self._having[text] = (*self._having[text], node)
        return texts

    def _name(self, nodes: Iterable[Node]) -> None:
        namesakes: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        for node in nodes:
            if node[0] not in self.names:
                namesakes[_naming(node)[1]][node[0]] = node
        twins = [
            [i, base] for base, each in namesakes.items() if base and len(each) > 1 for i in each
        ]
        known = set(self._ask(query("graph/known_nodes"), rows=twins)) if twins else set()

        def seniority(node: Node) -> tuple[bool, bool, int, str]:
            return node[1][0] is None, node[0] not in known, len(node[0]), node[0]

        for base, group in namesakes.items():
            for node in sorted(group.values(), key=seniority) if len(group) > 1 else group.values():
                self._assign(node, base, alone=len(group) == 1)

    def _assign(self, node: Node, base: str, *, alone: bool) -> None:
        name, (place, _) = base, _naming(node)
        if not base or base in self.ids:
            salt = self._layout.naming.salt
            name = f"{base[: LONGEST_NAME - 40]}#{node[0].rpartition(':')[2]}.{salt}"
        self.ids[name], self.names[node[0]], self._rows[node[0]] = node[0], name, node
        if name != base or (place > 0 and (not alone or place == len(self.keys) - 1)):
            self.unwritten[name] = node[0]
        if any(type(value) is int and str(value) == name for value in node[1]):
            self.numbered.add(node[0])

    def known_as(self, text: str) -> list[Node]:
        """The nodes that have the text as a key or as their label."""
        return list(self.having([text])[text])

    def cover(self, label: str, key: str) -> None:
        self._lookups.cover([label], key)

    def having(self, texts: Collection[str]) -> Mapping[str, Sequence[Node]]:
        """`known_as`, for many texts. A node comes before a namesake that has a suffix."""
        self.find(texts)
        self._search(texts)
        self.meet(node for text in texts for node in self._having[text])
        found, names = {text: self._having[text] for text in texts}, self.names
        return found | {t: sorted(n, key=lambda n: names[n[0]]) for t, n in found.items() if n[1:]}

    def meet_new(self, nodes: list[Node]) -> None:
        """Name nodes that this transaction has made."""
        for node in nodes:
            for text in set(map(_text, node[1])):
                if text in self._having:
                    self._having[text] = (*self._having[text], node)
        self.meet(nodes)

    def labels(self, names: Collection[str]) -> dict[str, str]:
        """`Transaction.labels`."""
        self.find(names)
        rows = ((name, self._rows.get(self.ids.get(name, ""))) for name in names)
        return {name: label for name, node in rows if node and (label := _text(node[1][-1]))}

    def meant_by(self, texts: Collection[str]) -> dict[str, str]:
        """`Transaction.entities`. A key outranks a label."""
        meant = {}
        for text, nodes in self.having(texts).items():
            if len(nodes) > 1:
                nodes = [node for node in nodes if text in map(_text, node[1][1:-1])] or nodes
            if len(nodes) > 1:
                raise InputError(
                    f"{len(nodes)} nodes are called {quoted(text)}; give each its own "
                    f"{self.keys[1]}, and use that in the claim"
                )
            if nodes and (name := self.names[nodes[0][0]]) != text:
                meant[text] = name
        return meant

    def make(self, names: Collection[str]) -> None:
        """Create those of the entities that the graph lacks."""
        self.find(names)
        if missing := [name for name in names if name not in self.ids]:
            if len(longest := max(missing, key=len)) > LONGEST_NAME:
                raise InputError(
                    f"{quoted(longest)} is over {LONGEST_NAME:,} characters, too long to name a "
                    'node; for a property, give its predicate type = "text" and values = "one"'
                )
            self._lookups.cover([self._label], self.keys[1])
            create = query("graph/create_nodes", Label=self._label, key=self.keys[1])
            made = dict(self._ask(create, names=missing))
            self.ids |= made
            self.names.update(zip(made.values(), made, strict=True))
            self.made += missing

    def erase(self, name: str) -> bool:
        """Delete a node. One that is also another's date, time or number stays as that value and
        nothing else. True if there was more to it than such a value."""
        self.find([name])
        if (node := self.ids.get(name)) is None:
            return False
        values = zip(self.keys, self._rows[node][1], strict=True)
        keys = {key: value for key, value in values if _text(value) == name}
        types = measured(self._layout.config, self._ask(query("graph/incoming_types"), id=node))
        if keys and types:
            for key in keys:
                self._lookups.cover([self._label], key)
            strip = query("graph/strip_node", Label=self._label)
            return bool(self._ask(strip, id=node, properties=keys, types=list(types)))
        del self.ids[name]
        self.unwritten.pop(name, None)
        self._ask(query("graph/delete_node"), id=node)
        return True

    def naming(self) -> Naming:
        """With the names that no key would find."""
        given = {n: node for n, node in self.unwritten.items() if n != _naming(self._rows[node])[1]}
        return Naming(self._layout.naming.salt, given)

    def write_names(self) -> list[str]:
        """Put the unwritten names on their nodes, and return them."""
        rows = [[node, name] for name, node in self.unwritten.items()]
        if rows and self._ask(query("graph/name_nodes"), rows=rows) != len(rows):
            raise OvertakenError("a node was deleted")
        for node, _ in rows:
            self._lookups.cover(self._rows[node][2] if node in self._rows else [self._label], ID)
        self.unwritten = {}
        return [name for _, name in rows]

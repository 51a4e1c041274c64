"""The labels and keys under which a graph's nodes can be found by name.

Neo4j indexes a property only under a label, so a search by name alone must try each such pair.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from kgguard.cypher import query
from kgguard.stores.neo4j.connection import Ask

ITEM = "lookups"
_SMALL = 1000  # nodes; so few are surveyed in a few milliseconds


def is_ledger(labels: Iterable[str]) -> bool:
    return any(label.startswith("Kgguard") for label in labels)


class Lookups(Struct):
    """It is kept in the ledger, and grows with each node that kgguard meets."""

    pairs: set[tuple[str, str]] = set()  # the label is "" for nodes that have none
    keys: tuple[str, ...] = ()  # these three say what was last surveyed
    labels: set[str] = set()
    nodes: int = 0

    def refresh(self, ask: Ask, keys: tuple[str, ...], labels: list[str], nodes: int) -> None:
        """Survey each new label, and all the graph whenever it has doubled."""
        own = {label for label in labels if not is_ledger([label])}
        if keys != self.keys or nodes > 2 * self.nodes or nodes < _SMALL:
            self.pairs = {pair for pair in self.pairs if pair[1] in keys}
            self.keys, self.nodes, new = keys, nodes, [""]
        else:
            new = sorted(own - self.labels)
        self.labels |= own
        kinds = [k for label in new for k in ask(query("graph/survey", Label=label), keys=keys)]
        kinds = [kind for kind in kinds if not is_ledger(kind[0])]
        sizes: Counter[str] = Counter()
        for its_labels, _, count in kinds:
            sizes.update(dict.fromkeys(its_labels, count))
        for its_labels, its_keys, _ in kinds:  # a label that many share saves pairs
            for key in its_keys:
                self.cover(sorted(its_labels, key=lambda label: (-sizes[label], label)), key)

    def cover(self, labels: Sequence[str], key: str) -> None:
        """See that a node with these labels is found by this key."""
        if not any((label, key) in self.pairs for label in labels):
            self.pairs.add((labels[0] if labels else "", key))

    def search(self) -> str:
        """One query for all the pairs."""
        parts = (query("graph/nodes_by_key", Label=label, key=k) for label, k in sorted(self.pairs))
        return "\nUNION ALL\n".join(parts)

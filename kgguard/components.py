"""Connected components, for aliases and for conflicts that share facts."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def connected(
    items: Sequence[Item], members: Callable[[Item], Iterable[Hashable]]
) -> list[list[Item]]:
    """Group the items that share a member, directly or through others. Order is kept."""
    parent = list(range(len(items)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = index = parent[parent[index]]
        return index

    first_with: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        for member in members(item):
            if (earlier := first_with.setdefault(member, index)) != index:
                parent[root(index)] = root(earlier)
    groups: dict[int, list[Item]] = {}
    for index, item in enumerate(items):
        groups.setdefault(root(index), []).append(item)
    return list(groups.values())

"""Cases: disputes, in the parts that a judge is asked about."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Literal, NamedTuple

from kgguard.components import connected
from kgguard.conflicts import Conflict
from kgguard.facts import Fact
from kgguard.resolve.decisions import Decision

Kind = Literal["choice", "verdict"]
"""Which of some rivals is true, or whether one fact is."""

MOST_CANDIDATES = 5
"""Of a choice, the likeliest, as each costs a call. The rest get no opinion."""


class Case(NamedTuple):
    key: str  # the same for the same facts in any store
    facts: tuple[Fact, ...]  # in canonical order
    doubt: float  # from 0 to 0.25, the more the nearer it is to an even chance

    @property
    def kind(self) -> Kind:
        return kind_of(self.key)


def kind_of(key: str) -> Kind:
    return "choice" if key.startswith("c") else "verdict"


def find_cases(facts: list[Fact], decisions: list[Decision]) -> list[Case]:
    """Disputed facts that all exclude each other are a choice. Any other is a case by itself."""
    conflicts = {
        fact: each.verdict.conflicts
        for fact, each in zip(facts, decisions, strict=True)
        if each.status == "disputed" and each.verdict
    }

    def chance(fact: Fact) -> float:
        return decisions[fact.index].confidence

    def cases() -> Iterator[tuple[str, list[Fact]]]:
        for group in connected(list(conflicts), conflicts.__getitem__):
            if _are_rivals(group, conflicts[group[0]]):
                likeliest = sorted(group, key=lambda fact: -round(chance(fact), 6))
                yield "c", sorted(likeliest[:MOST_CANDIDATES], key=lambda fact: fact.index)
            else:
                yield from (("v", [fact]) for fact in group)

    return [
        Case(
            kind + blake2b("".join(fact.id for fact in own).encode(), digest_size=8).hexdigest(),
            tuple(own),
            max(chance(fact) * (1 - chance(fact)) for fact in own),
        )
        for kind, own in cases()
    ]


def _are_rivals(group: list[Fact], conflicts: list[Conflict]) -> bool:
    members = set(group)
    if len(group) < 2 or len({fact.predicate for fact in group}) > 1:
        return False
    return any(
        most == 1 and sum(not members.isdisjoint(each) for each in groups) == len(group)
        for conflict in conflicts
        for groups, most in conflict.constraints
    )

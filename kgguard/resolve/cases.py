"""Cases: disputes, in the parts that a judge is asked about."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Literal, NamedTuple

from kgguard.components import connected
from kgguard.conflicts import Conflict
from kgguard.facts import Fact
from kgguard.resolve.decisions import Decision

Kind = Literal["choice", "verdict"]
"""Which of some rivals is true, or whether each of some facts is."""

MOST_CANDIDATES = 5
"""Of a choice, the likeliest, as each costs a call. The rest get no opinion."""

MOST_VERDICTS = 32
"""In one case. A larger dispute is left to a person."""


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
    """Disputed facts that all exclude each other are a choice. Others get a verdict each.

    Facts that constrain each other are one case, so that no side is heard without the rest.
    """
    verdicts = {
        fact: each.verdict
        for fact, each in zip(facts, decisions, strict=True)
        if each.status == "disputed" and each.verdict
    }
    bonds: dict[Fact, list[int]] = {fact: [] for fact in verdicts}
    conflicts = {each: None for verdict in verdicts.values() for each in verdict.conflicts}
    for number, (groups, _) in enumerate(c for each in conflicts for c in each.constraints):
        for fact in (fact for group in groups for fact in group if fact in bonds):
            bonds[fact].append(number)

    def chance(fact: Fact) -> float:
        return decisions[fact.index].confidence

    def cases() -> Iterator[tuple[str, list[Fact]]]:
        for group in connected(list(bonds), bonds.__getitem__):
            if _are_rivals(group, verdicts[group[0]].conflicts):
                likeliest = sorted(group, key=lambda fact: -round(chance(fact), 6))
                yield "c", sorted(likeliest[:MOST_CANDIDATES], key=lambda fact: fact.index)
            elif len(group) <= MOST_VERDICTS:
                yield "v", group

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

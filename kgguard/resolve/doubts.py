"""The grounds on which a fact may be disputed but neither accepted nor rejected."""

from collections.abc import Container, Iterator
from itertools import combinations

from kgguard.conflicts import Conflict
from kgguard.facts import MOST_COMPARED, Fact
from kgguard.rules import Before, Limit, OneAtATime, SameSet
from kgguard.values.value import alike
from kgguard.values.words import look_alike


def conflict_doubt(conflict: Conflict) -> str | None:
    """Why the conflict itself may not be real."""
    rule, facts = conflict.rule, conflict.facts
    if rule.suggested:
        return "the rule is only suggested"
    if conflict.doubt or len(facts) == 1:
        return conflict.doubt
    if isinstance(rule, Limit | OneAtATime) and rule.side == "values":
        if len({(_kind(fact), fact.value.unit) for fact in facts}) > 1:
            return "the values read as different types; declare the type"
        if any(map(_pooled_by_guess, facts)):
            return "spellings were grouped by an inferred type; declare the type"
    if isinstance(rule, Before) and any(fact.value.guessed for fact in facts):
        return "the order rests on an inferred type; declare the type"
    if any(fact.crowded for fact in facts):
        return "the slot has too many values to compare them all"
    return None


def _kind(fact: Fact) -> str:
    """A number of four digits fits in with both numbers and dates."""
    return "number" if fact.value.kind == "date" else fact.value.kind


def _pooled_by_guess(fact: Fact) -> bool:
    values = {value for _, value in fact.mentions}
    return len({v.written.strip() for v in values}) > 1 and any(v.guessed for v in values)


def fact_doubts(conflicts: list[Conflict], learned: Container[Fact]) -> dict[Fact, str]:
    """Doubts about single facts of a connected conflict. `learned` facts have learned evidence."""
    doubts: dict[Fact, str] = {}
    facts = {fact for conflict in conflicts for fact in conflict.facts}
    if any(fact in learned for fact in facts):
        for conflict in conflicts:
            if all(claim.cleaned for fact in conflict.facts for claim, _ in fact.mentions):
                why = "a cleaned file hides its sources' errors, so it cannot settle this"
                doubts |= dict.fromkeys(conflict.facts, why)
    for conflict in conflicts:
        doubts |= _lookalikes(conflict)
    return doubts


def _lookalikes(conflict: Conflict) -> Iterator[tuple[Fact, str]]:
    rule = conflict.rule
    if not isinstance(rule, Limit | OneAtATime | SameSet):
        return
    by_values = rule.side == "values"
    named: dict[str, list[Fact]] = {}
    for fact in conflict.slot or conflict.facts:
        named.setdefault(fact.value.key if by_values else fact.subject, []).append(fact)
    if len(named) > MOST_COMPARED:
        yield from ((fact, "too many values to compare them all") for fact in conflict.facts)
        return
    for ones, others in combinations(named.values(), 2):
        one, other = ones[0], others[0]
        if alike(one.value, other.value) if by_values else look_alike(one.subject, other.subject):
            for facts, twin in ((ones, other), (others, one)):
                name = twin.value.written.strip() if by_values else twin.subject
                yield from ((fact, f"it may be another way to write {name}") for fact in facts)

"""The exact call: which facts break which rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from kgguard.answers import Answer, answered
from kgguard.background import Background
from kgguard.claims import Claim
from kgguard.conflicts import MOST_PAIRS, OVERSIZED, AtMost, Conflict, alone, among
from kgguard.detect.lookalikes import lookalikes
from kgguard.detect.order import find_misordered, out_of_range
from kgguard.detect.sets import find_omitted
from kgguard.detect.timelines import Closing, Timeline, find_clashes, find_closings
from kgguard.facts import Fact, Wording
from kgguard.grouping import group_claims
from kgguard.rulebook import Rulebook
from kgguard.rules import (
    Before,
    DisjointClasses,
    DisjointProperties,
    Excludes,
    Limit,
    Link,
    OneAtATime,
    Range,
    Rule,
    SameSet,
    WellFormed,
)
from kgguard.time import DAY
from kgguard.values.reader import Readers

HORIZON = 3653 * DAY
"""Ten years. Appointments are announced ahead, but a start further off is a slip such as 2204."""

Slot = tuple[Rule, list[Fact]]


class Fallen(NamedTuple):
    """Facts that an earlier pass decided against, and that must not shape the others."""

    rejected: frozenset[Wording] = frozenset()  # these take in no vaguer claim, and close nothing
    unlikely: frozenset[Wording] = frozenset()  # disputed and not `best`: they may close nothing


_NONE_FALLEN = Fallen()


@dataclass(frozen=True)
class Findings:
    """All that the rules say about a set of facts."""

    slots: list[Slot]  # of the limit and set rules, broken or not: sources are compared on them
    conflicts: list[Conflict]
    timelines: list[Timeline]
    closings: dict[Fact, Closing]  # if every start were accepted
    answers: dict[Fact, bool]  # a fact answered as false is in no conflict

    @cached_property
    def twins(self) -> dict[Conflict, list[tuple[Fact, Fact]]]:
        """The `lookalikes` of each conflict that has any."""
        return {conflict: pairs for conflict in self.conflicts if (pairs := lookalikes(conflict))}


def find(
    claims: Iterable[Claim],
    readers: Readers,
    now: float,
    fallen: Fallen = _NONE_FALLEN,
    answers: Sequence[Answer] = (),
) -> tuple[list[Fact], Findings]:
    """Group claims into facts, and apply every rule.

    `now`, in seconds since 1970, tells which starts are too far off.
    """
    facts = group_claims(claims, readers, fallen.rejected)
    said = answered(facts, answers, readers)
    possible = [fact for fact in facts if said.get(fact, True)] if said else facts
    conflicts = [_flawed(fact, fact.flaw) for fact in possible if fact.flaw]
    slots: list[Slot] = []
    timelines = []
    far_off: dict[Fact, None] = {}
    for rule, slot in _slots(possible, readers.rulebook, readers.background):
        if isinstance(rule, OneAtATime | Excludes):
            slot = [fact for fact in slot if not fact.flaw]
            late = [f for f in slot if f.period.start and f.period.start.early > now + HORIZON]
            far_off |= dict.fromkeys(late)
            if len(slot) - len(late) > 1:
                timelines.append(Timeline(rule, [fact for fact in slot if fact not in far_off]))
        else:
            conflicts += _break(rule, slot)
            if isinstance(rule, Limit | SameSet):
                slots.append((rule, slot))
    if len(possible) < len(facts):  # a source is also marked on what turned out false
        every = _slots(facts, readers.rulebook, readers.background)
        slots = [(rule, slot) for rule, slot in every if isinstance(rule, Limit | SameSet)]
    conflicts += [_flawed(fact, "no start over ten years ahead") for fact in far_off]
    rejected, unlikely = (
        {f for f in facts if f.wording in each} if each else set() for each in fallen
    )
    closings = find_closings(timelines, rejected | unlikely)
    hoped = find_closings(timelines, rejected) if unlikely else closings
    for timeline in timelines:
        conflicts += find_clashes(timeline, closings, hoped)
    conflicts.sort(key=lambda conflict: (conflict.facts[0].index, conflict.rule.text))
    for conflict in conflicts if said else ():
        conflict.constraints = [_making_room(each, said) for each in conflict.constraints]
    return facts, Findings(slots, conflicts, timelines, closings, said)


def _making_room(constraint: AtMost, answers: dict[Fact, bool]) -> AtMost:
    """A person may say that more facts are true than the rule allows."""
    true = sum(any(fact in answers for fact in group) for group in constraint.groups)
    return constraint._replace(most=max(constraint.most, true))


_well_formed = cache(WellFormed)


def _flawed(fact: Fact, demand: str) -> Conflict:
    return alone(_well_formed(fact.predicate, demand), fact, "it may only be miswritten")


def _slots(facts: list[Fact], rulebook: Rulebook, background: Background) -> Iterator[Slot]:
    """Each rule with each group of facts that it compares."""
    by_predicate = defaultdict(list)
    for fact in facts:
        if fact.value.kind != "unreadable":
            by_predicate[fact.predicate].append(fact)
    for rule in (rule for name in sorted(by_predicate) for rule in rulebook.rules_of.get(name, ())):
        from_object = getattr(rule, "side", None) == "subjects"
        members = background.members[rule.targets] if rule.targets else None
        slots = defaultdict(list)
        for name in rule.predicates:
            for fact in _unspared(rule, by_predicate.get(name, ())):
                subject, _, language, key, _, _ = fact.wording
                if members is None or (fact.value.text if from_object else subject) in members:
                    anchor = key if from_object else subject
                    slots[anchor, "" if isinstance(rule, Link) else language].append(fact)
        yield from ((rule, slot) for slot in slots.values())


def _unspared(rule: Rule, facts: Iterable[Fact]) -> Iterable[Fact]:
    if not rule.exceptions:
        return facts
    return (f for f in facts if not (rule.spares(f.subject) or rule.spares(f.value.text)))


def _break(rule: Rule, slot: list[Fact]) -> Iterable[Conflict]:
    match rule:
        case Limit(most=0):
            return [alone(rule, fact) for fact in slot]
        case Limit() if len(slot) > rule.most:
            return _too_many(rule, slot)
        case SameSet():
            return find_omitted(rule, slot)
        case Range():
            return [alone(rule, fact) for fact in slot if out_of_range(rule, fact.value)]
        case Before():
            timed = [fact for fact in slot if not fact.flaw]
            return find_misordered(rule, *_sides(rule, timed))
        case DisjointProperties():
            return _shared(rule, slot)
        case DisjointClasses():
            groups = tuple(tuple(f for f in slot if f.value.key in side) for side in rule.members)
            return _in_both(rule, groups)
    return ()


def _sides(rule: Link, slot: list[Fact]) -> tuple[list[Fact], list[Fact]]:
    first, second = ([f for f in slot if f.predicate == name] for name in rule.predicates)
    return first, second


def _too_many(rule: Limit, slot: list[Fact]) -> Iterator[Conflict]:
    groups = defaultdict(list)
    vague = []  # Norway for other years than Oslo and Bergen: a fact that fits either
    for fact in slot:
        if rule.side == "subjects":
            groups[fact.subject].append(fact)
        elif len(fact.meanings) == 1:
            groups[next(iter(fact.meanings))].append(fact)
        else:
            vague.append(fact)
    constraints = []
    if len(groups) > rule.most:
        constraints.append(AtMost(tuple(map(tuple, groups.values())), rule.most))
    oversized = len(vague) * len(slot) > MOST_PAIRS
    if rule.most == 1 and not oversized:
        for fact in vague:
            if others := tuple(each for each in slot if fact.meanings.isdisjoint(each.meanings)):
                constraints.append(AtMost(((fact,), others)))
    if constraints:
        yield among(rule, constraints, OVERSIZED if oversized else None)


def _shared(rule: DisjointProperties, slot: list[Fact]) -> Iterator[Conflict]:
    by_value = defaultdict(list)
    for fact in slot:
        by_value[fact.value.key, fact.language].append(fact)
    for facts in by_value.values():
        yield from _in_both(rule, tuple(map(tuple, _sides(rule, facts))))


def _in_both(rule: Rule, groups: tuple[tuple[Fact, ...], ...]) -> Iterator[Conflict]:
    # A class under both of two disjoint classes shows a fault of the ontology, not of its members.
    twice = set(groups[0]) & set(groups[1])
    groups = tuple(tuple(fact for fact in group if fact not in twice) for group in groups)
    if all(groups):
        yield among(rule, [AtMost(groups)])

"""Which facts of a connected conflict win, which lose, and which are left open."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from math import exp, isclose
from typing import NamedTuple

from kgguard.components import connected
from kgguard.conflicts import OVERSIZED, AtMost, Conflict
from kgguard.evidence.signals import Evidence
from kgguard.facts import Fact
from kgguard.resolve.doubts import as_one, conflict_doubt, left_open_before
from kgguard.resolve.weighing import Constraint, sigmoid, weigh

_ROUNDING = 1e-9


class Defeat(NamedTuple):
    conflict: Conflict
    by: Fact | None  # None if the fact breaks the rule alone


@dataclass(slots=True)
class Verdict:
    """How a fact in a conflict stands, before any interval is changed."""

    confidence: float
    best: bool
    conflicts: list[Conflict] = field(default_factory=list)
    wins: bool = False
    defeats: list[Defeat] = field(default_factory=list)  # it loses if there are any
    doubt: str | None = None
    tie: bool = False

    def withhold(self, doubt: str) -> None:
        """Neither win nor lose."""
        self.wins, self.defeats, self.doubt = False, [], doubt


def judge_component(
    conflicts: list[Conflict],
    lookalikes: Mapping[Conflict, list[tuple[Fact, Fact]]],
    evidence: Evidence,
    threshold: float,
) -> dict[Fact, Verdict]:
    """A verdict for each fact.

    Confidence uses all rules and signals. To win or lose, a fact must also do so by the rules and
    signals that may reject, whether facts that look alike are one or not.
    """
    doubts = left_open_before(conflicts, evidence.learned)
    twins = []  # they may lose together, and cannot win against each other
    certain = []
    for conflict in conflicts:
        doubt = conflict_doubt(conflict)
        pairs = [] if doubt else lookalikes.get(conflict, [])
        both_ways = [*pairs, *(pair[::-1] for pair in pairs)]
        if conflict.slot:  # either may be a member in its own right
            doubts |= {fact: _may_be(fact, twin) for fact, twin in both_ways}
        twins += both_ways
        if doubt:
            doubts |= dict.fromkeys(conflict.facts, doubt)
        else:
            certain.append(as_one(conflict, pairs) if pairs else conflict)
    verdicts = _verdicts(conflicts, evidence.score, threshold, doubts)
    decided = {fact: each for fact, each in verdicts.items() if each.wins or each.defeats}
    readings = [certain] if certain != conflicts else []
    if not evidence.unchecked.isdisjoint(verdicts):
        readings.append(conflicts)
    for reading in readings if decided else ():
        _confirm(decided, _verdicts(reading, evidence.checked_score, threshold, doubts))
    for fact, twin in twins:
        if fact in verdicts and not any(verdicts[f].defeats for f in (fact, twin) if f in verdicts):
            verdicts[fact].withhold(_may_be(fact, twin))
    answered = any(evidence.signals["answer"][fact.index] for fact in decided)
    if (
        decided
        and not answered
        and evidence.vouched.isdisjoint(verdicts)
        and evidence.judged.isdisjoint(verdicts)
        and _one_voice(conflicts, verdicts)
    ):
        for verdict in decided.values():
            if not any(defeat.by is None for defeat in verdict.defeats):
                verdict.withhold("one source contradicts itself, and nothing else speaks")
    return verdicts


def _confirm(decided: Mapping[Fact, Verdict], checked: Mapping[Fact, Verdict]) -> None:
    for fact, verdict in decided.items():
        lost = verdict.defeats and not checked[fact].defeats
        if lost or (verdict.wins and not checked[fact].wins):
            verdict.withhold("only evidence that may not reject would settle it")


def _may_be(fact: Fact, twin: Fact) -> str:
    name = twin.subject if twin.subject != fact.subject else twin.value.written.strip()
    return f"it may be another way to write {name}"


def _one_voice(conflicts: list[Conflict], verdicts: Mapping[Fact, Verdict]) -> bool:
    """Whether the possible facts all have the same single vote, so that only their number differs.

    One slip, such as two people under one name, makes many wrong facts at once.
    """
    possible = {fact for fact, verdict in verdicts.items() if verdict.confidence > 0}
    if len({vote for fact in possible for vote in fact.votes().items()}) != 1:
        return False
    constraints = (constraint for conflict in conflicts for constraint in conflict.constraints)
    return any(len(_among(each, possible).groups) > each.most for each in constraints)


def _verdicts(
    conflicts: list[Conflict],
    scores: Mapping[Fact, float],
    threshold: float,
    doubts: Mapping[Fact, str],
) -> dict[Fact, Verdict]:
    facts = sorted({fact for each in conflicts for fact in each.facts}, key=lambda fact: fact.index)
    verdicts = _weigh(facts, conflicts, scores)
    for conflict in conflicts:
        for fact in conflict.facts:
            verdicts[fact].conflicts.append(conflict)
        _mark_best_and_ties(conflict, verdicts)
    for fact, verdict in verdicts.items():
        verdict.doubt = doubts.get(fact, verdict.doubt)
        verdict.wins = not verdict.doubt and verdict.confidence >= threshold - _ROUNDING
    # Once losers are gone, their rivals gain, and the rivals of those may fall below the line.
    # Going on until none does means that a cleaned graph has nothing more to reject.
    standing = verdicts
    while losers := _losers(conflicts, standing, verdicts, threshold):
        for fact, defeats in losers.items():
            verdicts[fact].defeats, verdicts[fact].best = defeats, False
            verdicts[fact].confidence = standing[fact].confidence
        constraints = [each for conflict in conflicts for each in conflict.constraints]
        if len(constraints) == 1 and len(constraints[0].groups) == len(facts):
            break  # where each fact is the rival of all the others, these only gain
        standing = _weigh([fact for fact in standing if fact not in losers], conflicts, scores)
    return verdicts


def _weigh(
    facts: list[Fact], conflicts: list[Conflict], scores: Mapping[Fact, float]
) -> dict[Fact, Verdict]:
    present = set(facts)
    constraints = [
        constraint
        for conflict in conflicts
        for stated in conflict.constraints
        if len((constraint := _among(stated, present)).groups) > constraint.most
    ]
    optional = {fact for conflict in conflicts if conflict.slot for fact in conflict.facts}
    verdicts = {}
    for linked in [constraints] if len(constraints) == 1 else connected(constraints, _facts_of):
        members = sorted({f for each in linked for f in _facts_of(each)}, key=lambda f: f.index)
        number = {fact: position for position, fact in enumerate(members)}
        weights = weigh(
            [scores[fact] for fact in members],
            [scores[fact] if fact in optional else _gain(scores[fact]) for fact in members],
            [
                Constraint([[number[f] for f in g] for g in each.groups], each.most)
                for each in linked
            ],
        )
        doubt = None if weights.exact else OVERSIZED
        for fact, probability, best in zip(members, weights.probability, weights.best, strict=True):
            verdicts[fact] = Verdict(probability, best, doubt=doubt)
    return {
        fact: verdicts.get(fact)
        or Verdict(sigmoid(scores[fact]), fact not in optional or scores[fact] > 0)
        for fact in facts
    }


def _gain(score: float) -> float:
    """A fact's worth to `best`. It stays above 0, so that `best` always gives an answer."""
    return score if score > 1e-3 else 1e-3 * exp(max(score, -15) - 1e-3)


def _facts_of(constraint: AtMost) -> Iterable[Fact]:
    return (fact for group in constraint.groups for fact in group)


def _among(constraint: AtMost, present: Container[Fact]) -> AtMost:
    groups = (tuple(fact for fact in group if fact in present) for group in constraint.groups)
    return AtMost(tuple(filter(None, groups)), constraint.most)


def _mark_best_and_ties(conflict: Conflict, verdicts: Mapping[Fact, Verdict]) -> None:
    if conflict.slot and len(conflict.slot) == len(conflict.facts):
        free = [verdicts[f] for f in conflict.facts if len(verdicts[f].conflicts) == 1]
        if free and not any(verdicts[fact].best for fact in conflict.facts):
            max(free, key=lambda verdict: verdict.confidence).best = True
    for constraint in conflict.constraints or [AtMost(tuple((f,) for f in conflict.facts))]:
        members = [verdicts[fact] for fact in _facts_of(constraint)]
        weakest = min((each.confidence for each in members if each.best), default=None)
        if weakest is not None:
            level = [each for each in members if isclose(each.confidence, weakest)]
            if not all(each.best for each in level):
                for verdict in level:
                    verdict.tie = True


def _losers(
    conflicts: list[Conflict],
    standing: Mapping[Fact, Verdict],
    verdicts: Mapping[Fact, Verdict],
    threshold: float,
) -> dict[Fact, list[Defeat]]:
    """The facts that are improbable, and outweighed at the same odds by a rival that is not.

    Thirty values in a tie are each improbable, but there is no reason to reject any.
    """
    unlikely = {
        fact: verdict.confidence * threshold
        for fact, verdict in standing.items()
        if verdict.confidence <= 1 - threshold + _ROUNDING
        and not (verdict.doubt or verdicts[fact].doubt or verdicts[fact].wins)
    }
    losers: dict[Fact, list[Defeat]] = {}
    if not unlikely:
        return losers

    def confidence(fact: Fact) -> float:
        return standing[fact].confidence if fact in standing else float(fact not in verdicts)

    for conflict in conflicts:
        members = [AtMost(tuple((fact,) for fact in conflict.slot))] if conflict.slot else []
        for constraint in conflict.constraints + members:
            for fact, by in _deciding_rivals(constraint, unlikely, confidence):
                strength = 1 if by is None else 0 if by in unlikely else confidence(by)
                if strength * (1 - threshold + _ROUNDING) > unlikely[fact]:
                    losers.setdefault(fact, []).append(Defeat(conflict, by))
    for defeats in losers.values():
        defeats.sort(key=lambda defeat: -confidence(defeat.by) if defeat.by else -2)
    return losers


def _deciding_rivals(
    constraint: AtMost, facts: Container[Fact], confidence: Callable[[Fact], float]
) -> Iterator[tuple[Fact, Fact | None]]:
    """For each of the facts, the weakest of the rivals that would fill the constraint's places."""
    groups, most = constraint
    leaders = nlargest(most + 1, (max(group, key=confidence) for group in groups), key=confidence)
    for group in groups:
        rivals = [None, *(each for each in leaders if each not in group)]
        if len(rivals) > most:
            yield from ((fact, rivals[most]) for fact in group if fact in facts)

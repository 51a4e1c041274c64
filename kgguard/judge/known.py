"""Cases with known answers, as much like real disputes as the graph allows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from kgguard.facts import Fact
from kgguard.judge.falsehoods import falsified
from kgguard.judge.material import SAMPLED, Material
from kgguard.judge.questions import Candidate, Question, lot
from kgguard.pipeline import Resolution
from kgguard.resolve.cases import Kind

_ENOUGH_REAL = 64  # with so many real answers, none is made up

_Told = Iterable[tuple[Sequence[Fact], bool]]
"""A fact and whether it is true, or a true fact and a false rival."""


class Known(NamedTuple):
    question: Question
    true: bool  # of its first candidate
    offset: float  # how far the other signals favour that one, in log-odds


def known_cases(
    material: Material,
    kind: Kind,
    predicates: Sequence[str],
    taught: Collection[str],
    *,
    sources: bool,
) -> list[Known]:
    """People's answers come first, then conflicts that were settled without a judge, then facts
    beside false ones made from them. Within each, predicates take turns, and the cases that the
    other signals leave most in doubt are first. None has a fact that the judge was `taught`.

    A judge that is shown the `sources` could pass the last two by counting, so it gets the first.
    """

    def ordered(cases: list[Known]) -> list[Known]:
        return _in_turns(
            (c for c in cases if not (taught and c.question.has_any(taught))), predicates
        )

    resolution = material.resolution
    cases = ordered(_real(material, _answered(resolution, kind), predicates, sources=sources))
    if sources:
        return cases
    cases += ordered(_real(material, _settled(resolution, kind), predicates, sources=False))
    true = sum(each.true for each in cases)
    if 2 * min(true, len(cases) - true) >= _ENOUGH_REAL:
        return cases
    return cases + ordered(made_up(material, kind, predicates))


def real_cases(material: Material, kind: Kind, predicates: Collection[str]) -> list[Known]:
    """All that people have answered or that was settled."""
    told = [*_answered(material.resolution, kind), *_settled(material.resolution, kind)]
    others = {each: true for each, true in material.others.items() if each.predicate in predicates}
    cases = _real(material, told, predicates, sources=False)
    if kind == "verdict":
        return cases + [Known(material.sets.question(c), true, 0) for c, true in others.items()]
    right = {f.wording[:2]: Candidate.of(f)._replace(evidence="") for f in material.unopposed()}
    cases += [_choice(each, right[each[:2]], 0) for each in corrections(material, predicates)]
    right |= {each[:2]: each for each, true in others.items() if true}
    wrong = (each for each, true in others.items() if not true and each[:2] in right)
    return cases + [_choice(right[each[:2]], each, 0) for each in wrong]


def corrections(material: Material, predicates: Collection[str]) -> list[Candidate]:
    """The values that people put in the place of the graph's own. With dates, both may be true."""
    undated = {fact.wording[:2] for fact in material.unopposed() if not any(fact.stated)}
    true = (each for each, true in material.others.items() if true and not any(each[4:6]))
    return [each for each in true if each.predicate in predicates and each[:2] in undated]


def made_up(
    material: Material, kind: Kind, predicates: Collection[str], most: int = SAMPLED, tries: int = 1
) -> list[Known]:
    """From `falsified` facts."""
    pairs = falsified(material, predicates, most, tries)
    said = material.context_says([each for pair in pairs for each in pair]).reshape(-1, 2).tolist()
    if kind == "choice":
        return [_choice(*pair, one - other) for pair, (one, other) in zip(pairs, said, strict=True)]
    return [
        Known(material.sets.question(pair[side], beside=pair), not side, own[side])
        for pair, own in zip(pairs, said, strict=True)
        for side in (0, 1)
    ]


def _real(
    material: Material, told: _Told, predicates: Collection[str], *, sources: bool
) -> list[Known]:
    own = [(facts, true) for facts, true in told if facts[0].predicate in predicates]
    said = iter(material.offsets([f for facts, _ in own for f in facts], sources=sources).tolist())
    return [
        _choice(Candidate.of(first), Candidate.of(rival[0]), next(said) - next(said))
        if rival
        else Known(material.sets.question(Candidate.of(first)), true, next(said))
        for (first, *rival), true in own
    ]


def _choice(true: Candidate, false: Candidate, lead: float) -> Known:
    """The true one is not always the first."""
    if lot(*true.triple)[0] % 2:
        return Known(Question((false, true)), False, -lead)
    return Known(Question((true, false)), True, lead)


def _in_turns(cases: Iterable[Known], predicates: Sequence[str]) -> list[Known]:
    """True and false ones take turns too."""
    piles = defaultdict(list)
    for each in sorted(cases, key=_doubtful_first):
        piles[each.question.predicate, each.true].append(each)
    ordered = (piles[predicate, true] for predicate in predicates for true in (True, False))
    return [each for turn in zip_longest(*ordered) for each in turn if each]


def _doubtful_first(known: Known) -> tuple[int, bytes]:
    return int(abs(known.offset)), lot(
        *(text for c in known.question.candidates for text in c.triple)
    )


def _answered(resolution: Resolution, kind: Kind) -> _Told:
    signal = resolution.evidence.signals["answer"]
    answered = {
        resolution.facts[index]: bool(signal[index] > 0) for index in np.flatnonzero(signal)
    }
    if kind == "verdict":
        yield from (([fact], true) for fact, true in answered.items())
        return
    falling = {fact for fact, true in answered.items() if not true}
    slots = {fact.wording[:2]: fact for fact, true in answered.items() if true}
    pairs = {}
    for fact, decision in zip(resolution.facts, resolution.decisions, strict=True):
        by = decision.by if decision.by in answered else slots.get(fact.wording[:2])
        beaten = fact in falling or (decision.status == "rejected" and decision.by is by)
        if by and beaten and answered[by] and by.predicate == fact.predicate:
            pairs[by] = fact
    yield from ((pair, True) for pair in pairs.items())


def _settled(resolution: Resolution, kind: Kind) -> _Told:
    """Each winner with the likeliest of those that it beat."""
    decisions, signals = resolution.decisions, resolution.evidence.signals
    told = (signals["answer"] != 0) | (signals["judge"] != 0)
    beaten = {
        by: fact
        for fact in sorted(resolution.facts, key=lambda each: decisions[each.index].confidence)
        if decisions[fact.index].status == "rejected" and (by := decisions[fact.index].by)
        if decisions[by.index].status == "accepted" and by.predicate == fact.predicate
        if not (told[by.index] or told[fact.index])
    }
    for winner, loser in beaten.items():
        if kind == "choice":
            yield (winner, loser), True
        else:
            yield from (([winner], True), ([loser], False))

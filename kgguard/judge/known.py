"""Cases with known answers, as much like real disputes as the graph allows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from kgguard.evidence.arrays import Floats
from kgguard.evidence.context.context import Context
from kgguard.evidence.context.questions import NAMED
from kgguard.facts import Fact
from kgguard.judge.questions import Candidate, Library, Question, Sets, lot
from kgguard.pipeline import Resolution
from kgguard.resolve.cases import Kind

SAMPLED = 400
"""Slots in no conflict that are drawn for each predicate."""

_ENOUGH_REAL = 64  # with so many real answers, none is made up
_MEASURES = ("date", "number", "time")
_YEAR = re.compile(r"^[0-9]{4}")


class Known(NamedTuple):
    question: Question
    true: bool  # of its first candidate
    offset: float  # how far the other signals favour that one, in log-odds


class Material(NamedTuple):
    """What questions are made from."""

    resolution: Resolution
    plain: Sequence[Fact]  # more accepted facts, in whole slots
    sets: Sets
    library: Library


def context_says(context: Context | None, candidates: Sequence[Candidate]) -> Floats:
    """The sum of the context's signals for each."""
    if not (context and candidates):
        return np.zeros(len(candidates))
    rows = [(each.subject, each.predicate, *each[3:6]) for each in candidates]
    signals = context.signals(context.questions(pl.DataFrame(rows, NAMED, orient="row")))
    return sum(signals.values(), np.zeros(len(rows)))


def offsets(resolution: Resolution, facts: Sequence[Fact], *, sources: bool) -> Floats:
    """The evidence that a judge may only be repeating. It repeats sources if it is shown them."""
    evidence = resolution.evidence
    if not sources:
        return context_says(resolution.model.context, list(map(Candidate.of, facts)))
    apart = np.sum([evidence.signals[name] for name in ("answer", "judge", "prior")], axis=0)
    return np.array([evidence.score[fact] - apart[fact.index] for fact in facts])


def known_cases(
    material: Material, kind: Kind, predicates: Sequence[str], *, sources: bool
) -> list[Known]:
    """People's answers come first, then conflicts that were settled without a judge, then facts
    beside false ones made from them. Within each, predicates take turns, and the cases that the
    other signals leave most in doubt are first.

    A judge that is shown the `sources` could pass the last two by counting, so it gets the first.
    """
    resolution, sets = material.resolution, material.sets

    def real(pairs: Iterable[tuple[Sequence[Fact], bool]]) -> list[Known]:
        own = [(facts, true) for facts, true in pairs if facts[0].predicate in predicates]
        said = iter(offsets(resolution, [f for facts, _ in own for f in facts], sources=sources))
        return [
            _known(sets, list(map(Candidate.of, facts)), true, [next(said) for _ in facts])
            for facts, true in own
        ]

    cases = _in_turns(real(_answered(resolution, kind)), predicates)
    if sources:
        return cases
    cases += _in_turns(real(_settled(resolution, kind)), predicates)
    if min(sum(each.true for each in cases), sum(not each.true for each in cases)) * 2 >= (
        _ENOUGH_REAL
    ):
        return cases
    made = list(_made_up(material, kind, predicates))
    said = iter(context_says(resolution.model.context, [c for each, _ in made for c in each]))
    invented = [_known(sets, each, true, [next(said) for _ in each]) for each, true in made]
    return cases + _in_turns(invented, predicates)


def _known(sets: Sets, candidates: list[Candidate], true: bool, said: list[float]) -> Known:
    """The true one of a pair is not always the first."""
    if len(candidates) == 1:
        return Known(sets.question(*candidates), true, said[0])
    if lot(*candidates[0].triple)[0] % 2:
        return Known(sets.question(*reversed(candidates)), False, said[1] - said[0])
    return Known(sets.question(*candidates), True, said[0] - said[1])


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


def _answered(resolution: Resolution, kind: Kind) -> Iterator[tuple[Sequence[Fact], bool]]:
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


def _settled(resolution: Resolution, kind: Kind) -> Iterator[tuple[Sequence[Fact], bool]]:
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


def _made_up(
    material: Material, kind: Kind, predicates: Sequence[str]
) -> Iterator[tuple[list[Candidate], bool]]:
    resolution = material.resolution
    decided = zip(resolution.facts, resolution.decisions, strict=True)
    unopposed = (f for f, d in decided if d.status == "accepted" and not d.verdict)
    facts: defaultdict[str, dict[str, Fact]] = defaultdict(dict)
    for fact in chain(unopposed, material.plain):
        if fact.predicate in predicates and fact.wording not in resolution.opinions:
            facts[fact.predicate][fact.id] = fact
    claimed = {
        (*fact.wording[:2], fact.value.text) for fact in (*resolution.facts, *material.plain)
    }
    for own in facts.values():
        for true, false in islice(_corrupted([own[key] for key in sorted(own)]), SAMPLED):
            if false.value == true.value or (*false[:2], false.value) not in claimed:
                both = [([true], True), ([false], False)]
                yield from both if kind == "verdict" else [([true, false], True)]


def _corrupted(facts: list[Fact]) -> Iterator[tuple[Candidate, Candidate]]:
    """A dated fact is moved by three years, a measure becomes the next one in the graph, and any
    other value that of another subject. Half of the false ones get evidence that bears them out."""
    measures = {f.value.text: f for f in facts if f.value.kind in _MEASURES}
    ranked = sorted(measures.values(), key=lambda f: (f.value.number or 0, f.value.text))
    following = {f.value.text: g for f, g in zip(ranked, ranked[1:] + ranked[-2:-1], strict=False)}
    for place, fact in enumerate(facts):
        true, dice = Candidate.of(fact), lot(fact.id)
        if any(_YEAR.match(date or "") for date in fact.stated):
            start, end = (_moved(date, 3 if dice[0] % 2 else -3) for date in fact.stated)
            false = true._replace(valid_from=start, valid_to=end)
        else:
            peers = (facts[(place + step) % len(facts)] for step in range(1, 20))
            others = (each for each in peers if each.value.text != true.value)
            if not (peer := following.get(true.value) or next(others, None)):
                continue
            false = true._replace(object=peer.value.written.strip(), value=peer.value.text)
        yield true, _borne_out(false, true) if dice[1] % 2 else false


def _moved(date: str | None, years: int) -> str | None:
    return date and _YEAR.sub(lambda year: f"{abs(int(year[0]) + years):04d}", date)


def _borne_out(false: Candidate, true: Candidate) -> Candidate:
    """As in a real dispute, where each side has a text of its own."""
    pairs = [(true.object, false.object)]
    pairs += [
        (old[:4], new[:4]) for old, new in zip(true[4:6], false[4:6], strict=True) if old and new
    ]
    text = true.evidence
    for old, new in pairs:
        text = text.replace(old, new)
    return false._replace(evidence=text)

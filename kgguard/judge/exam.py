"""The exam that a judge sits before it is asked about any dispute."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, get_args

from kgguard.judge.grades import FEWEST_KNOWN, Grade, grade
from kgguard.judge.judge import Judge
from kgguard.judge.known import Known, known_cases
from kgguard.judge.material import Material
from kgguard.judge.questions import Library, in_words
from kgguard.judge.uncertainty import Ruling
from kgguard.resolve.cases import Kind

Topic = tuple[Kind, str]
"""A kind of case, and a predicate."""

_ROUNDS = {64: 0.5, 128: 1.3, 256: 2.2, 512: 0.0}
"""Known cases so far, and the skill below which more would hardly make it significant."""

_PLAIN_SKILL = 5  # more cases would change little
_OWN_PAPER = 0.25  # of the cases of a kind
_CALLS = 2  # for a known case
_PAPER_CALLS = _CALLS * max(_ROUNDS)


class Paper(NamedTuple):
    """The part of an exam that gives one grade."""

    kind: Kind
    predicates: list[str]
    cases: list[Known]


def set_papers(judge: Judge, topics: Counter[Topic], material: Material) -> Iterator[Paper]:
    """A predicate with many of the cases gets a paper of its own, and the rest share one.

    They may take half of the calls that are left.
    """
    kinds = [kind for kind in get_args(Kind) if any(kind == topic[0] for topic in topics)]
    taught = judge.backend.tuning.taught
    for kind in kinds:
        calls = (judge.max_calls - judge.calls) // 2 // len(kinds)
        ranked = [p for k, p in sorted(topics, key=lambda t: (-topics[t], t)) if k == kind]
        counts = [topics[kind, predicate] for predicate in ranked]
        large = sum(count >= _OWN_PAPER * sum(counts) for count in counts)
        alone = min(large, max(calls // _PAPER_CALLS - 1, 0))
        groups = list(filter(None, [*([each] for each in ranked[:alone]), ranked[alone:]]))
        most = min(max(calls // _CALLS // len(groups), min(_ROUNDS)), max(_ROUNDS))
        for predicates in groups:
            cases = known_cases(material, kind, predicates, taught, sources=judge.style.sources)
            yield Paper(kind, predicates, cases[:most])


def sit(judge: Judge, paper: Paper, library: Library) -> Grade | None:
    """It stops as soon as the outcome is clear. None if it was cut short before that."""
    marked: list[tuple[Known, Ruling]] = []
    result, done = Grade(len(paper.cases)), 0
    for count, hopeless in _ROUNDS.items() if len(paper.cases) >= FEWEST_KNOWN else ():
        cases, done = paper.cases[done:count], count
        responses = judge.rule(in_words([each.question for each in cases], library))
        marked += [(c, r) for c, r in zip(cases, responses, strict=True) if isinstance(r, Ruling)]
        result = grade(marked)
        if judge.delay in responses:
            return result if result.weight else None
        if not hopeless <= result.skill < _PLAIN_SKILL or done >= len(paper.cases):
            break
    return result

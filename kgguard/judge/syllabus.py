"""What a judge is taught about a graph, and what is held out to measure it by."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, cycle, islice, zip_longest
from typing import NamedTuple

from kgguard.judge.drills import Drill
from kgguard.judge.known import corrections, made_up, real_cases
from kgguard.judge.material import Material
from kgguard.judge.questions import (
    Candidate,
    Library,
    Question,
    Relation,
    in_words,
    lot,
    relations_in_words,
)
from kgguard.resolve.cases import Kind
from kgguard.rulebook import Rulebook
from kgguard.rules import DisjointClasses, Limit, OneAtATime

MOST_HELD_OUT = 400
"""Questions."""

_HELD_OUT = 5  # one subject in so many
_REAL_SHARE = 0.5  # of the training, at most; real answers are taken twice if they are fewer
_RELATION_SHARE, _MOST_NAMING = 0.25, 1600  # drills; letters take about so many to learn
_MOST_RELATIONS = 12
_EXAMPLES = 2  # of each relation
_UNSEEN = 2  # real answers that each predicate is credited with, true and false
_TRIES = 3  # a false fact is the most plausible of so many


class Syllabus(NamedTuple):
    training: list[Drill]
    held_out: list[Drill]
    relations: tuple[Relation, ...]
    taught: frozenset[str]
    predicates: set[str]  # those that it is about


def make_syllabus(material: Material, rulebook: Rulebook, count: int) -> Syllabus:
    """Subjects are held out whole, and by a draw on their names, so that no later tuning of a
    growing graph trains on what an earlier one was measured by."""
    topics = _topics(material, rulebook)
    real = [
        Drill(each.question, int(not each.true))
        for kind, predicates in topics.items()
        for each in real_cases(material, kind, predicates)
    ]
    overruled = {each[:2] for each in corrections(material, topics["choice"])}
    invented = [
        Drill(each.question, int(not each.true))
        for kind, predicates in topics.items()
        for each in made_up(material, kind, predicates, most=count, tries=_TRIES)
        if each.question.candidates[0][:2] not in overruled
    ]
    (real, real_out), (invented, invented_out) = _parted(real), _parted(invented)
    naming = min(int(count * _RELATION_SHARE), _MOST_NAMING)
    relations, training, naming_out = _naming(material, rulebook, naming)
    training += (real * 2)[: int(count * _REAL_SHARE)]
    training += islice(chain(_like(real, invented), invented), count - len(training))
    held_out = naming_out[: MOST_HELD_OUT // 8]
    kinds = ([d for d in real_out + invented_out if d.question.kind == kind] for kind in topics)
    held_out += islice(filter(None, chain(*zip_longest(*kinds))), MOST_HELD_OUT - len(held_out))
    taught = frozenset(c.digest for each in training for c in each.question.candidates)
    worded = _worded(training, material), _worded(held_out, material)
    return Syllabus(*worded, relations, taught, set(chain(*topics.values())))


def _like(real: list[Drill], invented: list[Drill]) -> list[Drill]:
    """In an order whose every start has about the real ones' shares of each predicate, and of true
    and false. Otherwise the two would teach different odds for what looks the same."""

    def pile(drill: Drill) -> tuple[str, int | None]:
        return drill.question.predicate, drill.right if drill.question.kind == "verdict" else None

    shares, taken = Counter(map(pile, real)), Counter[object]()

    def turn(drill: Drill) -> float:
        taken[own := pile(drill)] += 1
        return taken[own] / (shares[own] + _UNSEEN)

    return sorted(invented, key=turn)


def _topics(material: Material, rulebook: Rulebook) -> dict[Kind, list[str]]:
    """The kinds of case that the rules can give. A predicate that none mentions is left out,
    unless that would leave nothing."""
    config, facts = rulebook.config, (*material.resolution.facts, *material.plain)
    present = {fact.predicate for fact in facts}
    present = {name for name in present if not (config.is_label(name) or config.is_same_as(name))}
    rivalling = {
        rule.predicate
        for rule in rulebook.rules
        if isinstance(rule, OneAtATime | DisjointClasses)
        or (isinstance(rule, Limit) and rule.most == 1)
    }
    verified = {name for name, reading in rulebook.readings.items() if reading.verify}
    others = verified | (rulebook.readings.keys() - rivalling)
    if all(rule.suggested for rule in rulebook.rules) and not verified:
        others = present - rivalling
    return {"choice": sorted(present & rivalling), "verdict": sorted(present & others)}


def _naming(
    material: Material, rulebook: Rulebook, count: int
) -> tuple[tuple[Relation, ...], list[Drill], list[Drill]]:
    """The relations, with drills on them for training and held out."""
    parts = [
        [[c for c in own if _is_held_out(c) == out] for out in (False, True)]
        for own in _edges(material, rulebook)
    ]
    parts = [each for each in parts if len(each[0]) >= _EXAMPLES]
    if len(parts) < 2:
        return (), [], []
    relations, training = relation_drills([own for own, _ in parts], material.library, count)
    held_out = (
        Drill(Question((each,), relations=relations), place)
        for place, (_, own) in enumerate(parts)
        for each in own
    )
    return relations, training, _parted(held_out)[1]


def _is_held_out(candidate: Candidate) -> bool:
    return lot(candidate.subject)[0] % _HELD_OUT == 0


def _edges(material: Material, rulebook: Rulebook) -> list[list[Candidate]]:
    """Of each of the commonest predicates between entities. Only under `verify` is a fact found to
    be implausible, and so in need of a repair."""
    edges = defaultdict(list)
    verified = any(reading.verify for reading in rulebook.readings.values())
    for fact in sorted(material.unopposed(), key=lambda each: each.id) if verified else ():
        if fact.value.kind in ("entity", "text") and not rulebook.config.is_label(fact.predicate):
            edges[fact.predicate].append(Candidate.of(fact)._replace(evidence=""))
    commonest = sorted(edges, key=lambda name: (-len(edges[name]), name))[:_MOST_RELATIONS]
    return [edges[name] for name in sorted(commonest)]


def relation_drills(
    edges: Sequence[list[Candidate]], library: Library, count: int
) -> tuple[tuple[Relation, ...], list[Drill]]:
    """The same number for each predicate. Where one has too few edges, each of their subjects is
    paired with each of their objects, so that it is their kinds that are learned."""
    relations = relations_in_words([[c.triple for c in own[:_EXAMPLES]] for own in edges], library)
    drills = []
    for place, own in enumerate(edges):
        turns = (own[shift:] + own[:shift] for shift in cycle(range(len(own))))
        pairs = (pair for others in turns for pair in zip(own, others, strict=True))
        drills += [
            Drill(Question((edge._replace(subject=other.subject),), relations=relations), place)
            for edge, other in islice(pairs, count // len(edges))
        ]
    return relations, drills


def _parted(drills: Iterable[Drill]) -> tuple[list[Drill], list[Drill]]:
    """For training and held out, each in an order that is random and always the same."""
    parts: tuple[list[Drill], list[Drill]] = [], []
    for drill in sorted(drills, key=lambda d: lot(*(c.digest for c in d.question.candidates))):
        parts[any(map(_is_held_out, drill.question.candidates))].append(drill)
    return parts


def _worded(drills: Sequence[Drill], material: Material) -> list[Drill]:
    questions = in_words([each.question for each in drills], material.library)
    return [Drill(*pair) for pair in zip(questions, (d.right for d in drills), strict=True)]

"""Questions: a case's facts in people's words, with what the graph knows of their subjects."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b
from heapq import nlargest
from itertools import islice
from typing import Literal, NamedTuple, Protocol

from kgguard.config import Config
from kgguard.facts import Fact
from kgguard.names import TYPE, spoken
from kgguard.resolve.cases import Kind
from kgguard.rulebook import Rulebook

DESCRIBING = 5
"""CRDL's k: the facts that describe a subject."""

_NEIGHBOURHOOD = 12  # facts that tell an entity's class
_MOST_MEMBERS = 20
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")

Triple = tuple[str, str, str]


class Candidate(NamedTuple):
    subject: str
    predicate: str
    object: str
    value: str  # the canonical form
    valid_from: str | None = None
    valid_to: str | None = None
    sources: tuple[str, ...] = ()
    evidence: str = ""  # one text, as several would give away the number of sources

    @property
    def triple(self) -> Triple:
        return self.subject, self.predicate, self.object

    @property
    def digest(self) -> str:
        return lot(self.subject, self.predicate, self.value).hex()

    @classmethod
    def of(cls, fact: Fact) -> "Candidate":
        texts = {claim.evidence for claim, _ in fact.mentions if claim.evidence}
        said = fact.subject, fact.predicate, fact.value.written.strip(), fact.value.text
        return cls(
            *said, *fact.stated, tuple(sorted(fact.votes())), min(texts, key=lot, default="")
        )


class Relation(NamedTuple):
    predicate: str
    words: str
    examples: tuple[tuple[str, str], ...]  # subjects and objects, in words


class Question(NamedTuple):
    """Which candidate is true; or, if there is only one, whether it is. With `relations`, which of
    those holds between its subject and its object."""

    candidates: tuple[Candidate, ...]
    members: tuple[Candidate, ...] = ()  # of a set: all that are claimed, the candidate too
    about: tuple[Triple, ...] = ()
    relations: tuple[Relation, ...] = ()
    of_classes: bool = False  # the candidates are classes of one subject

    @property
    def kind(self) -> Kind | Literal["relation"]:
        if self.relations:
            return "relation"
        return "choice" if len(self.candidates) > 1 else "verdict"

    @property
    def predicate(self) -> str:
        return self.candidates[0].predicate

    def has_any(self, digests: Collection[str]) -> bool:
        return any(each.digest in digests for each in self.candidates)


class Library(Protocol):
    """Where questions get their words."""

    config: Config

    def facts(self, subjects: Collection[str]) -> Iterable[Triple]:
        """Those of the subjects that stand, and that no judge has had a say in."""

    def labels(self, names: Collection[str]) -> Mapping[str, str]:
        """For those of the entities and predicates that have one."""


class Sets:
    """The claimed members of each set."""

    def __init__(self, facts: Iterable[Fact], rulebook: Rulebook) -> None:
        self._lists = {name for name, reading in rulebook.readings.items() if reading.lists}
        members = defaultdict(list)
        for fact in facts if self._lists else ():
            if fact.predicate in self._lists:
                members[fact.subject, fact.predicate].append(fact)
        self._likeliest = {
            slot: nlargest(_MOST_MEMBERS, own, lambda fact: len(fact.votes()))
            for slot, own in members.items()
        }

    def question(self, claim: Candidate, beside: Sequence[Candidate] = ()) -> Question:
        """A verdict. A set's members are shown with it, and so are any that are `beside` it."""
        if claim.predicate not in self._lists:
            return Question((claim,))
        members = [*map(Candidate.of, self._likeliest.get(claim[:2], ())), *beside, claim]
        shown = {each.value: each for each in members}
        return Question((claim,), tuple(shown[value] for value in sorted(shown)))


def lot(*texts: str) -> bytes:
    """Sorting by this draws a sample that changes little as a graph grows."""
    return blake2b("\0".join(texts).encode(), digest_size=8).digest()


def in_words(questions: Sequence[Question], library: Library) -> list[Question]:
    """With labels for names, and with the subjects described."""
    facts = defaultdict(set)
    for triple in library.facts({c.subject for each in questions for c in each.candidates}):
        if not (library.config.is_label(triple[1]) or library.config.is_same_as(triple[1])):
            facts[triple[0]].add(triple)
    varied = {subject: _varied(own) for subject, own in facts.items()}
    described = [_described(each, varied, library.config) for each in questions]
    rows = [each.triple for q in described for each in (*q.candidates, *q.members)]
    rows += [row for question in described for row in question.about]
    labels = library.labels({name for row in rows for name in row})

    def words(subject: str, predicate: str, value: str) -> Triple:
        relation = labels.get(predicate) or _HUMP.sub(" ", spoken(predicate)).lower()
        return (
            labels.get(subject) or spoken(subject),
            relation,
            labels.get(value) or spoken(value),
        )

    def worded(candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
        """Those that would look alike keep their full names."""
        said = [Candidate._make((*words(*each.triple), *each[3:])) for each in candidates]
        counts = Counter((*each.triple, *each[4:6]) for each in said)
        return tuple(
            each._replace(subject=given.subject, object=given.object)
            if counts[(*each.triple, *each[4:6])] > 1
            else each
            for each, given in zip(said, candidates, strict=True)
        )

    return [
        each._replace(
            candidates=worded(each.candidates),
            members=worded(each.members),
            about=tuple(words(*row) for row in each.about),
        )
        for each in described
    ]


def relations_in_words(
    examples: Sequence[Sequence[Triple]], library: Library
) -> tuple[Relation, ...]:
    """From a few triples of each."""
    asked = [Question(tuple(Candidate(*row, row[2]) for row in own)) for own in examples]
    return tuple(
        Relation(own[0][1], q.predicate, tuple((c.subject, c.object) for c in q.candidates))
        for own, q in zip(examples, in_words(asked, library), strict=True)
    )


def _varied(triples: Iterable[Triple]) -> list[Triple]:
    """A fact of each predicate comes before any predicate's second."""
    seen: defaultdict[str, int] = defaultdict(int)
    rounds = {}
    for triple in sorted(triples, key=lambda each: lot(*each)):
        rounds[triple] = seen[triple[1]]
        seen[triple[1]] += 1
    return sorted(rounds, key=rounds.__getitem__)


def _described(question: Question, facts: Mapping[str, list[Triple]], config: Config) -> Question:
    """Facts of the predicate itself would give a known answer away."""
    if question.relations:
        return question
    subjects, predicate = sorted({c.subject for c in question.candidates}), question.predicate
    classes = question.kind == "choice" and len(subjects) == 1 and config.names(TYPE, predicate)
    most = _NEIGHBOURHOOD if classes else max(DESCRIBING // len(subjects), 1)
    about = ((row for row in facts.get(each, ()) if row[1] != predicate) for each in subjects)
    return question._replace(
        about=tuple(row for own in about for row in islice(own, most)), of_classes=classes
    )

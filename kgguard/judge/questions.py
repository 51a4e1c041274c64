"""Questions: a case's facts in people's words, with what the graph knows of their subjects."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from kgguard.config import Config
from kgguard.facts import Fact
from kgguard.names import local_name
from kgguard.resolve.cases import Kind
from kgguard.rulebook import Rulebook

DESCRIBING = 5
"""CRDL's k: the facts that describe a subject."""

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

    @classmethod
    def of(cls, fact: Fact) -> "Candidate":
        texts = {claim.evidence for claim, _ in fact.mentions if claim.evidence}
        said = fact.subject, fact.predicate, fact.value.written.strip(), fact.value.text
        return cls(
            *said, *fact.stated, tuple(sorted(fact.votes())), min(texts, key=lot, default="")
        )


class Question(NamedTuple):
    """Which candidate is true; or, if there is only one, whether it is."""

    candidates: tuple[Candidate, ...]
    members: tuple[Candidate, ...] = ()  # of a set: all that are claimed, the candidate too
    about: tuple[Triple, ...] = ()

    @property
    def kind(self) -> Kind:
        return "choice" if len(self.candidates) > 1 else "verdict"

    @property
    def predicate(self) -> str:
        return self.candidates[0].predicate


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
        self._members = defaultdict(list)
        for fact in facts if self._lists else ():
            if fact.predicate in self._lists:
                self._members[fact.subject, fact.predicate].append(fact)

    def question(self, *candidates: Candidate) -> Question:
        first = candidates[0]
        if len(candidates) > 1 or first.predicate not in self._lists:
            return Question(candidates)
        others = (f for f in self._members[first[:2]] if f.value.text != first.value)
        shown = sorted(others, key=lambda fact: -len(fact.votes()))[: _MOST_MEMBERS - 1]
        return Question(candidates, tuple(sorted([first, *map(Candidate.of, shown)], key=_said)))


def _said(candidate: Candidate) -> str:
    return candidate.object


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
    described = [each._replace(about=tuple(_about(each, varied))) for each in questions]
    rows = [each.triple for q in described for each in (*q.candidates, *q.members)]
    rows += [row for question in described for row in question.about]
    labels = library.labels({name for row in rows for name in row})

    def words(subject: str, predicate: str, value: str) -> Triple:
        relation = labels.get(predicate) or _HUMP.sub(" ", _spoken(predicate)).lower()
        return (
            labels.get(subject) or _spoken(subject),
            relation,
            labels.get(value) or _spoken(value),
        )

    def worded(candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
        return tuple(Candidate._make((*words(*each.triple), *each[3:])) for each in candidates)

    return [
        Question(worded(q.candidates), worded(q.members), tuple(words(*row) for row in q.about))
        for q in described
    ]


def _spoken(name: str) -> str:
    last = local_name(name)
    return (name if last == name else unquote(last)).replace("_", " ").strip() or name


def _varied(triples: Iterable[Triple]) -> list[Triple]:
    """A fact of each predicate comes before any predicate's second."""
    seen: defaultdict[str, int] = defaultdict(int)
    rounds = {}
    for triple in sorted(triples, key=lambda each: lot(*each)):
        rounds[triple] = seen[triple[1]]
        seen[triple[1]] += 1
    return sorted(rounds, key=rounds.__getitem__)


def _about(question: Question, facts: Mapping[str, list[Triple]]) -> Iterator[Triple]:
    """Facts of the predicate itself would give a known answer away."""
    subjects = sorted({each.subject for each in question.candidates})
    for subject in subjects:
        others = [each for each in facts.get(subject, ()) if each[1] != question.predicate]
        yield from others[: max(DESCRIBING // len(subjects), 1)]

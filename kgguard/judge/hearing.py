"""From open cases to opinions: the judge is examined, and then asked where it has shown skill."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from kgguard.facts import Fact
from kgguard.judge.backends.protocol import Prompt
from kgguard.judge.exam import Topic, set_papers, sit
from kgguard.judge.grades import FEWEST_KNOWN, Grade
from kgguard.judge.judge import Judge, Miss, Response
from kgguard.judge.material import Material
from kgguard.judge.questions import Candidate, Question, in_words
from kgguard.judge.summary import GradeSummary, JudgeSummary
from kgguard.judge.uncertainty import Ruling
from kgguard.opinions import Opinion
from kgguard.resolve.cases import Case, kind_of

_SURE_OF_REPAIR = 0.9


class Preview(NamedTuple):
    """All that a judge may be sent. An exam often stops early, and a failed one is the end."""

    exam: list[Prompt]
    cases: list[Prompt]
    tokens: int


def topics_of(*cases: Case) -> Counter[Topic]:
    """With the number of the cases that have each."""
    return Counter(t for case in cases for t in {(case.kind, f.predicate) for f in case.facts})


class Hearing:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.grades: dict[Topic, Grade] = {}
        self.fates: dict[str, str] = {}  # of cases, by their keys

    def examine(self, topics: Counter[Topic], material: Material) -> None:
        """Grade the judge on topics, given with their numbers of cases."""
        for paper in set_papers(self.judge, topics, material):
            if result := sit(self.judge, paper, material.library):
                self.grades.update(((paper.kind, each), result) for each in paper.predicates)

    def counts_for(self, topic: Topic) -> bool:
        return (result := self.grades.get(topic)) is not None and result.counts_for(topic[1])

    def opinions(self, cases: Sequence[Case], material: Material) -> list[Opinion]:
        """The most doubtful cases are the first to be paid for. A case gets a vote on each of its
        facts or on none, and one that has to wait gets no opinion."""
        for case in cases:
            graded = all(topic in self.grades for topic in topics_of(case))
            self.fates[case.key] = "no weight" if graded else self.judge.delay
        cases = [c for c in _doubtful_first(cases) if all(map(self.counts_for, topics_of(c)))]
        asked = self._questions(cases, material)
        responses = iter(self.judge.rule(_in_words(asked, material)))
        facts = [fact for case in cases for fact in case.facts]
        offsets = material.offsets(facts, sources=self.judge.style.sources)
        said, found = dict(zip(facts, offsets.tolist(), strict=True)), dict[Fact, Opinion]()
        for case, questions in zip(cases, asked, strict=True):
            own = [next(responses) for _ in questions]
            rulings = [each for each in own if isinstance(each, Ruling)]
            fate = self.fates[case.key] = _fate(own)
            if fate == "answered":
                parts = [case.facts] if case.kind == "choice" else [[fact] for fact in case.facts]
                for part, ruling in zip(parts, rulings, strict=True):
                    found.update(self._votes(case, part, ruling, [said[fact] for fact in part]))
            elif fate in ("unclear", "not asked"):
                found.update((fact, self._blank(case, fact, fate)) for fact in case.facts)
        return list((found | self._repairs(found, material)).values())

    def _questions(self, cases: Sequence[Case], material: Material) -> list[list[Question]]:
        """None for a case with a fact that the judge was tuned on, as it would only remember."""
        found, taught = [], self.judge.backend.tuning.taught
        for case in cases:
            candidates = tuple(map(Candidate.of, case.facts))
            whole = Question(candidates)
            own = (
                [whole] if case.kind == "choice" else list(map(material.sets.question, candidates))
            )
            found.append([] if whole.has_any(taught) else own)
        return found

    def _blank(self, case: Case, fact: Fact, answer: Literal["unclear", "not asked"]) -> Opinion:
        result, who = (
            self.grades[case.kind, fact.predicate],
            (self.judge.name, self.judge.version),
        )
        basis = round(result.weight, 4), result.known
        return Opinion(case.key, fact.id, 0.0, *who, answer, None, None, None, *basis)

    def _votes(
        self, case: Case, facts: Sequence[Fact], ruling: Ruling, said: list[float]
    ) -> Iterator[tuple[Fact, Opinion]]:
        result, chances = self.grades[case.kind, facts[0].predicate], ruling.chances
        shares = result.shares(ruling, facts[0].predicate, said)
        steadiness = result.steadiness.of(ruling) if result.steadiness else None
        for fact, share, chance in zip(facts, shares.tolist(), chances.tolist(), strict=False):
            tied = sum(chances == chance) > 1
            vote = replace(
                self._blank(case, fact, "unclear"),
                share=round(share, 4),
                answer="false" if chance < chances.max() else "unclear" if tied else "true",
                probability=round(chance, 4),
                entropy=round(ruling.entropy, 4),
                steadiness=steadiness and round(steadiness, 4),
            )
            yield fact, vote

    def _repairs(self, found: dict[Fact, Opinion], material: Material) -> dict[Fact, Opinion]:
        """Where a tuned judge takes a fact for false, it may see another relation in it."""
        relations = self.judge.backend.tuning.relations
        named = {each.predicate for each in relations}
        facts = [
            fact
            for fact, each in found.items()
            if each.answer == "false"
            and kind_of(each.case) == "verdict"
            and fact.predicate in named
        ]
        asked = [[Question((Candidate.of(fact),), relations=relations)] for fact in facts]
        return {
            fact: replace(found[fact], repair=better)
            for fact, ruling in zip(facts, self.judge.rule(_in_words(asked, material)), strict=True)
            if isinstance(ruling, Ruling) and ruling.chances.max() >= _SURE_OF_REPAIR
            if (better := relations[ruling.scores.argmax()].predicate) != fact.predicate
        }

    def preview(self, cases: Sequence[Case], material: Material, for_exam: Material) -> Preview:
        """Nothing is sent."""
        papers = set_papers(self.judge, topics_of(*cases), for_exam)
        sat = [paper for paper in papers if len(paper.cases) >= FEWEST_KNOWN]
        topics = {(paper.kind, each) for paper in sat for each in paper.predicates}
        known = [each.question for paper in sat for each in paper.cases]
        exam = self.judge.unsent(in_words(known, for_exam.library))
        open_cases = [case for case in _doubtful_first(cases) if topics.issuperset(topics_of(case))]
        asked = self.judge.unsent(_in_words(self._questions(open_cases, material), material))
        return Preview(exam, asked, sum(map(self.judge.backend.size, exam + asked)))

    def summary(self) -> JudgeSummary:
        papers: dict[int, GradeSummary] = {}
        for (kind, predicate), each in sorted(self.grades.items(), key=lambda item: item[0]):
            paper = papers.setdefault(
                id(each),
                GradeSummary(
                    kind=kind,
                    predicates=[],
                    known=each.known,
                    right=each.right and round(each.right, 4),
                    skill=round(each.skill, 2),
                    weight=round(each.weight, 4),
                    counts_for=[],
                ),
            )
            paper["predicates"].append(predicate)
            paper["counts_for"] += [predicate] * each.counts_for(predicate)
        return JudgeSummary(
            judge=self.judge.name,
            prompt=self.judge.version,
            calls=self.judge.calls,
            tokens=self.judge.tokens,
            grades=list(papers.values()),
            cases=dict(Counter(self.fates.values())),
            failure=str(self.judge.failure) if self.judge.failure else None,
        )


def _in_words(asked: list[list[Question]], material: Material) -> list[Question]:
    questions = [each for own in asked for each in own]
    return in_words(questions, material.library) if questions else []


def _fate(responses: list[Response]) -> Literal["answered"] | Miss:
    """One that has to wait makes its whole case wait."""
    misses: tuple[Miss, ...] = ("not asked", "unreachable", "over budget", "unclear")
    found = [miss for miss in misses if miss in responses]
    return found[0] if found else "answered" if responses else "not asked"


def _doubtful_first(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (-round(case.doubt, 6), case.key))

"""From open cases to opinions: the judge is examined, and then asked where it has shown skill."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgguard.judge.backends.protocol import Prompt
from kgguard.judge.exam import Topic, set_papers, sit
from kgguard.judge.grades import FEWEST_KNOWN, Grade
from kgguard.judge.judge import Judge, Response
from kgguard.judge.known import Material, offsets
from kgguard.judge.questions import Candidate, Question, in_words
from kgguard.judge.summary import GradeSummary, JudgeSummary
from kgguard.judge.uncertainty import Ruling
from kgguard.opinions import Opinion
from kgguard.resolve.cases import Case


class Preview(NamedTuple):
    """All that a judge may be sent. An exam often stops early, and a failed one is the end."""

    exam: list[Prompt]
    cases: list[Prompt]
    tokens: int


def topic_of(case: Case) -> Topic:
    return case.kind, case.facts[0].predicate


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
        """The most doubtful cases are the first to be paid for. One that has to wait gets none."""
        for case in cases:
            self.fates[case.key] = (
                "no weight" if topic_of(case) in self.grades else self.judge.delay
            )
        cases = [case for case in _doubtful_first(cases) if self.counts_for(topic_of(case))]
        if not cases:
            return []
        responses = self.judge.rule(_questions(cases, material))
        facts = [fact for case in cases for fact in case.facts]
        said = iter(offsets(material.resolution, facts, sources=self.judge.style.sources).tolist())
        found: list[Opinion] = []
        for case, response in zip(cases, responses, strict=True):
            self.fates[case.key] = "answered" if isinstance(response, Ruling) else response
            found += self._opinions(case, response, [next(said) for _ in case.facts])
        return found

    def _opinions(self, case: Case, response: Response, said: list[float]) -> Iterator[Opinion]:
        result, who = self.grades[topic_of(case)], (self.judge.name, self.judge.style.version)
        basis = round(result.weight, 4), result.known
        if response in ("unclear", "not asked"):
            for fact in case.facts:
                yield Opinion(case.key, fact.id, 0.0, *who, response, None, None, None, *basis)
        elif isinstance(response, Ruling):
            shares, chances = result.shares(response, topic_of(case)[1], said), response.chances
            steadiness = result.steadiness.of(response) if result.steadiness else None
            measures = round(response.entropy, 4), steadiness and round(steadiness, 4)
            for fact, share, chance in zip(case.facts, shares, chances, strict=False):
                top = chance == chances.max()
                yield Opinion(
                    case.key,
                    fact.id,
                    round(float(share), 4),
                    *who,
                    "false" if not top else "unclear" if sum(chances == chance) > 1 else "true",
                    round(float(chance), 4),
                    *measures,
                    *basis,
                )

    def preview(self, cases: Sequence[Case], material: Material, for_exam: Material) -> Preview:
        """Nothing is sent."""
        papers = set_papers(self.judge, Counter(map(topic_of, cases)), for_exam)
        sat = [paper for paper in papers if len(paper.cases) >= FEWEST_KNOWN]
        topics = {(paper.kind, each) for paper in sat for each in paper.predicates}
        known = [each.question for paper in sat for each in paper.cases]
        exam = self.judge.unsent(in_words(known, for_exam.library))
        open_cases = [case for case in _doubtful_first(cases) if topic_of(case) in topics]
        asked = self.judge.unsent(_questions(open_cases, material))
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
            prompt=self.judge.style.version,
            calls=self.judge.calls,
            tokens=self.judge.tokens,
            grades=list(papers.values()),
            cases=dict(Counter(self.fates.values())),
            failure=str(self.judge.failure) if self.judge.failure else None,
        )


def _questions(cases: Sequence[Case], material: Material) -> list[Question]:
    questions = [material.sets.question(*map(Candidate.of, case.facts)) for case in cases]
    return in_words(questions, material.library)


def _doubtful_first(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (-round(case.doubt, 6), case.key))

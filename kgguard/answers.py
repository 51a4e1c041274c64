"""People's answers: which facts each one is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kgguard.facts import Fact
from kgguard.periods import Period, merge
from kgguard.time import bound
from kgguard.values.reader import Readers
from kgguard.values.value import Value, agree


class Answer(NamedTuple):
    """A person's word that a value is true or false. With no dates it covers every period."""

    subject: str
    predicate: str
    object: str
    true: bool
    valid_from: str | None = None
    valid_to: str | None = None
    spelled: str | None = None
    language: str | None = None  # with none, it covers every language
    fact: str | None = None  # a stored fact's id, in the place of the object and its dates


def renamed(answers: Iterable[Answer], same: Mapping[str, str]) -> list[Answer]:
    """With each subject under the name that its facts have."""
    return [each._replace(subject=same.get(each.subject, each.subject)) for each in answers]


def answered(facts: list[Fact], answers: Sequence[Answer], readers: Readers) -> dict[Fact, bool]:
    """The facts that have an answer. Of two answers on a fact, the later one holds."""
    slots = defaultdict(list)
    for fact in facts if answers else ():
        slots[fact.subject, fact.predicate].append(fact)
    return {
        fact: answer.true
        for answer in answers
        for fact in concerned(answer, slots[answer.subject, answer.predicate], readers)
    }


def concerned(answer: Answer, slot: Iterable[Fact], readers: Readers) -> Iterator[Fact]:
    """If 1990 is false, so is each day in it. If true, that picks a day only if one is left."""
    reader = readers[answer.predicate]
    period = Period(*(bound(text) if text else None for text in answer[4:6]))
    # Dates that cannot be read, or that end before they start, fit only themselves.
    timely = [
        fact
        for fact in slot
        if answer.language in (None, fact.language)
        if not any(answer[4:6])
        or fact.stated == answer[4:6]
        or (period.dated and merge(fact.period, period))
    ]

    def narrows(fact: Fact, value: Value) -> bool:
        return fact.value.detail >= value.detail and agree(value, fact.value, reader.reading)

    for value in reader.read(answer.object, answer.spelled, None):
        same = [
            fact
            for fact in timely
            if value.key in (fact.value.key, fact.wording[3])
            or value.written.strip() == fact.value.written.strip()
        ]
        yield from same
        if answer.true and same:
            continue
        narrower = [fact for fact in timely if fact not in same and narrows(fact, value)]
        if not answer.true or len({fact.value.key for fact in narrower}) == 1:
            yield from narrower

"""What a judge was asked and what it earned, in counts."""

from typing import TypedDict

from kgguard.names import local_name

_MOST_NAMED = 3


class GradeSummary(TypedDict):
    kind: str
    predicates: list[str]
    known: int
    right: float | None  # the share of them; None if they are too few to grade
    skill: float  # in standard errors
    weight: float
    counts_for: list[str]  # the predicates for which the weight holds


class JudgeSummary(TypedDict):
    judge: str
    prompt: str
    calls: int
    tokens: int
    grades: list[GradeSummary]
    cases: dict[str, int]  # by what became of them
    failure: str | None  # why the judge could not be reached


def in_words(grade: GradeSummary) -> str:
    """On one line."""
    names = [local_name(name) for name in grade["predicates"]]
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    paper = f"{grade['kind']}s on {', '.join(names[:_MOST_NAMED])}{more}"
    if grade["right"] is None:
        return f"{paper}: no weight, with only {grade['known']} known cases answered clearly"
    result = f"{grade['right']:.0%} right of {grade['known']} known cases"
    if not grade["counts_for"]:
        return f"{paper}: {result}; no weight, as it adds too little to the other evidence"
    return f"{paper}: {result}; weight {grade['weight']:.2f}"

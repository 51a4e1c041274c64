"""The judge by itself: every claim is put to it, and its word is final."""

import numpy as np
import polars as pl

from benchmarks.judge.tasks import TRIPLE, Task
from kgguard import Judge
from kgguard.audits.inputs import read_inputs
from kgguard.audits.judging import GraphLibrary
from kgguard.evidence.arrays import Floats
from kgguard.judge.questions import Candidate, Question, in_words
from kgguard.judge.uncertainty import Ruling
from kgguard.resolve.cases import MOST_CANDIDATES


def _candidates(claims: pl.DataFrame) -> list[Candidate]:
    return [
        Candidate(
            *(row[name] for name in TRIPLE), row["object"], sources=tuple(row.get("voices", ()))
        )
        for row in claims.iter_rows(named=True)
    ]


def worded(task: Task, questions: list[Question]) -> list[Question]:
    graph = read_inputs([task.graph], None, (), as_shown=False)
    return in_words(questions, GraphLibrary(graph, []))


def verdict_questions(task: Task, claims: pl.DataFrame) -> list[Question]:
    return worded(task, [Question((each,)) for each in _candidates(claims)])


def rulings(judge: Judge, questions: list[Question]) -> list[Ruling | None]:
    return [each if isinstance(each, Ruling) else None for each in judge.rule(questions)]


def verdicts(judge: Judge, questions: list[Question]) -> Floats:
    """The chance of each claim, by the judge's own account."""
    return np.array([each.chances[0] if each else 0.5 for each in rulings(judge, questions)])


def _slots(claims: pl.DataFrame) -> list[list[int]]:
    """The rows of each slot, those with the most sources first."""
    ranked = claims.with_row_index().sort(pl.col("voices").list.len(), "object", descending=True)
    return (
        ranked.group_by("subject", "predicate", maintain_order=True).agg("index")["index"].to_list()
    )


def choices(judge: Judge, task: Task, claims: pl.DataFrame) -> Floats:
    """The single-truth question: 1 for the value that it chooses in each slot."""
    candidates, slots = _candidates(claims), [sorted(r[:MOST_CANDIDATES]) for r in _slots(claims)]
    questions = worded(task, [Question(tuple(candidates[row] for row in rows)) for rows in slots])
    chosen = np.zeros(claims.height)
    for rows, ruling in zip(slots, rulings(judge, questions), strict=True):
        if ruling:
            chosen[rows[ruling.scores.argmax()]] = 1
    return chosen


def members(judge: Judge, task: Task, claims: pl.DataFrame) -> Floats:
    """The multiple-truth question: the chance of each value, with its whole slot shown."""
    candidates = _candidates(claims)
    listed = {
        row: tuple(candidates[r] for r in sorted(rows)) for rows in _slots(claims) for row in rows
    }
    questions = [Question((each,), listed[row]) for row, each in enumerate(candidates)]
    return verdicts(judge, worded(task, questions))


def calls(claims: pl.DataFrame) -> int:
    if "voices" not in claims:
        return 2 * claims.height
    return sum(min(len(rows), MOST_CANDIDATES) for rows in _slots(claims))

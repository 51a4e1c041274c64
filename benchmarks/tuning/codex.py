"""Which value is true: `tune` on CoDEx-S, beside a larger model that is not tuned."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import kgguard
from benchmarks.context.tasks import auc
from benchmarks.judge import alone
from benchmarks.judge.scoring import with_interval
from benchmarks.judge.tasks import Task, as_labels, codex
from kgguard.judge.backends.protocol import open_backend
from kgguard.judge.drills import Drill, rule_on
from kgguard.judge.uncertainty import Steadiness


def _row(task: Task, judge: str, claims: pl.DataFrame) -> dict[str, object]:
    backend, true = open_backend(judge), claims["true"].to_numpy()
    drills = [Drill(question, 0) for question in alone.verdict_questions(task, claims)]
    list(rule_on(backend, drills[:1]))
    started = time.perf_counter()
    rulings = [ruling for _, ruling in rule_on(backend, drills)]
    seconds, said = time.perf_counter() - started, np.array([each.chances[0] for each in rulings])
    right, steadiness = (said > 0.5) == true, Steadiness(rulings[:100])
    return {
        "claims": claims.height,
        "AUC": with_interval(auc, claims["slot"], true, said),
        "accuracy": float(right.mean()),
        "cases a second": claims.height / seconds,
        "confidence AUC": auc(right, np.abs(said - 0.5)),
        "by the KDE score": auc(right, np.array(list(map(steadiness.of, rulings)))),
    }


def measure(
    data: Path, model: str, rival: str | None, questions: int, *, validation: bool
) -> Iterator[dict[str, object]]:
    task = codex(data, validation)
    config = {"predicates": {name: {"verify": True} for name in task.labelled["predicate"]}}
    with TemporaryDirectory() as folder:
        started, labels = time.perf_counter(), as_labels(task.labelled)
        given = {"config": config, "labels": labels, "questions": questions}
        tuned = kgguard.tune(task.graph, judge=f"hf:{model}", out=folder, **given)
        print(f"{tuned}, in {time.perf_counter() - started:.0f} s\n", flush=True)
        claims = task.sample(600 if validation else 1500)
        yield {"judge": "tuned"} | _row(task, f"hf:{folder}", claims)
    if rival:
        yield {"judge": rival} | _row(task, rival, task.sample(180))

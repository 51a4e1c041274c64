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
from kgguard.judge.drills import Drill, rule_on
from kgguard.judge.judge import Judge


def _row(task: Task, judge: str, claims: pl.DataFrame) -> dict[str, object]:
    asked = Judge(judge)
    backend, style = asked.backend, asked.style
    drills = [Drill(question, 0) for question in alone.verdict_questions(task, claims)]
    list(rule_on(backend, drills[:1], style))
    started = time.perf_counter()
    rulings = [ruling for _, ruling in rule_on(backend, drills, style)]
    seconds, said = time.perf_counter() - started, np.array([each.chances[0] for each in rulings])
    return _scores(claims, said) | {"cases a second": claims.height / seconds}


def _scores(claims: pl.DataFrame, said: np.ndarray) -> dict[str, object]:
    true = claims["true"].to_numpy()
    right = (said > 0.5) == true
    return {
        "claims": claims.height,
        "AUC": with_interval(auc, claims["slot"], true, said),
        "accuracy": float(right.mean()),
        "confidence AUC": auc(right, np.abs(said - 0.5)),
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
        if not tuned.saved:
            return
        claims = task.sample(task.claims.height)
        yield {"judge": "tuned"} | _row(task, f"hf:{folder}", claims)
        if rival:
            some = task.sample(240)
            yield {"judge": "tuned, on the rival's sample"} | _row(task, f"hf:{folder}", some)
            yield {"judge": rival} | _row(task, rival, some)
    rates = task.labelled.group_by("predicate").agg(rate=pl.col("true").mean())
    usual = claims.join(rates, "predicate", "left", maintain_order="left")["rate"].fill_null(0.5)
    row = _scores(claims, usual.to_numpy()) | {"cases a second": None}
    yield {"judge": "each predicate's share of true labels"} | row

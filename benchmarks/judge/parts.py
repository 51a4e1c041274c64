"""The tables of the judge's benchmark."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.context.tasks import auc
from benchmarks.judge import alone
from benchmarks.judge.crdl import Crdl
from benchmarks.judge.scoring import accuracy, f1, with_interval
from benchmarks.judge.tasks import TASKS, TRIPLE, Task, fusion
from kgguard import Audit, Judge
from kgguard.chunks import chunks
from kgguard.cli.judging import describe_judging
from kgguard.evidence.arrays import Floats
from kgguard.judge.backends.protocol import Backend, Prompt, Reply, open_backend
from kgguard.judge.cache import Cache
from kgguard.judge.hearing import Hearing, topics_of
from kgguard.judge.judge import MAX_CALLS
from kgguard.judge.material import Material
from kgguard.judge.prompts import Style, wordings
from kgguard.judge.questions import Candidate, Question
from kgguard.judge.uncertainty import Steadiness
from kgguard.opinions import Opinion
from kgguard.resolve.cases import Case

Row = dict[str, object]

_STYLES = ("", "general", "example", "c1", "c2", "c1,c2,example")
_backend = cache(open_backend)


def _chances(audit: Audit, claims: pl.DataFrame) -> Floats:
    """Among rivals, 1 for the `best`. Otherwise the claim's confidence."""
    table, column = (audit.facts, "best") if "voices" in claims else (audit.claims, "confidence")
    found = table.group_by(TRIPLE).agg(chance=pl.max(column).cast(pl.Float64))
    return (
        claims.join(found, TRIPLE, "left", maintain_order="left")["chance"].fill_null(0).to_numpy()
    )


class _Remembering:
    """A back end with the user's cache behind it, which spares a second run the wait."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._cache = backend, Cache(backend.identity)
        self.size, self.tuning = backend.size, backend.tuning

    def ask(self, prompts: Sequence[Prompt]) -> Iterator[tuple[Prompt, Reply]]:
        known = self._cache.get(prompts)
        yield from ((p, reply._replace(tokens=self.size(p))) for p, reply in known.items())
        yield from self._cache.keeping(self._backend.ask([p for p in prompts if p not in known]))


@dataclass(frozen=True)
class Parts:
    data: Path
    name: str  # the judge's
    validation: bool
    claims: int  # in a sample
    tasks: tuple[str, ...]

    def _judge(self, style: str = "", calls: int = MAX_CALLS) -> Judge:
        judge = Judge(self.name, style=style, max_calls=calls)
        judge.backend = _backend(self.name)
        return judge

    @cache  # noqa: B019
    def _task(self, name: str) -> Task:
        return TASKS[name](self.data, self.validation)

    @cache  # noqa: B019
    def _judged(self, name: str, calls: int = MAX_CALLS) -> tuple[Audit, int]:
        """With an empty cache, so that every call counts. Cases about subjects that are not scored
        cannot change a score, so their calls are counted and not made."""
        backend, task, spared = _Remembering(_backend(self.name)), self._task(name), []
        scored, opinions = set(task.claims["subject"]), Hearing.opinions

        def on_scored(hearing: Hearing, cases: Sequence[Case], material: Material) -> list[Opinion]:
            kept = {
                c.key for c in cases if "voices" not in task.claims or c.facts[0].subject in scored
            }
            spared.extend(
                len(case.facts) * (1 if case.kind == "choice" else 2)
                for case in cases
                if case.key not in kept and all(map(hearing.counts_for, topics_of(case)))
            )
            return opinions(hearing, [case for case in cases if case.key in kept], material)

        with TemporaryDirectory() as empty, patch.dict(os.environ, KGGUARD_CACHE=empty):
            judge = self._judge(calls=calls)
            judge.backend = backend
            with patch.object(Hearing, "opinions", on_scored):
                audit = task.audit(judge=judge)
        print(name, *describe_judging(audit.summary["judge"]), sep="\n", flush=True)
        return audit, judge.calls + sum(spared)

    def quality(self) -> Iterator[Row]:
        """Calls are for all of a task's claims, and quality is on a sample of them."""
        for name in self.tasks:
            task, (judged, calls) = self._task(name), self._judged(name)
            crdl = Crdl(task)
            sample, plain, writer = task.sample(self.claims), task.audit(), self._judge("described")
            if "voices" in sample:
                by_itself = alone.choices(self._judge("sources"), task, sample)
            else:
                by_itself = alone.verdicts(self._judge(), alone.verdict_questions(task, sample))
            methods = {
                "kgguard, no judge": (_chances(plain, sample), 0, plain),
                "kgguard with the judge": (_chances(judged, sample), calls, judged),
                "judge alone": (by_itself, alone.calls(task.claims), None),
                "CRDL without the LLM": (crdl.truths(sample, None, detection=True), 0, None),
            }
            if calls > (fifth := crdl.calls(task.claims, detection=True) // 5) > 0:
                capped, calls = self._judged(name, fifth)
                methods["kgguard, a fifth of CRDL's calls"] = (
                    _chances(capped, sample),
                    calls,
                    capped,
                )
            for title, detection in (("CRDL", True), ("CRDL without detection", False)):
                truths = crdl.truths(sample, writer, detection=detection)
                methods[title] = truths, crdl.calls(task.claims, detection=detection), None
            known = sample["slot"], sample["true"].to_numpy()
            for title, (chances, made, audit) in methods.items():
                whole = audit and f1(task.claims["true"].to_numpy(), _chances(audit, task.claims))
                yield {
                    "set": task.name,
                    "method": title,
                    "F1": with_interval(f1, *known, chances),
                    "accuracy": accuracy(known[1], chances),
                    "F1 on all claims": whole and f"{whole:.4f}",
                    "calls": made,
                }

    def confidence(self) -> Iterator[Row]:
        """How well each confidence tells right answers from wrong ones on CoDEx-S."""
        task, judge = self._task("codex"), self._judge()
        sample = task.sample(self.claims)
        true, own = sample["true"].to_numpy(), _chances(self._judged("codex")[0], sample)
        known = alone.rulings(judge, alone.verdict_questions(task, task.labelled[:100]))
        rulings = alone.rulings(judge, alone.verdict_questions(task, sample))
        said, steadiness = np.array([each.chances[0] for each in rulings]), Steadiness(known)
        right, everything = (said > 0.5) == true, task.sample(task.claims.height)
        overall = _chances(self._judged("codex")[0], everything)
        scores = {
            "the judge's probability": (right, np.abs(said - 0.5)),
            "the KDE score": (right, np.array(list(map(steadiness.of, rulings)))),
            "kgguard's confidence in the judge's answer": (
                right,
                np.where(said > 0.5, own, 1 - own),
            ),
        }
        for title, measured in scores.items():
            yield {"confidence": title, "AUC": with_interval(auc, sample["slot"], *measured)}
        measured = (overall > 0.5) == everything["true"].to_numpy(), np.abs(overall - 0.5)
        yield {
            "confidence": "kgguard's confidence in its own answer, on all claims",
            "AUC": with_interval(auc, everything["slot"], *measured),
        }

    def styles(self) -> Iterator[Row]:
        """Always on validation data. The choices of CoDEx-S are a true object and a false one."""
        flight, book = (fusion(self.data / "fusion" / each, True) for each in ("flight", "book"))
        codex = TASKS["codex"](self.data, True)
        true, false = (codex.labelled.filter(true=each) for each in (True, False))
        rivals = true.join(false, ["subject", "predicate"], maintain_order="left")
        pairs = [
            Question(tuple(Candidate(subject, predicate, value, value) for value in (right, wrong)))
            for subject, predicate, right, _, wrong, _ in rivals.unique(
                "subject", keep="first", maintain_order=True
            )[: self.claims // 3].iter_rows()
        ]
        slots, lists = flight.sample(self.claims // 3), book.sample(self.claims // 6)
        for style in _STYLES:
            shown = self._judge(f"sources,{style}")
            rulings = alone.rulings(self._judge(style), alone.worded(codex, pairs))
            yield {
                "style": style or "default",
                "CoDEx-S pairs, right": float(np.mean([r.scores.argmax() == 0 for r in rulings])),
                "Flight F1": f1(slots["true"].to_numpy(), alone.choices(shown, flight, slots)),
                "Book AUC": auc(lists["true"].to_numpy(), alone.members(shown, book, lists)),
            }

    def speed(self) -> Iterator[Row]:
        """`generate` writes one token, in batches sorted by length."""
        task, backend = self._task("codex"), _backend(self.name)
        claims, others = task.sample(self.claims // 8), task.graph["object"].sample(500, seed=0)
        verdicts = [Question((Candidate(*row, row[2]),)) for row in claims[TRIPLE].iter_rows()]
        choices = [
            Question((first, first._replace(object=other)))
            for ((first,), *_), other in zip(verdicts, others, strict=False)
        ]
        for kind, questions in (("verdicts", verdicts), ("choices", choices)):
            prompts = [
                w.prompt for q in alone.worded(task, questions) for w in wordings(q, Style())
            ]
            list(backend.ask(prompts[:2]))
            started = time.perf_counter()
            list(backend.ask(prompts))
            between = time.perf_counter()
            for some in chunks(sorted(prompts, key=backend.size), 16):
                backend.generate(some, 1)
            ours, theirs = between - started, time.perf_counter() - between
            yield {
                "cases": kind,
                "kgguard, a second": len(questions) / ours,
                "generate, a second": len(questions) / theirs,
                "ratio": theirs / ours,
            }

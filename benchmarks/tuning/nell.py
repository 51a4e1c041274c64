"""Which relation holds: NELL-One's test relations, from five examples of each."""

import gzip
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.context.tasks import auc
from benchmarks.tuning.training import trained
from kgguard.config import Config
from kgguard.judge.drills import Drill, rule_on
from kgguard.judge.questions import Candidate, Question, Triple, in_words
from kgguard.judge.syllabus import relation_drills

SHOTS, RELATIONS, DRILLS = 5, 11, 1600

_NAMES: dict[str, Callable[[str], str]] = {
    "as given": lambda name: name,
    "without types": lambda name: name.rpartition(":")[2],
}


class _NoGraph:
    config = Config()

    def facts(self, _: Collection[str]) -> list[Triple]:
        return []

    def labels(self, _: Collection[str]) -> dict[str, str]:
        return {}


def _split(folder: Path, validation: bool) -> dict[str, list[Triple]]:
    """For validation, eleven of the training relations. Each relation's triples are shuffled."""
    with gzip.open(folder / f"{'train' if validation else 'test'}_tasks.json.gz") as file:
        tasks = json.load(file)
    random = Random(0)
    names = sorted(random.sample(sorted(tasks), RELATIONS))
    return {name: random.sample(tasks[name], len(tasks[name])) for name in names}


def _types(triple: Triple) -> list[tuple[int, str]]:
    return [(end, triple[end].rpartition(":")[0]) for end in (0, 2)]


def _by_types(tasks: dict[str, list[Triple]]) -> float:
    """The relation whose five examples most often have the pair's types."""
    seen = {n: Counter(t for each in own[:SHOTS] for t in _types(each)) for n, own in tasks.items()}

    def guess(triple: Triple) -> str:
        counts = {name: [own[each] for each in _types(triple)] for name, own in seen.items()}
        return max(counts, key=lambda name: (min(counts[name]) > 0, sum(counts[name])))

    hits = [guess(each) == name for name, own in tasks.items() for each in own[SHOTS:]]
    return sum(hits) / len(hits)


def rows(data: Path, model: str, *, validation: bool) -> Iterator[dict[str, object]]:
    tasks = _split(data / "fewshot" / "nell-one", validation)
    for title, rename in list(_NAMES.items())[: 1 if validation else None]:
        named = {
            name: [Candidate(rename(s), rename(p), rename(o), rename(o)) for s, p, o in own]
            for name, own in tasks.items()
        }
        shots = [own[:SHOTS] for own in named.values()]
        relations, training = relation_drills(shots, _NoGraph(), DRILLS)
        tests = [
            Drill(Question((each,), relations=relations), place)
            for place, own in enumerate(named.values())
            for each in own[SHOTS:]
        ]
        tests = Random(0).sample(tests, 400) if validation else tests
        training, tests = (
            list(
                map(
                    Drill, in_words([d.question for d in part], _NoGraph()), (d.right for d in part)
                )
            )
            for part in (training, tests)
        )
        marked = list(rule_on(trained(model, training), tests))
        right = np.array([ruling.scores.argmax() == drill.right for drill, ruling in marked])
        sure = np.array([ruling.chances.max() for _, ruling in marked])
        yield {
            "names": title,
            "pairs": len(marked),
            "Hits@1": float(right.mean()),
            "confidence AUC": auc(right, sure),
            "look-up on types": _by_types(tasks) if rename("a:b") == "a:b" else None,
        }

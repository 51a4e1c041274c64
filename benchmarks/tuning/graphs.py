"""Which class a small graph belongs to. No prompt has a graph's number or place."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from benchmarks.context.tasks import auc
from benchmarks.tuning.training import trained
from kgguard.judge.drills import Drill, rule_on
from kgguard.judge.questions import Candidate, Question

NETWORKS, MOLECULES = ("aids", "enzymes", "nci1", "proteins"), ("clintox", "sider", "tox21")

_TASKS = 2  # of a set of molecules, drawn at random
_TRAINING, _TESTS = 192, 96

Described = tuple[dict[str, str], int, str]
"""What is said of a graph, its size, and its class."""


def _column(folder: Path, ending: str) -> np.ndarray:
    [path] = folder.glob(f"*_{ending}.txt.gz")
    return np.loadtxt(path, delimiter=",", dtype=np.int64)


def _networks(folder: Path) -> list[Described]:
    owner, kind, edges = (_column(folder, n) for n in ("graph_indicator", "node_labels", "A"))
    links, graphs = np.bincount(owner[edges[:, 0] - 1]) // 2, []
    for number, label in enumerate(_column(folder, "graph_labels"), 1):
        kinds = Counter(kind[owner == number].tolist())
        said = {"nodes": kinds.total(), "edges": links[number]}
        said |= {f"kind {each}": count for each, count in sorted(kinds.most_common(4))}
        graphs.append(({k: str(v) for k, v in said.items()}, kinds.total(), f"class {label}"))
    return graphs


def _molecules(folder: Path) -> Iterator[list[Described]]:
    """For each task, with as many of each class as there are of the rarer."""
    table = pl.read_csv(folder / f"{folder.name}.csv.gz", infer_schema=False)
    for task in Random(0).sample(sorted(set(table.columns) - {"smiles", "mol_id"}), _TASKS):
        rows = table.select("smiles", task).drop_nulls().sample(fraction=1, shuffle=True, seed=0)
        rows = rows.group_by(task, maintain_order=True).head(rows[task].unique_counts().min())
        yield [({"SMILES": text[:80]}, len(text), f"class {c}") for c, text in rows.iter_rows()]


def _scores(model: str, graphs: list[Described]) -> dict[str, float]:
    graphs = Random(0).sample(graphs, len(graphs))
    classes, count = sorted({label for *_, label in graphs}), min(_TESTS, len(graphs) // 3)
    options = tuple(Candidate("this graph", "type", each, each) for each in classes)
    drills = [
        Drill(
            Question(
                options, about=tuple(("this graph", *row) for row in said.items()), of_classes=True
            ),
            classes.index(label),
        )
        for said, _, label in graphs
    ]
    backend = trained(model, (drills[count:] * 3)[:_TRAINING])
    chances = np.array([ruling.chances for _, ruling in rule_on(backend, drills[:count])])
    true, sizes = np.array([d.right for d in drills]), np.array([size for _, size, _ in graphs])
    # The baseline takes the class whose graphs are nearest in median size.
    medians = np.array([np.median(sizes[count:][true[count:] == c]) for c in range(len(classes))])
    nearness, true = -np.abs(sizes[:count, None] - medians), true[:count]
    if "SMILES" in graphs[0][0]:
        by_size = sizes[:count] * np.sign(medians[1] - medians[0])
        return {"tuned": auc(true == 1, chances[:, 1]), "by size": auc(true == 1, by_size)}
    found = {"tuned": chances, "by size": nearness}
    return {name: float((each.argmax(axis=1) == true).mean()) for name, each in found.items()}


def rows(data: Path, model: str) -> Iterator[dict[str, object]]:
    for name in NETWORKS:
        scores = _scores(model, _networks(data / "graphs" / name))
        yield {"set": name, "measure": "accuracy"} | scores
    for name in MOLECULES:
        tasks = pl.DataFrame([_scores(model, each) for each in _molecules(data / "graphs" / name)])
        yield {"set": name, "measure": "mean AUC"} | tasks.mean().row(0, named=True)

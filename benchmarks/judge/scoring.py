"""Measures, with 95% intervals from resampling whole slots."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kgguard.evidence.arrays import Flags, Floats

Measure = Callable[[Flags, Floats], float]


def f1(true: Flags, chances: Floats) -> float:
    held = chances > 0.5
    return float(2 * (held & true).sum() / max(held.sum() + true.sum(), 1))


def accuracy(true: Flags, chances: Floats) -> float:
    return float(((chances > 0.5) == true).mean())


def with_interval(measure: Measure, slots: pl.Series, true: Flags, scores: Floats) -> str:
    groups = slots.to_frame("slot").with_row_index().group_by("slot", maintain_order=True).all()
    rows, random = [np.array(each) for each in groups["index"]], np.random.default_rng(0)
    drawn = (
        np.concatenate([rows[each] for each in random.integers(len(rows), size=len(rows))])
        for _ in range(500)
    )
    low, high = np.quantile([measure(true[each], scores[each]) for each in drawn], (0.025, 0.975))
    return f"{measure(true, scores):.3f} ({low:.2f} to {high:.2f})"

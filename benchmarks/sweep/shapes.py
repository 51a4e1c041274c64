"""Graphs of awkward shapes, each of about a given number of claims."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

import polars as pl

RULES = "".join(f'[predicates.one{n}]\nvalues = "one"\n' for n in range(1000))
RULES += """
[predicates.job]
values = "one-at-a-time"
[sources.s0]
trust = 0.999
"""
_COLUMNS = ("subject", "predicate", "object", "source", "valid_from", "valid_to")

Row = tuple[str | None, ...]


def _people(random: Random, n: int, *, rivals=0.05, sources=8, predicates=4, stem="") -> Row:
    """`rivals` is the share of claims that are in a conflict."""
    slot = n - 1 if n % 2 and random.random() < rivals else n
    subject, value = f"{stem}e{slot // 4}", f"{stem}v{random.randrange(5000)}"
    return subject, f"one{slot % predicates}", value, f"s{random.randrange(sources)}", None, None


def _skewed(random: Random, n: int) -> Row:
    """Half of the edges are between hubs: the first has a tenth of them."""
    ends = (f"e{int(random.paretovariate(0.15))}"[:20] for _ in "so")
    edge = next(ends), "links", next(ends), f"s{random.randrange(8)}", None, None
    return edge if n % 4 > 1 else _people(random, n)


def _history(random: Random, n: int) -> Row:
    """One subject's jobs, of which one in ten overlaps the next."""
    start = date(1, 1, 1) + timedelta(7 * n)
    end = start + timedelta(9 if random.random() < 0.1 else 6)
    return "e0", "job", f"v{n}", f"s{random.randrange(3)}", str(start), str(end)


SHAPES: dict[str, Callable[[Random, int], Row]] = {
    "skewed": _skewed,
    "long-iris": lambda r, n: _people(r, n, stem="http://example.org/" + "segment/" * 35),
    "half-in-conflict": lambda r, n: _people(r, n, rivals=0.5),
    "10k-sources": lambda r, n: _people(r, n, rivals=0.2, sources=10_000),
    "1k-predicates": lambda r, n: _people(r, n, predicates=1000),
    "one-slot": lambda r, n: ("e0", "links", f"v{n}", f"s{r.randrange(8)}", None, None),
    "one-conflict": lambda r, n: ("e0", "one0", f"v{n}", f"s{r.randrange(8)}", None, None),
    "one-history": _history,
}


def generate(shape: str, size: int) -> pl.DataFrame:
    random = Random(shape)
    rows = [SHAPES[shape](random, n) for n in range(size)]
    return pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String), orient="row")

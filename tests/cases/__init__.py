"""The cases of outcomes.toml, for every test that runs them."""

import tomllib
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from random import Random

MOST_ORDERS = 6


def table(text):
    """Rows of a table with | between its cells."""
    header, *lines = (line.split("|") for line in text.strip().split("\n"))
    return [dict(zip(header, line, strict=True)) for line in lines]


def cells(rows, columns):
    """Rows as sorted tuples of text, to compare with a case's table."""

    def text(value):
        return (
            "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        )

    return sorted(tuple(text(row[name]) for name in columns) for row in rows)


@dataclass(frozen=True)
class Case:
    name: str
    claims: str
    facts: str
    config: str = ""
    conflicts: int | None = None
    repeat_first: int = 1
    at: dict = field(default_factory=dict)

    @property
    def settings(self):
        return tomllib.loads(self.config)

    def orders(self):
        """Every order of up to three claims; a seeded sample for more."""
        claims = table(self.claims)
        orders = list(permutations(claims))
        for order in Random(0).sample(orders, min(len(orders), MOST_ORDERS)):
            yield [*order, *claims[:1] * (self.repeat_first - 1)]

    def assert_facts(self, rows):
        expected = table(self.facts)
        assert cells(rows, expected[0]) == cells(expected, expected[0])


_TEXT = (Path(__file__).parent / "outcomes.toml").read_text(encoding="utf-8")
CASES = [Case(name, **keys) for name, keys in tomllib.loads(_TEXT).items()]

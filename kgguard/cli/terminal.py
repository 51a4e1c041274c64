"""Printing: safe text, tables, and a progress bar."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from kgguard.progress import Progress, silent

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WIDEST = 60
_MOST_LINES = 10


def printable(text: str) -> str:
    """Text on one line, with nothing left in it that a terminal would obey or fail on."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(*lines: str) -> None:
    """Print lines that may hold a graph's text."""
    for line in lines:
        print(printable(line))


def say_json(answer: object) -> None:
    """Print an answer for a program."""
    print(json.dumps(answer))


def count(number: int, noun: str) -> str:
    """`1 claim`, `2,000 claims`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def period(start: str | None, end: str | None) -> str:
    """A period in a few words; nothing if it is undated."""
    if start and end:
        return start if start == end else f"{start} to {end}"
    return f"from {start}" if start else f"until {end}" if end else ""


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """Rows as aligned lines. A very long cell is shown whole, and does not widen its column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    return [
        indent
        + "  ".join(c.ljust(width) for c, width in zip(row, widths, strict=True) if width).rstrip()
        for row in cells
    ]


def listing(title: str, lines: list[str]) -> list[str]:
    """The first few lines under a title; nothing if there are none."""
    more = (
        [f"and {len(lines) - _MOST_LINES:,} more; --json lists all"] if lines[_MOST_LINES:] else []
    )
    return [title, *(f"  {line}" for line in lines[:_MOST_LINES] + more)] if lines else []


@contextmanager
def progress_bar(stages: int) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    layout = "{desc:18} {bar:30} {elapsed}"
    with tqdm(total=stages, initial=0, leave=False, mininterval=0, bar_format=layout) as bar:

        def advance(stage: str) -> None:
            bar.update(1 if bar.desc else 0)
            bar.set_description_str(stage)

        yield advance

"""The judge on labelled claims, as Markdown tables.

Run: python -m benchmarks.judge --data DIR [--judge JUDGE] [PART...]
DIR has static/codex-s, static/dbpedia-judged, fusion/flight and fusion/book.
"""

import argparse
from pathlib import Path

from benchmarks.fusion.markdown import print_table
from benchmarks.judge.parts import Parts
from benchmarks.judge.tasks import TASKS

PARTS = ("quality", "confidence", "styles", "speed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judge", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default all")
    add("--data", type=Path, required=True)
    add("--judge", default="hf:HuggingFaceTB/SmolLM2-1.7B-Instruct")
    add("--validation", action="store_true", help="use only what tuning may see")
    add("--claims", type=int, default=180, help="in the sample of each set")
    add("--sets", nargs="+", choices=TASKS, default=list(TASKS))
    given = parser.parse_intermixed_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}; choose from {', '.join(PARTS)}")
    parts = Parts(given.data, given.judge, given.validation, given.claims, tuple(given.sets))
    for name in given.parts or PARTS:
        print_table(name, list(getattr(parts, name)()))


if __name__ == "__main__":
    main()

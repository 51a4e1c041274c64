"""Tuned judges, as Markdown tables.

Run: python -m benchmarks.tuning --data DIR [PART...]
DIR has static/codex-s, fewshot/nell-one and graphs/.
"""

import argparse
from pathlib import Path

from benchmarks.fusion.markdown import print_table
from benchmarks.tuning import codex, graphs, nell


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuning", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="codex, nell or graphs; default all")
    add("--data", type=Path, required=True)
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    add("--rival", default="hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", help="on CoDEx-S, untuned")
    add("--questions", type=int, default=13_000, help="to train on, for CoDEx-S")
    add("--validation", action="store_true", help="use only what tuning may see")
    given = parser.parse_intermixed_args()
    data, model, count, split = given.data, given.model, given.questions, given.validation
    parts = {
        "codex": codex.measure(data, model, given.rival, count, validation=split),
        "nell": nell.rows(data, model, validation=split),
        "graphs": graphs.rows(data, model),
    }
    if unknown := set(given.parts) - set(parts):
        parser.error(f"no part is called {min(unknown)}; choose from {', '.join(parts)}")
    for name in given.parts or parts:
        print_table(name, list(parts[name]))


if __name__ == "__main__":
    main()

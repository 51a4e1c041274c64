"""Prints the seconds of each step as it ends, a line for each place, size and shape.

Run: python -m benchmarks.sweep [files] [embedded] [neo4j] [fuseki] [--sizes N...] [--shapes S...]
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx

from benchmarks.stores import seconds
from benchmarks.sweep.shapes import RULES, SHAPES, generate
from benchmarks.sweep.steps import on_a_store, on_files
from tests.services.fuseki import Fuseki
from tests.services.neo4j import Neo4j
from tests.stores.writers import Neo4jWriter

LARGE = {"files": 100_000, "embedded": 100_000, "neo4j": 20_000, "fuseki": 5000}
SMALL = 1000


def _empty_stores(place: str, root: Path, stack: ExitStack) -> Iterator[str | None]:
    """One server, emptied each time, so that all but the first shape find it warm."""
    server = {"neo4j": Neo4j, "fuseki": Fuseki}.get(place)
    url = server and stack.enter_context(server(root / place, tuned=True)).url
    while True:
        yield url
        if place == "neo4j":
            writer = Neo4jWriter(url)
            writer.reset()
            writer.driver.close()
        elif url:
            httpx.post(url, data={"update": "DROP ALL"}, trust_env=False).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("places", nargs="*", default=list(LARGE))
    parser.add_argument("--sizes", nargs="+", type=int, help=f"default: {SMALL}, and {LARGE}")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    given = parser.parse_args()
    for place in given.places:
        with ExitStack() as stack:
            root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            (config := root / "kgguard.toml").write_text(RULES)
            sizes = given.sizes or (SMALL, LARGE[place])
            cases = [(size, shape) for size in sizes for shape in given.shapes]
            for (size, shape), url in zip(cases, _empty_stores(place, root, stack), strict=False):
                with tempfile.TemporaryDirectory() as folder:
                    store = url or f"{folder}/graph.db"
                    steps = on_files if place == "files" else partial(on_a_store, store)
                    print(f"{place}, {size:,}, {shape}", end=":", flush=True)
                    for name, action in steps(generate(shape, size), Path(folder), config):
                        print(f" {name} {seconds(action):.2f}", end=";", flush=True)
                    print()


if __name__ == "__main__":
    main()

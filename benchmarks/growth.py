"""How an audit grows with its graph, and the rates from which docs/scale.md works out larger ones.

Run: python -m benchmarks.growth [audit] [shard] [disk] [--triples N]
"""

import argparse
import tempfile
import time
import tomllib
from pathlib import Path
from unittest.mock import patch

import kgguard
from benchmarks import stores
from benchmarks.files import SHAPES, write_people
from benchmarks.sweep import shapes
from benchmarks.timing import KGGUARD, run
from kgguard.audits.decided import in_this_process


def audit(folder: Path, size: int) -> None:
    """At one size and at ten times that, as whole processes."""
    data, rules, runs = folder / "data.nt", folder / "shapes.ttl", []
    rules.write_text(SHAPES)
    for triples in (size, 10 * size):
        write_people(data, triples)
        runs.append(run([KGGUARD, "audit", str(data), f"--rules={rules}", f"--out={folder}/out"]))
        print(f"{triples:,} triples: {runs[-1].seconds:.1f} s, {runs[-1].megabytes:,.0f} MB")
    print(f"ratio {runs[1].seconds / runs[0].seconds:.1f}")


def shard(*_: object) -> None:
    """A worker's rate on one full shard. The first shard is made small, to come to it sooner."""

    def timed(brief, claims, places):
        started = time.perf_counter()
        first = in_this_process(brief, claims, places[:1])
        seconds = time.perf_counter() - started
        print(f"a shard of {len(places[0]):,} claims: {len(places[0]) / seconds:,.0f} claims/s")
        return first + in_this_process(brief, claims, places[1:])

    claims = shapes.generate("half-in-conflict", 250_000)
    with patch("kgguard.audits.shards.FIRST", 20_000):
        kgguard.audit(claims, config=tomllib.loads(shapes.RULES), workers=timed)


def disk(folder: Path, _: int) -> None:
    with kgguard.Guard(folder / "graph.db", tomllib.loads(stores.RULES)) as guard:
        rate = stores.guarded_rate(guard, size := 100_000)
    each = (folder / "graph.db").stat().st_size / size
    print(f"embedded store: {each:,.0f} bytes a claim, at {rate:,.0f} claims/s")


def main() -> None:
    parts = {"audit": audit, "shard": shard, "disk": disk}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--triples", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts:
            parts[name](Path(folder), arguments.triples)


if __name__ == "__main__":
    main()

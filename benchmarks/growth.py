"""An audit's time and memory at one size and at ten times that, as whole processes.

Run: python -m benchmarks.growth [--triples N]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.files import SHAPES, write_people
from benchmarks.timing import KGGUARD, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=1_000_000)
    size, runs = parser.parse_args().triples, []
    with tempfile.TemporaryDirectory() as folder:
        data, shapes = Path(folder, "data.nt"), Path(folder, "shapes.ttl")
        shapes.write_text(SHAPES)
        for triples in (size, 10 * size):
            write_people(data, triples)
            runs.append(
                run([KGGUARD, "audit", str(data), f"--rules={shapes}", f"--out={folder}/out"])
            )
            print(
                f"{triples:,} triples: {runs[-1].seconds:.1f} s, {runs[-1].megabytes:,.0f} MB",
                flush=True,
            )
    print(f"ratio {runs[1].seconds / runs[0].seconds:.1f}")


if __name__ == "__main__":
    main()

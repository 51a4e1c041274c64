"""The long soak test. It fails if the history breaks a promise, or a watcher's memory grows.

Run: python -m benchmarks.soak [--kills N] [--seed N]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from tests.stores.soak import Soak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="a multiple of ten")
    parser.add_argument("--seed", type=int, default=1)
    arguments, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"KGGUARD_CACHE": folder, "OMP_NUM_THREADS": "1"}
        soak = Soak(Path(folder), arguments.seed)
        status = soak.run(arguments.kills)
    quarter = len(soak.megabytes) // 4
    early, late = max(soak.megabytes[quarter : 2 * quarter]), max(soak.megabytes[-quarter:])
    print(f"{time.monotonic() - started:.0f} s, kills {dict(soak.kills)}")
    print(f"{len(soak.acknowledged):,} claims and {len(soak.answers):,} answers acknowledged")
    print(f"{status}\nspared watcher: {early:.0f} MB in the second quarter, {late:.0f} in the last")
    if late > 1.2 * early:
        raise SystemExit("its memory grew")


if __name__ == "__main__":
    main()

"""Times whole processes, side by side."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

KGGUARD = str(Path(sys.executable).with_name("kgguard"))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: list[str]) -> Run:
    """Wall time and peak memory of one process. Exit code 1, "conflicts found", is no failure."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) or not output:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def side_by_side(commands: dict[str, list[str]], repeats: int) -> dict[str, Run]:
    """The median time and the highest memory of each command. Taking turns shares the noise."""
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(repeats)]
    return {
        name: Run(
            statistics.median(each[name].seconds for each in rounds),
            max(each[name].megabytes for each in rounds),
            rounds[0][name].output,
        )
        for name in commands
    }

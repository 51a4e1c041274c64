"""kgguard's commands as a user runs them: in this process, or in one of their own."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kgguard.cli.main import main

DEADLINE = 120  # seconds; only a fault takes this long


class Ended(NamedTuple):
    code: int
    out: str
    err: str


def command(*arguments: object) -> Ended:
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        code = main(list(map(str, arguments)))
    return Ended(code, out.getvalue(), err.getvalue())


@dataclass
class Running:
    process: subprocess.Popen[bytes]
    out: Path
    err: Path

    def until(self, condition: Callable[[], object], seconds: float = DEADLINE) -> None:
        """Wait for something that this process brings about."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None, f"it ended: {self.err.read_text()}"
            assert time.monotonic() < deadline, f"it did not happen: {self.err.read_text()}"
            time.sleep(0.05)

    def end(self, signal: int | None = None) -> Ended:
        if signal:
            self.process.send_signal(signal)
        return Ended(self.process.wait(DEADLINE), self.out.read_text(), self.err.read_text())


@contextmanager
def running(*arguments: object) -> Iterator[Running]:
    """The process does not outlive the block."""
    line = [sys.executable, "-m", "kgguard", *map(str, arguments)]
    with TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(line, stdout=stdout, stderr=stderr)
        try:
            yield Running(process, out, err)
        finally:
            process.kill()
            process.wait()

"""Install what a server needs, once."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.services.errors import ServiceError

SERVICES = Path(__file__).resolve().parents[2] / ".services"


@contextmanager
def exclusive(name: Path) -> Iterator[None]:
    """Keep out other processes that ask for the same name."""
    name.parent.mkdir(parents=True, exist_ok=True)
    with name.with_name(f"{name.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Have `fill` make the folder unless it exists. It appears complete or not at all."""
    with exclusive(folder):
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def program(name: str, debian_package: str) -> str:
    """The path of a program, installed with apt if it is not on PATH."""
    if not shutil.which(name) and shutil.which("apt-get"):
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        with exclusive(SERVICES / "apt"):
            run(*sudo, "apt-get", "update", "-qq")
            run(*sudo, "apt-get", "install", "-y", "-qq", "--no-install-recommends", debian_package)
    if path := shutil.which(name):
        return path
    raise ServiceError(f"{name} is not on PATH. Install it (on Debian: {debian_package}).")


def run(*command: str) -> None:
    """Run a command, showing its output only if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise ServiceError(f"{' '.join(command)} failed:\n{done.stdout}")

"""A server's process, with its port, pid file and log in one folder."""

import fcntl
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from tests.services.errors import ServiceError

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 60
POLL_SECONDS = 0.05
LOG_LINES = 40


class Daemon:
    """A process that any later process can find and stop, given the folder.

    The server inherits a lock on its pid file, which the kernel drops when the server ends. So a
    file left by a crash or a reboot never passes for a server, even if its pid is in use again.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "server.log"
        self._pid_file = folder / "pid"
        self._port_file = folder / "port"
        self._child: subprocess.Popen[bytes] | None = None

    @classmethod
    def under(cls, parent: Path) -> list[Self]:
        """Those started in folders directly under `parent`, and not stopped since."""
        return [cls(pid_file.parent) for pid_file in sorted(parent.glob("*/pid"))]

    @cached_property
    def port(self) -> int:
        """A port that was free when first asked for, and the same one from then on."""
        if not self._port_file.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            with socket.create_server((HOST, 0)) as probe:
                self._port_file.write_text(str(probe.getsockname()[1]))
        return int(self._port_file.read_text())

    def running(self) -> bool:
        try:
            with self._pid_file.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def launch(
        self, command: Sequence[str], environment: Mapping[str, str], *, detached: bool
    ) -> None:
        """Start the process. A detached one is spared by Ctrl-C and by its terminal closing."""
        self._require_free_port()
        with self._pid_file.open("w") as pid_file, self.log.open("w") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                command,
                cwd=self.folder,
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[pid_file.fileno()],
                start_new_session=detached,
            )
            pid_file.write(str(self._child.pid))

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Return once the server is ready, or end it and raise with the end of its log."""
        settled = _within(START_SECONDS, lambda: not self.running() or ready())
        if settled and self.running():
            return
        self.kill()
        problem = "exited" if settled else f"did not answer in {START_SECONDS} s"
        tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-LOG_LINES:])
        raise ServiceError(f"The server {problem}. The end of {self.log}:\n{tail}")

    def stop(self) -> None:
        """Ask the server to shut down, and kill it if it does not. Returns once it has ended."""
        if not self._end(signal.SIGTERM):
            self.kill()

    def kill(self) -> None:
        """End the server as a crash would. Returns once it has ended."""
        if not self._end(signal.SIGKILL):
            raise ServiceError(f"The process in {self._pid_file} outlived SIGKILL.")

    def _end(self, how: signal.Signals) -> bool:
        if self.running():
            with suppress(ProcessLookupError):
                os.kill(int(self._pid_file.read_text()), how)
        if not _within(STOP_SECONDS, lambda: not self.running()):
            return False
        if self._child:
            self._child.wait()
        self._pid_file.unlink(missing_ok=True)
        return True

    def _require_free_port(self) -> None:
        """Another program on the port could answer in the server's place."""
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            raise ServiceError(
                f"Port {self.port} is taken. Free it, or delete {self._port_file} to get another."
            ) from error


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True

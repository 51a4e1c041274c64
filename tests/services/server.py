"""What every server has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from tests.services.daemon import Daemon
from tests.services.install import exclusive


class Server(ABC):
    """A server whose port, data and log are kept in `folder`, and so survive a restart."""

    def __init__(self, folder: Path, *, shared: bool = False) -> None:
        """A shared server is meant to outlive the process that starts it."""
        self.folder = folder.resolve()
        self.shared = shared
        self.daemon = Daemon(self.folder)

    @property
    @abstractmethod
    def url(self) -> str:
        """The server's address, whether or not it is running."""

    @abstractmethod
    def prepare(self) -> tuple[Sequence[str], Mapping[str, str]]:
        """Install and configure the server. Returns its command and environment variables."""

    @abstractmethod
    def ready(self) -> bool:
        """Whether the server answers a client."""

    def start(self) -> None:
        """Start the server unless it is running. Returns once it answers."""
        with exclusive(self.folder / "start"):
            if not self.daemon.running():
                self.daemon.launch(*self.prepare(), detached=self.shared)
            try:
                self.daemon.wait_until(self.ready)
            except BaseException:
                if not self.shared:
                    self.kill()
                raise

    def stop(self) -> None:
        """Shut the server down cleanly, if it is running."""
        self.daemon.stop()

    def kill(self) -> None:
        """End the server with SIGKILL, if it is running."""
        self.daemon.kill()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

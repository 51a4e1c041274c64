"""`transformers serve`: a real server with OpenAI's chat API."""

import sysconfig
from pathlib import Path
from urllib.request import urlopen

from tests.firms import MODEL
from tests.services.daemon import HOST
from tests.services.server import Server


class Chat(Server):
    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.daemon.port}/v1"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        program = str(Path(sysconfig.get_path("scripts"), "transformers"))
        options = ["--host", HOST, "--port", str(self.daemon.port), "--dtype", "float32"]
        return [program, "serve", MODEL, *options], {}

    def ready(self) -> bool:
        try:
            with urlopen(self.url.replace("/v1", "/health"), timeout=5):
                return True
        except OSError:
            return False

"""Oxigraph's server from PyPI, with its store on disk."""

import shutil
import sysconfig

from tests.services.daemon import HOST
from tests.services.errors import ServiceError
from tests.services.sparql import SparqlServer


class Oxigraph(SparqlServer):
    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.daemon.port}/query"

    @property
    def update_url(self) -> str:
        return f"http://{HOST}:{self.daemon.port}/update"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        program = shutil.which("oxigraph", path=sysconfig.get_path("scripts"))
        if not program:
            raise ServiceError("oxigraph is not installed. It comes with kgguard's dev extra.")
        options = [f"--location={self.folder / 'data'}", f"--bind={HOST}:{self.daemon.port}"]
        return [program, "serve", *options], {}

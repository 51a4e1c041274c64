"""What the SPARQL servers have in common."""

from abc import abstractmethod
from base64 import b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from tests.services.errors import ServiceError
from tests.services.server import Server

ANSWER_SECONDS = 10


class SparqlServer(Server):
    """`url` takes queries, and `update_url` updates."""

    auth: tuple[str, str] | None = None

    @property
    @abstractmethod
    def update_url(self) -> str:
        """The address for updates, whether or not the server is running."""

    def ready(self) -> bool:
        address = urlsplit(self.url)
        headers = {"Content-Type": "application/sparql-query"}
        if self.auth:
            headers["Authorization"] = "Basic " + b64encode(":".join(self.auth).encode()).decode()
        try:
            with closing(HTTPConnection(address.netloc, timeout=ANSWER_SECONDS)) as connection:
                connection.request("POST", address.path, "ASK {}", headers)
                status = connection.getresponse().status
        except (OSError, HTTPException):
            return False
        # A short query timeout can end even this query.
        if status not in (HTTPStatus.OK, HTTPStatus.SERVICE_UNAVAILABLE):
            raise ServiceError(f"The server at {self.url} refused a client with HTTP {status}.")
        return True

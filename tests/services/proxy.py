"""A proxy on the loopback interface that puts faults between kgguard and a real SPARQL server."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

from tests.services.daemon import HOST


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    server: str
    path: str
    headers: dict[str, str]  # with names in lower case
    text: str

    @property
    def is_update(self) -> bool:
        return "update" in self.headers["content-type"]

    @property
    def wants_tsv(self) -> bool:
        return "tab-separated" in self.headers["accept"]

    def forward(self) -> Reply:
        """The real server's reply. It gets no query string."""
        headers = {name: self.headers[name] for name in ("content-type", "accept")}
        with closing(HTTPConnection(self.server)) as connection:
            connection.request("POST", urlsplit(self.path).path, self.text.encode(), headers)
            reply = connection.getresponse()
            kind = {"Content-Type": reply.getheader("Content-Type", "")}
            return Reply(reply.status, reply.read(), kind)


Fault = Callable[[Request], Reply | None]
"""Answers in the server's place. None closes the connection with no reply."""


def capping(most: int) -> Fault:
    """Gives only the first rows of each result, and does not say so."""

    def answer(request: Request) -> Reply:
        reply = request.forward()
        if request.is_update or reply.status != 200:
            return reply
        if request.wants_tsv:
            return replace(reply, body=b"".join(reply.body.splitlines(True)[: most + 1]))
        result = json.loads(reply.body)
        if "results" in result:
            del result["results"]["bindings"][most:]
        return replace(reply, body=json.dumps(result).encode())

    return answer


@dataclass
class Proxy:
    url: str = ""
    fault: Fault = Request.forward
    requests: list[Request] = field(default_factory=list)


@contextmanager
def proxying(url: str) -> Iterator[Proxy]:
    real, proxy = urlsplit(url), Proxy()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            text = self.rfile.read(int(self.headers["Content-Length"])).decode()
            headers = {name.lower(): value for name, value in self.headers.items()}
            proxy.requests.append(request := Request(real.netloc, self.path, headers, text))
            if reply := proxy.fault(request):
                with suppress(OSError):  # the client may have been killed
                    self.send_response(reply.status)
                    for name, value in reply.headers.items():
                        self.send_header(name, value)
                    self.end_headers()  # with no length, so that a cut body looks whole
                    self.wfile.write(reply.body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        proxy.url = real._replace(netloc=f"{HOST}:{server.server_port}").geturl()
        try:
            yield proxy
        finally:
            server.shutdown()

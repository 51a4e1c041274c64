"""Who may ask, and how much they may send. A request is refused before its body is read."""

from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgguard.errors import ConfigError

LARGEST_BODY = 16 << 20
"""Bytes: some 100,000 claims."""

SHORTEST_TOKEN = 16

OPEN = ("/", "/health", "/openapi.json")
"""These say nothing about the graph, and need no token."""

_TOO_LARGE = f"a body has at most {LARGEST_BODY >> 20} MiB; send the claims in several requests"


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def require_token(host: str, token: str | None) -> None:
    """Refuse to listen where others can connect, unless they must know a secret."""
    advice = 'make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
    if not token and not is_loopback(host):
        raise ConfigError(f"to listen on {host or 'every address'}, set KGGUARD_TOKEN; {advice}")
    if token and not (len(token) >= SHORTEST_TOKEN and all("!" <= each <= "~" for each in token)):
        raise ConfigError(
            f"KGGUARD_TOKEN needs {SHORTEST_TOKEN} ASCII characters or more, and no space; {advice}"
        )


def refusal(status: int, cause: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": cause}, status, headers)


class Gate:
    """It sets no cookie and allows no other origin, so another site's page can neither read an
    answer nor borrow a login."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:  # a chunked body states no length
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def sealing(message: Message) -> None:
            if message["type"] == "http.response.start":
                sealed = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *sealed]
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        problem = self._problem(scope["method"], scope["path"], Headers(scope=scope))
        await (refusal(*problem) if problem else self._app)(scope, counting, sealing)
        return None

    def _problem(self, method: str, path: str, headers: Headers) -> tuple[int, str] | None:
        if not self._token:
            # Another site can point a name of its own at this machine, and is then of one origin.
            if not is_loopback(_host_of(headers)):
                return 403, "without KGGUARD_TOKEN, the server answers only as localhost"
        elif path not in OPEN:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = compare_digest(given.strip().encode(), self._token.encode())
            if not (right and scheme.lower() == "bearer"):
                return 401, "send the server's KGGUARD_TOKEN, as Authorization: Bearer TOKEN"
        if method != "POST":
            return None
        if _is_from_another_site(headers):
            return 403, "another site's page may not write here"
        length = headers.get("content-length", "")
        return (413, _TOO_LARGE) if length.isdigit() and int(length) > LARGEST_BODY else None


def _host_of(headers: Headers) -> str:
    try:
        return urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers send the first header only to secure origins and to loopback. Programs send none."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")

"""The application, and the loop that serves it."""

import socket
from collections.abc import Callable
from importlib.metadata import version
from threading import Event

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.exceptions import HTTPException

from kgguard.errors import (
    ConfigError,
    KgguardError,
    StoreError,
    TooManyRemovalsError,
    UnreachableError,
)
from kgguard.guard.guard import Guard
from kgguard.server import api
from kgguard.server.access import Gate, refusal, require_token
from kgguard.server.metrics import StoreCollector, Timing
from kgguard.stores.protocol import OvertakenError
from kgguard.web.review import review_page

_STATUSES = (
    (UnreachableError | OvertakenError, 503),
    (StoreError, 502),
    (TooManyRemovalsError, 409),
)


def make_app(guard: Guard, token: str | None = None) -> FastAPI:
    """An ASGI application. Without a token it answers only requests to localhost."""
    app = FastAPI(
        title="kgguard",
        version=version("kgguard"),
        docs_url=None,  # these two load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    registry, (page, policy) = CollectorRegistry(), review_page()
    registry.register(StoreCollector(guard))
    app.include_router(api.writing(guard))
    app.include_router(api.reading(guard))

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    def review() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    for kind in (KgguardError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Gate, token=token)
    app.add_middleware(Timing, registry=registry)
    if token:
        described = app.openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
    return app


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        answer = refusal(error.status_code, error.detail)
        answer.headers.update(error.headers or {})
        return answer
    if isinstance(error, RequestValidationError):
        status, cause = _invalid(request, error)
    else:
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 422)
        cause = str(error).replace("repeat it with --yes", 'repeat it with "yes": true')
    return refusal(status, cause.encode(errors="replace").decode())


def _invalid(request: Request, error: RequestValidationError) -> tuple[int, str]:
    first = error.errors()[0]
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        return 400, "send JSON, with Content-Type: application/json"
    if first["type"] == "json_invalid":
        return 400, f"the body is not JSON at character {first['loc'][-1]}: {first['ctx']['error']}"
    place = ".".join(map(str, first["loc"][1:4])) or "the body"
    return 422, f"{place[:200]}: {first['msg']}"


class _Server(uvicorn.Server):
    stop: Event

    async def on_tick(self, counter: int) -> bool:
        return self.stop.is_set() or await super().on_tick(counter)


def serve(
    guard: Guard,
    host: str,
    port: int,
    token: str | None,
    stop: Event,
    on_ready: Callable[[str], object],
) -> None:
    """Until `stop` is set. Requests in hand are finished. `on_ready` is given the URL."""
    require_token(host, token)
    app, six = make_app(guard, token), ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if six else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise ConfigError(f"cannot listen on {host} port {port}: {error}") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
        server = _Server(uvicorn.Config(app, log_level="warning", server_header=False, ws="none"))
        server.stop = stop
        on_ready(f"http://{f'[{host}]' if six else host}:{listener.getsockname()[1]}")
        server.run([listener])

"""The HTTP API: each route is one call of `Guard`."""

from dataclasses import replace
from types import GenericAlias
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Response
from msgspec import Raw, json

from kgguard.errors import StoreError
from kgguard.formats.files import read_input
from kgguard.formats.input import Input
from kgguard.guard.disputes import MOST_DISPUTES
from kgguard.guard.guard import Guard
from kgguard.guard.runs import Outcome
from kgguard.server import shapes
from kgguard.server.access import refusal

MOST_ROWS = 10_000

Limit = Annotated[int, Query(ge=1, le=MOST_ROWS)]
Offset = Annotated[int, Query(ge=0, le=2**31)]

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": shapes.Refusal, "description": meaning}
    for status, meaning in {
        400: "The body is not JSON.",
        401: "The token is missing or wrong.",
        403: "The request comes from another site.",
        409: "The run would remove too much. Repeat it with `yes` if that is right.",
        413: "The body is too large.",
        422: "Bad input.",
        502: "The store refused.",
        503: "The store does not answer now.",
    }.items()
}


def _answer(content: object) -> Response:
    """Without FastAPI's second pass over it, which would cost as much as the ingest."""
    data = content.write_json() if isinstance(content, pl.DataFrame) else json.encode(content)
    return Response(data, media_type="application/json")


def _many(row: type) -> Any:
    return GenericAlias(list, row)


def writing(guard: Guard) -> APIRouter:
    routes = APIRouter(responses=_REFUSALS)

    @routes.post("/ingest", response_model=shapes.Ingested)
    def ingest(body: shapes.Claims) -> Response:
        """Decide claims, and write those that stand. The answer has their fates, in order."""
        done = guard.ingest(_as_input(guard, body.claims), yes=body.yes)
        fates = done.claims.select(*shapes.Fate.model_fields).write_json()
        return _answer(done.as_json() | {"claims": Raw(fates), "notes": done.notes})

    @routes.post("/decide", response_model=shapes.Outcome)
    def decide(body: shapes.Answers) -> Response:
        """Record people's answers. They outrank every signal and every rule."""
        done = guard.decide(body.answers, yes=body.yes) if body.answers else Outcome()
        return _answer(done.as_json())

    @routes.post("/undo", response_model=shapes.Outcome)
    def undo(body: shapes.Undo) -> Response:
        """Take a run back."""
        return _answer(guard.undo(body.run).as_json())

    return routes


def _as_input(guard: Guard, claims: list[shapes.Claim]) -> Input:
    """The API has its own names for a claim's parts, whatever `[columns]` calls those of files."""
    config = replace(guard.keeper.config_for_files(), columns={})
    return replace(read_input(claims, config, 1), name="HTTP")


def reading(guard: Guard) -> APIRouter:
    routes = APIRouter(responses=_REFUSALS)

    @routes.get("/facts", response_model=_many(shapes.Fact))
    def facts(
        subject: str,
        at: Annotated[str | None, Query(description="Only what may have held then.")] = None,
        known_at: Annotated[str | None, Query(description="As it was decided then.")] = None,
    ) -> Response:
        """A subject's facts, with their statuses."""
        return _answer(guard.facts(subject, at=at, known_at=known_at))

    @routes.get("/why", response_model=_many(shapes.Explanation))
    def why(subject: str, predicate: str | None = None, object: str | None = None) -> Response:
        """Each matching fact's decision, with its rules, rivals, claims, signals and history."""
        return _answer(guard.why(subject, predicate, object))

    @routes.get("/disputes", response_model=_many(shapes.Disputed))
    def disputes(
        search: Annotated[str, Query(description="Words of the subject or predicate.")] = "",
        limit: Annotated[int, Query(ge=1, le=MOST_DISPUTES)] = 100,
    ) -> Response:
        """The disputes whose answers would teach most, with a row for each of their facts."""
        return _answer(guard.disputes(search, limit=limit))

    @routes.get("/sources", response_model=_many(shapes.Source))
    def sources(limit: Limit = 1000, offset: Offset = 0) -> Response:
        """Trust, and how claims have fared; the largest source first. It reads the whole ledger."""
        return _answer(guard.sources().slice(offset, limit))

    @routes.get("/runs", response_model=_many(shapes.Run))
    def runs(limit: Limit = 100, before: int | None = None) -> Response:
        """The runs that changed something, the newest first."""
        return _answer(guard.runs(last=limit, before=before)[::-1])

    @routes.get("/status", response_model=shapes.Status)
    def status() -> Response:
        """The store's counts, and how far `watch` is behind."""
        return _answer(guard.status())

    @routes.get("/health", response_model=shapes.Health, openapi_extra={"security": []})
    def health() -> Response:
        """Whether the store answers. It needs no token, and so does not say why not."""
        try:
            guard.keeper.layout()
        except StoreError:
            return refusal(503, "the store does not answer")
        return _answer({"ok": True})

    return routes

"""The bodies of requests and answers. Those of answers are derived from the library's own."""

from typing import Annotated, Any, Literal, NotRequired, get_type_hints

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, create_model, with_config
from typing_extensions import TypedDict

from kgguard.guard import disputes, overview, views
from kgguard.guard.runs import Outcome as RunOutcome

_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

Name = Annotated[str, Field(min_length=1)]
Object = Annotated[str | int | float | bool, Field(examples=["Oslo"])]
Time = Annotated[str | int | None, Field(examples=["2021-06-30"])]
Yes = Annotated[bool, Field(description="Go on even if it removes over 5% of a predicate.")]


@with_config(_STRICT)
class Statement(TypedDict):
    subject: Annotated[Name, Field(examples=["Ana"])]
    predicate: Annotated[Name, Field(examples=["livesIn"])]
    valid_from: NotRequired[Time]
    valid_to: NotRequired[Time]


class Claim(Statement):
    object: Object
    source: NotRequired[str | None]
    confidence: NotRequired[Annotated[float, Field(ge=0, le=1)] | None]
    observed_at: NotRequired[Time]
    evidence: NotRequired[str | None]


class Answer(Statement):
    """It names a fact by its id, or by its object and any dates that matter."""

    fact: NotRequired[Name]
    object: NotRequired[Object]
    label: Annotated[Literal[0, 1] | bool, Field(description="1 if it is true, 0 if false.")]


class Claims(BaseModel):
    model_config = _STRICT
    claims: list[Claim]
    yes: Yes = False


class Answers(BaseModel):
    model_config = _STRICT
    answers: list[Answer]
    yes: Yes = False


class Undo(BaseModel):
    model_config = _STRICT
    run: int


class Refusal(BaseModel):
    error: str = Field(description="One line that names the cause.")


class Health(BaseModel):
    ok: bool


def _like(name: str, typed: type, **more: Any) -> type[BaseModel]:
    fields: dict[str, Any] = get_type_hints(typed) | more
    return create_model(name, **fields)


def _row(name: str, schema: pl.Schema) -> type[BaseModel]:
    fields: dict[str, Any] = {column: kind.to_python() | None for column, kind in schema.items()}
    return create_model(name, **fields)


class Fate(BaseModel):
    status: str
    confidence: float | None
    reason: str


Outcome = _like("Outcome", RunOutcome, skipped=list[list[str]])
Ingested = create_model("Ingested", __base__=Outcome, claims=list[Fate], notes=list[str])
Explanation = _like("Explanation", views.StoredExplanation)
Status = _like("Status", overview.Status)
Run = _like("Run", overview.PastRun)
Fact = _row("Fact", views.STORED_FACTS)
Disputed = _row("Disputed", disputes.DISPUTED)
Source = _row("Source", overview.SOURCES)

"""Pages: all that the ledger knows about one slot.

They are stored as JSON arrays in field order, so a new field goes last and has a default.
Times are microseconds since 1970.
"""

from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from kgguard.opinions import Opinion
from kgguard.statements import Form, Mark, Said

MERGED = "merged"
"""The status of a fact that a more specific one has taken in. Only its history is shown."""

GONE = ("withdrawn", MERGED)


class Moment(NamedTuple):
    """When a transaction happens, and the run that it is part of."""

    run: int
    at: int


class Entry(Struct, array_like=True, gc=False):
    """A claim. Entries are never removed or reordered, as others refer to them by position."""

    said: Said
    seen: int  # first seen, or reinstated
    runs: tuple[int, ...] = ()  # those that ingested it; none if it was only found in the graph
    last_seen: int = 0
    withdrawn: int = 0  # when
    form: Form | None = None  # how an extractor would have written it, and with what else on it
    properties: dict[str, Any] | None = None


class Step(NamedTuple):
    """How a statement stood before a run changed it."""

    run: int
    out: bool
    mark: Mark | None


class Held(Struct, array_like=True, gc=False):
    """A statement that the graph holds or held."""

    handle: str
    said: Said
    entries: tuple[int, ...]  # the claims that it makes; for kgguard's own, the one that it shows
    mark: Mark | None = None
    own: int = 0  # the run in which kgguard wrote it; 0 if someone else did
    form: Form = "edge"
    state: Literal["in", "out", "gone"] = "in"  # what is out may come back
    kept: str = ""
    trail: tuple[Step, ...] = ()
    also: tuple[str, ...] = ()


class Decided(Struct, frozen=True, array_like=True, gc=False):
    """A decision."""

    run: int
    at: int
    status: str
    confidence: float
    valid_from: str | None = None
    valid_to: str | None = None
    best: bool = True
    reason: str = ""  # empty for a fact in no conflict


class Record(Struct, array_like=True, gc=False):
    """A fact, with its decisions. One with claims under two names of a subject is on both pages."""

    id: str
    object: str
    entries: tuple[int, ...]  # the claims of this very value, the most specific first
    now: Decided
    signals: dict[str, float]
    model: str = ""
    value: str | None = None  # where it is not the object
    vaguer: tuple[int, ...] = ()
    past: tuple[Decided, ...] = ()
    rules: tuple[str, ...] = ()
    rivals: tuple[tuple[str, str, str], ...] = ()  # slot and id
    by: str | None = None
    stated: tuple[str | None, str | None] | None = None
    entity: str | None = None  # where the page's subject is another name for it
    language: str | None = None
    case: str | None = None  # if it would be disputed without a judge


class Reply(Struct, frozen=True, array_like=True, gc=False):
    """A person's answer."""

    said: Said
    true: bool
    run: int
    at: int


class Page(Struct, array_like=True, gc=False):
    entries: list[Entry]
    statements: list[Held]
    facts: list[Record]
    born: int  # the run that started it
    edited: int = 0  # the last run that found another writer's edit
    on_hold: bool = False  # a run was undone here, so decisions are not carried out
    replies: tuple[Reply, ...] = ()
    tags: tuple[str, ...] = ()
    opinions: tuple[Opinion, ...] = ()


encode_page = json.Encoder().encode
decode_page = json.Decoder(Page).decode

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def timestamp(at: int) -> str:
    """A time of the ledger in ISO 8601."""
    return (_EPOCH + timedelta(microseconds=at)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

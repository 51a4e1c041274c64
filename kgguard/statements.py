"""Statements: what a store's graph holds, and the edits that kgguard makes to it."""

from typing import Any, Literal

from msgspec import Struct

Slot = tuple[str, str]
"""A subject, as the store names it, and a predicate."""

LONGEST_NAME = 1000
"""Characters in a subject or a predicate. Neo4j indexes nothing over 8 kB."""

LARGEST_SLOT = 100_000
"""Claims that may be ingested into one slot. Its page is read and written whole."""

Form = Literal["edge", "property", "member", "triple"]
"""An edge, a row or a reified triple has room for dates. A node's property, a member of its list
and a plain triple have none."""

ON_NODES = ("property", "member")


class Said(Struct, frozen=True, array_like=True, gc=False):
    """A claim, less its slot. The fields are those of `kgguard.claims.SCHEMA`."""

    object: str
    source: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None
    confidence: float | None = None
    observed_at: str | None = None
    evidence: str | None = None
    datatype: str | None = None
    language: str | None = None
    spelled: str | None = None


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """What kgguard writes on a statement."""

    status: str
    confidence: float = 0.0
    fact: str = ""
    start: str | None = None  # these two are inferred, and stand in place of what was said
    end: str | None = None


DISPUTED = Mark("disputed")
"""The only mark that a property can have."""


class Statement(Struct, gc=False):
    """A relationship, a row, a triple or a property value, as its writer stated it."""

    handle: str  # it lasts through edits in place, and may be used again after a deletion
    said: Said
    mark: Mark | None = None
    form: Form = "edge"
    also: tuple[str, ...] = ()  # further sources
    place: Any = None  # what the store needs to find it again in the same transaction
    unmarked: bool = False  # only the ledger has its mark, and its handle changes with any edit
    frozen: bool = False  # the store cannot edit it, so its slot is decided and not written


class Remove(Struct, gc=False):
    """Move a statement, whole, from the graph into the ledger."""

    slot: Slot
    statement: Statement
    copies: list[str]  # kept earlier; one that is equal in every way is used again
    kept: str = ""  # set by the store: the name under which it is kept


class Change(Struct, gc=False):
    """Make a statement say and show something else. Its object stays."""

    slot: Slot
    statement: Statement
    said: Said
    mark: Mark | None

    @property
    def shows(self) -> bool:
        """Whether the graph changes. Of its mark, an unmarked statement shows only the dates."""
        old = self.statement
        if not old.unmarked or self.said != old.said:
            return True
        before, after = ((m.start, m.end) if m else (None, None) for m in (old.mark, self.mark))
        return before != after


class Add(Struct, gc=False):
    """Write a new statement, or bring back one that was kept."""

    slot: Slot
    said: Said
    mark: Mark | None
    form: Form  # of a new one, only a wish: the store sets the form that it used
    kept: str = ""
    handle: str = ""  # set by the store
    properties: dict[str, Any] | None = None  # further ones, of a new edge


class Edits(Struct):
    """Carried out in this order."""

    removals: list[Remove] = []
    changes: list[Change] = []
    additions: list[Add] = []

    def __len__(self) -> int:
        return len(self.removals) + len(self.changes) + len(self.additions)

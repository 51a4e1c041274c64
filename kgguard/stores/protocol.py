"""What kgguard needs from a store."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import polars as pl

from kgguard.config import Config
from kgguard.errors import StoreError
from kgguard.ledger.pages import Page
from kgguard.statements import Edits, Said, Slot, Statement


class OvertakenError(StoreError):
    """Another writer got in the way. The transaction wrote nothing, and can be tried again."""


class Naming(NamedTuple):
    """How a transaction names the nodes that their keys do not, until it writes those names."""

    salt: int = 0  # goes into such a name, as the node's internal id may have been another's
    nodes: Mapping[str, str] = {}  # the names that an earlier reading gave, with their nodes


@dataclass(frozen=True)
class Layout:
    """How a graph is read as claims."""

    config: Config
    former: frozenset[str] = frozenset()  # such properties stay claims: earlier rules named them
    naming: Naming = field(default_factory=Naming)
    rdf: bool = False  # `Store.rdf`
    _read: dict[str, bool] = field(default_factory=dict, init=False)

    def reads(self, name: str) -> bool:
        """Whether a node's property of this name is a claim."""
        if name not in self._read:
            ruled = name in self.former or self.config.mentions(name)
            self._read[name] = ruled and not name.startswith("kgguard_")
        return self._read[name]


class Saved(NamedTuple):
    """A page to write."""

    slot: Slot
    page: Page
    data: bytes
    new: bool
    tagged: Collection[str] = ()  # the tags that it gains, and those that it loses
    untagged: Collection[str] = ()


@dataclass
class News:
    """What other writers have touched."""

    events: int = 0
    slots: set[Slot] = field(default_factory=set)
    written: dict[str, int] = field(default_factory=dict)  # when each handle appeared, in µs
    claims: Mapping[Slot, list[Said]] = field(default_factory=dict)  # handed in, to be ingested


@dataclass
class Snapshot:
    """Statements read in bulk, with no lock."""

    statements: dict[Slot, list[Statement]]
    naming: Naming = field(default_factory=Naming)
    entities: Collection[str] | None = None  # all of them, if they exist apart from statements
    predicates: Collection[str] = ()  # if it is not the whole graph: all that the graph has
    unread: int = 0  # and how many statements were left out
    triples: pl.DataFrame | None = (
        None  # further claims, with no dates: too many to make objects of
    )


class Finding(NamedTuple):
    """One line of `doctor`."""

    ok: bool
    text: str
    remedy: str = ""


class Transaction(Protocol):
    """Writing transactions take turns, and each is written whole or not at all."""

    layout: Layout  # set before the graph is used

    def get(self, key: str) -> bytes | None:
        """A ledger item that is not a page."""

    def items(self, prefix: str) -> list[tuple[str, bytes]]:
        """The items whose keys start so, in order."""

    def put(self, items: Mapping[str, bytes]) -> None:
        """Write items."""

    def pages(self, slots: Collection[Slot]) -> dict[Slot, bytes]:
        """The pages of those slots that have one."""

    def save(self, pages: Sequence[Saved]) -> None:
        """Write pages and their tags."""

    def tagged(self, tags: Collection[str]) -> set[Slot]:
        """The slots whose pages have any of the tags."""

    def subject_pages(self, subjects: Collection[str]) -> dict[Slot, bytes]:
        """All the pages of some subjects."""

    def slots_of(self, subjects: Collection[str]) -> set[Slot]:
        """The subjects' slots, in the graph or in the ledger."""

    def entities(self, names: Collection[str]) -> dict[str, str]:
        """The store's own name for each name that is not it. A name of several is an error."""

    def labelled(self, label: str) -> list[str]:
        """The subjects that people know by this text, though it is not their name."""

    def labels(self, entities: Collection[str]) -> dict[str, str]:
        """The texts that people know entities by, where those are not claims."""

    def absent(self, entities: Collection[str]) -> set[str]:
        """Those that the graph lacks, if it has entities apart from its statements."""

    def statements(self, slots: Collection[Slot]) -> dict[Slot, list[Statement]]:
        """What the graph holds for those slots that have anything."""

    def pointing_at(self, values: Collection[tuple[str, str]]) -> set[Slot]:
        """Slots that may hold these predicates and objects without the ledger's knowing yet."""

    def count(self, predicate: str) -> int:
        """How many statements of the predicate the graph holds."""

    def edit(self, edits: Edits) -> None:
        """Edit the graph. A statement that changed since it was read is an `OvertakenError`."""

    def news(self, most: int) -> News:
        """About so many changes, the oldest first. A writing transaction takes them out."""

    def slots_at(self, places: Sequence[str]) -> set[Slot]:
        """The slots of some of `Store.places`."""

    def naming(self) -> Naming:
        """What a later transaction needs to find the slots that this one has."""

    def traces(self) -> dict[str, list[str]]:
        """The entities that this transaction `made` or `named`."""

    def remove_traces(self, traces: Mapping[str, list[str]]) -> None:
        """Take back those names, and delete those of the entities made that nothing uses."""

    def erase(self, entity: str, slots: Mapping[Slot, Page], kept: Collection[str]) -> bool:
        """Destroy an entity with its statements, the pages of some slots, and kept statements.

        True if the graph had the entity.
        """


class Store(Protocol):
    """A graph with its ledger. Driver errors leave it as `StoreError`, with no secret in them."""

    name: str  # its address, with no credentials
    rdf: bool  # its names are IRIs, which a prefix may shorten

    def writing(self) -> AbstractContextManager[None]:
        """Held for a whole run. A store that can have only one writer refuses a second here."""

    def transaction(self, *, write: bool) -> AbstractContextManager[Transaction]:
        """A reading one changes nothing, and needs nothing installed."""

    def snapshot(self, layout: Layout) -> Snapshot:
        """The whole graph."""

    def suspects(self, layout: Layout) -> Snapshot:
        """Enough of the graph to find all its conflicts. It may be too much, never too little."""

    def all_pages(self) -> Iterator[tuple[Slot, bytes]]:
        """The whole ledger. Transactions may run between its items."""

    def places(self) -> Iterator[str]:
        """Each subject, named as the store finds it fastest. Transactions may run between."""

    def waiting(self) -> int:
        """How many events the outbox holds. It is quick, and takes no lock."""

    def listening(self) -> bool:
        """Whether other writers' changes reach the outbox."""

    def install(self, layout: Layout) -> None:
        """Create the indexes and the trigger. It is safe to repeat."""

    def uninstall(self) -> None:
        """Remove the trigger, the outbox and kgguard's indexes. Graph and ledger stay."""

    def examine(self, layout: Layout) -> list[Finding]:
        """What works, and what is missing."""

    def close(self) -> None:
        """Release the connection."""

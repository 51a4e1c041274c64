"""What kgguard installs in Neo4j: indexes and the trigger."""

import re
import time
from collections.abc import Iterable
from hashlib import blake2b

from kgguard.cypher import query
from kgguard.errors import StoreError, UnreachableError
from kgguard.stores.neo4j.connection import Connection
from kgguard.stores.protocol import Finding

Pair = tuple[str, str]
"""A label and a property."""

_OLDEST = (5, 26)
_ITEMS = ("KgguardItem", "key")
_LEDGER = (
    _ITEMS,
    ("KgguardSlot", "subject"),
    ("KgguardTag", "tag"),
    ("KgguardTag", "entry"),
    ("KgguardKept", "kgguard_kept"),
    ("KgguardEvent", "at"),
)
_REFRESH = 150  # seconds; APOC reads its triggers again every 60 by default
_NO_APOC = (
    "add APOC Core to the server's plugins, set apoc.trigger.enabled=true in apoc.conf, restart, "
    "and run kgguard install; until then kgguard watch finds changes by scanning"
)


def _index_name(label: str, key: str) -> str:
    return "kgguard_" + blake2b(f"{label}\0{key}".encode(), digest_size=6).hexdigest()


class Plugin:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._indexed: set[Pair] = set()
        self._unique: set[Pair] = set()
        self._server: tuple[str, str] | None = None

    def server(self) -> tuple[str, str]:
        """Its version and the database's name. A version too old to be used is an error."""
        if not self._server:
            [(version, database)] = self._connection.stream(query("plugin/server"))
            if tuple(map(int, version.partition("-")[0].split(".")[:2])) < _OLDEST:
                raise StoreError(
                    f"Neo4j at {self._connection.name} is {version}; kgguard needs 5.26 or later"
                )
            self._server = version, database
        return self._server

    def _indexes(self) -> dict[Pair, tuple[str, str]]:
        rows = self._connection.stream(query("plugin/indexes"))
        return {(label, key): (name, state) for name, label, key, state in rows}

    def index(self, pairs: Iterable[Pair] = ()) -> None:
        """Create the ledger's indexes and these. No transaction of this thread may be open."""
        wanted = {*_LEDGER, *(pair for pair in pairs if pair[0])}
        if wanted <= self._indexed:
            return
        missing = sorted(wanted - self._indexes().keys())
        for label, key in missing:
            index = query("plugin/create_index", name=_index_name(label, key), Label=label, key=key)
            text = query("plugin/create_constraint") if (label, key) == _ITEMS else index
            try:
                self._connection.command(text)
            except StoreError:
                if (label, key) not in self._indexes():  # else another worker was first
                    raise
        for pair, (name, state) in self._indexes().items() if missing else ():
            if pair in missing and state == "POPULATING":
                self._connection.command(query("plugin/await_index"), name=name)
        self._indexed |= wanted

    def require_unique(self, label: str, key: str) -> None:
        """Neo4j refuses a constraint beside an index on the same pair, so ours makes way."""
        if (label, key) not in self._unique:
            name, _ = self._indexes().get((label, key), (None, ""))
            if name == _index_name(label, key):
                self._connection.command(query("plugin/drop_index", name=name))
                self._indexed.discard((label, key))
            if name in (None, _index_name(label, key)):
                self._connection.command(query("plugin/require_unique", Label=label, key=key))
            self._unique.add((label, key))

    def _trigger(self, *, managing: bool = True) -> list[list[object]] | None:
        """The active trigger's statement and keys, if any. None if the server has no triggers."""
        try:
            [(found,)] = self._connection.stream(query("plugin/active_trigger"))
        except UnreachableError:
            raise
        except StoreError as error:
            if managing and str(getattr(error.__cause__, "code", "")).endswith("Forbidden"):
                raise StoreError(f"{error}; only an admin may manage triggers") from error
            return None
        # Later releases of APOC put the language's version before the statement.
        return [[re.sub(r"^CYPHER \d+\s+", "", statement), keys] for statement, keys in found]

    def listening(self) -> bool:
        self.server()
        return bool(self._trigger(managing=False))

    def install_trigger(self, keys: tuple[str, ...]) -> None:
        """Returns once writes are noted. Without APOC it does nothing."""
        statement, (_, database) = query("plugin/trigger"), self.server()
        if self._trigger() not in (None, wanted := [[statement, list(keys)]]):
            self._connection.command(query("plugin/create_event_keys"))
            install = query("plugin/install_trigger")
            self._connection.command(
                install, on="system", database=database, statement=statement, keys=keys
            )
            self._wait_for(wanted)

    def uninstall(self) -> None:
        _, database = self.server()
        if self._trigger() is not None:
            self._connection.command(query("plugin/drop_trigger"), on="system", database=database)
            self._wait_for([])
        self._connection.command(query("plugin/empty_outbox"))
        self._connection.command(query("plugin/drop_constraint"))
        for pair, (name, _) in self._indexes().items():
            if name == _index_name(*pair):
                self._connection.command(query("plugin/drop_index", name=name))
        self._indexed = set()

    def _wait_for(self, trigger: object) -> None:
        deadline = time.monotonic() + _REFRESH
        while self._trigger() != trigger:
            if time.monotonic() > deadline:
                raise StoreError(
                    f"APOC has not taken up the change after {_REFRESH} s; "
                    "see apoc.trigger.refresh, and run this command again later"
                )
            time.sleep(0.1)

    def examine(self, keys: tuple[str, ...], pairs: set[Pair]) -> list[Finding]:
        version, database = self.server()
        indexes, install = self._indexes(), "run kgguard install"
        found = [Finding(True, f"Neo4j {version} answers, with the database {database}")]
        for label, key in (*_LEDGER, *sorted(pairs)):
            name, state = indexes.get((label, key), ("", "missing"))
            if not label:
                slow = f"nodes with no label are found by {key} only by reading every node"
                found.append(Finding(False, slow, "give them a label"))
            elif state != "ONLINE":
                remedy = {"missing": install, "POPULATING": "wait"}.get(
                    state, f"run DROP INDEX {name}, see the server's log, and {install}"
                )
                found.append(
                    Finding(False, f"the index on {label}.{key} is {state.lower()}", remedy)
                )
        if len(found) == 1:
            found.append(Finding(True, "the indexes are online"))
        try:
            trigger = self._trigger()
        except StoreError as error:
            return [*found, Finding(False, "the trigger cannot be seen", str(error))]
        if trigger is None:
            found.append(Finding(False, "the server has no APOC triggers", _NO_APOC))
        elif trigger == [[query("plugin/trigger"), list(keys)]]:
            found.append(Finding(True, "the trigger notes what others write"))
        else:
            state = "out of date" if trigger else "missing"
            found.append(Finding(False, f"the trigger is {state}", install))
        return found

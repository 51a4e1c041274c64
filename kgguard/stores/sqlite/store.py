"""The embedded store. The methods are those of `protocol.Store`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from threading import RLock
from typing import Any

from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.paths import legible
from kgguard.statements import Slot
from kgguard.stores.protocol import Finding, Layout, Snapshot
from kgguard.stores.sqlite import schema
from kgguard.stores.sqlite.transaction import (
    ROWS,
    SqliteTransaction,
    cell_reader,
    decoded,
    read_rows,
)

_WAIT = 60  # seconds, for another writer
_AT_ONCE = 2000  # rows
_CAUSES = {
    "SQLITE_READONLY_DIRECTORY": "its folder is read-only, and SQLite needs a file there even to "
    "read; copy the store to a folder that you can write",
    "SQLITE_IOERR_WRITE": "a write failed, and the disk may be full; make room, and repeat this",
    "SQLITE_CANTOPEN": "cannot open it; check that it is a file in a folder that you can write",
}


class SqliteStore:
    """Threads may share it, and take turns."""

    rdf = False

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.name = legible(self._path)
        self._connection: sqlite3.Connection | None = None
        self._turn = RLock()

    @contextmanager
    def _connected(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._turn:
                if self._connection or write or self._path.exists():
                    self._connection = self._connection or self._open(self._path)
                    yield self._connection
                else:
                    with closing(self._open(":memory:")) as empty:
                        yield empty
        except sqlite3.Error as error:
            kind = UnreachableError if _is_busy(error) else StoreError
            cause = _CAUSES.get(getattr(error, "sqlite_errorname", ""), error)
            raise kind(f"{self.name}: {cause}") from error

    def _open(self, path: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, _WAIT, isolation_level=None, check_same_thread=False)
        try:
            if _is_blank(connection):
                _make_tables(connection)
            if connection.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                raise StoreError(f"{self.name} is not a kgguard store")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA cache_size = -65536")  # KiB
        except BaseException:
            connection.close()
            raise
        return connection

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(query, values).fetchall()

    def writing(self) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[SqliteTransaction]:
        with self._connected(write=write) as connection:
            transaction = SqliteTransaction(connection, write=write)
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield transaction
            if transaction.erased:  # free pages and the log still hold what was deleted
                connection.execute("VACUUM")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def snapshot(self, layout: Layout) -> Snapshot:
        with self._connected() as connection:
            try:
                rows = connection.execute(f"{ROWS} ORDER BY id")
                return Snapshot(read_rows(rows, cell_reader(layout.config)))
            except sqlite3.OperationalError as error:
                for _, text, remedy in _garbled(connection):
                    raise StoreError(f"{self.name}: {text}; {remedy}") from error
                raise

    def suspects(self, layout: Layout) -> Snapshot:
        return self.snapshot(layout)

    def all_pages(self) -> Iterator[tuple[Slot, bytes]]:
        query = "SELECT * FROM kgguard_pages {} ORDER BY subject, predicate LIMIT ?"
        after = query.format("WHERE (subject, predicate) > (?, ?)")
        rows = self._rows(query.format(""), _AT_ONCE)
        while rows:
            yield from (((subject, predicate), page) for subject, predicate, page in rows)
            rows = self._rows(after, *rows[-1][:2], _AT_ONCE)

    def places(self) -> Iterator[str]:
        query = """SELECT CAST(subject AS BLOB) FROM graph WHERE subject {} CAST(? AS TEXT)
            GROUP BY subject ORDER BY subject LIMIT ?"""
        rows = self._rows(query.format(">="), "", _AT_ONCE)
        while rows:
            yield from (subject for (subject,) in decoded(rows))
            rows = self._rows(query.format(">"), rows[-1][0], _AT_ONCE)

    def waiting(self) -> int:
        ends = "(SELECT max(id) FROM kgguard_outbox) - (SELECT min(id) FROM kgguard_outbox)"
        return int(self._rows(f"SELECT coalesce({ends} + 1, 0)")[0][0])

    def listening(self) -> bool:
        names = {name for (name,) in self._rows("SELECT name FROM sqlite_master")}
        return names.issuperset(schema.TRIGGERS)

    def install(self, layout: Layout) -> None:
        with self._connected(write=True) as connection:
            for trigger in schema.TRIGGERS.values():
                connection.execute(trigger)

    def uninstall(self) -> None:
        with self._connected() as connection:
            for name in schema.TRIGGERS:
                connection.execute(f"DROP TRIGGER IF EXISTS {name}")
            connection.execute("DELETE FROM kgguard_outbox")

    def examine(self, layout: Layout) -> list[Finding]:
        [(state,)] = self._rows("PRAGMA quick_check(1)")
        with self._connected() as connection:
            garbled = _garbled(connection) if state == "ok" else []
        return [
            Finding(True, f"SQLite {sqlite3.sqlite_version} reads the file")
            if state == "ok"
            else Finding(False, f"the file is damaged: {state}", "restore it from a backup"),
            Finding(True, "the triggers note what others write")
            if self.listening()
            else Finding(False, "the triggers are missing", "run kgguard install"),
            *garbled,
        ]

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None


def _garbled(connection: sqlite3.Connection) -> list[Finding]:
    """The first row with text that is not UTF-8, which SQLite stores without a check."""
    with closing(connection.execute("SELECT id FROM graph ORDER BY id")) as numbers:
        for (number,) in numbers:
            try:
                connection.execute(f"{ROWS} WHERE id = ?", (number,)).fetchall()
            except sqlite3.OperationalError as error:
                if "UTF-8" not in str(error):
                    raise
                text = f"the row of graph with the id {number} has text that is not UTF-8"
                return [Finding(False, text, "correct or delete it")]
    return []


def _is_blank(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_master").fetchone()


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _use_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for another connection that is changing the mode too."""
    deadline = time.monotonic() + _WAIT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.Error as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _make_tables(connection: sqlite3.Connection) -> None:
    _use_log(connection)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if _is_blank(connection):  # another process may have got here first
            for statement in (*schema.TABLES, *schema.TRIGGERS.values()):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")

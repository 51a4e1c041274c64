"""The driver, with its errors turned into one line each."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from kgguard.errors import StoreError, UnreachableError
from kgguard.stores.protocol import OvertakenError

Ask = Callable[..., Any]
"""Runs a query with parameters. It gives the one value of a one-value answer, else all its rows."""

_URL = re.compile(r"([\w+]+://(?:\[[\w:.%]+]|[\w.-]*)(?::\d*)?)(/[^?#]*)?(?:[?#].*)?")
_METADATA = {"app": "kgguard"}  # the trigger leaves such transactions alone
_OVERTAKEN = ("DeadlockDetected", "EntityNotFound", "Outdated", "LockAcquisitionTimeout")

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its failures are raised here too


def require_same(now: object, read: object) -> None:
    """Neo4j is read-committed, so a query that writes returns what it found under its lock."""
    if now != read and repr(now) != repr(read):  # NaN is not equal to itself
        raise OvertakenError("another writer changed a statement")


def _server_of(url: str) -> str:
    """The scheme, host and port. Any other part of an address may be a secret."""
    parts = _URL.fullmatch(url)
    if not parts:
        raise StoreError("a Neo4j address is a scheme, a host and a port, as bolt://localhost:7687")
    server, path = parts.groups("")
    if path.strip("/"):
        raise StoreError(f"{server} takes no path; name the database in NEO4J_DATABASE")
    return server


class Connection:
    def __init__(self, url: str) -> None:
        self.name = _server_of(url)
        self._database = os.environ.get("NEO4J_DATABASE") or None
        url = url.partition("#")[0]  # the driver would repeat it in a warning
        password = os.environ.get("NEO4J_PASSWORD")
        try:
            self._driver = neo4j.GraphDatabase.driver(
                url,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=10,
                liveness_check_timeout=1,
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
                fetch_size=5000,
            )
        except (ValueError, exceptions.DriverError) as error:
            cause = str(error).replace(url, self.name)
            raise StoreError(f"{self.name} is not a usable address: {cause}") from None

    @contextmanager
    def _session(self, *, write: bool, database: str | None = None) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(
                database=database or self._database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session:
                yield session
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._translated(error) from error

    def _translated(self, error: Exception) -> StoreError:
        if isinstance(error, exceptions.IncompleteCommit):
            return UnreachableError(
                f"lost Neo4j at {self.name} during a commit, which may have been written; "
                "repeating the command doubles nothing"
            )
        if isinstance(error, exceptions.DriverError):
            return UnreachableError(f"cannot reach Neo4j at {self.name}; is it running there?")
        code = str(getattr(error, "code", ""))
        if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
            return StoreError(
                f"Neo4j at {self.name} refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"
            )
        text = f"Neo4j at {self.name}: " + str(getattr(error, "message", "")).partition("\n")[0]
        if code.endswith(_OVERTAKEN):
            return OvertakenError(text)
        passing = isinstance(error, exceptions.Neo4jError) and error.is_retryable()
        stopping = code.endswith(("Terminated", "LockClientStopped", "TransactionStartFailed"))
        return (UnreachableError if stopping or (passing and "Memory" not in code) else StoreError)(
            text
        )

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Ask]:
        with self._session(write=write) as session, session.begin_transaction(_METADATA) as running:

            def ask(query: str, /, **values: Any) -> Any:
                rows = running.run(query, values).values()  # type: ignore[arg-type, unused-ignore]
                return rows[0][0] if len(rows) == 1 and len(rows[0]) == 1 else rows

            yield ask

    def stream(self, query: str, /, **values: Any) -> Iterator[tuple[Any, ...]]:
        """The rows of a reading query, fetched as they are needed."""
        with self._session(write=False) as session:
            yield from map(tuple, session.run(neo4j.Query(query, _METADATA), values))

    def command(self, query: str, /, *, on: str | None = None, **values: Any) -> None:
        """Run what cannot share a transaction, such as a change of schema."""
        with self._session(write=True, database=on) as session:
            session.run(neo4j.Query(query, _METADATA), values).consume()

    def close(self) -> None:
        self._driver.close()

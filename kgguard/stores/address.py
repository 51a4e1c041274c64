"""From what the user names to a store. Each adapter is imported only if it is needed."""

import os
import re
from pathlib import Path

from kgguard.errors import StoreError
from kgguard.stores.protocol import Store

Address = str | os.PathLike[str]

_NEO4J = re.compile(r"(?:neo4j|bolt)(?:\+s|\+ssc)?://", re.IGNORECASE)
_URL = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_LOGIN = re.compile(r":[^/\\]*@|://.*@", re.DOTALL)  # in a URL, or in one that is mistyped
_SUFFIXES = (".db", ".sqlite", ".sqlite3")


def is_store(name: object) -> bool:
    """Whether an input is a store, and not a file of claims."""
    if not isinstance(name, str | os.PathLike):
        return False
    text = os.fspath(name)
    return bool(_URL.match(text)) or text.lower().endswith(_SUFFIXES) or _has_login(text)


def is_endpoint(address: object) -> bool:
    """Whether it is the address of a SPARQL endpoint."""
    return isinstance(address, str) and address.lower().startswith(("http://", "https://"))


def _has_login(text: str) -> bool:
    return bool(_LOGIN.search(text)) and not Path(text).exists()


def _without_login(address: Address) -> str:
    """Messages, audits and file names repeat an address, so one with a secret is refused."""
    if _has_login(text := os.fspath(address)):
        raise StoreError(
            "a store's address must hold no login; set NEO4J_USERNAME and NEO4J_PASSWORD, or "
            "SPARQL_USERNAME and SPARQL_PASSWORD"
        )
    return text


def require_store(address: Address) -> None:
    """Refuse the path of an embedded store that does not exist."""
    if not (_URL.match(_without_login(address)) or Path(address).exists()):
        raise StoreError(f"{address}: no such store; name one with --store, or ingest to make it")


def open_store(address: Address) -> Store:
    """An embedded store that does not exist reads as empty, and is made when it is written."""
    text = _without_login(address)
    if _NEO4J.match(text):
        from kgguard.stores.neo4j.store import Neo4jStore

        return Neo4jStore(text)
    if is_endpoint(text):
        from kgguard.stores.sparql.store import SparqlStore

        return SparqlStore(text)
    if scheme := _URL.match(text):
        raise StoreError(f"{scheme[0]} is no store's address; use neo4j://, http:// or a file")
    from kgguard.stores.sqlite.store import SqliteStore

    return SqliteStore(Path(text))

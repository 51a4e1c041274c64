"""Replies that were paid for once. The file holds digests and numbers, and no text."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

from msgspec import json

from kgguard.errors import ConfigError
from kgguard.judge.backends.protocol import Prompt, Reply

_WAIT = 60  # seconds, for another process that is writing
_CHANCES = json.Decoder(tuple[float, ...] | None)


class Cache:
    """Processes may share it. It is `judge.db` in `KGGUARD_CACHE`, or in the user's cache."""

    def __init__(self, identity: str) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self._path = Path(os.environ.get("KGGUARD_CACHE") or Path(home) / "kgguard") / "judge.db"
        self._identity = identity
        self._texts: dict[Prompt, Reply] = {}  # free text tells of the graph, so it is not saved

    def get(self, prompts: Iterable[Prompt]) -> dict[Prompt, Reply]:
        found = {}
        with self._connected() as connection:
            for prompt in prompts:
                query = "SELECT chances FROM replies WHERE key = ?"
                if row := connection.execute(query, (self._key(prompt),)).fetchone():
                    found[prompt] = Reply(_CHANCES.decode(row[0]), 0)
                elif prompt in self._texts:
                    found[prompt] = self._texts[prompt]
        return found

    def keeping(self, replies: Iterable[tuple[Prompt, Reply]]) -> Iterator[tuple[Prompt, Reply]]:
        """The same replies, each saved as it comes."""
        for prompt, reply in replies:
            if prompt.choices:
                with self._connected() as connection:
                    row = self._key(prompt), json.encode(reply.chances)
                    connection.execute("REPLACE INTO replies VALUES (?, ?)", row)
            else:
                self._texts[prompt] = reply
            yield prompt, reply

    def _key(self, prompt: Prompt) -> bytes:
        return blake2b(json.encode([self._identity, prompt]), digest_size=16).digest()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._path, _WAIT, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute("CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, chances)")
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise ConfigError(
                f"the judge's cache {self._path} cannot be used: {error}; "
                "delete it, or set KGGUARD_CACHE to another folder"
            ) from error

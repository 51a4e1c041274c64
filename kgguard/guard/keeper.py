"""A store with its pinned rules and model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kgguard.config import Config
from kgguard.errors import ConfigError
from kgguard.ledger.head import Head, read_head
from kgguard.ledger.links import Links
from kgguard.ledger.pins import Pins, config_items, same_rules
from kgguard.stores.protocol import Layout, Naming, Store, Transaction


class Keeper:
    """`given` is the caller's config. An empty store takes it, and any other must have its rules.

    Once the two have agreed, the store's rules hold, so a worker follows a later `apply`.
    """

    def __init__(self, store: Store, given: Config | None) -> None:
        self.store, self.given, self.pins = store, given, Pins()
        self.has_rules = given is not None and not same_rules(given, Config())
        self._agreed = not self.has_rules
        self._links: dict[tuple[str, tuple[str, ...]], Links] = {}

    def offer_config(self, transaction: Transaction, head: Head) -> dict[str, bytes]:
        """Pin the given config in `head` if it can be, and return the items that this needs."""
        if self._agreed or self.given is None:
            return {}
        self._agreed = same_rules(self.given, self.pins.config(transaction, head))
        if self._agreed:
            return {}
        if head.predicates:
            raise ConfigError(
                f"{self.store.name} has other rules pinned; leave out the config to use those, or "
                "preview the new ones with kgguard audit STORE --config FILE, and then apply that"
            )
        head.config = self.pins.remember(self.given)
        return config_items(self.given)

    def require_agreement(self) -> None:
        """Raise now what the first write would: that the store is away, or has other rules."""
        with self.reading() as (transaction, head):
            self.offer_config(transaction, head)

    def committed(self, head: Head) -> None:
        """Note that the given config is pinned, if a transaction has just done that."""
        if self.given and not self._agreed:
            self._agreed = head.config == self.pins.remember(self.given)

    def links(self, head: Head, config: Config) -> Links:
        key = head.config, tuple(head.predicates)
        links = self._links.get(key) or Links(config, head.predicates)
        self._links = {key: links}
        return links

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, Head]]:
        """A reading transaction, under the pinned config or else the given one."""
        with self.store.transaction(write=False) as transaction:
            head = read_head(transaction)
            config = self.pins.config(transaction, head)
            if self.given and not (self._agreed or head.predicates):
                config = self.given
            transaction.layout = Layout(config, frozenset(head.former), Naming(head.runs + 1))
            yield transaction, head

    def config_for_files(self) -> Config:
        """The config to read an input by: the given one, or else the store's with its columns."""
        if self.given and self.has_rules:
            return self.given
        pinned, given = self.layout().config, self.given or Config()
        dates, decimal = given.dates or pinned.dates, given.decimal or pinned.decimal
        return replace(pinned, columns=given.columns, dates=dates, decimal=decimal)

    def layout(self) -> Layout:
        with self.reading() as (transaction, _):
            return transaction.layout

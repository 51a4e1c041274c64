"""Counts that the ledger keeps up to date, so that nobody reads every page to learn them."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, json

from kgguard.ledger.pages import MERGED
from kgguard.stores.protocol import Transaction

_JUDGING = "judging"


class Tally(Struct):
    """A fact with claims under two names of its subject counts under each."""

    facts: dict[str, int] = {}  # by their present status
    decisions: dict[str, int] = {}  # all that were ever made, by status
    claims: int = 0  # all that were ever new

    def move(self, before: Iterable[str], after: Iterable[str]) -> None:
        """Facts that had some statuses now have others."""
        counts = Counter(self.facts)
        counts.update(after)
        counts.subtract(Counter(before))
        self.facts = {status: n for status, n in sorted(counts.items()) if n and status != MERGED}

    def add(self, claims: int, decisions: Counter[str]) -> None:
        self.claims += claims
        self.decisions = dict(sorted((Counter(self.decisions) + decisions).items()))


class Judging(Struct):
    """What all judges have been asked about the store. A change of it is no run."""

    calls: int = 0
    tokens: int = 0
    cases: int = 0  # that got an opinion


def read_judging(transaction: Transaction) -> Judging:
    return json.decode(transaction.get(_JUDGING) or b"{}", type=Judging)


def add_judging(transaction: Transaction, more: Judging) -> None:
    old = read_judging(transaction)
    new = Judging(old.calls + more.calls, old.tokens + more.tokens, old.cases + more.cases)
    transaction.put({_JUDGING: json.encode(new)})

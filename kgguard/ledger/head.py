"""The ledger's items that are not pages: its head, its runs, and what each run touched."""

import time

from msgspec import DecodeError, Struct, field, json

from kgguard.config import Config
from kgguard.errors import StoreError
from kgguard.ledger.pages import Moment
from kgguard.ledger.tally import Tally
from kgguard.statements import Slot
from kgguard.stores.protocol import Transaction

FORMAT = 1
"""The version of the ledger's layout."""

HEAD, ASIDE = "head", "aside"


class Head(Struct):
    """Every transaction starts by reading this."""

    format: int = FORMAT
    runs: int = 0  # the last run's number
    at: int = 0  # the last transaction's time, so that a slow clock cannot go back
    config: str = ""  # the versions of what is pinned
    model: str = ""
    muted: list[str] = []
    undone: list[int] = []
    predicates: list[str] = []  # all that it has met
    former: list[str] = []  # `Layout.former`
    tally: Tally = field(default_factory=Tally)

    def moment(self, run: int | None = None) -> Moment:
        """Now, in the given run or else the next."""
        return Moment(run or self.runs + 1, max(time.time_ns() // 1000, self.at + 1))

    def ever_ruled(self, pinned: Config) -> frozenset[str]:
        """What `former` is once other rules replace the pinned ones."""
        return frozenset([*self.former, *filter(pinned.mentions, self.predicates)])


class RunRecord(Struct, omit_defaults=True):
    """What a run was. One that only repeated known claims has a number and no record."""

    number: int
    kind: str  # the command
    at: int
    note: str = ""  # its input, source or run
    pins: tuple[str, str] | None = None  # the config and model that it replaced


class Touched(Struct, omit_defaults=True):
    """What one transaction of a run changed."""

    slots: list[Slot]
    traces: dict[str, list[str]] = {}


def read_head(transaction: Transaction) -> Head:
    """The head, or that of an empty ledger."""
    data = transaction.get(HEAD)
    try:
        if data and json.decode(data)["format"] > FORMAT:
            raise StoreError("the store was written by a newer kgguard; upgrade to open it")
        return json.decode(data, type=Head) if data else Head()
    except (DecodeError, KeyError, TypeError) as error:
        raise StoreError("the store's ledger is damaged; restore it from a backup") from error


def read_aside(transaction: Transaction) -> list[tuple[str, str, str]]:
    """The slots that `watch` could not write, each with why."""
    return json.decode(transaction.get(ASIDE) or b"[]", type=list[tuple[str, str, str]])


def run_key(number: int) -> str:
    return f"run/{number:012d}"


def touched_key(number: int, part: object = "") -> str:
    return f"touched/{number:012d}/{part}"


def read_runs(transaction: Transaction, newest: int, most: int | None = None) -> list[RunRecord]:
    """The last so many up to a number, the oldest first. They are read a thousand at a time."""
    found: list[RunRecord] = []
    for thousand in range(newest // 1000, -1, -1):
        items = transaction.items(run_key(thousand * 1000)[:-3])
        records = (json.decode(data, type=RunRecord) for _, data in items)
        found[:0] = [each for each in records if each.number <= newest]
        if most and len(found) >= most:
            return found[-most:]
    return found


def read_touched(transaction: Transaction, number: int) -> list[Touched]:
    return [json.decode(data, type=Touched) for _, data in transaction.items(touched_key(number))]

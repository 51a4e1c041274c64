"""Asserting and withdrawing the claims of a page."""

from collections.abc import Container, Iterable, Iterator

from msgspec.structs import replace

from kgguard.ledger.pages import Entry, Page
from kgguard.statements import Said
from kgguard.time import bound

MOST_RUNS = 16
"""A claim that more runs than this asserted outlasts their undoing, so crawls leave no pile."""

_FOREVER = 0  # a run that cannot be undone


class Entries:
    """A page's entries, found by what they say."""

    __slots__ = ("_entries", "_every_sighting", "_places")

    def __init__(self, page: Page, *, every_sighting: bool) -> None:
        """Without `every_sighting`, only a claim's first and last `observed_at` are kept."""
        self._entries, self._every_sighting = page.entries, every_sighting
        self._places: dict[Said, list[int]] = {}
        for place, entry in enumerate(page.entries):
            self._places.setdefault(self._identity(entry.said), []).append(place)

    def _identity(self, said: Said) -> Said:
        timeless = said.observed_at and not self._every_sighting
        return replace(said, observed_at="") if timeless else said

    def assert_claim(self, said: Said, at: int, run: int | None = None) -> int:
        """The place of the claim's entry, which is then live. `run` is given for an ingest."""
        places = self._places.setdefault(self._identity(said), [])
        place = self._same(places, said) if places else None
        if place is None:
            places.append(len(self._entries))
            self._entries.append(Entry(said, at, () if run is None else (run,)))
            return places[-1]
        entry = self._entries[place]
        if entry.withdrawn:
            entry.seen, entry.withdrawn = at, 0
        entry.last_seen = at if at > entry.seen else 0
        if run is not None and run not in entry.runs and len(entry.runs) <= MOST_RUNS:
            entry.runs += (run if len(entry.runs) < MOST_RUNS else _FOREVER,)
        return place

    def _same(self, places: list[int], said: Said) -> int | None:
        for place in places:
            if self._entries[place].said == said:
                return place
        live = [place for place in places if not self._entries[place].withdrawn]
        if len(live) < 2:
            return None
        first, *_, last = sorted(live, key=lambda place: _observed(self._entries[place].said))
        if _observed(said) < _observed(self._entries[first].said):
            self._entries[first].said = said
            return first
        if _observed(said) > _observed(self._entries[last].said):
            self._entries[last].said = said
        return last


def _observed(said: Said) -> float:
    moment = bound(said.observed_at or "")
    return moment.early if moment else 0


def withdraw(page: Page, places: Iterable[int], at: int) -> None:
    """Withdraw claims, whichever runs asserted them."""
    for place in places:
        entry = page.entries[place]
        entry.withdrawn, entry.runs = entry.withdrawn or at, ()


def live(page: Page, muted: Container[str]) -> Iterator[tuple[int, Entry]]:
    """The claims that count, with their places."""
    for place, entry in enumerate(page.entries):
        if not entry.withdrawn and entry.said.source not in muted:
            yield place, entry


def carried(page: Page) -> set[int]:
    """The claims that other writers' statements make."""
    return {
        place
        for held in page.statements
        if not held.own and held.state != "gone"
        for place in held.entries
    }

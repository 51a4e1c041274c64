"""When a fact holds, and how two such periods stand to each other under every reading."""

from typing import NamedTuple

from kgguard.time import Bound, agree, precedes


class Period(NamedTuple):
    """No `end` means "not known to have ended"; no `start`, that the start is unknown."""

    start: Bound | None = None
    end: Bound | None = None
    first_observed: Bound | None = None
    last_observed: Bound | None = None

    @property
    def begun(self) -> Bound | None:
        """A time by which it had certainly started. None is "by now"."""
        return self.start or self.end or self.first_observed

    @property
    def dated(self) -> bool:
        return bool(self.start or self.end)

    @property
    def reversed(self) -> bool:
        return bool(self.start and self.end and precedes(self.end, self.start))


def merge(one: Period, other: Period) -> Period | None:
    """The most specific period that agrees with both, or None if they disagree."""
    bounds = []
    for first, second in ((one.start, other.start), (one.end, other.end)):
        if first and second and not agree(first, second):
            return None
        bounds.append(second if not first or (second and second.width < first.width) else first)
    merged = Period(*bounds)
    return None if merged.reversed else merged


def overlap(one: Period, other: Period) -> bool:
    """Whether both hold at some instant, if an open one is taken to go on."""
    return _begins_before_end(one, other) and _begins_before_end(other, one)


def _begins_before_end(one: Period, other: Period) -> bool:
    begun = one.begun
    return not other.end or bool(begun and precedes(begun, other.end))


def closes(later: Period, earlier: Period) -> bool:
    """Whether `later` starts after the open `earlier` did, and not before it was last observed."""
    begun, seen = earlier.begun, earlier.last_observed
    if earlier.end or not (begun and later.start):
        return False
    return precedes(begun, later.start) and not (seen and precedes(later.start, seen))


def clash(one: Period, other: Period) -> bool:
    """Whether the two overlap in a way that closing one of them does not explain."""
    return overlap(one, other) and not closes(one, other) and not closes(other, one)


def subtract(period: Period, cover: Period) -> list[Period]:
    """What is left of `period` outside `cover`: nothing, one piece or two."""
    if not overlap(period, cover):
        return [period]
    pieces = []
    if cover.start and period.begun and precedes(period.begun, cover.start):
        pieces.append(period._replace(end=cover.start))
    if cover.end and (not period.end or precedes(cover.end, period.end)):
        pieces.append(period._replace(start=cover.end))
    return pieces


def may_hold_at(period: Period, moment: Bound) -> bool:
    """Whether the period covers some part of `moment` under some reading.

    At the very bound where one fact ends and the next starts, only the next holds.
    """
    start, end = period.start, period.end
    if start and precedes(moment, start):
        return False
    return not end or not (precedes(end, moment) or (end == moment and start != end))

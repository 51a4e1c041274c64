"""Bounds: dates and times that keep their precision, so that each is a range of instants."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

DAY = 86_400
FOREVER = 1e18
"""Later than any bound, in seconds."""

_ZONE_SPREAD = 14 * 3600  # no zone is further from UTC
_DAYS_IN_400_YEARS = 146_097  # after which the Gregorian calendar repeats
_EPOCH = date(1970, 1, 1).toordinal()
_ISO = re.compile(
    r"(-?\d{4,9}|-)(?:-(\d\d)(?:-(\d\d)"
    r"(?:T(\d\d)(?::(\d\d)(?::(\d\d)(\.\d{1,9})?)?)?(Z|[+-]\d\d:\d\d)?)?)?)?",
    re.ASCII,
)


class Bound(NamedTuple):
    """The instants from `early` up to, but not including, `late`, in seconds since 1970."""

    text: str
    early: float
    late: float
    offset: int | None = None  # seconds east of UTC; None is "whichever zone is meant"

    @property
    def width(self) -> float:
        return self.late - self.early

    @property
    def yearless(self) -> bool:
        return self.late == FOREVER


def precedes(first: Bound, second: Bound) -> bool:
    """Whether `first` is earlier than `second` under every reading.

    Two bounds with no zone are read on one clock. Beside a zoned bound, one with no zone may be
    in any zone.
    """
    mixed = (first.offset is None) != (second.offset is None)
    return first.late + (_ZONE_SPREAD if mixed else 0) <= second.early


def agree(one: Bound, other: Bound) -> bool:
    """Whether the two name the same moment, one of them perhaps more vaguely."""
    if one.yearless or other.yearless:
        return all(a == b for a, b in zip(_month_and_day(one), _month_and_day(other), strict=False))
    if one.offset is not None and other.offset is not None:
        shift = 0
    else:  # compare what the two clocks show
        shift = (one.offset or 0) - (other.offset or 0)
    return one.early + shift < other.late and other.early < one.late + shift


def _month_and_day(moment: Bound) -> list[str]:
    return moment.text[1:].partition("T")[0].split("-")[1:]


@lru_cache(maxsize=1 << 17)
def bound(text: str) -> Bound | None:
    """Read ISO 8601 as `kgguard.dates` writes it. None if no such date exists."""
    match = _ISO.fullmatch(text)
    if not match or text == "-":
        return None
    year, month, day, hour, minute, second, fraction, zone = match.groups()
    try:
        if year == "-":
            date(2000, int(month), int(day or 1))
            return Bound(text, -FOREVER, FOREVER)
        early = _midnight(int(year), int(month or 1), int(day or 1))
    except ValueError:
        return None
    if not month:
        return Bound(text, early, _midnight(int(year) + 1, 1, 1))
    if not day:
        return Bound(text, early, _midnight(int(year) + int(month) // 12, int(month) % 12 + 1, 1))
    if not hour:
        return Bound(text, early, early + DAY)
    clock = int(hour) * 3600 + int(minute or 0) * 60 + int(second or 0)
    if clock > DAY or int(minute or 0) > 59 or int(second or 0) > 60:
        return None
    offset = zone_offset(zone) if zone else None
    start = early + clock + float(fraction or 0) - (offset or 0)
    # A float of today's size holds about six decimal places.
    width = 10.0 ** -min(len(fraction) - 1, 5) / 2 if fraction else 1 if second else 60
    return Bound(text, start, start + (width if minute else 3600), offset)


def zone_offset(zone: str) -> int:
    """Seconds east of UTC for `Z` or `+HH:MM`."""
    if zone == "Z":
        return 0
    return (int(zone[1:3]) * 3600 + int(zone[4:]) * 60) * (-1 if zone[0] == "-" else 1)


def _midnight(year: int, month: int, day: int) -> int:
    cycles, rest = divmod(year - 2000, 400)
    days = date(2000 + rest, month, day).toordinal() + cycles * _DAYS_IN_400_YEARS
    return (days - _EPOCH) * DAY

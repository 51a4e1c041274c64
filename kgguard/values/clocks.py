"""Times of day. A date written beside one is passed over if the type is declared."""

import re
from typing import NamedTuple

from kgguard.dates import hour_of_day, iso_zone
from kgguard.time import DAY, zone_offset

_CLOCK = re.compile(
    r"(?<![\d:.+])(\d\d?)(?:[:h](\d\d)(?::(\d\d)(?:\.\d+)?)?|\.(\d\d)(?![\d.])|(?=\s?[ap]\.?m\b))"
    r"(?!\d)\s*(?:([ap])(?:\.?m\.?|(?-i:(?![a-z]))))?"
    r"(?:\s*\(?(Z\b|(?:UTC|GMT)?[+-](?:0\d|1[0-4]):?[0-5]\d\b|(?:UTC|GMT)(?![+-]))\)?)?",
    re.IGNORECASE | re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CALENDAR_WORDS = re.compile(
    rf"(?:[\d\s,./()-]|(?i:mon|tue|wed|thu|fri|sat|sun|{'|'.join(_MONTHS)})(?![a-z])"
    r"|[A-Z]{2,3}T\b)*"
)
_DATE_PART = re.compile("|".join([r"\d{1,4}", *_MONTHS]), re.ASCII)
_NAMED = {"noon": "12:00", "midnight": "0:00"}


class Clock(NamedTuple):
    """The seconds from `start` on, for `width`, after midnight."""

    start: int
    width: int
    zone: str  # "Z", "+HH:MM", or "" if unknown; CST and the like name several zones each
    day: tuple[int, ...] = ()  # the date beside it, as `day_parts` gives it

    @property
    def text(self) -> str:
        minutes, second = divmod(self.start, 60)
        seconds = f":{second:02d}" if self.width == 1 else ""
        return f"{minutes // 60:02d}:{minutes % 60:02d}{seconds}{self.zone}"


def read_clock(text: str, *, alone: bool = False) -> Clock | None:
    """The one time of day in `text`. With `alone`, only a date or a zone may stand beside it."""
    text = _NAMED.get(text.lower(), text)
    found = list(_CLOCK.finditer(text))
    if len(found) > 1:  # 01.12 may be a day, but 14:30 beside it is the time
        found = [match for match in found if not match[4]]
    if len(found) != 1:
        return None
    match = found[0]
    hour, minute, second, dotted, half, zone = match.groups()
    rest = f"{text[: match.start()]} {text[match.end() :]}"
    if alone and ((dotted and not half) or not _CALENDAR_WORDS.fullmatch(rest)):
        return None
    minutes, seconds = int(minute or dotted or 0), int(second or 0)
    start = hour_of_day(int(hour), half) * 3600 + minutes * 60 + seconds
    if start > DAY or minutes > 59 or seconds > 59:
        return None
    return Clock(start % DAY, 1 if second else 60, iso_zone(zone), day_parts(rest) if alone else ())


def day_parts(text: str) -> tuple[int, ...]:
    """A full date's three numbers, sorted and with no century, so the same under every reading."""
    parts = _DATE_PART.findall(text.lower())
    numbers = [int(part) % 100 if part.isdigit() else _MONTHS.index(part) + 1 for part in parts]
    return tuple(sorted(numbers)) if len(numbers) == 3 else ()


def gap(one: Clock, other: Clock) -> int:
    """Seconds between two times, the short way round. With a zone missing, as the clocks show."""
    shift = zone_offset(one.zone) - zone_offset(other.zone) if one.zone and other.zone else 0
    width = max(one.width, other.width)
    ahead = ((one.start - shift) // width - other.start // width) * width % DAY
    return min(ahead, DAY - ahead)

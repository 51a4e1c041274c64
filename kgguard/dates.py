"""Dates as people write them, respelled as ISO 8601 at the precision written."""

import re
from typing import Literal

Order = Literal["day-first", "month-first"]

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}

_CLOCK = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(Z|UTC|GMT|(?:UTC|GMT)[+-]\d(?::\d\d)?|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE | re.ASCII,
)
_YEAR_FIRST = re.compile(
    r"\+?(-?\d{4}|-\d{1,9}|\d{5,9}(?=-\d\d-)|-(?=-))(?:([-/.])(\d\d?|##)(?:\2(\d\d?|##))?)?"
    r"(?:Z|[+-]\d\d:\d\d)?",
    re.ASCII,
)
_COMPACT = re.compile(r"([12]\d{3})(0\d|1[0-2])([0-3]\d)", re.ASCII)
_CJK = re.compile(r"(\d{4})\s?[年년](?:\s?(\d\d?)\s?[月월](?:\s?(\d\d?)\s?[日일])?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(?:(\d\d?)([-/.]) ?)?(\d\d?)(?(2)\2 ?|/)(\d{4})", re.ASCII)
_ERA = re.compile(r"(.*?)\s*\b(B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?)", re.IGNORECASE)
_ERA_FIRST = re.compile(r"^A\.?D\.? (\d+)$")
_WEEKDAY = re.compile(
    r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?\s+", re.IGNORECASE
)
# Java and Neo4j print a zone's name after its offset.
_REGION = re.compile(r"(?:(?<=Z)|(?<=[+-]\d\d:\d\d))\[[\w/+-]+\]$", re.ASCII)
_COMPACT_CLOCK = re.compile(r"^(\d{8}T\d\d)(\d\d)(\d\d)", re.ASCII)
_CLOCK_BEFORE_YEAR = re.compile(r"^([A-Za-z ]+ \d\d?)( \d\d:\d\d:\d\d(?: \S+)?)( \d{4})$", re.ASCII)
_WORDS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)|[\s,./-]+|(.)", re.ASCII | re.DOTALL)

_LONGEST = 72  # characters; no spelling above is longer


def iso_readings(text: str, order: Order | None = None) -> tuple[str, ...]:
    """Each way to read a date: none, one, or for `03/04/2011` the day-first and the month-first.

    A reading has the shape of a date and may still not exist, as 30 February does not:
    `kgguard.time.bound` tells. Years count as in ISO 8601, where 1 BCE is 0000.
    """
    text = text.strip()
    if len(text) > _LONGEST:
        return ()
    text = " ".join(text.split())  # word processors and ICU put no-break spaces in dates
    if match := _YEAR_FIRST.fullmatch(text):
        return _year_first(match)
    text = _COMPACT_CLOCK.sub(r"\1:\2:\3", _REGION.sub("", text))
    text = _CLOCK_BEFORE_YEAR.sub(r"\1\3\2", text)  # as `date` and ctime print it
    clock = ""
    match = _CLOCK.search(text)
    if match and (match[2] or match[5] or text[match.start()] == "T"):
        text, clock = text[: match.start()], _iso_clock(match)
    days = _days(_WEEKDAY.sub("", text), order)
    if text.endswith("-00") and clock.startswith("T00:00"):
        return days  # Wikidata fills every unknown part with zeros, the time included
    return tuple(day + clock for day in days if not clock or day[1:].count("-") == 2)


def _days(text: str, order: Order | None) -> tuple[str, ...]:
    if match := _YEAR_FIRST.fullmatch(text):
        return _year_first(match)
    if match := _COMPACT.fullmatch(text) or _CJK.fullmatch(text):
        return (_iso(int(match[1]), match[2], match[3]),)
    if match := _YEAR_LAST.fullmatch(text):
        return _year_last(match, order)
    return _in_words(_ERA_FIRST.sub(r"\1 AD", text))


def _year_first(match: re.Match[str]) -> tuple[str, ...]:
    year, separator, month, day = match.groups()
    if day is None and separator == ".":
        return ()  # 2011.5 is a number
    if year == "0000" and month == "00":
        return ()  # MySQL's "no date"
    # Wikidata writes an unknown part as 00, and YAGO as ##.
    month = None if month in ("00", "##") else month
    day = None if day in ("00", "##") or month is None else day
    if year == "-" and month is None:
        return ()
    return (_iso(None if year == "-" else int(year), month, day),)


def _year_last(match: re.Match[str], order: Order | None) -> tuple[str, ...]:
    first, separator, second, year = match.groups()
    if first and not (int(first) and int(second)):  # an unknown day, and perhaps month
        month = max(first, second, key=int)
        return (_iso(int(year), month if int(month) else None, None),)
    day_first, month_first = _iso(int(year), second, first), _iso(int(year), first, second)
    if first is None or int(first) > 12 or int(first) == int(second):
        return (day_first,)
    if int(second) > 12 or order == "month-first":
        return (month_first,)
    # Nobody who writes the month first uses dots.
    return (day_first,) if order or separator == "." else (day_first, month_first)


def _in_words(text: str) -> tuple[str, ...]:
    era = _ERA.fullmatch(text)
    numbers: list[str] = []
    months: list[int] = []
    for number, word, other in _WORDS.findall((era[1] if era else text).lower()):
        if number:
            numbers.append(number)
        elif word in _MONTHS:
            months.append(_MONTHS[word])
        elif other or word not in ("", "of"):
            return ()
    if len(months) > 1 or not (months or era) or not 1 <= len(numbers) <= len(months) + 1:
        return ()
    month = str(months[0]) if months else None
    *days, year = numbers if era else sorted(numbers, key=len)
    if len(year) < 3 and not era:
        # `Mar-20`, `Mar 99` and `4 Mar 20` may hide a two-digit year; `4 March` has none.
        return () if days or "-" in text or not 1 <= int(year) <= 31 else (_iso(None, month, year),)
    if len(year) > 9 or any(len(day) > 2 for day in days):
        return ()
    bce = era is not None and era[2][0] in "Bb"
    return (_iso(1 - int(year) if bce else int(year), month, days[0] if days else None),)


def _iso(year: int | None, month: str | None, day: str | None) -> str:
    start = "-" if year is None else f"{year:05d}" if year < 0 else f"{year:04d}"
    return "-".join([start, *(part.zfill(2) for part in (month, day) if part)])


def _iso_clock(match: re.Match[str]) -> str:
    hour, minute, second, fraction, half, zone = match.groups()
    parts = [f"{hour_of_day(int(hour), half):02d}", *(part for part in (minute, second) if part)]
    fraction = (fraction or "").rstrip("0")
    return "T" + ":".join(parts) + (f".{fraction}" if fraction else "") + iso_zone(zone)


def hour_of_day(hour: int, half: str | None) -> int:
    """The hour on a 24-hour clock, given `a`, `p` or nothing."""
    return hour % 12 + (12 if half in "pP" else 0) if half and hour <= 12 else hour


def iso_zone(zone: str | None) -> str:
    """`Z`, `+HH:MM` or nothing, from `UTC`, `+02`, `GMT+0200` and the like."""
    if not zone:
        return ""
    offset = re.sub(r"(?<=[+-])(?=\d(?::|$))", "0", zone.upper().lstrip("UTCGMZ"))
    offset = offset.replace(":", "").ljust(5, "0")
    return "Z" if int(offset) == 0 else f"{offset[:3]}:{offset[3:]}"

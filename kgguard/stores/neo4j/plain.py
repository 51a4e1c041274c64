"""The spellings that Cypher may judge by themselves. It leaves every other to the core.

Each is a pattern for the whole text, which Java and Python read alike.
"""

from kgguard.config import ValueType

_YEAR = "[12][0-9]{3}"
# 29 February is not here, as only the core knows the leap years.
_DAY = (
    "(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    "|(?:0[13578]|1[02])-31)"
)
_CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_INTEGER = "0|-?[1-9][0-9]{0,17}"

ISO = rf"{_YEAR}(?:-(?:0[1-9]|1[0-2])|-{_DAY}(?:T{_CLOCK}:[0-5][0-9](?:\.[0-9]{{1,9}})?Z?)?)?"
"""Dates that exist and, without their `Z`, sort as text."""

NUMBER = r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,20})?"

# How a date or a time may start, as June4 and CET/6pm do.
_CALENDAR = (
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|of|a\.?d)"
    "|[A-Z]{2,3}T(?![A-Za-z])"
)
_NO_NAME = "(?i:and|with|et|jr|sr|ii|iii|iv|phd|esq)"
_IDENTIFIER = (
    "https?://[!-~]{1,900}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    f"|(?!{_CALENDAR})[A-Za-z][A-Za-z0-9_:/#.@-]{{0,200}}"
)

WORD = f"[^0-9]{{1,900}}|{_IDENTIFIER}"
"""Values that are no date, time or number, unless their predicate's type says so."""

OF_TYPE: dict[ValueType | None, str] = {
    "date": ISO,
    "number": NUMBER,
    "time": f"{_CLOCK}(?::[0-5][0-9])?",
    "person": rf"(?!.*\b{_NO_NAME}\b)[A-Z][a-z]{{1,40}}(?: [A-Z][a-z]{{1,40}}){{1,3}}",
}
"""Values that are certainly of a type. Any text is an entity or a text."""

_TEXT = "(?=.{1,900}$)[!-~]+(?: [!-~]+){0,30}"

OWN_KEY: dict[ValueType | None, str] = {
    "entity": _TEXT,
    "text": _TEXT,
    "number": _INTEGER,
    "date": f"{_YEAR}-{_DAY}",
    None: f"(?![^0-9]*[0-9]){_TEXT}|{_IDENTIFIER}|{_INTEGER}|{_YEAR}-{_DAY}",
}
"""Values that are their own `Value.key`, but for their case."""

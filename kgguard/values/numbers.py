"""Numbers as people write them, with either decimal mark and any grouping."""

import re
from decimal import Decimal
from typing import Literal

Mark = Literal[".", ","]

_LONGEST = 100  # characters; a longer run of digits is an identifier


def _pattern(mark: str, grouping: str) -> str:
    group = f"[{grouping}'\u2019 \u00a0\u202f]"
    thousands = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    digits = rf"(?:\d+|{thousands}|{lakhs})(?:[{mark}]\d*)?|[{mark}]\d+"
    return rf"([-+\u2212]?)({digits})([eE][-+]?\d{{1,3}})?".replace(r"\d", "[0-9]")


NUMBER_PATTERNS: dict[Mark, str] = {".": _pattern(".", ","), ",": _pattern(",", ".")}
"""What a number looks like under each mark, in a syntax that both `re` and Polars read."""

_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER_PATTERNS.items()}
_PLAIN = {
    ".": str.maketrans("", "", ",'\u2019 \u00a0\u202f"),
    ",": str.maketrans(",", ".", ".'\u2019 \u00a0\u202f"),
}


def read_number(text: str, mark: Mark = ".") -> Decimal | None:
    """The number that `text` spells if `mark` is its decimal mark, or None."""
    match = _NUMBER[mark].fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not match:
        return None
    sign, digits, exponent = match.groups("")
    return Decimal(f"{'-' if sign.strip('+') else ''}{digits.translate(_PLAIN[mark])}{exponent}")


def canonical_number(number: Decimal) -> str:
    """Plain digits, with no exponent and no trailing zeros."""
    text = f"{number:f}"
    return "0" if not number else text.rstrip("0").rstrip(".") if "." in text else text

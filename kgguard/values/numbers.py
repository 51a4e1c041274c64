"""Numbers as people write them, with either decimal mark and any grouping."""

import re
from decimal import Decimal
from typing import Literal

Mark = Literal[".", ","]

_LONGEST = 100  # characters; a longer run of digits is an identifier


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    group = f"[{grouping}'\u2019 \u00a0\u202f]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(
        rf"([-+\u2212]?)(?=[{mark}]?\d)({whole})?(?:[{mark}](\d*))?([eE][-+]?\d{{1,3}})?", re.ASCII
    )


_PATTERNS: dict[Mark, re.Pattern[str]] = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def read_number(text: str, mark: Mark = ".") -> Decimal | None:
    """The number that `text` spells if `mark` is its decimal mark, or None."""
    match = _PATTERNS[mark].fullmatch(text) if len(text) <= _LONGEST else None
    if not match:
        return None
    sign, whole, fraction, exponent = match.groups("")
    digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
    return Decimal(f"{'-' if sign.strip('+') else ''}{digits or 0}.{fraction}{exponent}")


def canonical_number(number: Decimal) -> str:
    """Plain digits, with no exponent and no trailing zeros."""
    text = f"{number:f}"
    return "0" if not number else text.rstrip("0").rstrip(".") if "." in text else text

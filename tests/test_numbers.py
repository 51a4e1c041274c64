from decimal import Decimal

import pytest

from kgguard.values.numbers import canonical_number, read_number


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("12", "12", "12"),
        (" +12 ", "12", "12"),
        ("1.5", "1.5", None),
        ("\u22121,5", None, "-1.5"),
        (".5", "0.5", None),
        ("1,234", "1234", "1.234"),
        ("1.234", "1.234", "1234"),
        ("0,234", None, "0.234"),
        ("1,234.50", "1234.5", None),
        ("1.234.567,5", None, "1234567.5"),
        ("1\u202f234,5", None, "1234.5"),
        ("1'234", "1234", "1234"),
        ("12,34,567", "1234567", None),
        ("1.5E-3", "0.0015", None),
        ("-0.0", "0", None),
        ("12345678901234567890123456789012.5", "12345678901234567890123456789012.5", None),
        *[(text, None, None) for text in ("", ".", "-", "e5", "1,2,3", "NaN", "1e9999", "\u0663")],
    ],
)
def test_each_mark(text, with_point, with_comma):
    numbers = [read_number(text, mark) for mark in (".", ",")]
    assert [n if n is None else canonical_number(n) for n in numbers] == [with_point, with_comma]


def test_canonical_form_has_no_exponent_and_keeps_whole_zeros():
    assert canonical_number(Decimal("1E+3")) == canonical_number(Decimal("1000.00")) == "1000"

import random

import polars as pl
import pytest

from kgguard.claims import SCHEMA
from kgguard.config import Config, Reading
from kgguard.errors import InputError
from kgguard.formats.spelling import standardise
from kgguard.rules import Limit

RULED = Config(rules=(Limit("p"),))


def read(config=None, **columns):
    height = len(next(iter(columns.values())))
    constant = {"subject": "s", "predicate": "p", "object": "o"}
    frame = pl.DataFrame({name: [text] * height for name, text in constant.items()} | columns)
    return standardise(frame.with_row_index("row", 1), config or Config(), "f:{}".format)


def column(name, config=None, **columns):
    return read(config, **columns)[0][name].to_list()


def test_absent_and_empty_columns_are_filled_in():
    claims, notes = read(valid_to=[None], confidence=[None])
    assert (claims.schema, notes) == (SCHEMA, ())
    assert claims.row(0) == (1, "s", "p", "o", *[None] * 9, False)


def test_times_become_iso():
    written = ["4 June 1990", "1990-06-04 18:20", "1990.0", "950", "1963-64-65", "N/A", "", "NaT"]
    iso = ["1990-06-04", "1990-06-04T18:20", "1990", "0950", "1963-64-65", None, None, None]
    assert column("valid_from", valid_from=written) == iso


def test_an_open_end_is_null():
    ends = ["Present", "now", "ongoing", "9999-12-31", "31/12/9999", "9999-12-31 23:59:59"]
    assert column("valid_to", valid_to=ends) == [None] * 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("present", "is not a date"),
        ("4/6/90", "has a two-digit year"),
        ("04-Jun-90", "has a two-digit year"),
        ("40636", "looks like a spreadsheet's serial number"),
    ],
)
def test_a_time_that_is_no_date_is_refused(text, cause):
    with pytest.raises(InputError, match=f"^f:2: valid_from '{text}' {cause}"):
        read(valid_from=["1990", text, text])


@pytest.mark.parametrize("name", ["valid_from", "object"])
def test_an_ambiguous_date_names_both_readings(name):
    message = rf"^f:2: {name} '03/04/2011' may be 2011-04-03 .* or 2011-03-04 .*dates = .*\[input\]"
    with pytest.raises(InputError, match=message):
        read(RULED, **{name: ["2011", "03/04/2011"]})


def test_the_setting_outranks_the_column_which_outranks_the_file():
    columns = {"valid_from": ["03/04/2011", "13/04/2011"], "valid_to": ["05/06/2011", "06/13/2011"]}
    assert column("valid_from", **columns)[0] == "2011-04-03"
    assert column("valid_to", **columns)[0] == "2011-05-06"
    assert column("valid_from", Config(dates="month-first"), **columns)[0] == "2011-03-04"
    assert column("valid_to", object=["13/04/2011"], valid_to=["05/06/2011"]) == ["2011-06-05"]


def test_each_source_has_its_own_order_in_any_order_of_rows():
    rows = [
        ("uk", "03/04/2011", "2011-04-03"),
        ("uk", "13/04/2011", None),
        ("us", "03/04/2011", "2011-03-04"),
        ("us", "04/13/2011", None),
    ]
    for seed in range(4):
        random.Random(seed).shuffle(rows)
        sources, objects, spelled = map(list, zip(*rows, strict=True))
        assert column("spelled", RULED, source=sources, object=objects) == spelled
    with pytest.raises(InputError, match=r"^f:5: object '05/06/2011'"):
        read(RULED, source=[*sources, "other"], object=[*objects, "05/06/2011"])


def test_a_date_that_does_not_exist_shows_no_order():
    with pytest.raises(InputError, match="may be"):
        read(valid_from=["03/04/2011", "45/04/2011"])


def test_a_date_shows_its_order_whatever_follows_it():
    objects = ["12/01/2011 1:55 PM", "11/30/2011 9:05PM PST"]
    assert column("spelled", RULED, object=objects) == ["2011-12-01T13:55", None]


def test_dots_are_day_first_unless_dotted_dates_show_otherwise():
    assert column("valid_from", valid_from=["03.04.2011", "04/13/2011"])[0] == "2011-04-03"
    assert column("valid_from", valid_from=["03.04.2011", "04.13.2011"])[0] == "2011-03-04"


@pytest.mark.parametrize(
    ("objects", "spelled"),
    [
        (["1.234", "7"], [None, None]),
        (["1,234", "2.5"], ["1234", None]),
        (["1,234", "1.234", "-2,5"], ["1.234", "1234", "-2.5"]),
        (["1.234", "1.234.567"], ["1234", "1234567"]),
        (["1.234,50", "Paris, Texas", "1,2,3"], ["1234.50", None, None]),
    ],
)
def test_decimal_marks(objects, spelled):
    claims, _ = read(RULED, object=objects)
    assert (claims["object"].to_list(), claims["spelled"].to_list()) == (objects, spelled)


@pytest.mark.parametrize("objects", [["1,234"], ["1.234", "2,5", "2.5"]])
def test_an_ambiguous_number_is_refused(objects):
    with pytest.raises(InputError, match=r"^f:1: object '1.234' may be .*decimal = "):
        read(RULED, object=objects)


def test_the_decimal_setting():
    assert column("spelled", Config(decimal=","), object=["1.234", "1,234"]) == ["1234", "1.234"]
    assert column("spelled", Config(decimal="."), object=["1,5", "1,234"]) == [None, "1234"]


def test_an_ip_address_is_no_sign_of_decimal_commas():
    spelled = column("spelled", predicate=["p", "ip"], object=["1.234", "192.168.100.200"])
    assert spelled[0] == "1.234"


def test_ambiguity_is_a_note_where_no_rule_reads_the_predicate():
    claims, notes = read(object=["03/04/2011"])
    assert claims["spelled"].to_list() == [None]
    assert "2011-04-03 (day-first) or 2011-03-04 (month-first)" in notes[0]
    assert read(RULED, predicate=["other"], object=["03/04/2011"])[1] == ()


def test_typed_literals_and_text_are_left_alone():
    assert column("spelled", RULED, object=["1,5"], datatype=["urn:code"]) == [None]
    text = Config(readings={"p": Reading("text")})
    assert column("spelled", text, object=["1,5", "03/04/2011"]) == [None, None]


def test_confidence():
    written = ["0.9", " 0,9", "90%", "57 %", "1,000", "0", "n/a", None]
    assert column("confidence", confidence=written) == [0.9, 0.9, 0.9, 0.57, 1, 0, None, None]


@pytest.mark.parametrize("text", ["90", "-0.1", "101%", "high", "inf"])
def test_confidence_outside_0_to_1_is_refused(text):
    with pytest.raises(InputError, match=f"^f:2: confidence '{text}'"):
        read(confidence=["1", text])

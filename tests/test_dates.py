import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgguard.dates import iso_readings
from kgguard.time import bound


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("1990", "1990"),
        (" 1990-06 ", "1990-06"),
        ("1990/6/4", "1990-06-04"),
        ("1990.06.04", "1990-06-04"),
        ("19900604", "1990-06-04"),
        ("1990-06-04+02:00", "1990-06-04"),
        ("1990-##-##", "1990"),
        ("+1990-00-00T00:00:00Z", "1990"),
        ("00/06/1990", "1990-06"),
        ("00.00.1990", "1990"),
        ("06/1990", "1990-06"),
        ("24/06/1990", "1990-06-24"),
        ("6/24/1990", "1990-06-24"),
        ("6/6/1990", "1990-06-06"),
        ("4.6.1990", "1990-06-04"),
        ("4 June 1990", "1990-06-04"),
        ("4\u00a0June\u00a01990", "1990-06-04"),
        ("Monday, June 4th, 1990", "1990-06-04"),
        ("04-JUN-1990", "1990-06-04"),
        ("the 4th of June", None),
        ("4th of June", "--06-04"),
        ("--06-04", "--06-04"),
        ("Sept. 1990", "1990-09"),
        ("1990年6月4日", "1990-06-04"),
        ("-0043-03-15", "-0043-03-15"),
        ("15 March 44 BC", "-0043-03-15"),
        ("15 March 4 BCE", "-0003-03-15"),
        ("1 BC", "0000"),
        ("AD 79", "0079"),
        ("1990-06-04 18:20", "1990-06-04T18:20"),
        ("1990-06-04T18:20:05.250+0200", "1990-06-04T18:20:05.25+02:00"),
        ("1990-06-04T18:20:05.000+00:00", "1990-06-04T18:20:05Z"),
        ("June 4, 1990 at 6:20\u202fPM", "1990-06-04T18:20"),
        ("June 4, 1990 12 a.m.", "1990-06-04T00"),
        ("4 Jun 1990 18:20 GMT+2", "1990-06-04T18:20+02:00"),
        ("4 Jun 1990 18:20 UTC-3:30", "1990-06-04T18:20-03:30"),
        ("1990-06-04T18:20:05+02:00[Europe/Oslo]", "1990-06-04T18:20:05+02:00"),
        ("1990-06-04T18:20Z[UTC]", "1990-06-04T18:20Z"),
        ("19900604T182005Z", "1990-06-04T18:20:05Z"),
        ("Mon Jun  4 18:20:05 1990", "1990-06-04T18:20:05"),
        ("Mon Jun 04 18:20:05 +0200 1990", "1990-06-04T18:20:05+02:00"),
        ("1963-64-65", "1963-64-65"),
        *[(text, None) for text in ("", "May", "02134", "2011.5", "1990-1995", "0000-00-00")],
        *[(text, None) for text in ("4/6/90", "4 Jun 90", "Jun-90", "Jun 90", "18:20")],
        *[(text, None) for text in ("Monaco 2011", "Sunderland 1990", "Theresa May 2016")],
    ],
)
def test_spellings(text, iso):
    assert iso_readings(text) == ((iso,) if iso else ())


def test_an_ambiguous_date_has_both_readings_until_the_order_is_known():
    assert iso_readings("03/04/2011") == ("2011-04-03", "2011-03-04")
    assert iso_readings("03/04/2011", "day-first") == ("2011-04-03",)
    assert iso_readings("3-4-2011 1:05 pm", "month-first") == ("2011-03-04T13:05",)


@settings(derandomize=True, database=None, max_examples=300)
@given(st.lists(st.sampled_from([*"0123-/.: T+#", "2011", "12", "May", "BC", "pm", "Z", "²"])))
def test_a_reading_that_exists_reads_as_itself(parts):
    for reading in iso_readings("".join(parts)):
        assert bound(reading) is None or iso_readings(reading) == (reading,)

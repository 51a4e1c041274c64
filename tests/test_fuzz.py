"""The parsers that kgguard wrote take any text: they read it, decline it, or name its fault."""

import os
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import kgguard
from kgguard import ConfigError, InputError
from kgguard.background import Background
from kgguard.config_file import parse_config
from kgguard.dates import iso_readings
from kgguard.ledger.pins import decode_config, encode_config
from kgguard.rulebook import match_rules
from kgguard.time import bound
from kgguard.values.people import read_name, same_person
from kgguard.values.reader import Readers
from kgguard.values.value import agree

EXAMPLES = int(os.environ.get("KGGUARD_FUZZED", 300))
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=EXAMPLES)

FRAGMENTS = """0 1 02 12 13 29 31 60 1990 0000 99999 1e400 1e-400 ٣ ² ½ 1,000 1.5 Q3 1st -0
    Feb June Mon BC AD T Z UTC PM a.m. +14:00 -99:99 W53 c. km % $ ft °C million NaN
    Ann Lee van O' J. Jr. III PhD and & et al. (ed.) 李 ß İ é http://a/b _:x N/A"""
MARKS = " ,;:./-|+()[]\"'\n\t\0\x1f\u00a0\u200b\u2013\u0301"
PIECES = [*FRAGMENTS.split(), *MARKS, " ", ", ", " and "]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=9).map("".join)
TYPES = [None, "entity", "text", "person", "number", "date", "time"]


@SEEDED
@given(texts)
def test_a_dates_reading_reads_as_itself(text):
    for reading in iso_readings(text):
        if moment := bound(reading):
            assert moment.early < moment.late
            assert iso_readings(reading) == (reading,)


@SEEDED
@given(texts, texts)
def test_being_the_same_person_is_reflexive_and_symmetric(one, other):
    first, second = read_name(one), read_name(other)
    assert not first or same_person(first, first)
    assert not (first and second) or same_person(first, second) == same_person(second, first)


@SEEDED
@given(texts, texts, st.sampled_from(TYPES), st.sampled_from(["one", "set"]))
def test_values_and_lists_agree_both_ways_or_not_at_all(one, other, kind, values):
    config = parse_config({"predicates": {"p": {"values": values, "type": kind}}})
    reader = Readers(match_rules(config, ["p"]), Background())["p"]
    firsts, seconds = (reader.read(text, None, None) for text in (one, other))
    assert values == "set" or len(firsts) <= 1
    for first in firsts:
        assert agree(first, first, reader.reading)
        for second in seconds:
            assert agree(first, second, reader.reading) == agree(second, first, reader.reading)


@settings(SEEDED, max_examples=EXAMPLES // 5)
@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(TYPES), st.booleans())
def test_every_claim_of_any_text_gets_a_status(objects, kind, ruled):
    rule = {"values": "set" if kind == "person" else "one", "type": kind}
    claims = [{"subject": "s", "predicate": "p", "object": text} for text in objects]
    with suppress(InputError):
        audit = kgguard.audit(claims, config={"predicates": {"p": rule}} if ruled else None)
        config = parse_config({"predicates": {"p": rule}} if ruled else {})
        reader = Readers(match_rules(config, ["p"]), Background())["p"]
        for text, status in audit.claims["object", "status"].rows():
            assert (status == "ignored") == (not reader.read(text, None, None))


KEYS = """values subjects type before excludes except latest_wins within tolerance min max missing
    verify trust preset key label keep ignore dates decimal select subject p q"""
WORDS = "one set many one-at-a-time date number current langchain 1% 5m p q"
scalars = (
    st.sampled_from(WORDS.split())
    | texts
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.dates()
)
tables = st.dictionaries(
    st.sampled_from(KEYS.split()), scalars | st.lists(scalars, max_size=2), max_size=3
)
TOP = "predicates predicates sources aliases prefixes missing threshold keep columns graph input"
parts = scalars | tables | st.dictionaries(st.sampled_from("pq"), tables, max_size=2)
limits = st.sampled_from(["one", "set", "many", "one-at-a-time", 0, 2])
nearly_right = st.fixed_dictionaries(
    {"values": limits},
    optional={
        "subjects": limits,
        "type": st.sampled_from(TYPES[1:]),
        **dict.fromkeys(["min", "tolerance"], st.integers(0) | st.floats() | texts),
        **dict.fromkeys(["before", "except", "missing"], st.lists(texts, max_size=2)),
    },
)


@SEEDED
@given(
    st.dictionaries(st.sampled_from(TOP.split()), parts, max_size=2)
    | tables.map(lambda table: {"predicates": {"p": table}})
    | nearly_right.map(lambda table: {"predicates": {"p": table}})
)
def test_a_config_is_refused_in_one_line_or_survives_being_pinned(items):
    try:
        config = parse_config(items)
    except ConfigError as error:
        message = str(error)
    else:
        assert encode_config(decode_config(encode_config(config))) == encode_config(config)
        message = "config: "
    assert message.startswith("config: ")
    assert "\n" not in message

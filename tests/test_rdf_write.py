import gzip

import polars as pl
import pyoxigraph as ox
import pytest

from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.input import EDITS, Cleaning
from kgguard.formats.rdf import read_rdf, write_rdf

PREFIXES = """@prefix : <http://e.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix s: <https://schema.org/> .
@prefix kg: <urn:kgguard:> .
"""
TRIPLES = r"""
:a a :T ; :n 01, 1.50, 1e0, "+1"^^xsd:int, "1"^^xsd:boolean ; :list ( 1 [ :p _:x ] ) .
_:x :l "é\"\\\n\r\t<&>"@en-GB, "", "  ", " padded ", "_:x", "a"@ar--rtl ; :p <http://e.org/é> .
[] a rdf:Statement ; rdf:subject :a ; rdf:predicate :n ; rdf:object 01 ; s:startDate "2001" .
"""
GRAPHS = ":g { :a :p :b } _:g { :a :p _:x }"
ANNOTATIONS = '_:x :p "q\\"" {| :source :s |} . :a :says <<( _:x :p <<( :a :p 01 )>> )>> .'
DROP = {"drop": True}


def canonical(content, syntax=ox.RdfFormat.TRIG):
    dataset = ox.Dataset(ox.parse(content, syntax))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return sorted(map(str, dataset))


@pytest.fixture
def export(tmp_path):
    def export(text, *edits, name="out.trig", mark=False, **settings):
        """Export a file, given one edit or None for each of its first claims."""
        (tmp_path / "in.trig").write_text(PREFIXES + text, encoding="utf-8")
        read = read_rdf(tmp_path / "in.trig", Config(**settings), 0)
        rows = [
            {"row": row, "drop": False, "closed": False} | edit
            for row, edit in zip(read.claims["row"], edits, strict=False)
            if edit
        ]
        cleaning = Cleaning(read.original, read.layout, pl.DataFrame(rows, schema=EDITS))
        write_rdf([cleaning], tmp_path / name, mark)
        return tmp_path / name

    return export


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("out.nt", TRIPLES + ANNOTATIONS),
        ("out.ttl", TRIPLES + ANNOTATIONS),
        ("out.rdf", TRIPLES + ANNOTATIONS),
        ("out.nq.gz", TRIPLES + GRAPHS + ANNOTATIONS),
        ("out.trig", TRIPLES + GRAPHS + ANNOTATIONS),
        ("out.jsonld.gz", TRIPLES + GRAPHS),
        ("empty.ttl", ""),
    ],
    ids=lambda value: value[:13].strip(),
)
def test_no_edits_change_nothing(export, name, text):
    path = export(text, name=name)
    content = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    syntax = ox.RdfFormat.from_extension(name.split(".")[1])
    assert canonical(content, syntax) == canonical(PREFIXES + text)
    assert read_rdf(path, Config(), 0).original.height == len(canonical(PREFIXES + text))


def test_prefixes_and_odd_iris_are_kept(export):
    text = export(":a :p <http://e.org/a b>, <#me> .", name="out.ttl").read_text()
    assert "@prefix s: <https://schema.org/> ." in text
    assert ":a :p <http://e.org/a b> , <#me> ." in text


CLASSIC = ":r rdf:subject :a ; rdf:predicate :p ; rdf:object "
CLOSE = {"status": "superseded", "valid_to": "2024-03", "closed": True}
CASES = {
    "drop": (":a :p :b, :c .", [DROP], ":a :p :c ."),
    "disputed": (":a :p :b .", [{"status": "disputed"}], ":a :p :b ."),
    "drop in one graph": (":g { :a :p :b } :h { :a :p :b }", [DROP], ":h { :a :p :b }"),
    "drop takes the reifier": (
        ":a :p :b {| :source :x {| :note 1 |} |}, :c .",
        [DROP],
        ":a :p :c .",
    ),
    "drop one of two reifiers": (
        ":a :p :b {| :source :x |} {| :source :y |} .",
        [DROP],
        ":a :p :b {| :source :y |} .",
    ),
    "drop a classic statement": (f":a :p :b . {CLASSIC} :b ; :source :x .", [DROP], ""),
    "drop from a shared reifier": (
        ":a :p :b ~ :r, :c ~ :r . :r :source :x .",
        [DROP],
        ":a :p :c ~ :r {| :source :x |} .",
    ),
    "superseded with no reifier": (":a :p :b, :c .", [CLOSE], ":a :p :c ."),
    "close with the start's partner": (
        ':a :p :b {| :validFrom "2020" |} .',
        [CLOSE],
        """:a :p :b {| :validFrom "2020" ; :validTo "2024-03"^^xsd:gYearMonth ;
                       kg:inferredEnd "2024-03"^^xsd:gYearMonth |} .""",
    ),
    "trim with the reifier's own property": (
        f'{CLASSIC} :b ; s:endDate "2030" . '
        ':a :p :c {| :validTo "2031" ; :valid_from "2000" |} .',
        [{"valid_to": "2024-03-01", "valid_from": "-0044"}],
        f"""{CLASSIC} :b ; s:endDate "2024-03-01"^^xsd:date ; :valid_from "-0044"^^xsd:gYear .
            :a :p :c {{| :validTo "2031" ; :valid_from "2000" |}} .""",
    ),
    "times of day": (
        ":a :p :b {| :source :x |} .",
        [{"valid_from": "2024-03-01T10:00:00Z", "valid_to": "2024-03-01T11:30"}],
        """:a :p :b {| :source :x ; s:startDate "2024-03-01T10:00:00Z"^^xsd:dateTime ;
                       s:endDate "2024-03-01T11:30" |} .""",
    ),
    "trim one statement of a shared reifier": (
        ':a :p :b ~ :r, :c ~ :r . :r :validTo "2030" .',
        [{"valid_to": "2024"}],
        ':a :p :b {| :validTo "2024"^^xsd:gYear |}, :c ~ :r {| :validTo "2030" |} .',
    ),
    "a stale inferred end is cleared": (
        ':a :p :b {| :source :x ; :validTo "2024" ; kg:inferredEnd "2024" |} .',
        [],
        ":a :p :b {| :source :x |} .",
    ),
    "an end that the user changed stays": (
        ':a :p :b {| :validTo "2022" ; kg:inferredEnd "2024" |} .',
        [],
        ':a :p :b {| :validTo "2022" |} .',
    ),
    "new object": (':a :p "x; y"@en .', [{"object": "x"}], ':a :p "x"@en .'),
    "new annotated object": (
        ':a :p "x; y" {| :source :s |} {| :source :t |} .',
        [{"object": 'x"'}],
        ':a :p "x\\"" {| :source :s |}, "x; y" {| :source :t |} .',
    ),
    "new object and new end": (
        ':a :p "x; y" {| :source :s |} .',
        [{"object": "x", "valid_to": "2024"}],
        ':a :p "x" {| :source :s ; s:endDate "2024"^^xsd:gYear |} .',
    ),
    "new classic object": (
        f':a :p "x; y" . {CLASSIC} "x; y" .',
        [{"object": "x"}],
        f':a :p "x" . {CLASSIC} "x" .',
    ),
    "new unasserted object": (f'{CLASSIC} "x; y" .', [{"object": "x"}], f'{CLASSIC} "x" .'),
}


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_edits(export, before, edits, after):
    assert canonical(export(before, *edits).read_bytes()) == canonical(PREFIXES + after)


def test_kgguard_does_not_read_its_own_writes_as_claims(export):
    path = export(':a :p :b {| s:startDate "2020" |} .', CLOSE, mark=True)
    claims = read_rdf(path, Config(), 0).claims
    assert claims.select("valid_from", "valid_to", "cleaned").rows() == [("2020", None, True)]


def test_a_configured_property_is_read_back(export):
    graph = {"valid_to": "until"}
    path = export(":a :p :b {| :source :x |} .", {"valid_to": "2024"}, graph=graph)
    assert read_rdf(path, Config(graph=graph), 0).claims["valid_to"].to_list() == ["2024"]


def test_several_inputs_keep_their_blank_nodes_apart(tmp_path):
    (tmp_path / "in.ttl").write_text(PREFIXES + "_:x :p :b .")
    inputs = [read_rdf(tmp_path / "in.ttl", Config(), number) for number in range(2)]
    cleanings = [Cleaning(read.original, read.layout, EDITS.to_frame()) for read in inputs]
    write_rdf(cleanings, tmp_path / "out.ttl", mark=False)
    expected = canonical(PREFIXES + "[] :p :b . [] :p :b .")
    assert canonical((tmp_path / "out.ttl").read_bytes()) == expected


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (GRAPHS, "out.ttl", "Turtle cannot hold named graphs"),
        (ANNOTATIONS, "out.jsonld", "cannot hold RDF 1.2"),
        (':a :p "\\u0001" .', "out.rdf", "control characters"),
        (":a <http://e.org/12> :b .", "out.rdf", "XML name"),
    ],
)
def test_a_syntax_that_would_lose_something_is_refused(export, tmp_path, text, name, message):
    with pytest.raises(InputError, match=message):
        export(text, name=name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("edit", [None, DROP])
def test_the_own_graphs_of_a_dump_are_no_claims_and_stay(export, tmp_path, edit):
    own = """kg:ledger { :fact kg:status kg:accepted }
    kg:taken { :a :p :c {| s:endDate "2001" ; kg:inferredEnd "2001" |} }"""
    out = export(own + " :g { :a :p :b }", edit)
    assert canonical(out.read_bytes()) == canonical(
        PREFIXES + own + " :g { :a :p :b }" * (not edit)
    )
    read = read_rdf(tmp_path / "in.trig", Config(), 0)
    assert read.claims["object"].to_list() == ["http://e.org/b"]
    assert "own graphs" in read.notes[0]


def test_an_end_that_replaced_a_stated_one_stays(export, tmp_path):
    text = ':a :p :b {| s:endDate "2001" ; kg:inferredEnd "2001" ; kg:statedEnd "2005" |} .'
    assert canonical(export(text).read_bytes()) == canonical(PREFIXES + text)
    assert read_rdf(tmp_path / "in.trig", Config(), 0).claims["valid_to"].to_list() == ["2001"]

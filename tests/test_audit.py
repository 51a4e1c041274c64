"""The Python interface, on the inputs and sizes that the cases do not reach."""

import pandas
import polars as pl
import pytest
import rdflib
from rdflib.compare import isomorphic

import kgguard

PREFIXES = """
@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ONE = {"predicates": {"born": {"values": "one"}}}
COLUMNS = {"subject": ["a", "a"], "predicate": ["born"] * 2, "object": ["1990", "1991"]}


def turtle(tmp_path, text, name="data.ttl"):
    (tmp_path / name).write_text(PREFIXES + text)
    return tmp_path / name


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pandas.DataFrame])
def test_data_frames(make):
    assert kgguard.audit(make(COLUMNS), config=ONE).summary["facts"] == {"disputed": 2}


def test_an_rdflib_graph():
    graph = rdflib.Graph().parse(data=PREFIXES + ":a :born 1990, 1991 .")
    assert kgguard.check(graph, config=ONE).conflicts["object"].to_list() == ["1990", "1991"]


def test_no_claims(tmp_path):
    (tmp_path / "empty.csv").write_text("subject,predicate,object\n")
    audit = kgguard.audit(tmp_path / "empty.csv", config=ONE, out=tmp_path / "audit")
    assert (audit.facts.height, audit.summary["unmatched"]) == (0, ["born: one value"])
    audit.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["subject,predicate,object"]


def test_labels_in_different_languages_do_not_conflict(tmp_path):
    data = turtle(tmp_path, ':a :born "Vienna"@en, "Wien"@de . :b :born "Rome"@en, "Oslo"@en .')
    assert kgguard.check(data, config=ONE).conflicts["object"].to_list() == ["Oslo", "Rome"]


def test_blank_nodes_of_two_files_are_two_entities(tmp_path):
    files = [turtle(tmp_path, f"_:x :born {year} .", f"{year}.ttl") for year in (1990, 1991)]
    assert kgguard.check(*files, config=ONE).conflicts.is_empty()


def test_owl_rules(tmp_path):
    rules = """:id a owl:InverseFunctionalProperty . :wife owl:propertyDisjointWith :mother .
        :Person owl:disjointWith :Place . :Pilot rdfs:subClassOf :Person ."""
    data = """:a :id 7 ; a :Pilot, :Place ; :wife :c ; :mother :c .
        :b :id "07"^^xsd:integer ; a :Pilot, :Person ; :wife :c ; :mother :d ."""
    found = kgguard.check(turtle(tmp_path, data), rules=turtle(tmp_path, rules, "rules.ttl"))
    assert sorted(
        (rule, subject[-1]) for rule, subject in found.conflicts["rule", "subject"].unique().rows()
    ) == [
        ("id: one subject", "a"),
        ("id: one subject", "b"),
        ("mother shares no value with wife", "a"),
        ("nothing is both Person and Place", "a"),
    ]


def test_rdf_is_cleaned_by_its_named_graphs(tmp_path):
    kept = ':good { :a :born "1990-01-02"^^xsd:date ; :name "Ann"@en } :bad { :a :age 01 }'
    data = turtle(tmp_path, kept + ' :bad { :a :born "1971-01-02"^^xsd:date }', "data.trig")
    config = ONE | {"prefixes": {"": "http://example.org/"}, "sources": {":good": {"trust": 0.999}}}
    kgguard.audit(data, config=config, out=tmp_path / "audit")
    audit = kgguard.Audit.open(tmp_path / "audit")
    assert [fact["status"] for fact in audit.why(":a", "born")] == ["rejected", "accepted"]
    assert audit.why("a") == audit.why("http://example.org/a")
    audit.export(tmp_path / "clean.trig")
    audit.export(tmp_path / "clean.csv")
    cleaned = rdflib.Dataset().parse(tmp_path / "clean.trig")
    for graph in rdflib.Dataset().parse(data=PREFIXES + kept, format="trig").graphs():
        assert isomorphic(graph, cleaned.graph(graph.identifier))
    assert pl.read_csv(tmp_path / "clean.csv")["object"].to_list() == ["1990-01-02", "Ann", "01"]


def test_a_rejected_member_leaves_its_list(tmp_path):
    lists = ["Bo Ek, Cy Roy and Ann Lee", *["Ann Lee; Bo Ek"] * 4]
    claims = [
        {"subject": "b", "predicate": "by", "object": text, "source": f"s{n}"}
        for n, text in enumerate(lists)
    ]
    config = {"predicates": {"by": {"values": "set", "type": "person"}}}
    kgguard.audit(claims, config=config).export(tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["object"].to_list() == ["Bo Ek; Ann Lee", *lists[1:]]


@pytest.mark.parametrize("limit", ["one", "one-at-a-time", 3])
def test_an_oversized_conflict_is_disputed_with_a_best_guess(limit):
    claims = pl.DataFrame({"object": [f"v{n}" for n in range(3000)]}).with_columns(
        subject=pl.lit("a"), predicate=pl.lit("p"), source=pl.col("object")
    )
    config = {"predicates": {"p": {"values": limit}}, "sources": {"v7": {"trust": 0.999}}}
    audit = kgguard.audit(claims, config=config)
    assert (audit.summary["facts"], audit.summary["conflicts"]) == ({"disputed": 3000}, 1)
    best = audit.facts.filter("best")["object"]
    assert ("v7" in best, len(best)) == (True, 3 if limit == 3 else 1)


def test_a_long_history_is_exact():
    years = range(1000, 2000)
    claims = [{"subject": "a", "predicate": "p", "object": f"v{y}", "valid_from": y} for y in years]
    facts = kgguard.audit(claims, config={"predicates": {"p": {"values": "one-at-a-time"}}}).facts
    assert facts["valid_to"].to_list() == [*map(str, years[1:]), None]


def test_names_that_nearly_match_the_config_get_a_note():
    claims = {
        "subject": ["Ana"] * 5,
        "predicate": ["ceoOf", "CEOOF", "http://e.org/ceo_of", "http://e.org/ceoOf", "cfoOf"],
        "object": ["Oak"] * 5,
        "source": ["Reg", "web", "Web", "region", None],
    }
    trust = {name: {"trust": 0.9} for name in ("reg", "web", "Web")}
    config = {"predicates": {"ceoOf": {"values": "one"}}, "sources": trust}
    notes = kgguard.check(pl.DataFrame(claims), config=config).summary["notes"]
    assert [note.partition(",")[0] for note in notes] == [
        "the predicate 'CEOOF' is not 'ceoOf'",
        "the predicate 'http://e.org/ceo_of' is not 'ceoOf'",
        "the source 'Reg' is not 'reg'",
    ]


def test_two_unicode_forms_of_a_subject_are_one():
    composed, decomposed = "Ren\u00e9", "Rene\u0301"
    claims = {"subject": [composed, decomposed], "predicate": ["born"] * 2, "object": ["1", "2"]}
    audit = kgguard.audit(pl.DataFrame(claims), config=ONE)
    assert audit.select(decomposed)["subject", "status"].rows() == [(composed, "disputed")] * 2
    assert audit.claims["subject"].to_list() == [composed, decomposed]

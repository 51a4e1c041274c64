"""Claims from the user's own SELECT."""

import json
import re
import tomllib
from pathlib import Path

import polars as pl
import pytest

import kgguard
from kgguard.errors import InputError
from tests.services.commands import command
from tests.services.proxy import capping, proxying
from tests.stores.sparql_writer import EX, PREFIXES
from tests.stores.test_sparql_faults import refused

PAGE = (Path(__file__).parents[2] / "docs/sparql.md").read_text(encoding="utf-8")
[DOCUMENTED] = re.findall(r"```toml\n(\[input\].*?)```", PAGE, re.DOTALL)

STATEMENTS = """
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
INSERT DATA {
  :Acme p:P169 [ ps:P169 :Ana ; pq:P580 "2010-03-01T00:00:00Z"^^xsd:dateTime ] ,
    [ ps:P169 :Bo ; pq:P580 "2015-06-01T00:00:00Z"^^xsd:dateTime ] .
  :Bolt p:P169 [ ps:P169 :Cy ] , [ ps:P169 :Di ] .
  :Core p:P169 [ ps:P169 :Ed ; pq:P580 "2001"^^xsd:gYear ; pq:P582 "2004"^^xsd:gYear ] .
}"""
ALL = "?subject ?predicate ?object"


def audit(endpoint, select, predicates=()):
    config = {"input": {"select": PREFIXES + select}, "predicates": dict(predicates)}
    return kgguard.audit(endpoint.address, config=config)


def test_the_documented_example(endpoint, tmp_path):
    endpoint.update(STATEMENTS)
    config, folder, before = tmp_path / "kgguard.toml", tmp_path / "audit", endpoint.graph()
    config.write_text(DOCUMENTED)
    code, out, _ = command("check", endpoint.address, "--config", config)
    assert (code, "5 claims, 1 rule, 1 conflict." in out) == (1, True)
    assert (
        "Next: kgguard export"
        in command("audit", endpoint.address, "--config", config, "--out", folder).out
    )
    facts = json.loads(command("facts", "--json", "--store", folder).out)
    assert {fact["object"].removeprefix(EX): fact["status"] for fact in facts} == {
        "Ana": "superseded",
        "Bo": "accepted",
        "Cy": "disputed",
        "Di": "disputed",
        "Ed": "accepted",
    }
    assert command("export", folder, "--out", tmp_path / "cleaned.csv").code == 0
    ends = pl.read_csv(tmp_path / "cleaned.csv", infer_schema=False).drop_nulls("valid_to")
    assert ends["object", "valid_to"].rows() == [
        (EX + "Ana", "2015-06-01T00:00:00Z"),
        (EX + "Ed", "2004"),
    ]
    assert "table" in refused("export", folder, "--out", tmp_path / "cleaned.ttl")
    for store in ((), ("--store", endpoint.address)):
        assert "export" in refused("apply", folder, *store)
    assert (endpoint.graph(), endpoint.ledger()) == (before, [])


@pytest.mark.parametrize("most", [1, 2, 5])
def test_capped_results(endpoint, most):
    endpoint.update(STATEMENTS)
    config = tomllib.loads(DOCUMENTED)
    with proxying(endpoint.address) as proxy:
        proxy.fault = capping(most)
        capped = kgguard.audit(proxy.url, config=config)
    assert capped.facts.equals(kgguard.audit(endpoint.address, config=config).facts)


def test_languages_and_datatypes(endpoint):
    endpoint.update(
        """INSERT DATA { :a :name "Oslo"@en-GB , "Christiania"@no . :b :name "One"@en , "Two"@en .
        :a :born "1990"^^xsd:gYear , "1990-06-04"^^xsd:date . :a :size 2 , 2.0 }"""
    )
    rules = {name: {"values": "one"} for name in ("name", "born", "size")}
    found = audit(endpoint, f"SELECT * {{ {ALL} }}", rules)
    assert sorted(found.conflicts["object"]) == ["One", "Two"]
    assert set(found.facts["language"]) == {"en", "en-gb", "no", None}
    assert found.facts.height == 6


def test_the_other_columns(endpoint):
    endpoint.update("INSERT DATA { GRAPH :post { :a :p :b } }")
    more = '(9.5e-1 AS ?confidence) ("2020-01-01"^^xsd:date AS ?observed_at) ("p. 4" AS ?evidence)'
    claims = audit(endpoint, f"SELECT {ALL} ?source {more} {{ GRAPH ?source {{ {ALL} }} }}").claims
    assert claims["source", "stated_confidence", "observed_at", "evidence"].rows() == [
        (EX + "post", 0.95, "2020-01-01", "p. 4")
    ]


@pytest.mark.parametrize(
    ("select", "objects"),
    [
        (f"SELECT * FROM :one {{ {ALL} }}", ["1"]),
        (f"select * from <{EX}one> FROM<{EX}two>where{{ {ALL} }}", ["1", "2"]),
        (f"SELECT * FROM NAMED :two {{ GRAPH ?from {{ {ALL} }} }}", ["2"]),
        (f"# FROM :one\nSELECT * # FROM :one\n{{ {ALL} }} # the end", ["0"]),
        (
            "SELECT ?subject ?predicate ('FROM :one' AS ?object) { ?subject ?predicate ?from }",
            ["FROM :one"],
        ),
        (f"SELECT * FROM :one FROM :two {{ {ALL} }} ORDER BY DESC(?object) LIMIT 1", ["2"]),
        (f"SELECT * FROM :one FROM :two {{ {ALL} }} VALUES ?object {{ 1 }}", ["1"]),
        (f"BASE <{EX}> SELECT * {{ GRAPH <one> {{ {ALL} }} }}", ["1"]),
    ],
)
def test_forms_of_query(endpoint, select, objects):
    endpoint.update("INSERT DATA { :a :p 0 GRAPH :one { :a :p 1 } GRAPH :two { :a :p 2 } }")
    assert audit(endpoint, select).claims["object"].to_list() == objects


@pytest.mark.parametrize(
    ("select", "words"),
    [
        ("DROP ALL", "must be a SPARQL SELECT"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "must be a SPARQL SELECT"),
        (f"SELECT * {{ {ALL}", "input.select: .* answered 400"),
        ("SELECT * { ?subject absent:p ?object }", "input.select: .* answered 400"),
        ("SELECT * { ?subject ?p ?object }", r"must bind \?predicate"),
        ("SELECT * { ?s ?p ?o }", r"must bind \?"),
        (f"SELECT * {{ {ALL} BIND(TRIPLE(:a, :p, :b) AS ?evidence) }}", "triple term"),
        (f"SELECT * {{ {ALL} BIND('soon' AS ?valid_from) }}", "soon"),
    ],
)
def test_a_query_that_cannot_be_used(endpoint, select, words):
    endpoint.update("INSERT DATA { :a :p 0 }")
    with pytest.raises(InputError, match=words) as raised:
        audit(endpoint, select)
    assert "\n" not in str(raised.value)


def test_no_rows(endpoint):
    [note] = audit(endpoint, f"SELECT * {{ {ALL} }}").summary["notes"]
    assert note.endswith("input.select gave no rows.")

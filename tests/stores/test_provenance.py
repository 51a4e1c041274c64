"""The queries in cypher/provenance and docs/provenance.md, run as a person would paste them."""

import re
from importlib.resources import files
from pathlib import Path

import pytest

import kgguard
from kgguard import Guard

PAGE = (Path(__file__).parents[2] / "docs" / "provenance.md").read_text(encoding="utf-8")
QUERIES = {
    file.name.removesuffix(".cypher"): file.read_text(encoding="utf-8")
    for file in files("kgguard.cypher").joinpath("provenance").iterdir()
}
CONFIG = {
    "predicates": {
        "BORN_IN": {"values": "one"},
        "WORKS_AT": {"values": "one-at-a-time"},
        "LEADS": {"subjects": "one"},
        "height": {"values": "one", "type": "number"},
    },
    "sources": {"registry": {"trust": 0.999}, "census": {"trust": 0.9}, "blog": {"trust": 0.6}},
}
GRAPH = """
CREATE (ada:Person {id: 'ada', name: 'Ada King'}), (bo:Person {id: 'bo', height: [1.7, 1.9]}),
  (london {id: 'london'}), (paris {id: 'paris'}), (oak {id: 'oak'}), (elm {id: 'elm'}),
  (ada)-[:BORN_IN {source: ['census', 'registry']}]->(london),
  (ada)-[:BORN_IN {source: 'blog'}]->(paris),
  (ada)-[:WORKS_AT {source: 'registry', valid_from: '2010'}]->(oak),
  (ada)-[:WORKS_AT {source: 'registry', valid_from: '2015-03'}]->(elm),
  (ada)-[:LEADS {source: 'registry'}]->(elm), (bo)-[:LEADS {source: 'blog'}]->(elm),
  (bo)-[:BORN_IN]->(london), (bo)-[:BORN_IN]->(paris),
  (:Person {id: 7})-[:KNOWS {source: 'blog'}]->(ada),
  (:Person {id: 8})-[:KNOWS {source: 'census'}]->(ada), (:Person {id: 8})-[:KNOWS]->(bo)
"""
LOST = "outweighed by london (BORN_IN: one value)"
EXPECTED = {
    "who_said": [("census", "accepted", 1.0), ("registry", "accepted", 1.0)],
    "why_rejected": [("BORN_IN", "paris", LOST, ["blog"])],
    "what_it_beat": [("ada", "BORN_IN", "paris", "rejected", LOST, ["blog"])],
    "disputes": [
        ("bo", "BORN_IN", "london", "a tie (BORN_IN: one value)", [""]),
        ("bo", "BORN_IN", "paris", "a tie (BORN_IN: one value)", [""]),
        ("bo", "BORN_IN", "rome", "a tie (BORN_IN: one value)", [""]),
        ("bo", "height", "1.7", "a tie (height: one value)", [""]),
        ("bo", "height", "1.9", "a tie (height: one value)", [""]),
    ],
    "disputed_in_graph": [
        ("bo", "BORN_IN", "london", "edge"),
        ("bo", "BORN_IN", "paris", "edge"),
        ("bo", "height", 1.7, "property"),
        ("bo", "height", 1.9, "property"),
    ],
    "from_source": [
        ("7", "KNOWS", "ada", "accepted"),
        ("ada", "BORN_IN", "paris", "rejected"),
        ("bo", "LEADS", "elm", "rejected"),
    ],
    "held_at": [
        ("BORN_IN", "london", "accepted", "", ""),
        ("LEADS", "elm", "accepted", "", ""),
        ("WORKS_AT", "oak", "superseded", "2010", "2015-03"),
    ],
    "subject": [
        ("ada", "BORN_IN", "london", "accepted", 1.0, "", "", 1, ["census", "registry"]),
        ("ada", "BORN_IN", "paris", "rejected", 0.0, "", "", 1, ["blog"]),
        ("ada", "LEADS", "elm", "accepted", 1.0, "", "", 1, ["registry"]),
        ("ada", "WORKS_AT", "elm", "accepted", 1.0, "2015-03", "", 1, ["registry"]),
        ("ada", "WORKS_AT", "oak", "superseded", 1.0, "2010", "2015-03", 1, ["registry"]),
    ],
}


@pytest.fixture(scope="module")
def graph(_neo4j_server):
    _neo4j_server.reset()
    _neo4j_server.cypher(GRAPH)
    with Guard(_neo4j_server.address) as guard:
        guard.apply(kgguard.audit(_neo4j_server.address, config=CONFIG))
        guard.ingest({"subject": "bo", "predicate": "BORN_IN", "object": "rome"})
    return _neo4j_server


def rows(graph, text, **changes):
    """Run a query with the parameters in its comment. Confidences are cut to two places."""
    example = re.search(r"// :param (.*)", text)
    [row] = graph.cypher(f"RETURN {example[1] if example else '{}'} AS values")
    return [
        tuple(round(v, 2) if name == "confidence" else v for name, v in each.items())
        for each in graph.cypher(text, **row["values"] | changes)
    ]


@pytest.mark.parametrize("name", sorted(QUERIES))
def test_query(name, graph):
    assert rows(graph, QUERIES[name]) == EXPECTED[name]


def test_the_page_lists_every_query_and_shows_some_as_they_are(graph):
    assert set(re.findall(r"(?m)^\| `(\w+)\.cypher`", PAGE)) == set(QUERIES)
    names = {text: name for name, text in QUERIES.items()}
    blocks = re.findall(r"(?s)```cypher\n(.*?)```", PAGE)
    assert blocks
    for block in blocks:
        assert rows(graph, block) == EXPECTED[names[block]]


def test_a_fact_beats_those_that_it_closes_and_those_of_other_subjects(graph):
    closed = rows(graph, QUERIES["what_it_beat"], predicate="WORKS_AT", object="elm")
    assert [row[:4] for row in closed] == [("ada", "WORKS_AT", "oak", "superseded")]
    beaten = rows(graph, QUERIES["what_it_beat"], predicate="LEADS", object="elm")
    assert [row[:4] for row in beaten] == [("bo", "LEADS", "elm", "rejected")]


def test_a_subject_is_found_by_its_name_and_namesakes_stay_apart(graph):
    assert rows(graph, QUERIES["subject"], key="Ada King") == EXPECTED["subject"]
    assert len({row[0] for row in rows(graph, QUERIES["subject"], key=8)}) == 2
    said = QUERIES["who_said"]
    for known, source in (("ada", "census"), ("bo", "")):
        found = rows(graph, said, subject=8, predicate="KNOWS", object=known)
        assert found == [(source, "accepted", found[0][2])]


@pytest.mark.parametrize("date", ["2009", "2010-02", "2015", "2015-03", "2015-03-09", "2020"])
def test_held_at_agrees_with_facts_at(date, graph):
    with Guard(graph.address) as guard:
        expected = sorted(guard.facts("ada", at=date).select("predicate", "object").rows())
    assert [row[:2] for row in rows(graph, QUERIES["held_at"], date=date)] == expected

"""`check` reads only the slots that Cypher suspects, and finds what it would in the whole graph."""

import re
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files
from random import Random

import pytest

import kgguard
from kgguard import Guard
from kgguard.background import Background
from kgguard.config import Config, Reading
from kgguard.configuring import load_config
from kgguard.rulebook import match_rules
from kgguard.stores.neo4j import plain
from kgguard.stores.neo4j.store import Neo4jStore
from kgguard.stores.protocol import Layout
from kgguard.values.reader import ValueReader
from tests.graphs import CONFIG, RULES, random_claims

MORE = {
    "died": {"values": "one", "type": "date", "min": "2003-03", "max": 2005},
    "retired": {"subjects": "one-at-a-time"},
    "likes": {"subjects": "one", "before": ["desk"]},
    "friends": {"values": "set", "type": "person", "subjects": 2},
    "height": {"subjects": "one", "max": 1.82},
}
CONFIGS = [CONFIG, CONFIG | {"predicates": RULES | MORE}]
ODD_DATES = ["2003-02-30", "soon", "present", "9999-12-31", "2204", "June 2004", "2004-00-00"]
ODD_DATES += ["3/4/2004", 1100000000, 1100000000000, 2004.0, ["2004"], "2004-06-15T23:00:00-05:00"]
ODD_NAMES = ["oak", " Oak", "Oa\u212a", "1.80", "2001", "4 June 2001", "2001-06-04", "A; B", "Jr"]


@pytest.fixture
def graph(_neo4j_server):
    _neo4j_server.reset()
    return _neo4j_server


def native(random, text):
    """A date or a number in one of Neo4j's own types, if it has one."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        moment = datetime.fromisoformat(text)
        return random.choice([moment.date(), moment, moment.replace(tzinfo=UTC)])
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return text


def write_at_random(graph, seed):
    """Several random graphs side by side, thinned so that many slots are clean or nearly so."""
    random, edges, properties = Random(seed), [], {}
    for part in range(12):
        claims = random_claims(seed * 100 + part)
        people, share = random.choice([1, 3]), random.choice([0.3, 1])
        for claim in (each for each in claims if random.random() < share):
            subject, predicate, value = claim["subject"], claim["predicate"], claim["object"]
            subject += "" if predicate == "in" else f"{part}.{random.randrange(people)}"
            value += "x" * part if value in ("Oak", "Elm") else ""
            value = random.choice(ODD_NAMES) if random.random() < 0.04 else value
            if random.random() < 0.2:
                properties.setdefault(subject, {}).setdefault(predicate, []).append(value)
                continue
            cells = {"source": claim["source"] or random.choice([None, ["s1", "Good", "s1", ""]])}
            for name in ("valid_from", "valid_to", "observed_at"):
                if text := claim[name]:
                    choices = [text, native(random, text), random.choice(ODD_DATES)]
                    [cells[name]] = random.choices(choices, [12, 7, 1])
            edges.append(
                {"subject": subject, "predicate": predicate, "object": value, "cells": cells}
            )
    for its in properties.values():
        its.update((k, native(random, v[0])) for k, v in its.items() if len(v) == 1)
    graph.cypher(
        """UNWIND $edges AS e MERGE (s:Entity {id: e.subject}) MERGE (o:Entity {id: e.object})
        CREATE (s)-[r:$(e.predicate)]->(o) SET r = e.cells""",
        edges=edges,
    )
    graph.cypher(
        "UNWIND keys($all) AS id MERGE (n:Entity {id: id}) SET n += $all[id]", all=properties
    )
    for edge in random.sample(edges, 4):  # namesakes, of which some are the elder
        graph.cypher(
            "CREATE (:Other {name: $id})-[:job]->(:Other)",
            id=edge[random.choice(["subject", "object"])],
        )


def checked(graph, config, monkeypatch, **more):
    """The result of `check`, which must be the same from the whole graph."""
    found = kgguard.check(graph.address, config=config, **more)
    with monkeypatch.context() as patch:
        patch.setattr(Neo4jStore, "suspects", Neo4jStore.snapshot)
        expected = kgguard.check(graph.address, config=config, **more)
    assert found.conflicts.rows() == expected.conflicts.rows()
    assert found.summary == expected.summary
    return found


def test_many_rules_cost_no_query_each(graph, monkeypatch):
    names = [f"p{number}" for number in range(150)]
    graph.add(*({"subject": "Al", "predicate": p, "object": o} for p in names for o in "ab"))
    monkeypatch.setattr("kgguard.stores.neo4j.detection._Search.found", None)
    config = {"predicates": {name: {"values": "one"} for name in names}}
    assert kgguard.check(graph.address, config=config).summary["conflicts"] == 150


@pytest.mark.parametrize("seed", range(8))
def test_cypher_finds_what_the_whole_graph_holds(seed, graph, monkeypatch):
    write_at_random(graph, seed)
    assert checked(graph, CONFIGS[seed % 2], monkeypatch).summary["conflicts"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "rule",
    [
        {"values": "one-at-a-time"},
        {"subjects": "one-at-a-time"},
        {"excludes": ["q"]},
        {"before": ["q"]},
        {"values": "one-at-a-time", "subjects": "one-at-a-time", "excludes": ["q"]},
    ],
    ids=" ".join,
)
def test_periods_that_nearly_touch(rule, seed, graph, monkeypatch):
    random, claims = Random(seed), []
    times = ["2013", "2014", "2014-03", "2014-03-01", "2014-03-01T10:00:00", "2014-09", "2015"]
    times += ["2014-03-01T10:00:00.5Z", "2014-03-01T10:00:00Z", "2016", "2017", "2018-01"]
    for _ in range(400):
        part, (start, end) = random.randrange(150), sorted(random.choices(times, k=2))
        claims.append(
            {
                "subject": f"s{part}{random.choice('aaab')}",
                "predicate": random.choice("ppq"),
                "object": f"o{part}{random.choice('aab')}",
                "valid_from": start if random.random() < 0.9 else "",
                "valid_to": end if random.random() < 0.8 else "",
            }
        )
    graph.add(*claims)
    assert checked(graph, {"predicates": {"p": rule}}, monkeypatch).summary["conflicts"]


@pytest.mark.parametrize(
    ("predicates", "pattern", "conflicts"),
    [
        ({"p": {"values": "one"}}, "(a {id: 'a', p: 'x'})-[:p]->({id: 'y'})", 1),
        ({"p": {"values": "one"}}, "({id: 'a', p: ['x', 'y']})", 1),
        ({"p": {"values": "one"}}, "({id: 'a', p: 'x'}), ({id: 'a', p: 'y'})", 0),
        ({"p": {"values": "one"}}, "({id: 'x'})<-[:p]-({id: 'a'})-[:p]->({id: 'x'})", 1),
        ({"p": {"subjects": "one"}}, "({id: 'a', p: 'x'}), ({id: 'a', p: 'X'})", 1),
        ({"p": {"subjects": "one"}}, "({id: 'a', p: 'Maß'}), ({id: 'b', p: 'mass'})", 1),
        ({"p": {"subjects": "one"}}, "({id: 'a', p: 1000}), ({id: 'b', p: '1,000'})", 1),
        ({"p": {"subjects": "one"}}, "({id: 'a', p: 7.0}), ({id: 'b'})-[:p]->({id: '7'})", 1),
        ({"p": {"values": "set", "subjects": "one"}}, "({id: 'a', p: 'x; y'}), ({p: 'y'})", 1),
        ({"p": {"values": "one", "type": "date"}}, "({id: 'a', p: '2023-02-29'})", 1),
        (
            {"p": {"values": "one", "type": "date"}},
            "({id: 1990})<-[:p]-(), ()-[:p]->({id: 1990})",
            1,
        ),
        ({"p": {"min": 0}}, "({id: 'a', p: -1}), ({id: 'b', p: 0})", 1),
        ({"p": {"before": ["q"]}}, "({id: 'a', p: 10, q: 9})", 1),
        ({"p": {"before": ["q"]}}, "({id: 'a', p: date('2001-02-03'), q: 'May 1999'})", 1),
        ({"p": {"excludes": ["q"]}}, "({id: 'a', p: true})-[:q]->({id: 'x'})", 1),
        ({"p": {"values": "one"}}, "({id: 'a', p: 'x'})-[:sameAs]->({id: 'b', p: 'y'})", 1),
        ({"p": {"values": "one"}}, "()-[:p {valid_from: 2005, valid_to: '2001'}]->()", 1),
        (
            {"p": {"values": "one-at-a-time", "latest_wins": True}},
            "({id: 'a'})-[:p {observed_at: '2204'}]->({id: 'x'})",
            1,
        ),
        ({}, "({id: 'a'})-[:p]->({id: 'x'})", 0),
    ],
)
def test_hard_cases(predicates, pattern, conflicts, graph, monkeypatch):
    graph.cypher(f"CREATE {pattern}")
    found = checked(graph, {"predicates": predicates}, monkeypatch)
    assert found.summary["conflicts"] == conflicts


def test_classes_and_renamed_cells(graph, monkeypatch, tmp_path):
    shapes = tmp_path / "shapes.ttl"
    shapes.write_text(
        """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <http://e.org/> .
        :S a sh:NodeShape ; sh:targetClass :Person ;
          sh:property [ sh:path :pet ; sh:maxCount 1 ] ."""
    )
    graph.cypher(
        """CREATE (pupil {id: 'http://e.org/Pupil'})
          -[:`http://www.w3.org/2000/01/rdf-schema#subClassOf`]->({id: 'http://e.org/Person'})
        WITH pupil UNWIND range(1, 3) AS i
        CREATE (n {id: 'n' + i}), (x {id: 'x' + i}), (y {id: 'y' + i}),
          (n)-[:`http://e.org/pet`]->(x), (n)-[:`http://e.org/pet`]->(y),
          (n)-[:`http://www.w3.org/1999/02/22-rdf-syntax-ns#type`]->(pupil),
          (n)-[:knows {`since when`: 2005, until: 2001}]->(x)"""
    )
    config = {"graph": {"valid_from": "since when", "valid_to": "until"}}
    assert checked(graph, config, monkeypatch, rules=shapes).summary["conflicts"] == 6


def test_a_mostly_clean_graph_stays_on_the_server(graph, monkeypatch):
    graph.cypher(
        """UNWIND range(1, 300) AS i
        CREATE (n:Person {id: 'p' + i, born: date('1950-03-04'), died: '2020', height: 1.8,
            friends: ['Ann Lee', 'Jo Ek']}),
          (a:Firm {id: 'a' + i}), (b:Firm {id: 'b' + i}),
          (n)-[:job {valid_from: 1980, valid_to: '1990-05', source: ['s1', 's2']}]->(a),
          (n)-[:job {valid_from: '1990-05', valid_to: datetime('2001-02-03T04:05:06Z')}]->(b),
          (n)-[:retired {valid_from: date('2002-01-01')}]->(b),
          (n)-[:leads {valid_from: '1985'}]->(a),
          (n)-[:owns {source: 's1'}]->(a), (n)-[:owns {source: 's2'}]->(a), (n)-[:likes]->(b)"""
    )
    graph.cypher("MATCH (n {id: 'p7'}) SET n.born = '2021'")
    graph.cypher("MATCH (n {id: 'p8'}), (a {id: 'a9'}) CREATE (n)-[:owns]->(a)")
    with closing(Neo4jStore(graph.address)) as store:
        snapshot = store.suspects(Layout(load_config(CONFIG)))
    assert sum(map(len, snapshot.statements.values())) < 40
    found = checked(graph, CONFIG, monkeypatch)
    assert set(found.conflicts["subject"]) == {"p7", "p8", "p9"}
    assert found.summary["inputs"][0]["claims"] == 300 * 13 + 1
    assert "from: one value" in found.summary["unmatched"]


def test_check_and_audit_write_nothing_and_need_nothing_installed(graph):
    with Guard(graph.address) as guard:
        guard.uninstall()
    write_at_random(graph, 0)

    def everything():
        schema = graph.cypher("SHOW INDEXES YIELD name") + graph.cypher("SHOW CONSTRAINTS")
        return graph.graph(), graph.cypher("MATCH (n) RETURN count(n)"), schema

    before = everything()
    assert kgguard.check(graph.address, config=CONFIG).summary["conflicts"]
    assert kgguard.audit(graph.address, config=CONFIG).summary["conflicts"]
    assert everything() == before


@pytest.mark.parametrize("seed", [0, 1, 51, 60])
def test_after_apply_only_disputes_remain(seed, graph, monkeypatch):
    write_at_random(graph, seed)
    with Guard(graph.address) as guard:
        guard.apply(kgguard.audit(graph.address, config=CONFIG), yes=True)
        facts = guard.facts().filter(status="disputed")
    disputed = set(facts.select("subject", "predicate").rows())
    for _, conflict in checked(graph, None, monkeypatch).conflicts.group_by("conflict"):
        assert disputed & set(conflict.select("subject", "predicate").rows()), conflict.rows()


@pytest.mark.parametrize(
    "file", sorted(files("kgguard.cypher").joinpath("detect").iterdir()), ids=lambda f: f.name
)
def test_a_query_runs_with_the_parameters_in_its_comment(file, graph):
    text = file.read_text(encoding="utf-8")
    example = re.search(r"// :param (.*\n(?://  .*\n)*)", text)[1].replace("//", "")
    [row] = graph.cypher(f"RETURN {example} AS values")
    graph.cypher("CREATE (n {id: 'a', predicate: 'x'})-[:predicate]->(n), (n)-[:other]->(n)")
    graph.cypher(text, **row["values"])


def test_plain_spellings_mean_to_the_core_what_they_do_to_cypher():
    random = Random(0)
    words = "0 1 4 12 30 1990 2001 - - : . / T Z Jun may Mon pm AD BC of at h x e noon"
    pieces = words.split()
    pieces += [" ", " ", "Ann", " Lee", " Jr", "Dr", " And", "-02", "-29", "-31", "12:30", "CET"]
    texts = {"".join(random.choices(pieces, k=random.randint(1, 5))) for _ in range(30_000)}
    for kind in (None, "entity", "text", "person", "number", "date", "time"):
        config = Config(readings={"p": Reading(type=kind, lists=kind == "person")})
        reader = ValueReader("p", match_rules(config, ["p"]), Background())
        typed, keyed = (re.compile(p.get(kind, "(?!)")) for p in (plain.OF_TYPE, plain.OWN_KEY))
        for text in sorted(texts):
            if typed.fullmatch(text):
                assert all(value.kind == kind for value in reader.read(text, None, None)), text
            if keyed.fullmatch(text):
                assert all(v.key.lower() == text.lower() for v in reader.read(text, None, None))
            if kind in (None, "number", "date") and re.fullmatch(plain.WORD, text):
                for value in reader.read(text, None, None):
                    assert value.kind in ("entity", "text", "unreadable"), text

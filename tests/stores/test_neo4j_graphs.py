"""Graphs as Neo4j's users model them: properties, native types, and nodes with any keys or none."""

import pytest
from kgguard.workers.watch import watch
from neo4j.time import Date

import kgguard
from kgguard import Guard, InputError
from tests.stores.writers import triples

CONFIG = {
    "predicates": {
        "born": {"values": "one", "type": "date", "before": ["died"]},
        "died": {"values": "one", "type": "date"},
        "BORN_IN": {"values": "one"},
        "WORKS_AT": {"values": "one-at-a-time"},
        "scores": {"type": "number", "min": 0},
    },
    "sources": {"registry": {"trust": 0.9999}, "rumour": {"trust": 0.3}},
}


@pytest.fixture
def guard(neo4j):
    with Guard(neo4j.address, CONFIG) as opened:
        yield opened


def statuses(guard, *columns):
    return sorted(guard.facts().select(*columns, "status").rows())


def born(subject, date, source):
    return {"subject": subject, "predicate": "born", "object": date, "source": source}


def test_apply_and_undo_keep_every_type_and_parallel_edge(neo4j, guard):
    neo4j.cypher(
        """CREATE (ana:Person {name: 'Ana', scores: [3, -1, 5, -2], born: date('1990-06-04')}),
          (oslo:City {uri: 'urn:oslo'}), (rome:City {id: 7}), (oak {size: 3}), (elm:Firm {size: 4}),
          (ana)-[:BORN_IN {source: 'registry'}]->(oslo),
          (ana)-[:BORN_IN {source: 'rumour', at: point({x: 1, y: 2}), for: duration('P1M2DT3S'),
            when: datetime('2020-01-02T03:04:05.000000006[Europe/Oslo]'), n: 1, f: 1.0, no: [],
            bytes: $bytes, times: [localtime('10:00')], nan: 0.0 / 0.0}]->(rome),
          (ana)-[:BORN_IN {source: 'rumour', n: 2}]->(rome),
          (ana)-[:BORN_IN {source: 'rumour', n: 2}]->(rome),
          (ana)-[:WORKS_AT {valid_from: date('2019-01-01')}]->(oak),
          (ana)-[:WORKS_AT {valid_from: date('2022-03-01')}]->(elm)""",
        bytes=b"\x00\xff",
    )
    before = neo4j.graph()
    done = guard.apply(kgguard.audit(neo4j.address, config=CONFIG))
    assert (done.removed, done.skipped) == (5, [])
    assert neo4j.cypher("MATCH (n:Person) RETURN n.scores AS s") == [{"s": [3, 5]}]
    ends = neo4j.cypher("MATCH ()-[r:WORKS_AT]->() RETURN r.valid_to AS e ORDER BY r.valid_from")
    assert ends == [{"e": Date(2022, 3, 1)}, {"e": None}]
    assert not guard.undo(done.run).skipped
    assert neo4j.graph() == before


@pytest.mark.parametrize(
    ("first", "second", "end"),
    [
        ("2019", "2022", 2022),
        ("1546300800000", "1646092800000", 1646092800000),
        ("1546300800", "1646092800", 1646092800),
        ("'March 2019'", "'3 May 2022'", "2022-05-03"),
        ("date('2019-01-01')", "'2022-03'", "2022-03"),
    ],
)
def test_an_inferred_end_has_the_type_of_the_start(neo4j, guard, first, second, end):
    neo4j.cypher(
        f"""CREATE (a:P {{id: 'a'}})-[:WORKS_AT {{valid_from: {first}}}]->(:F {{id: 'oak'}}),
          (a)-[:WORKS_AT {{valid_from: {second}}}]->(:F {{id: 'elm'}})"""
    )
    watch(guard, once=True)
    assert neo4j.cypher("MATCH ()-[r]->({id: 'oak'}) RETURN r.valid_to AS e") == [{"e": end}]
    before = neo4j.graph(), neo4j.ledger()
    watch(guard, once=True)
    assert (neo4j.graph(), neo4j.ledger()) == before


def test_a_datetime_start_gives_a_datetime_end(neo4j, guard):
    neo4j.cypher(
        """CREATE (a:P {id: 'a'}),
          (a)-[:WORKS_AT {valid_from: datetime('2019-01-01T08:00Z')}]->(:F {id: 'oak'}),
          (a)-[:WORKS_AT {valid_from: datetime('2022-03-01T09:30:15.5+02:00')}]->(:F {id: 'elm'})"""
    )
    watch(guard, once=True)
    same = "MATCH ({id: 'oak'})<-[r]-()-[s]->() RETURN r.valid_to = s.valid_from AS same"
    assert neo4j.cypher(same) == [{"same": True}]


def test_a_property_that_loses_is_replaced_and_comes_back(neo4j, guard):
    neo4j.cypher("CREATE (:Person {id: 'ana', born: date('1990-06-04')})")
    read = "MATCH (n:Person) RETURN n.born AS born, n.kgguard_disputed AS flag"
    guard.ingest(born("ana", "1991-01-01", "blog"))
    assert neo4j.cypher(read) == [{"born": Date(1990, 6, 4), "flag": ["born"]}]
    done = guard.ingest(born("ana", "1991-01-01", "registry"))
    assert neo4j.cypher(read) == [{"born": Date(1991, 1, 1), "flag": None}]
    guard.undo(done.run)
    assert neo4j.cypher(read) == [{"born": Date(1990, 6, 4), "flag": ["born"]}]


def test_a_precise_date_replaces_a_vague_property(neo4j, guard):
    neo4j.cypher("CREATE (:Person {id: 'ana', born: 1990})")
    guard.ingest(born("ana", "1990-06-04", "blog"))
    assert triples(neo4j) == [("ana", "born", "1990-06-04")]
    assert guard.facts().select("object", "sources").rows() == [("1990-06-04", 2)]


@pytest.mark.parametrize("key", ["name: 'Sam Lee'", "id: 1", "other: 1"])
def test_namesakes_are_different_entities(neo4j, guard, key):
    neo4j.cypher(f"CREATE (:A {{{key}, born: '1970'}}), (:B {{{key}, born: '1985'}})")
    assert kgguard.check(neo4j.address, config=CONFIG).conflicts.is_empty()
    assert not guard.apply(kgguard.audit(neo4j.address, config=CONFIG)).skipped
    neo4j.cypher(f"CREATE (:A {{{key}, born: '1999'}})")
    watch(guard, once=True)
    assert statuses(guard, "object") == [(year, "accepted") for year in ("1970", "1985", "1999")]
    assert guard.facts()["subject"].n_unique() == 3


def test_keyless_nodes_keep_their_names_from_one_transaction_to_the_next(neo4j, guard, monkeypatch):
    monkeypatch.setattr("kgguard.guard.runs.MOST_CHANGES", 1)
    neo4j.cypher("CREATE (:P)-[:BORN_IN]->(:P)-[:BORN_IN]->(:C {id: 'Oslo'})")
    done = guard.apply(kgguard.audit(neo4j.address, config=CONFIG))
    assert (done.marked, done.skipped) == (2, [])


def test_a_date_that_the_driver_cannot_read_is_named(neo4j):
    neo4j.cypher("CREATE (:P {id: 'Caesar', born: date('-0099-07-12')})")
    with pytest.raises(kgguard.StoreError, match="outside the years 1 to 9999"):
        kgguard.audit(neo4j.address, config=CONFIG)


def test_a_later_namesake_does_not_take_over_the_history(neo4j, guard):
    neo4j.cypher("CREATE (:Spare), (:Person {id: 'x', born: '1970'})")
    watch(guard, once=True)
    neo4j.cypher("MATCH (n:Spare) SET n.id = 'x', n.born = '1985'")
    watch(guard, once=True)
    assert guard.facts().filter(subject="x").select("object", "status").rows() == [
        ("1970", "accepted")
    ]


def test_a_claim_about_a_shared_name_is_refused(neo4j, guard):
    neo4j.cypher("CREATE (:P {name: 'Sam Lee'}), (:P {name: 'Sam Lee', id: 'sam-2'})")
    before = neo4j.graph()
    with pytest.raises(InputError, match="2 nodes are called 'Sam Lee'"):
        guard.ingest(born("Sam Lee", "1970", "blog"))
    assert neo4j.graph() == before
    guard.ingest(born("sam-2", "1970", "blog"))
    assert [each["subject"] for each in guard.why("Sam Lee")] == ["sam-2"]


def test_a_renamed_node_keeps_its_history(neo4j, guard):
    neo4j.cypher("CREATE (:Person {name: 'Ana'})")
    guard.ingest(born("Ana", "1990", "registry"))
    neo4j.cypher("MATCH (n:Person) SET n.name = 'Anna'")
    watch(guard, once=True)
    assert guard.ingest(born("Anna", "1975", "rumour")).claims["status"].to_list() == ["rejected"]
    assert triples(neo4j) == [("Anna", "born", "1990")]


def test_claims_find_nodes_by_key_or_label(neo4j, guard):
    neo4j.cypher("CREATE (:Person {id: 1990, name: 'Ana'}), (:City {id: 2001, name: 'Oslo'})")
    for subject, value in [("Ana", "Oslo"), ("1990", "2001")]:
        guard.ingest({"subject": subject, "predicate": "BORN_IN", "object": value})
    watch(guard, once=True)
    assert triples(neo4j) == [(1990, "BORN_IN", "2001")]
    assert statuses(guard, "subject", "object") == [("1990", "2001", "accepted")]
    assert len(guard.why("Ana", "BORN_IN", "Oslo")) == 1


def test_the_config_names_the_properties(neo4j):
    names = {"key": "uuid", "valid_from": "since", "valid_to": "until", "source": "docs"}
    neo4j.cypher(
        """CREATE (a:P {uuid: 'a'}),
          (a)-[:WORKS_AT {since: '2019', docs: ['d1', 'd2']}]->(:F {uuid: 'oak'}),
          (a)-[:WORKS_AT {since: '2022', docs: []}]->(:F {uuid: 'elm'})"""
    )
    with Guard(neo4j.address, CONFIG | {"graph": names}) as guard:
        watch(guard, once=True)
        assert statuses(guard, "object", "sources") == [
            ("elm", 1, "accepted"),
            ("oak", 2, "superseded"),
        ]
    assert neo4j.cypher("MATCH ()-[r]->({uuid: 'oak'}) RETURN r.until AS e") == [{"e": "2022"}]


def test_a_date_that_cannot_be_read_is_disputed_and_stays(neo4j, guard):
    neo4j.add(
        {"subject": "a", "predicate": "WORKS_AT", "object": "oak", "valid_from": "03/04/2011"},
        {"subject": "b", "predicate": "WORKS_AT", "object": "oak", "valid_from": "last spring"},
    )
    watch(guard, once=True)
    assert sorted((s["valid_from"], s["kgguard_status"]) for s in neo4j.statements()) == [
        ("03/04/2011", "disputed"),
        ("last spring", "disputed"),
    ]


def test_a_text_too_long_for_a_node_is_refused(neo4j, guard):
    with pytest.raises(InputError, match="too long to name a node"):
        guard.ingest({"subject": "a", "predicate": "bio", "object": "x" * 9000})
    assert neo4j.graph() == []


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        (None, "30", 30),
        (1.65, "1.85", 1.85),
        (150_000_000, "160000000", 160_000_000),
        (1.65, "1.80", "1.80"),
        ("30", "31", "31"),
    ],
)
def test_a_number_is_written_as_a_number(neo4j, old, text, new):
    neo4j.cypher("CREATE (:Thing {id: 'it', size: $old})", old=old)
    config = CONFIG | {"predicates": {"size": {"values": "one", "type": "number"}}}
    with Guard(neo4j.address, config) as guard:
        guard.ingest({"subject": "it", "predicate": "size", "object": text, "source": "registry"})
    assert repr(neo4j.cypher("MATCH (n:Thing) RETURN n.size AS size")) == repr([{"size": new}])


def test_new_nodes_take_the_label_that_extractors_merge_on(neo4j, guard):
    neo4j.cypher("CREATE (:__Entity__:Person {id: 'Ana'})")
    before = neo4j.graph()
    done = guard.ingest({"subject": "Ana", "predicate": "WORKS_AT", "object": "Zed"})
    neo4j.cypher("MERGE (:__Entity__ {id: 'Zed'})")
    assert neo4j.cypher("MATCH (n {id: 'Zed'}) RETURN count(n) AS nodes") == [{"nodes": 1}]
    guard.undo(done.run)
    assert neo4j.graph() == before


def test_erasing_a_node_keeps_a_property_that_equals_its_key(neo4j):
    neo4j.cypher("CREATE (:Person {id: 1, age: 42}), (:Person {id: 42, age: 30})")
    with Guard(neo4j.address, CONFIG | {"predicates": {"age": {"values": "one"}}}) as guard:
        watch(guard, once=True)
        before = guard.why("1")
        guard.erase("42")
        assert guard.why("1") == before

"""`watch` notices whatever others write, and gets in nobody's way."""

import json
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from kgguard.workers import watch as worker

from kgguard import Guard
from kgguard.errors import StoreError
from kgguard.guard import sync
from kgguard.guard.sync import Sync
from tests.services.commands import DEADLINE, command, running
from tests.services.neo4j import APOC_AVAILABLE
from tests.stores.writers import SqliteWriter, triples

RULES = {
    "predicates": {"bornIn": {"values": "one"}, "born": {"values": "one", "type": "date"}},
    "sources": {"registry": {"trust": 0.999}, "rumour": {"trust": 0.55}},
}

needs_trigger = pytest.mark.skipif(not APOC_AVAILABLE, reason="this Neo4j has no APOC")


def born(subject, place, source="registry"):
    return {"subject": subject, "predicate": "bornIn", "object": place, "source": source}


def conflicts(*subjects):
    """Of each subject's two claims, the second is to be rejected."""
    return [c for s in subjects for c in (born(s, "Oslo"), born(s, "Rome", "rumour"))]


def resolved(*subjects):
    return sorted((subject, "bornIn", "Oslo") for subject in subjects)


def standing(guard):
    facts = guard.facts().select("subject", "predicate", "object", "status").rows()
    return sorted(" ".join(fact) for fact in facts if fact[3] != "withdrawn")


def once(writer, *options):
    return command("watch", "--once", "--store", writer.address, *options)


def catch_up(guard):
    """The outbox alone, with no scan."""
    listener = Sync(guard.keeper, lambda _: None, yes=True)
    assert not all(listener.catch_up() for _ in range(20)), "the outbox never empties"


def assert_a_scan_finds_nothing(guard):
    runs = []
    list(Sync(guard.keeper, runs.append, yes=True).scan())
    assert not runs


@contextmanager
def ruled(writer):
    with Guard(writer.address, RULES) as guard:
        guard.install()
        yield guard


@pytest.fixture
def guard(writer):
    with ruled(writer) as guard:
        yield guard


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT], ids=lambda each: each.name)
def test_a_running_watch_resolves_what_another_client_writes(writer, guard, ending):
    writer.add(born("Ana", "Oslo"))
    with running("watch", "--store", writer.address, "--json") as watch:
        watch.until(watch.out.read_text)
        writer.add(born("Ana", "Rome", "rumour"))
        watch.until(lambda: triples(writer) == resolved("Ana"))
        code, out, err = watch.end(ending)
    assert (code, err) == (0, "")
    assert [json.loads(line)["removed"] for line in out.splitlines()] == [0, 1]
    code, out, _ = command("why", "Ana", "bornIn", "Rome", "--store", writer.address)
    assert code == 0
    assert all(word in out for word in ("rejected", "Oslo", "rumour"))


START = """CREATE (ana:Person {id: 'Ana', born: date('1990-06-04')}), (bo:Person {name: 'Bo'}),
    (oslo:City {id: 'Oslo'}), (rome:City {id: 'Rome'}),
    (ana)-[:bornIn {source: 'registry', note: [1, 2]}]->(oslo), (bo)-[:bornIn]->(rome)"""
ANA, BO, EDGE = "MATCH (n {id: 'Ana'})", "MATCH (n {name: 'Bo'})", "MATCH ({id: 'Ana'})-[r]->()"
DATE, OSLO = "Ana born 1990-06-04 accepted", "Ana bornIn Oslo accepted"
ROME = "Bo bornIn Rome accepted"
WRITES = {
    "create": (
        f"{ANA}, (o {{id: 'Rome'}}) CREATE (n)-[:bornIn {{source: 'rumour'}}]->(o)",
        [DATE, OSLO, "Ana bornIn Rome rejected", ROME],
    ),
    "create a node": (
        "CREATE (:Pet {id: 'Cy', born: 2020})",
        [DATE, OSLO, ROME, "Cy born 2020 accepted"],
    ),
    "delete": (f"{EDGE} DELETE r", [DATE, ROME]),
    "detach the subject": (f"{ANA} DETACH DELETE n", [ROME]),
    "detach a subject with no key": (f"{BO} DETACH DELETE n", [DATE, OSLO]),
    "detach the object": ("MATCH (n {id: 'Oslo'}) DETACH DELETE n", [DATE, ROME]),
    "detach both": ("MATCH (n:Person|City) DETACH DELETE n", []),
    "set on an edge": (f"{EDGE} SET r.valid_from = '1990'", [DATE, OSLO, ROME]),
    "remove on an edge": (f"{EDGE} REMOVE r.source", [DATE, OSLO, ROME]),
    "replace an edge's properties": (f"{EDGE} SET r = {{note: 1}}", [DATE, OSLO, ROME]),
    "set on a node": (f"{ANA} SET n.born = 1991", ["Ana born 1991 accepted", OSLO, ROME]),
    "remove on a node": (f"{ANA} REMOVE n.born", [OSLO, ROME]),
    "replace a node's properties": (
        f"{BO} SET n = {{name: 'Bob', born: 1980}}",
        [DATE, OSLO, "Bo born 1980 accepted", ROME],
    ),
    "change the subject's key": (
        f"{ANA} SET n.id = 'Ann'",
        [DATE.replace("Ana", "Ann"), OSLO.replace("Ana", "Ann"), ROME],
    ),
    "change the object's key": (
        "MATCH (n {id: 'Oslo'}) SET n.id = 'Kristiania'",
        [DATE, "Ana bornIn Kristiania accepted", ROME],
    ),
    "change a label": (
        f"{ANA} REMOVE n:Person SET n:Author, n.born = 1991",
        ["Ana born 1991 accepted", OSLO, ROME],
    ),
    "create and delete": (
        f"{ANA} CREATE (n)-[:bornIn {{source: 'x'}}]->(o:City {{id: 'Bern'}}) DETACH DELETE o",
        [DATE, OSLO, ROME],
    ),
    "set and delete": (f"{EDGE} SET r.source = 'x' DELETE r", [DATE, ROME]),
    "rename and delete": (f"{ANA} SET n.id = 'Ann' DETACH DELETE n", [ROME]),
}


@pytest.mark.parametrize("write", WRITES)
def test_every_kind_of_cypher_write_is_noticed(neo4j, write):
    notice = catch_up if APOC_AVAILABLE else lambda guard: worker.watch(guard, once=True)
    query, expected = WRITES[write]
    with ruled(neo4j) as guard:
        neo4j.cypher(START)
        notice(guard)
        assert standing(guard) == [DATE, OSLO, ROME]
        neo4j.cypher(query)
        if not APOC_AVAILABLE and write == "replace a node's properties":  # it is another node now
            expected = [fact.replace("Bo ", "Bob ") for fact in expected]
        notice(guard)
        assert standing(guard) == expected
        assert_a_scan_finds_nothing(guard)


INTO = "INTO graph (id, subject, predicate, object)"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"INSERT {INTO} VALUES (2, 'Bo', 'bornIn', 'Rome')", [OSLO, ROME]),
        (f"INSERT OR IGNORE {INTO} VALUES (1, 'Bo', 'bornIn', 'Rome')", [OSLO]),
        (f"REPLACE {INTO} VALUES (1, 'Bo', 'bornIn', 'Rome')", [ROME]),
        ("UPDATE graph SET subject = 'Bo', object = 'Rome'", [ROME]),
        ("UPDATE graph SET source = NULL, kgguard_status = NULL", [OSLO]),
        ("DELETE FROM graph", []),
    ],
)
def test_every_kind_of_sql_write_is_noticed(sqlite, query, expected):
    with ruled(sqlite) as guard:
        sqlite.add(born("Ana", "Oslo"))
        catch_up(guard)
        sqlite.sql(query)
        catch_up(guard)
        assert standing(guard) == expected
        assert_a_scan_finds_nothing(guard)


@needs_trigger
def test_one_transaction_with_thousands_of_changes(neo4j):
    with ruled(neo4j) as guard:
        neo4j.cypher(
            """UNWIND range(1, 2100) AS i
            CREATE (:Person {id: 'p' + i, born: 1990})-[:bornIn]->(:City {id: 'c' + i})"""
        )
        catch_up(guard)
        assert len(standing(guard)) == 4200
        neo4j.cypher("MATCH (n:Person) DETACH DELETE n")
        catch_up(guard)
        assert standing(guard) == []


ODD = [
    "point({x: 1, y: 2})",
    "[point({longitude: 1, latitude: 2})]",
    "duration('P1D')",
    "datetime('2020-01-01T10:00[Europe/Oslo]')",
    "localtime('10:00')",
    "0.0 / 0.0",
    "[1.5, 1.0 / 0.0]",
    "[]",
    "['a', '']",
    "''",
    "true",
    "-9223372036854775808",
    "$bytes",
    "$long",
]


def test_odd_values_abort_no_write_and_stop_no_watch(neo4j):
    values = {"bytes": b"\xff\x00", "long": "x" * 5000}
    with ruled(neo4j) as guard:
        for value in ODD:
            neo4j.cypher(
                f"""WITH {value} AS v CREATE (n:Odd {{id: v, name: v, born: v}}),
                (n)-[:bornIn {{source: v, valid_from: v, confidence: v}}]->(:Odd {{uri: v}}),
                (n)-[:`a ``b` {{`c.d`: v}}]->(n)""",
                **values,
            )
        for query in (
            "MATCH (n:Odd) SET n.kgguard_id = n.born, n.id = n.uri",
            "MATCH (n:Odd) WHERE n.uri IS NULL DETACH DELETE n",
            "MATCH (n:Odd) SET n = {}",
        ):
            neo4j.cypher(query)
            worker.watch(guard, once=True)
            assert not [each.text for each in guard.doctor() if "set aside" in each.text]
        assert standing(guard) == []
    neo4j.cypher("MATCH (n) DETACH DELETE n")


@needs_trigger
def test_the_trigger_notes_any_transaction_but_kgguards(neo4j):
    with ruled(neo4j) as guard, neo4j.driver.session() as session:
        guard.ingest(conflicts("Ana"))
        assert guard.keeper.store.waiting() == 0
        for metadata in ({"app": "other"}, {"app": [1]}, {"user": {"a": 1}}):
            with session.begin_transaction(metadata) as transaction:
                transaction.run("CREATE (:Person {id: randomUUID()})").consume()
        query = "UNWIND [1, 2] AS i CALL (i) { CREATE (:Person {id: i}) } IN TRANSACTIONS OF 1 ROW"
        session.run(query).consume()
        assert guard.keeper.store.waiting() == 5


@pytest.mark.parametrize(
    "junk",
    [
        "{}",
        "{at: 'noon', size: 'big'}",
        "{at: 1, size: -1, nodes: ['x', ''], predicates: ['bornIn'], edges: ['y'], olds: ['z']}",
        "{at: 1, nodes: [1], predicates: 2}",
    ],
)
def test_a_junk_event_is_dropped(neo4j, junk):
    with ruled(neo4j) as guard:
        neo4j.cypher(f"CREATE (:KgguardEvent {junk})")
        neo4j.add(*conflicts("Ana"))
        catch_up(guard)
        assert once(neo4j).code == 0
    assert triples(neo4j) == resolved("Ana")


def test_an_import_while_uninstalled_is_caught_at_the_start(writer, guard):
    guard.ingest(born("Bo", "Oslo"))
    writer.add(born("Cy", "Oslo"))
    assert once(writer).code == 0
    guard.uninstall()
    writer.add(*conflicts("Ana"))
    writer.delete("Cy", "bornIn", "Oslo")
    guard.install()
    assert guard.keeper.store.waiting() == 0
    assert "1 rejected" in once(writer).out
    assert standing(guard) == [OSLO, "Ana bornIn Rome rejected", "Bo bornIn Oslo accepted"]
    assert once(writer) == (0, "Nothing to change.\n", "")
    assert once(writer, "--json") == (0, "", "")


def test_a_running_watch_turns_to_scanning_when_the_trigger_goes(writer, guard, monkeypatch):
    monkeypatch.setattr(worker, "SCAN_WITHOUT", 0.05)
    stop, scanned, removed, scan = Event(), Event(), Event(), Sync.scan

    def noted(self):
        yield from scan(self)
        scanned.set()

    monkeypatch.setattr(Sync, "scan", noted)
    with ThreadPoolExecutor() as pool, Guard(writer.address) as own:
        watch = pool.submit(
            worker.watch, own, stop=stop, on_run=lambda run: run.removed and removed.set()
        )
        try:
            assert scanned.wait(DEADLINE)
            guard.uninstall()
            writer.add(*conflicts("Ana"))
            assert removed.wait(DEADLINE)
        finally:
            stop.set()
            watch.result()
    assert triples(writer) == resolved("Ana")


def test_a_dry_run_says_what_it_would_do_and_writes_nothing(writer, guard):
    assert once(writer, "--dry-run").out.startswith("Nothing would be")
    writer.add(*conflicts("Ana"))
    before = writer.graph(), writer.ledger(), guard.keeper.store.waiting()
    assert once(writer, "--dry-run").out.split() == ["would", "remove", "Ana", "bornIn", "Rome"]
    with running("watch", "--dry-run", "--json", "--store", writer.address) as watch:
        watch.until(watch.out.read_text)
        code, out, err = watch.end(signal.SIGTERM)
    assert (code, json.loads(out)["object"], err) == (0, "Rome", "")
    assert (writer.graph(), writer.ledger(), guard.keeper.store.waiting()) == before


def test_a_watch_with_no_rules_asks_for_them(writer):
    code, _, err = once(writer)
    assert code == 2
    assert "--config" in err


@contextmanager
def refusing(writer):
    """The store refuses to let kgguard mark the claims of the source `locked`."""
    if isinstance(writer, SqliteWriter):
        run, end = writer.sql, "DROP TRIGGER mine"
        run("""CREATE TRIGGER mine BEFORE UPDATE ON graph WHEN old.source = 'locked'
            BEGIN SELECT RAISE(ABORT, 'hands off'); END""")
    else:
        run, end = writer.cypher, "DROP CONSTRAINT mine"
        run("""CREATE CONSTRAINT mine FOR ()-[r:bornIn]-()
            REQUIRE (r.evidence, r.kgguard_status) IS UNIQUE""")
        run("CREATE (:Pet {id: 'Rex'})-[:bornIn $p]->(:Pet {id: 'Hut'})", p={"evidence": "locked"})
        assert once(writer).code == 0
    try:
        yield lambda subject: born(subject, "Oslo", "locked") | {"evidence": "locked"}
    finally:
        run(end)


def aside(guard):
    return [each.text.split()[0] for each in guard.doctor() if "set aside" in each.text]


def test_a_slot_that_cannot_be_written_is_set_aside(writer, guard):
    with refusing(writer) as locked:
        writer.add(*conflicts("Ana"), locked("Bo"), *conflicts("Cy"))
        code, _, err = once(writer)
        assert code == 0
        assert [line.split(":")[1] for line in err.splitlines()] == [" set aside Bo bornIn"]
        assert [t for t in triples(writer) if t[0] != "Rex"] == resolved("Ana", "Bo", "Cy")
        code, out, _ = command("doctor", "--store", writer.address)
        assert code == 1
        assert "Bo bornIn is set aside" in out
        assert once(writer).out == "Nothing to change.\n"
    assert once(writer).code == 0
    assert aside(guard) == []
    assert "Bo bornIn Oslo accepted" in standing(guard)


def test_a_slot_that_fails_while_another_is_being_set_aside(sqlite):
    with ruled(sqlite) as guard, refusing(sqlite) as locked:
        sqlite.add(born("Ana", "Oslo"), locked("Bo"))
        late = [locked("Cy")]
        listener = Sync(guard.keeper, lambda _: late and sqlite.add(late.pop()), yes=True)
        while listener.catch_up():
            pass
        assert aside(guard) == ["Bo", "Cy"]


def test_a_scan_keeps_what_the_outbox_set_aside_meanwhile(sqlite):
    with ruled(sqlite) as guard, refusing(sqlite) as locked:
        sqlite.add(born("Cy", "Oslo"))
        listener = Sync(guard.keeper, lambda _: None, yes=True)
        for _ in listener.scan():
            sqlite.add(locked("Bo"))
            listener.catch_up()
        assert aside(guard) == ["Bo"]


def test_a_store_that_refuses_everything_is_an_error(sqlite, monkeypatch):
    monkeypatch.setattr(sync, "_MOST_ASIDE", 2)
    with ruled(sqlite) as guard, refusing(sqlite) as locked:
        sqlite.add(*map(locked, "ABCDEF"))
        with pytest.raises(StoreError, match="hands off"):
            worker.watch(guard, once=True)
        assert guard.keeper.store.waiting() == 6


def test_finding_nothing_commits_nothing(writer, guard):
    def commits():
        if isinstance(writer, SqliteWriter):
            return Path(f"{writer.address}-wal").read_bytes()
        with writer.driver.session() as session:  # a bookmark names the last commit
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values

    first = commits()
    writer.add(*conflicts("Ana"))
    worker.watch(guard, once=True)
    before = commits()
    assert before != first
    worker.watch(guard, once=True)
    assert commits() == before


@pytest.mark.parametrize("listening", [True, False])
def test_many_removals_stop_it_and_ask_for_yes(writer, guard, listening, monkeypatch):
    monkeypatch.setattr(sync, "_SCANNED", 40)  # no one transaction of the scan has too many
    subjects = [f"p{number}" for number in range(101)]
    if not listening:
        guard.uninstall()
    writer.add(*conflicts(*subjects))
    before = triples(writer)
    code, _, err = once(writer)
    assert (code, err.count("\n")) == (2, 1)
    assert "101 of the 202" in err
    assert "--yes" in err
    assert triples(writer) == before
    assert once(writer, "--yes").code == 0
    assert triples(writer) == resolved(*subjects)


@pytest.mark.parametrize("column", ["subject", "predicate", "object"])
def test_a_row_that_is_not_utf8_is_named_and_holds_up_no_other(sqlite, column):
    sqlite.add({"subject": "Al", "predicate": "ceoOf", "object": "Elm"})
    sqlite.sql(f"UPDATE graph SET {column} = CAST(x'ff41' AS TEXT)")
    sqlite.add({"subject": "Bo", "predicate": "ceoOf", "object": "Oak"})
    with Guard(sqlite.address, {"predicates": {"ceoOf": {"subjects": "one"}}}) as guard:
        worker.watch(guard, once=True)
        assert guard.facts()["subject", "status"].rows() == [("Bo", "accepted")]
        assert any("id 1 has text that is not UTF-8" in text for _, text, _ in guard.doctor())
        with pytest.raises(StoreError, match="id 1 has text that is not UTF-8"):
            guard.keeper.store.snapshot(guard.keeper.layout())


def test_the_table_refuses_a_blob_for_a_name(sqlite):
    with pytest.raises(sqlite3.IntegrityError, match="subject and predicate are text"):
        sqlite.add({"subject": b"Al", "predicate": "ceoOf", "object": "Elm"})

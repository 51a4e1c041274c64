"""Kills, restarts and races lose nothing and double nothing, and no error tells a secret."""

import logging
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from threading import Barrier, Event

import pytest
from kgguard.workers.watch import watch
from neo4j.exceptions import DriverError, Neo4jError

import kgguard
from kgguard import Guard
from kgguard.errors import InputError
from kgguard.guard import runs, sync
from kgguard.stores.neo4j.transaction import Neo4jTransaction
from tests.services.commands import DEADLINE, command, running
from tests.services.neo4j import Neo4j
from tests.stores.test_plugin import config  # noqa: F401
from tests.stores.test_watch import RULES, born, conflicts, once, resolved, ruled, standing
from tests.stores.writers import Neo4jWriter, SqliteWriter, triples

SECRET = "s3cret-Zq7"


def together(*jobs):
    """Run each in a thread, all from the same moment."""
    start = Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: (start.wait(DEADLINE), job())[1], jobs))


def state(writer):
    """The graph and the decisions, less what depends on when and in which run they were made."""
    with Guard(writer.address) as guard:
        subjects = sorted(set(guard.facts()["subject"]))
        facts = [
            (f["fact"], [step["status"] for step in f["history"]], len(f["claims"]), f["on_hold"])
            for subject in subjects
            for f in guard.why(subject)
        ]
    return sorted(repr(sorted(each.items())) for each in writer.statements()), facts


def assert_decided_once(writer, subjects):
    """Of `conflicts`, where each subject's two claims were written together."""
    assert triples(writer) == resolved(*subjects)
    with Guard(writer.address) as guard:
        facts = guard.facts().select("subject", "object", "status", "sources").rows()
        assert sorted(facts) == sorted(
            (s, *rest)
            for s in subjects
            for rest in (("Oslo", "accepted", 1), ("Rome", "rejected", 1))
        )
    if isinstance(writer, SqliteWriter):
        [kept] = writer.sql("SELECT count(*) AS n FROM kgguard_kept")
    else:
        [kept] = writer.cypher("MATCH (k:KgguardKept) RETURN count(k) AS n")
    assert kept["n"] <= len(subjects)


@pytest.mark.parametrize("way", ["written", "ingested"])
def test_two_writers_at_the_same_moment_make_one_conflict(writer, way):
    places = ("Oslo", "Rome")
    with ruled(writer) as guard, Guard(writer.address) as other:
        for subject in "ABCDE":
            writer.add(*({"subject": subject, "predicate": "saw", "object": p} for p in places))

            def write(own, place, subject=subject):
                claim = born(subject, place, f"{place} Post")
                own.ingest(claim) if way == "ingested" else writer.add(claim)
                watch(own, once=True)

            together(lambda: write(guard, "Oslo"), lambda: write(other, "Rome"))
            facts = guard.why(subject, "bornIn")
            assert [(f["object"], f["status"], len(f["rivals"])) for f in facts] == [
                (place, "disputed", 1) for place in places
            ]
            assert [[s["status"] for s in f["history"]].count("disputed") for f in facts] == [1, 1]
    assert kgguard.audit(writer.address, config=RULES).conflicts["conflict"].n_unique() == 5


class Killed(BaseException):
    """Nothing in kgguard handles it."""


class Mortal:
    """A real store or transaction that calls `tick` before each call and around each commit."""

    def __init__(self, real, tick):
        vars(self).update(_real=real, _tick=tick)

    def __setattr__(self, name, value):
        setattr(self._real, name, value)

    def __getattr__(self, name):
        found = getattr(self._real, name)
        if callable(found) and name != "close":
            self._tick()
        return found

    @contextmanager
    def transaction(self, *, write):
        with self._real.transaction(write=write) as transaction:
            yield Mortal(transaction, self._tick)
            self._tick()
        self._tick()


def survives(writer, action, calls):
    """Whether the action ends within so many calls of the store. If not, it is killed there."""
    made = count()

    def tick():
        if next(made) == calls:
            raise Killed

    with Guard(writer.address, RULES) as guard, suppress(Killed):
        guard.keeper.store = Mortal(guard.keeper.store, tick)
        action(guard)
        return True
    return False


def watching(writer):
    writer.add(*conflicts("Ana", "Bo"))
    return lambda guard: watch(guard, once=True)


def ingesting(writer):
    writer.add(born("Ana", "Rome", "rumour"))
    return lambda guard: guard.ingest([born("Ana", "Oslo"), *conflicts("Bo")])


def applying(writer):
    writer.add(*conflicts("Ana", "Bo"))
    audit = kgguard.audit(writer.address, config=RULES)
    return lambda guard: guard.apply(audit)


def undoing(prepare):
    def prepared(writer):
        with Guard(writer.address, RULES) as guard:
            run = prepare(writer)(guard).run

        def undo(guard):
            with suppress(InputError):  # it was killed after its last commit
                guard.undo(run)

        return undo

    return prepared


@pytest.mark.parametrize(
    "prepare",
    [watching, ingesting, applying, undoing(ingesting), undoing(applying)],
    ids=["watch", "ingest", "apply", "undo ingest", "undo apply"],
)
@pytest.mark.parametrize(
    "writer", ["sqlite", pytest.param("neo4j", marks=pytest.mark.thorough)], indirect=True
)
def test_killed_at_each_store_call_and_run_again(writer, prepare, monkeypatch):
    monkeypatch.setattr(runs, "MOST_CHANGES", 1)  # a transaction for each subject
    monkeypatch.setattr(sync, "_NEWS", 2)

    def stored():
        query = "MATCH (event:KgguardEvent) RETURN count(event)"
        embedded = isinstance(writer, SqliteWriter)
        outbox = writer.sql("SELECT * FROM kgguard_outbox") if embedded else writer.cypher(query)
        return writer.graph(), writer.ledger(), outbox

    assert survives(writer, prepare(writer), -1)
    expected, seen, action = state(writer), set(), None
    for calls in count():
        if not action:
            writer.reset()
            action, before = prepare(writer), stored()
        ended = survives(writer, action, calls)
        if (now := stored()) != before:  # else the next kill starts from the same store
            # Many kills leave the same store, but for its ids and times.
            if (shape := re.sub(r"[0-9a-f]+", "", repr(now))) not in seen:
                seen.add(shape)
                assert survives(writer, action, -1)
                assert state(writer) == expected, f"killed at call {calls}"
            action = None
        if ended:
            break


def test_a_worker_killed_by_the_system(writer):
    subjects = [f"p{number}" for number in range(60)]
    with ruled(writer), running("watch", "--store", writer.address) as worker:
        writer.add(*conflicts(*subjects[:20]))
        worker.until(worker.out.read_text)
        writer.add(*conflicts(*subjects[20:]))
        assert worker.end(signal.SIGKILL).code == -signal.SIGKILL
    assert once(writer).code == 0
    assert_decided_once(writer, subjects)


def test_two_workers(writer):
    subjects = [f"p{number}" for number in range(40)]
    arguments = ("watch", "--store", writer.address, "--scan-every", 0.01)
    with ruled(writer) as guard, running(*arguments) as one, running(*arguments) as other:
        for number in count():  # until each has shown that it is at work
            subjects.append(f"q{number}")
            writer.add(*conflicts(subjects[-1]))
            one.until(lambda: len(triples(writer)) == len(subjects) - 40)
            if one.out.read_text() and other.out.read_text():
                break
            assert other.process.poll() is None
        for subject in subjects[:40]:
            writer.add(*conflicts(subject))
        one.until(lambda: len(triples(writer)) == len(subjects))
        ended = [each.end(signal.SIGTERM) for each in (one, other)]
        assert [(code, err) for code, _, err in ended] == [(0, "")] * 2
        numbers = [line.split()[1] for _, out, _ in ended for line in out.splitlines()]
        assert len(set(numbers)) == len(numbers) == len(guard.runs()) - 1
    assert_decided_once(writer, subjects)


def fresh(writer, path):
    """A store with nothing of kgguard's in it."""
    if isinstance(writer, SqliteWriter):
        return SqliteWriter(path)
    writer.reset()
    assert command("uninstall", "--store", writer.address).code == 0
    return writer


def test_two_processes_ingest_into_a_fresh_store(writer, config, tmp_path):  # noqa: F811
    writer, subjects = fresh(writer, tmp_path / "new.db"), [f"p{n}" for n in range(30)]
    for name, claim in (("one", "Oslo,registry"), ("other", "Rome,rumour")):
        rows = "".join(f"{subject},bornIn,{claim}\n" for subject in subjects)
        (tmp_path / f"{name}.csv").write_text("subject,predicate,object,source\n" + rows)
    ingest = ("ingest", "--store", writer.address, "--config", config)
    with running(*ingest, tmp_path / "one.csv") as a, running(*ingest, tmp_path / "other.csv") as b:
        assert [(code, err) for code, _, err in (a.end(), b.end())] == [(0, "")] * 2
    assert_decided_once(writer, subjects)
    assert command("install", "--store", writer.address).code == 0


def test_many_guards_set_up_a_fresh_store_at_once(writer, tmp_path):
    for attempt in range(30 if isinstance(writer, SqliteWriter) else 3):
        store = fresh(writer, tmp_path / f"{attempt}.db")

        def ingest(address=store.address):
            with Guard(address, RULES) as guard:
                guard.ingest(conflicts("Ana"))

        together(*[ingest] * 4)
        assert_decided_once(store, ["Ana"])
    assert command("install", "--store", writer.address).code == 0


RUMOUR = "MATCH ()-[r {source: 'rumour'}]->()"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (f"{RUMOUR} SET r.source = 'registry'", ["Oslo disputed", "Rome disputed"]),
        (f"{RUMOUR} DELETE r", ["Oslo accepted"]),
        ("MATCH (n {id: 'Oslo'}) DETACH DELETE n", ["Rome accepted"]),
        ("MATCH (n {id: 'Ana'}) DETACH DELETE n", []),
        (
            "MATCH ()-[r {source: 'registry'}]->() SET r.source = 'rumour'",
            ["Oslo disputed", "Rome disputed"],
        ),
    ],
)
def test_an_edge_edited_between_the_read_and_the_write(neo4j, monkeypatch, edit, expected):
    with ruled(neo4j) as guard:
        neo4j.add(*conflicts("Ana"))
        interrupt(monkeypatch, neo4j, edit)
        watch(guard, once=True)
        assert standing(guard) == [f"Ana bornIn {each}" for each in expected]
    assert triples(neo4j) == [("Ana", "bornIn", each.split()[0]) for each in expected]


def test_a_property_edited_between_the_read_and_the_write(neo4j, monkeypatch):
    claim = {"subject": "Ana", "predicate": "born", "object": "1990", "source": "registry"}
    with ruled(neo4j) as guard:
        neo4j.cypher("CREATE (:Entity {id: 'Ana'})")
        interrupt(monkeypatch, neo4j, "MATCH (n {id: 'Ana'}) SET n.born = '1990-06-04'")
        guard.ingest(claim)
    assert triples(neo4j) == [("Ana", "born", "1990-06-04")]


def interrupt(monkeypatch, writer, query):
    """Another client commits the query just before kgguard's first edit."""
    real, queries = Neo4jTransaction.edit, [query]

    def edit(self, edits):
        if queries:
            writer.cypher(queries.pop())
        real(self, edits)

    monkeypatch.setattr(Neo4jTransaction, "edit", edit)


@pytest.fixture(scope="module")
def _private_server(tmp_path_factory):
    with Neo4j(tmp_path_factory.mktemp("neo4j"), password=SECRET) as server:
        yield server


@pytest.fixture
def private(_private_server, monkeypatch):
    """An empty server that asks for a password, and a writer to it."""
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    for name in ("NEO4J_USERNAME", "NEO4J_DATABASE"):
        monkeypatch.delenv(name, raising=False)
    _private_server.start()
    writer = Neo4jWriter(_private_server.url, _private_server.auth)
    with writer.driver:
        writer.reset()
        yield _private_server, writer


@pytest.mark.thorough
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_neo4j_restarts_under_load(private, ending):
    (server, writer), done, written = private, Event(), count()

    def load():
        while not done.wait(0.02):
            with suppress(DriverError, Neo4jError), writer.driver.session() as session:
                session.run(
                    """MERGE (a:Entity {id: 'Oslo'}) MERGE (b:Entity {id: 'Rome'})
                    CREATE (a)<-[:bornIn {source: 'registry'}]-(:Entity:Person {id: $id})
                        -[:bornIn {source: 'rumour'}]->(b)""",
                    id=f"p{next(written)}",
                ).consume()

    with ruled(writer):
        pass
    with running("watch", "--yes", "--store", server.url) as worker, ThreadPoolExecutor() as pool:
        loading = pool.submit(load)
        try:
            worker.until(lambda: worker.out.read_text().count("\n") > 1)
            getattr(server, ending)()
            worker.until(worker.err.read_text)
            server.start()
            lines = worker.out.read_text().count("\n")
            worker.until(lambda: worker.out.read_text().count("\n") > lines + 1)
        finally:
            done.set()
        loading.result()
        subjects = [row["id"] for row in writer.cypher("MATCH (n:Person) RETURN n.id AS id")]
        worker.until(lambda: len(triples(writer)) == len(subjects))
        code, _, err = worker.end(signal.SIGTERM)
    assert code == 0
    assert err.endswith("connected again\n")
    assert all(line.endswith(("trying again", "connected again")) for line in err.splitlines())
    assert_decided_once(writer, subjects)


def test_no_secret_is_stored_or_shown(private, config, tmp_path, caplog):  # noqa: F811
    (server, writer), folder = private, tmp_path / "audit"
    caplog.set_level(logging.DEBUG)
    writer.add(*conflicts("Ana"))
    ended = [command("audit", server.url, "--config", config, "--out", folder)]
    ended.append(command("apply", folder))
    for words in ("install", "watch --once", "doctor", "runs", "why Ana", "facts --json"):
        ended.append(command(*words.split(), "--store", server.url))
    assert triples(writer) == resolved("Ana")
    assert not any(err for _, _, err in ended)
    assert SECRET not in repr((ended, caplog.text, writer.ledger(), writer.graph()))
    assert not any(SECRET.encode() in f.read_bytes() for f in folder.rglob("*") if f.is_file())


def refusals(address):
    """The line that each kind of command ends with."""
    on_store = ("watch", "watch --dry-run", "install", "uninstall", "doctor", "facts", "undo 1")
    lines = [["audit", address], *([*words.split(), "--store", address] for words in on_store)]
    for line in lines:
        code, out, err = command(*line)
        assert (code, out, err.count("\n")) == (2, "", 1), line
        assert SECRET not in err, line
        yield err


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound, so that nothing else takes it, and not listening
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("bolt://{host}", "cannot reach"),
        ("neo4j://{host}", "cannot reach"),
        ("neo4j://{host}?password={secret}", "cannot reach"),
        ("bolt://{host}?password={secret}", "not a usable address"),
        ("bolt://{host}#{secret}", "cannot reach"),
        ("bolt://{host}/{secret}", "NEO4J_DATABASE"),
        ("bolt://neo4j:{secret}@{host}", "NEO4J_PASSWORD"),
        ("bolt://neo4j:{secret}/?#@{host}", "NEO4J_PASSWORD"),
        ("bolt:/neo4j:{secret}@{host}", "NEO4J_PASSWORD"),
        ("neo4j:{secret}@{host}", "NEO4J_PASSWORD"),
        ("http://neo4j:{secret}@{host}", "NEO4J_PASSWORD"),
        ("bolt://127.0.0.1:{secret}", "port"),
    ],
)
def test_an_address_that_does_not_work(address, words, closed_port, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    address = address.format(host=f"127.0.0.1:{closed_port}", secret=SECRET)
    assert all(words in line for line in refusals(address))
    assert SECRET not in caplog.text
    assert not list(tmp_path.iterdir())


def test_a_database_that_does_not_exist(private, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert all("absent" in line for line in refusals(private[0].url))


@pytest.mark.parametrize("password", [f"not-{SECRET}", ""])
def test_a_wrong_password(private, password, monkeypatch):
    """Neo4j locks a user out after three, so these are another user's."""
    monkeypatch.setenv("NEO4J_USERNAME", "guest")
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    assert all("refused the login" in line for line in refusals(private[0].url))

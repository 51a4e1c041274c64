"""A faulty endpoint gives a whole result or one line, has one writer, and learns no secret."""

import json
import signal
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from threading import Barrier

import pytest

import kgguard
from kgguard import Guard
from kgguard.errors import StoreError, UnreachableError
from kgguard.stores.sparql import lease, transaction
from kgguard.stores.sparql.endpoint import Endpoint
from tests.services.commands import DEADLINE, command, running
from tests.services.fuseki import USER, Fuseki
from tests.services.oxigraph import Oxigraph
from tests.services.proxy import Reply, Request, capping, proxying
from tests.stores.sparql_writer import SparqlWriter
from tests.stores.test_faults import SECRET, closed_port, refusals, together  # noqa: F401
from tests.stores.test_plugin import config  # noqa: F401
from tests.stores.test_watch import RULES, born, conflicts, once, resolved, ruled, standing
from tests.stores.writers import triples

SUBJECTS = ("Ana", "Bo", "Cy")
WRITERS = "SELECT ?w { GRAPH kg:ledger { ?w kg:writingAt ?at } }"
TEXT = {"Content-Type": "text/plain"}


@pytest.fixture(autouse=True)
def _setting(monkeypatch, tmp_path):
    for name in ("UPDATE_URL", "USERNAME", "PASSWORD", "TOKEN"):
        monkeypatch.delenv(f"SPARQL_{name}", raising=False)
    monkeypatch.setattr(transaction, "_WAITS", (0, 0))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def proxy(endpoint):
    with proxying(endpoint.address) as proxy:
        yield proxy


def refused(*arguments):
    code, out, err = command(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1), err
    assert SECRET not in err
    return err


def decided(*subjects):
    return [f"{s} bornIn {rest}" for s in subjects for rest in ("Oslo accepted", "Rome rejected")]


def assert_decided_once(endpoint, subjects):
    assert triples(endpoint) == resolved(*subjects)
    with Guard(endpoint.address) as guard:
        assert standing(guard) == decided(*subjects)
        facts = [fact for subject in subjects for fact in guard.why(subject)]
    assert {(len(fact["claims"]), len(fact["history"])) for fact in facts} == {(1, 1)}


def audited(url):
    return kgguard.audit(url, config=RULES).facts.select("subject", "object", "status").rows()


@pytest.mark.parametrize("most", [1, 2, 6, 7])
def test_capped_results_are_fetched_in_pages(endpoint, proxy, most, config):  # noqa: F811
    endpoint.add(*conflicts(*SUBJECTS))
    proxy.fault = capping(most)
    assert sorted(audited(proxy.url)) == sorted(audited(endpoint.address))
    code, out, _ = command("check", proxy.url, "--config", config)
    assert (code, "6 claims, 1 rule, 3 conflicts." in out) == (1, True)
    with Guard(proxy.url, RULES) as guard:
        guard.ingest(conflicts(*SUBJECTS, "Di"))
        assert standing(guard) == decided(*SUBJECTS, "Di")
    assert_decided_once(endpoint, [*SUBJECTS, "Di"])


@pytest.mark.parametrize("blank", ["[]", "<<( :a :b [] )>>"])
def test_blank_nodes_are_not_paged(endpoint, proxy, blank):
    endpoint.update(f"INSERT DATA {{ :a :p 1, 2, 3, {blank} }}")
    proxy.fault = capping(2)
    assert "blank nodes cannot be followed" in refused("audit", proxy.url)
    with pytest.raises(StoreError, match="blank nodes"):
        Endpoint(proxy.url).select("?o", "?s ?p ?o")


def test_a_server_that_gives_no_later_pages(endpoint, proxy):
    endpoint.add(*conflicts(*SUBJECTS))
    proxy.fault = lambda r: capping(0 if "OFFSET" in r.text and "OFFSET 0" not in r.text else 4)(r)
    assert "gave 4 of 6 rows" in refused("audit", proxy.url)


def test_rows_that_shift_between_pages(endpoint, proxy):
    """The count stays the same, and a row that was there all along would be missed."""
    endpoint.update("INSERT DATA { :a :p 1, 2, 3, 4, 5, 6 }")

    def shifting(request):
        reply = capping(3)(request)
        if "OFFSET 0" in request.text:
            endpoint.update("DELETE DATA { :a :p 1 } ; INSERT DATA { :a :p 7 }")
        return reply

    proxy.fault = shifting
    assert "changed while it was read" in refused("audit", proxy.url)


def cut(end):
    def answer(request):
        reply = request.forward()
        return replace(reply, body=end(reply.body))

    return answer


def less_a_line(body):
    return b"".join(body.splitlines(True)[:-1])


FAULTS = {
    "503": lambda _: Reply(503, b"Query timed out", TEXT),
    "html": lambda _: Reply(200, b"<html>\n<p>Sign in</p>\n", {"Content-Type": "text/html"}),
    "empty": lambda _: Reply(200),
    "no reply": lambda _: None,
    "reply lost": lambda request: request.forward() and None,
    "mid-row": cut(lambda body: body[:-12]),
    "row's end": cut(less_a_line),
    "cancelled": cut(lambda body: less_a_line(body) + b"##  Query cancelled  ##\n"),
}


def at_each_request(proxy, fault, chosen):
    """Yields once for each chosen request that the loop's body makes, which then has the fault."""
    for turn in count():
        made = count()
        proxy.fault = lambda r, made=made, turn=turn: (
            fault(r) if chosen(r) and next(made) == turn else r.forward()
        )
        yield
        if next(made) <= turn:
            return


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_query_of_a_reader(endpoint, proxy, fault):
    with ruled(endpoint) as guard:
        guard.ingest(conflicts("Ana"))
    endpoint.add(*conflicts("Bo"))
    for line in (("check", proxy.url, "--json"), ("facts", "--json", "--store", proxy.url)):
        proxy.fault = Request.forward
        whole = command(*line)
        assert json.loads(whole.out)
        for _ in at_each_request(proxy, FAULTS[fault], lambda _: True):
            code, out, err = ended = command(*line)
            assert ended == whole or (code, out, err.count("\n")) == (2, "", 1)
    facts = sorted(audited(endpoint.address))
    for _ in at_each_request(proxy, FAULTS[fault], lambda _: True):
        with suppress(UnreachableError):
            assert sorted(audited(proxy.url)) == facts


@pytest.mark.parametrize(
    ("fault", "updates"),
    [("no reply", True), ("reply lost", True), ("html", True), ("row's end", False)],
)
def test_a_fault_at_each_request_of_a_writer(endpoint, proxy, fault, updates):
    for _ in at_each_request(proxy, FAULTS[fault], lambda r: r.is_update == updates):
        endpoint.reset()
        endpoint.add(born("Ana", "Rome", "rumour"))
        try:
            with Guard(proxy.url, RULES) as guard:
                guard.ingest(born("Ana", "Oslo"))
        except StoreError:
            with Guard(endpoint.address, RULES) as guard:
                guard.ingest(born("Ana", "Oslo"))
        assert_decided_once(endpoint, ["Ana"])


def test_the_token_tells_whether_a_commit_was_written(endpoint, proxy):
    def at_commit(fault):
        proxy.fault = lambda r: fault(r) if "INSERT DATA" in r.text else r.forward()

    with Guard(proxy.url, RULES) as guard:
        at_commit(FAULTS["no reply"])
        with pytest.raises(UnreachableError, match="has not confirmed"):
            guard.ingest(conflicts("Ana"))
        assert not endpoint.quads()
        at_commit(FAULTS["reply lost"])
        assert guard.ingest(conflicts("Ana")).run == 1
    assert_decided_once(endpoint, ["Ana"])


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(fuseki, status):
    with proxying(fuseki.address) as proxy, proxying(fuseki.address) as other:
        proxy.fault = lambda _: Reply(status, headers={"Location": f"{other.url}?key={SECRET}"})
        assert all("redirect" in line for line in refusals(proxy.url))
        assert not other.requests


def test_a_second_writer_is_refused_and_a_reader_is_not(endpoint):
    with ruled(endpoint) as first, Guard(endpoint.address) as second:
        with first.keeper.store.writing():
            with pytest.raises(StoreError, match="another kgguard is writing"):
                second.ingest(conflicts("Bo"))
            first.ingest(conflicts("Ana"))
            assert standing(second) == decided("Ana")
            assert "a kgguard is writing" in second.doctor()[0].text
        second.ingest(conflicts("Bo"))
    assert_decided_once(endpoint, ["Ana", "Bo"])
    assert not endpoint.select(WRITERS)


def test_a_worker_holds_the_lease_until_it_is_killed(endpoint):
    endpoint.add(*conflicts("Ana"))
    with ruled(endpoint), running("watch", "--store", endpoint.address) as worker:
        worker.until(worker.out.read_text)
        assert "another kgguard" in refused("watch", "--once", "--store", endpoint.address)
        for reader in ("facts", "runs", "doctor", "watch --once --dry-run"):
            assert command(*reader.split(), "--store", endpoint.address).code == 0
        assert command("audit", endpoint.address).code == 0
        worker.end(signal.SIGKILL)
    assert endpoint.select(WRITERS)
    endpoint.add(*conflicts("Bo"))
    assert once(endpoint).code == 0
    assert_decided_once(endpoint, ["Ana", "Bo"])
    assert not endpoint.select(WRITERS)


def test_of_writers_that_start_at_once_at_most_one_gets_the_lease(endpoint):
    def contend():
        with suppress(StoreError), lease.Lease(Endpoint(endpoint.address)).held():
            return tried.wait(DEADLINE) >= 0
        return tried.wait(DEADLINE) < 0

    for _ in range(3):
        tried = Barrier(3)
        assert sum(together(*[contend] * 3)) <= 1
    assert not endpoint.select(WRITERS)


def announce(endpoint, at):
    """As a writer on another machine does."""
    held = "<urn:kgguard:writer:elsewhere:1:0> kg:writingAt ?at"
    endpoint.update(f"INSERT {{ GRAPH kg:ledger {{ {held} }} }} WHERE {{ BIND({at} AS ?at) }}")


def test_a_lease_from_elsewhere_counts_until_it_lapses(endpoint):
    announce(endpoint, '"2020-01-01T00:00:00Z"^^xsd:dateTime')
    with ruled(endpoint):
        assert not endpoint.select(WRITERS)
    announce(endpoint, "NOW()")
    assert "another kgguard" in refused("install", "--store", endpoint.address)
    assert len(endpoint.select(WRITERS)) == 1


def test_a_lease_is_not_regained_without_a_look_for_others(endpoint, proxy):
    own = lease.Lease(Endpoint(proxy.url))
    with own.held():
        own._renewed = 0  # as after a long outage
        announce(endpoint, "NOW()")
        proxy.fault = lambda request: request.forward() if request.is_update else None
        with pytest.raises(UnreachableError):
            own.renew()
        proxy.fault = Request.forward
        with pytest.raises(StoreError, match="another kgguard"):
            own.renew()


def test_a_lease_is_renewed_unless_it_is_gone(endpoint, monkeypatch):
    class Hurried(lease.Event):
        def wait(self, _):
            return super().wait(0.02)

    def until(condition):
        deadline = time.monotonic() + DEADLINE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    monkeypatch.setattr(lease, "Event", Hurried)
    own = lease.Lease(Endpoint(endpoint.address))
    with own.held():
        first = endpoint.ledger()
        until(lambda: endpoint.ledger() != first)
        with own._turn:
            endpoint.reset()
        until(lambda: not own._renewed)
        assert not endpoint.select(WRITERS)
        with pytest.raises(UnreachableError):
            own.require_unbroken()


@pytest.mark.parametrize("fault", ["no reply", "html"])
def test_watch_waits_for_an_endpoint_that_goes_away(endpoint, proxy, fault):
    endpoint.add(*conflicts("Ana"))
    with ruled(endpoint), running("watch", "--store", f"{proxy.url}?key={SECRET}") as worker:
        worker.until(worker.out.read_text)
        proxy.fault = FAULTS[fault]
        worker.until(worker.err.read_text)
        endpoint.add(*conflicts("Bo"))
        proxy.fault = Request.forward
        worker.until(lambda: triples(endpoint) == resolved("Ana", "Bo"))
        worker.until(lambda: worker.err.read_text().endswith("connected again\n"))
        code, out, err = worker.end(signal.SIGTERM)
    assert (code, SECRET in out + err) == (0, False)
    assert [line.split()[-2] for line in err.splitlines()][-2:] == ["trying", "connected"]
    assert_decided_once(endpoint, ["Ana", "Bo"])
    assert not endpoint.select(WRITERS)


def test_watch_outlasts_a_server_that_is_killed(tmp_path):
    with Oxigraph(tmp_path / "oxigraph") as server:
        writer = SparqlWriter(server.url)
        writer.add(*conflicts("Ana"))
        with ruled(writer), running("watch", "--store", server.url) as worker:
            worker.until(worker.out.read_text)
            server.kill()
            worker.until(worker.err.read_text)
            server.start()
            writer.add(*conflicts("Bo"))
            worker.until(lambda: triples(writer) == resolved("Ana", "Bo"))
            assert worker.end(signal.SIGTERM).code == 0


def test_separate_urls_a_token_and_no_secret_shown(endpoint, proxy, config, tmp_path, monkeypatch):  # noqa: F811
    endpoint.add(*conflicts("Ana"))
    url, folder = f"{proxy.url}?key={SECRET}", tmp_path / "audit"
    with proxying(endpoint.address.removesuffix("/query") + "/update") as updates:
        monkeypatch.setenv("SPARQL_UPDATE_URL", f"{updates.url}?key={SECRET}")
        monkeypatch.setenv("SPARQL_TOKEN", SECRET)
        ended = [command("audit", url, "--config", config, "--out", folder)]
        ended += [command("check", url, "--config", config, "--json")]
        for words in (f"apply {folder}", "install", "watch --once", "doctor", "runs", "why Ana"):
            ended.append(command(*words.split(), "--store", url))
    assert not any(err for _, _, err in ended)
    assert_decided_once(endpoint, ["Ana"])
    assert {r.is_update for r in updates.requests} - {r.is_update for r in proxy.requests} == {True}
    assert all(r.is_update for r in updates.requests)
    for request in proxy.requests + updates.requests:
        assert request.headers["authorization"] == f"Bearer {SECRET}"
        assert request.path.endswith(f"?key={SECRET}")
    assert SECRET not in repr((ended, endpoint.quads()))
    assert not any(SECRET.encode() in file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize("part", ["path", "headers"])
def test_an_error_that_repeats_the_request(fuseki, monkeypatch, part):
    monkeypatch.setenv("SPARQL_TOKEN", SECRET * (part == "headers"))
    with proxying(fuseki.address) as proxy:
        proxy.fault = lambda request: Reply(400, str(getattr(request, part)).encode(), TEXT)
        assert "answered 400" in refused("audit", f"{proxy.url}?key={SECRET * (part == 'path')}")


def test_the_update_url_is_found_beside_the_query_url(fuseki):
    assert command("install", "--store", f"{fuseki.address}/sparql").code == 0
    with proxying(f"{fuseki.address}/query") as proxy, Guard(proxy.url, RULES) as guard:
        proxy.fault = lambda request: Reply(405) if request.is_update else request.forward()
        with pytest.raises(StoreError, match="name its update URL"):
            guard.ingest(conflicts("Ana"))
        proxy.fault = Request.forward
        guard.ingest(conflicts("Ana"))


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://{host}/ds", "cannot reach"),
        ("http://{host}/ds?key={secret}#{secret}", "cannot reach"),
        ("http://ana:{secret}@{host}/ds", "SPARQL_PASSWORD"),
        ("http://{secret}@{host}/ds", "SPARQL_PASSWORD"),
        ("http://127.0.0.1:{secret}/ds", "must be like"),
        ("http:///{secret}", "must be like"),
    ],
)
def test_an_address_that_does_not_work(fuseki, address, words, closed_port, monkeypatch):  # noqa: F811
    address = address.format(host=f"127.0.0.1:{closed_port}", secret=SECRET)
    assert all(words in line for line in refusals(address))
    monkeypatch.setenv("SPARQL_UPDATE_URL", address)
    line = refused("install", "--store", fuseki.address)
    assert words in line
    assert "SPARQL_UPDATE_URL" in line


def test_an_update_url_of_another_store(fuseki, oxigraph, monkeypatch):
    monkeypatch.setenv("SPARQL_UPDATE_URL", fuseki.address)
    assert "check SPARQL_UPDATE_URL" in refused("install", "--store", oxigraph.address)
    assert not fuseki.quads()


def test_a_fuseki_with_a_password_and_a_timeout(tmp_path, monkeypatch):
    with Fuseki(tmp_path / "fuseki", password=SECRET, timeout_ms=2000) as server:
        monkeypatch.setenv("SPARQL_USERNAME", USER)
        monkeypatch.setenv("SPARQL_PASSWORD", f"not-{SECRET}")
        assert all("refused the login" in line for line in refusals(server.url))
        monkeypatch.setenv("SPARQL_PASSWORD", SECRET)
        client = Endpoint(server.url)
        client.update(f"INSERT DATA {{ <urn:a> <urn:p> {', '.join(map(str, range(300)))} }}")
        with pytest.raises(UnreachableError):
            client.quads("?s ?p ?o . ?a ?b ?c . ?d ?e ?f . ?h ?i ?j . ?k ?l ?m")


def test_install_doctor_and_uninstall(endpoint, config):  # noqa: F811
    store = ("--store", endpoint.address)
    code, out, _ = command("doctor", *store)
    assert (code, "no rules are pinned" in out) == (1, True)
    ended = [command("install", *store, "--config", config)]
    ended += [command("doctor", *store), command("uninstall", *store)]
    assert [(code, err) for code, _, err in ended] == [(0, "")] * 3
    said = "".join(out for _, out, _ in ended)
    assert "the endpoint answers, and no kgguard is writing" in said
    assert not any(word in said for word in ("APOC", "trigger", "index"))

"""Judge workers as processes of their own, on real Redis."""

import os
import signal
from threading import Event

import pytest
import redis

from kgguard import Guard
from tests.firms import CONFIG, SMALL, disputed, outcomes, settled, small_judge, true_city
from tests.judge.scripted import NAME, answer, refusal, text_of
from tests.services.commands import command, running
from tests.services.redis import Redis

SETTLED = ("accepted", "rejected")


@pytest.fixture
def broker():
    url = os.environ.get("KGGUARD_TEST_REDIS")
    if not url:
        pytest.fail("KGGUARD_TEST_REDIS is not set; run make test, or source .services/env")
    return url


@pytest.fixture
def guard(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(settled())
        yield guard


def worker(store, broker, judge=NAME):
    return running("worker", "--store", store.address, "--judge", judge, "--broker", broker)


def opinions(guard, count):
    firms = range(100, 100 + count)
    return [len(fact["opinions"]) for firm in firms for fact in guard.why(f"firm {firm}")]


def hanging(scripted):
    """The server holds its answers on disputes until the second event is set."""
    asked, go_on = Event(), Event()

    def script(request):
        if "firm 10" in text_of(request).replace('"firm 10"', "").replace("firm 10 ", ""):
            asked.set()
            go_on.wait(120)
        return answer(request)

    scripted.script = script
    return asked, go_on


def test_a_conflicting_write_is_judged_by_a_real_model_in_another_process(neo4j, broker):
    with Guard(neo4j.address, CONFIG) as guard:
        guard.ingest(settled())
        with running("watch", "--store", neo4j.address), worker(neo4j, broker, SMALL) as judge:
            neo4j.add(*disputed(8))
            judge.until(lambda: opinions(guard, 8) == [1] * 16)
            assert judge.end(signal.SIGTERM).code == 0
        firm = 100 + outcomes(guard.facts()).index(SETTLED)
        [edge] = [each for each in neo4j.statements() if each["subject"] == f"firm {firm}"]
        [fact] = guard.why(f"firm {firm}", "city", true_city(firm))
        assert (edge["object"], edge["kgguard_status"]) == (true_city(firm), "accepted")
        assert (edge["kgguard_fact"], fact["opinions"][0]["judge"]) == (fact["fact"], SMALL)
        assert [each["status"] for each in fact["history"]] == ["disputed", "accepted"]
        assert guard.judge(small_judge()).run is None


def test_a_killed_workers_cases_go_to_another(guard, sqlite, broker, scripted):
    asked, go_on = hanging(scripted)
    guard.ingest(disputed(5))
    with worker(sqlite, broker) as first:
        first.until(asked.is_set)
        with redis.Redis.from_url(broker) as client:
            held = b"".join(v for key in client.keys("kgguard:*unacked") for v in client.hvals(key))
        assert b"kgguard.hear" in held  # it is acknowledged late
        guard.ingest(disputed(6))  # and holds no lock meanwhile
    go_on.set()
    with worker(sqlite, broker) as second:
        second.until(lambda: outcomes(guard.facts()) == [SETTLED] * 6)
    assert opinions(guard, 6) == [1] * 12


def test_flushing_or_restarting_redis_loses_no_case(guard, sqlite, scripted, tmp_path):
    asked, go_on = hanging(scripted)
    guard.ingest(disputed(100))
    with Redis(tmp_path / "redis") as server, worker(sqlite, server.url) as judge:
        judge.until(asked.is_set)
        with redis.Redis.from_url(server.url) as client:
            judge.until(lambda: client.keys("kgguard:*:judge"))
            client.flushall()
        go_on.set()
        judge.until(lambda: outcomes(guard.facts()) == [SETTLED] * 100)
        server.kill()
        guard.ingest(disputed(101))
        server.start()
        judge.until(lambda: outcomes(guard.facts()) == [SETTLED] * 101)
    assert opinions(guard, 101) == [1] * 202


def test_a_429_is_tried_again_and_a_wrong_key_ends_the_worker(guard, sqlite, broker, scripted):
    def script(request):
        early = "firm 102" in text_of(request) and len(scripted.about("firm 102")) <= 6
        return refusal(429) if early else answer(request)

    scripted.script = script
    guard.ingest(disputed(5))
    with worker(sqlite, broker) as judge:
        judge.until(lambda: outcomes(guard.facts()) == [SETTLED] * 5)
        scripted.script = lambda _: refusal(401)
        guard.ingest(disputed(6))
        ended = judge.end()
    assert (ended.code, "429; its cases stay open" in ended.err) == (2, True)
    assert "Traceback" not in ended.err
    assert opinions(guard, 5) == [1] * 10


def test_with_no_broker_watch_judges_in_its_own_process(guard, sqlite, scripted):
    asked, go_on = hanging(scripted)
    with running("watch", "--store", sqlite.address, "--judge", NAME) as watch:
        sqlite.add(*disputed(1))
        watch.until(asked.is_set)
        sqlite.add(*disputed(2)[2:])
        watch.until(lambda: guard.facts("firm 101").height == 2)  # while the judge thinks
        go_on.set()
        watch.until(lambda: outcomes(guard.facts()) == [SETTLED] * 2)
        assert watch.end(signal.SIGINT).code == 0


def test_a_broker_that_cannot_be_used_is_named_without_its_password(guard, sqlite, tmp_path):
    unused = Redis(tmp_path / "redis").url.replace("//", "//:secret@")
    for url in (unused, unused.replace("secret", "secret/1"), "amqp://me:secret@localhost"):
        ended = command("worker", "--store", sqlite.address, "--judge", NAME, "--broker", url)
        assert (ended.code, "broker" in ended.err, "secret" in ended.err) == (2, True, False)

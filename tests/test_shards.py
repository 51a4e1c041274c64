"""A large audit is decided in shards, in one process or by workers."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import polars as pl
import pytest
import redis
from kgguard.workers.shards import OnCelery
from polars.testing import assert_frame_equal

import kgguard
from kgguard.audits import deciding, shards
from kgguard.audits.decided import Brief, in_this_process
from kgguard.evidence.profiles import Sources
from tests import graphs
from tests.contexts import claim
from tests.services.commands import command, running
from tests.services.redis import Redis
from tests.stores.histories import World

TABLES = ("facts", "claims", "conflicts", "disputes")


def small_shards(monkeypatch, first, later):
    monkeypatch.setattr(shards, "FIRST", first)
    monkeypatch.setattr(shards, "LATER", later)


def through_bytes(brief, claims, places):
    return in_this_process(Brief.from_bytes(brief.to_bytes()), claims, places)


def grouped(table, by):
    return sorted(table.group_by(by).agg(pl.col("fact").sort())["fact"].to_list())


@pytest.mark.parametrize("seed", range(30))
def test_shards_honour_the_rules_that_link_slots(seed, monkeypatch):
    """With nothing learned, as a first shard of one claim would teach less than all do."""
    monkeypatch.setattr(deciding, "learn_sources", lambda *_: Sources())
    monkeypatch.setattr(deciding, "learn_context", lambda *_: None)
    world = World(seed)
    claims = [world.claim() for _ in range(25)]
    whole = kgguard.audit(claims, config=world.config)
    small_shards(monkeypatch, 1, 1)
    parted = kgguard.audit(claims, config=world.config, workers=through_bytes)
    assert_frame_equal(parted.facts, whole.facts)
    assert_frame_equal(parted.claims, whole.claims)
    for name in ("conflict", "dispute"):
        assert grouped(getattr(parted, f"{name}s"), name) == grouped(
            getattr(whole, f"{name}s"), name
        )
    assert parted.summary["sources"] == whole.summary["sources"]


def firms(count):
    """Each firm's two chiefs must be in one shard."""
    random = Random(0)
    return [
        {"subject": f"person {n}", "predicate": predicate, "object": value, "source": source}
        for n in range(2 * count)
        for predicate, value in [
            ("leads", f"firm {n // 2}"),
            *(("born", random.choice("AAB")),) * 2,
        ]
        for source in random.sample(graphs.SOURCES[1:], 2)
    ]


CONFIG = {"predicates": {"leads": {"subjects": "one"}, "born": {"values": "one"}}}


def test_the_shards_depend_on_neither_order_nor_repeats_and_answers_are_in_the_first(monkeypatch):
    small_shards(monkeypatch, 60, 60)
    claims = firms(40)
    labels = [each | {"label": 1} for each in claims[::48]]
    one = kgguard.audit(claims, config=CONFIG, labels=labels)
    other = kgguard.audit(claims[::-1] + claims[:99], config=CONFIG, labels=labels)
    assert_frame_equal(one.facts, other.facts)
    assert one.facts.filter(pl.col("signal_answer") > 0).height == len(labels)
    assert one.conflicts.filter(predicate="leads")["conflict"].n_unique() == 40


def test_a_repeat_of_an_uncontested_claim_moves_no_other_to_another_shard(monkeypatch):
    small_shards(monkeypatch, 60, 60)
    likes = [claim(f"person {n}", "likes", "tea") for n in range(300)]
    once, twice = (kgguard.audit(firms(40) + likes * n, config=CONFIG) for n in (1, 2))
    assert_frame_equal(once.facts, twice.facts)


def test_a_large_linked_group_leaves_room_to_learn_from_others(monkeypatch):
    small_shards(monkeypatch, 300, 60)
    chain = [claim(f"owner {n + m}", "leads", f"boat {n}") for n in range(400) for m in (0, 1)]
    summary = kgguard.audit(chain + firms(40), config=CONFIG).summary
    assert {each["basis"] for each in summary["sources"] if each["source"]} == {"learned"}
    assert "of the 1,2" in summary["notes"][-1]


@pytest.mark.parametrize("first", [1, 1000])
@pytest.mark.parametrize("had", ["firm 1", "N/A"])
def test_a_labels_own_claim_meets_its_rival_of_another_subject(first, had, monkeypatch):
    small_shards(monkeypatch, first, 1)
    claims = [claim("Ana", "leads", had), claim("Bo", "leads", "the firm"), *firms(9)]
    labels = [claim("Ana", "leads", "the firm") | {"label": 1}]
    facts = kgguard.audit(claims, config=CONFIG, labels=labels).facts.filter(object="the firm")
    assert facts["subject", "status"].rows() == [("Ana", "accepted"), ("Bo", "rejected")]


def test_a_full_redis_leaves_the_shards_to_the_audit_itself(tmp_path, monkeypatch, caplog):
    small_shards(monkeypatch, 60, 60)
    with Redis(tmp_path / "redis") as server, redis.Redis.from_url(server.url) as client:
        client.config_set("maxmemory", 1)
        audit = kgguard.audit(firms(20), config=CONFIG, workers=OnCelery(server.url))
    assert "decided here" in caplog.text
    assert_frame_equal(audit.facts, kgguard.audit(firms(20), config=CONFIG).facts)


@pytest.mark.xdist_group("shards")
def test_workers_give_the_result_of_one_process_though_one_is_killed(tmp_path, monkeypatch):
    small_shards(monkeypatch, 1000, 4000)
    monkeypatch.setattr("kgguard.workers.shards.MARKED", 2)
    claims = firms(1500)
    alone = kgguard.audit(claims, config=CONFIG)
    with ExitStack() as stack:
        url = stack.enter_context(Redis(tmp_path / "redis")).url
        doomed = stack.enter_context(running("worker", "--shards", "--broker", url))
        pool = stack.enter_context(ThreadPoolExecutor(1))
        shared = pool.submit(kgguard.audit, claims, config=CONFIG, workers=OnCelery(url))
        doomed.until(lambda: "shard 0" in doomed.out.read_text())
        doomed.end(signal.SIGKILL)
        others = [stack.enter_context(running("worker", "--shards", "--broker", url)) for _ in "ab"]
        audit = shared.result(120)
        ends = [each.end(signal.SIGTERM) for each in others]
        left = stack.enter_context(redis.Redis.from_url(url)).keys("kgguard:*:????????????*")
    assert [(each.code, each.err) for each in ends] == [(0, "")] * 2
    assert "shard 0" in "".join(each.out for each in ends)
    assert [key for key in left if not re.search(b"mark:|_kombu|unacked", key)] == []
    for name in TABLES:
        assert_frame_equal(getattr(audit, name), getattr(alone, name), check_exact=True)
    assert audit.summary == alone.summary


def test_shards_need_a_broker(tmp_path):
    for words in (["audit", "a.csv"], ["worker"]):
        assert "--shards needs Redis" in command(*words, "--shards").err

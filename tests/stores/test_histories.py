"""What must hold after any history. Set KGGUARD_SEEDS to try more than the usual few."""

import os

import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from tests.stores.histories import (
    History,
    World,
    assert_as_audited,
    assert_same,
    assert_shown,
    standing,
)

SEEDS = int(os.environ.get("KGGUARD_SEEDS", 10))

each_seed = pytest.mark.parametrize(
    ("store", "seed"),
    [("sqlite", seed) for seed in range(SEEDS)]
    + [(name, seed) for name in ("neo4j", "fuseki", "oxigraph") for seed in range(SEEDS // 8)],
)


@pytest.fixture
def writer(store, request):
    return request.getfixturevalue(store)


def statements(writer):
    return [str(dict(sorted(each.items()))) for each in writer.statements()]


def lived(writer, guard, world, steps):
    history = History(world, writer, guard, scan=world.random.random() < 0.5)
    history.ingest()
    for _ in range(steps):
        history.step()
    return history


@each_seed
def test_a_history_ends_as_a_fresh_audit_does(seed, writer):
    world = World(seed)
    with Guard(writer.address, world.config) as guard:
        lived(writer, guard, world, 14)
        before = writer.graph() + writer.ledger()
        watch(guard, once=True)
    assert_same(writer.graph() + writer.ledger(), before)


@each_seed
def test_order_and_batching_do_not_matter(seed, writer):
    world, found = World(seed), []
    claims = [world.claim() for _ in range(12)]
    # With no time of its own, a claim under `latest_wins` takes that of its arrival.
    claims = [each for each in claims if each["predicate"] != "desk" or each["observed_at"]]
    for size in (len(claims), 1, 4):
        writer.reset()
        with Guard(writer.address, world.config) as guard:
            for start in range(0, len(claims), size):
                guard.ingest(claims[start : start + size])
            assert_shown(guard, writer, world.config)
            found.append(standing(guard))
        world.random.shuffle(claims)
    assert found[0] == found[1] == found[2]


@each_seed
def test_apply_then_undo_restores_the_graph(seed, writer):
    world = World(seed)
    writer.add(*world.claims(20))
    before = writer.graph()
    with Guard(writer.address) as guard:
        done = guard.apply(kgguard.audit(writer.address, config=world.config))
        assert not done.skipped
        assert_as_audited(guard)
        assert_shown(guard, writer, world.config)
        assert not guard.undo(done.run).skipped
        assert_same(writer.graph(), before)
        watch(guard, once=True)
        assert_same(writer.graph(), before)


@each_seed
@pytest.mark.parametrize("command", ["ingest", "retract", "decide"])
def test_undoing_the_last_run_restores_the_graph(seed, writer, command):
    world = World(seed)
    with Guard(writer.address, world.config) as guard:
        history = History(world, writer, guard, scan=False)
        for step in (history.ingest, history.outside, history.ingest, history.outside):
            step()
            history.check()
        before, history.runs = [*statements(writer), *standing(guard)], []
        getattr(history, command)()
        for run in history.runs:
            assert not guard.undo(run).skipped
        assert_same([*statements(writer), *standing(guard)], before)

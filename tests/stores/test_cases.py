"""The cases give the same facts on every store, however their claims arrive."""

import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from tests.cases import CASES


def standing(guard):
    return [fact for fact in guard.facts().to_dicts() if fact["status"] != "withdrawn"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_ingested_one_by_one(case, writer):
    for claims in case.orders():
        writer.reset()
        with Guard(writer.address, case.settings) as guard:
            for claim in claims:
                guard.ingest(claim)
            case.assert_facts(standing(guard))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_written_by_others(case, writer):
    with Guard(writer.address, case.settings or {"threshold": 0.9}) as guard:
        for claim in next(case.orders()):
            writer.add(claim)
            watch(guard, once=True)
        case.assert_facts(standing(guard))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_applied_and_undone(case, writer):
    writer.add(*next(case.orders()))
    before = writer.graph()
    with Guard(writer.address) as guard:
        done = guard.apply(kgguard.audit(writer.address, config=case.settings))
        assert not done.skipped
        case.assert_facts(standing(guard))
        assert not guard.undo(done.run).skipped
    assert writer.graph() == before

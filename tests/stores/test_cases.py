"""The cases give the same facts on every store, however their claims arrive."""

from itertools import islice

import polars as pl
import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from kgguard.names import SAME_AS
from tests.cases import CASES
from tests.stores.conftest import SERVERS

THOROUGH = [pytest.param(name, marks=pytest.mark.thorough) for name in SERVERS]


def standing(guard):
    """With the prefixed name that the cases have, which an RDF store writes in full."""
    facts = guard.facts().with_columns(pl.col("predicate").replace(SAME_AS, "owl:sameAs"))
    return [fact for fact in facts.to_dicts() if fact["status"] != "withdrawn"]


def assert_ingested(case, writer, orders):
    for claims in orders:
        writer.reset()
        with Guard(writer.address, case.settings) as guard:
            for claim in claims:
                guard.ingest(claim)
            case.assert_facts(standing(guard))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_ingested_one_by_one(case, any_writer):
    assert_ingested(case, any_writer, islice(case.orders(), 1))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("any_writer", ["sqlite", *THOROUGH], indirect=True)
def test_ingested_in_other_orders(case, any_writer):
    assert_ingested(case, any_writer, islice(case.orders(), 1, None))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_written_by_others(case, any_writer):
    with Guard(any_writer.address, case.settings or {"threshold": 0.9}) as guard:
        for claim in next(case.orders()):
            any_writer.add(claim)
            watch(guard, once=True)
        case.assert_facts(standing(guard))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_applied_and_undone(case, any_writer):
    any_writer.add(*next(case.orders()))
    before = any_writer.graph()
    with Guard(any_writer.address) as guard:
        done = guard.apply(kgguard.audit(any_writer.address, config=case.settings))
        assert not done.skipped
        case.assert_facts(standing(guard))
        assert not guard.undo(done.run).skipped
    assert any_writer.graph() == before

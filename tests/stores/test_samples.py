"""What was stored in each version of the formats still opens, whole. See samples.py."""

import shutil
from pathlib import Path

import pytest
from msgspec import json

import kgguard
from kgguard.judge.tuning import read_tuning
from tests.stores.samples import SCORED, restore_endpoint, restore_neo4j
from tests.stores.writers import triples

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(params=sorted(each.name for each in STORED.iterdir()))
def sample(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "sample")


def expected(sample, part):
    return json.decode((sample / "expected.json").read_bytes())[part]


def as_far_as(found, old):
    """Without the fields that a later release has added."""
    if isinstance(old, dict):
        return {name: as_far_as(found[name], each) for name, each in old.items()}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(found, old, strict=True)]
    return found


def assert_explains(source, old):
    assert as_far_as({name: source.why(name) for name in old}, old) == old


@pytest.mark.parametrize("kind", ["sqlite", "neo4j", "fuseki"])
def test_a_ledger_explains_as_it_did_and_its_runs_can_be_undone(sample, kind, request):
    writer = request.getfixturevalue(kind)
    if kind == "sqlite":
        shutil.copy(sample / "graph.db", writer.address)
    elif kind == "neo4j":
        restore_neo4j(writer, (sample / "neo4j.msgpack").read_bytes())
    else:
        restore_endpoint(writer, (sample / "endpoint.nq").read_bytes())
    with kgguard.Guard(writer.address) as guard:
        assert_explains(guard, expected(sample, kind))
        assert set(guard.disputes()["subject"]) == {"Cy"}
        assert [guard.undo(run).skipped for run in (4, 3, 2, 1)] == [[]] * 4
    assert triples(writer) == [
        ("Ana", "bornIn", "Oslo"),
        ("Ana", "bornIn", "Rome"),
        ("Ana", "job", "Zed"),
    ]


def test_an_audit_explains_as_it_did_and_can_be_applied(sample):
    kgguard.Audit.open(sample / "audit").save(sample / "again")
    assert_explains(kgguard.Audit.open(sample / "again"), expected(sample, "audit"))
    with kgguard.Guard(sample / "graph.db") as guard:
        assert guard.apply(sample / "audit").skipped == []


def test_a_model_scores_as_it_did(sample):
    scores = kgguard.score(SCORED, model=sample / "model")["confidence"].to_list()
    assert scores == pytest.approx(expected(sample, "model"), abs=1e-4)
    assert len(set(scores)) > 1


def test_an_adapters_record_opens(sample):
    tuning = read_tuning(sample)
    assert (tuning.temperature, tuning.taught, tuning.after["verdict"].right) == (
        1.5,
        {"0a1b"},
        0.8,
    )
    assert tuning.relations[0].examples == (("Ana", "Zed"),)

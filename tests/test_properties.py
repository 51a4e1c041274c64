"""What must hold for any graph. Set KGGUARD_SEEDS to try more than the usual few."""

import os
import time
from itertools import combinations
from random import Random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kgguard
from kgguard.configuring import load_config
from kgguard.conflicts import CONFLICTS, conflict_rows
from kgguard.detect.exact import find
from kgguard.evidence.model import Model
from kgguard.graph import as_claims, read_graph
from kgguard.pipeline import resolve
from tests.graphs import CONFIG, random_claims

each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("KGGUARD_SEEDS", 60))))


@each_seed
def test_shuffling_and_repeating_change_nothing(seed):
    claims, random = random_claims(seed), Random(seed)
    again = claims + random.choices(claims, k=5)
    random.shuffle(again)
    one, other = (kgguard.audit(each, config=CONFIG) for each in (claims, again))
    assert_frame_equal(one.facts, other.facts)
    assert_frame_equal(one.conflicts, other.conflicts)


@each_seed
def test_kept_facts_break_no_rule(seed):
    facts = kgguard.audit(random_claims(seed), config=CONFIG).facts
    kept = facts.filter(pl.col("status").is_in(["accepted", "superseded"]))
    inferred = (pl.col("status") == "superseded") & pl.col("stated_to").is_null()
    claims = kept.select(
        "subject", "predicate", "object", "valid_from", pl.when(~inferred).then("valid_to")
    )
    assert kgguard.check(claims, config=CONFIG).conflicts.rows() == []
    # And by plain year arithmetic, which shares no code with kgguard.
    for one, other in combinations(kept.filter(pl.col("valid_from").is_not_null()).to_dicts(), 2):
        pair = {one["predicate"], other["predicate"]}
        mine, theirs = one["subject"] == other["subject"], one["value"] == other["value"]
        if (mine and pair in ({"job"}, {"leads"}, {"job", "retired"})) or (
            theirs and pair == {"leads"}
        ):
            starts = [int(fact["valid_from"][:4]) for fact in (one, other)]
            ends = [int((fact["valid_to"] or "9999")[:4]) for fact in (one, other)]
            assert max(starts) >= min(ends), (one, other)


@each_seed
@pytest.mark.parametrize("best", [False, True])
def test_auditing_an_export_rejects_nothing_more(seed, best, tmp_path):
    kgguard.audit(random_claims(seed), config=CONFIG).export(tmp_path / "clean.csv", best=best)
    again = kgguard.audit(tmp_path / "clean.csv", config=CONFIG)
    assert again.facts.filter(status="rejected").rows() == []


@each_seed
def test_the_screen_holds_back_nothing_that_matters(seed):
    claims = random_claims(seed)
    config = CONFIG | {
        "sources": {name: {"trust": 0.9} for name in ("good", "s1", "s2", "s3", "bad")}
    }
    graph = read_graph([claims], load_config(config))
    whole = resolve(as_claims(graph.claims), graph.readers, time.time(), Model())
    expected = pl.DataFrame(list(conflict_rows(whole.conflicts)), CONFLICTS, orient="row").drop(
        "fact"
    )
    audit = kgguard.audit(claims, config=config)
    assert_frame_equal(audit.conflicts.select(expected.columns), expected)
    assert sorted(audit.facts["subject", "predicate", "value"].rows()) == sorted(
        (fact.subject, fact.predicate, fact.value.text) for fact in whole.facts
    )


@each_seed
def test_check_finds_what_the_exact_call_finds_on_everything(seed):
    claims = random_claims(seed)
    graph = read_graph([claims], load_config(CONFIG))
    _, findings = find(as_claims(graph.claims), graph.readers, time.time())
    expected = [row[1:] for row in conflict_rows(findings.conflicts)]
    assert kgguard.check(claims, config=CONFIG).conflicts.rows() == expected

"""A judge's opinions in a store: written back, explained, idempotent, and undone."""

import json

import polars as pl
import pytest

import kgguard
from kgguard import Guard, Judge
from kgguard.guard.docket import Docket
from tests.firms import CONFIG, SMALL, disputed, outcomes, settled, small_judge, true_city
from tests.judge.scripted import NAME, answer, completion, refusal, text_of
from tests.services.commands import command
from tests.stores.writers import triples

SETTLED, OPEN = ("accepted", "rejected"), ("disputed", "disputed")


@pytest.fixture
def guard(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(settled() + disputed(5))
        yield guard


def test_a_real_model_settles_disputes_in_each_store_and_can_be_undone(any_writer):
    with Guard(any_writer.address, CONFIG) as guard:
        guard.ingest(settled() + disputed(8))
        before, run = triples(any_writer), guard.judge(small_judge()).run
        found = outcomes(guard.facts())
        assert not any(true == "rejected" or false == "accepted" for true, false in found)
        firm = 100 + found.index(SETTLED)
        assert (f"firm {firm}", "city", true_city(firm)) in triples(any_writer)
        [fact] = guard.why(f"firm {firm}", "city", true_city(firm))
        [opinion] = fact["opinions"]
        assert [opinion[each] for each in ("judge", "prompt", "answer")] == [SMALL, "1", "true"]
        assert opinion["run"] == fact["history"][-1]["run"] == run
        assert guard.judge(small_judge()).run is None

        guard.undo(run)
        assert triples(any_writer) == before
        assert outcomes(guard.facts()) == [OPEN] * 8
        assert guard.judge(small_judge()).run is None


def test_neo4j_nodes_go_by_their_names(neo4j, scripted):
    with Guard(neo4j.address, CONFIG) as guard:
        guard.ingest(settled())
        neo4j.add(*disputed(1))
        neo4j.cypher("MATCH (n {id: 'firm 100'}) SET n.name = 'Fjord AS'")
        command("watch", "--once", "--store", neo4j.address)
    for line in (["worker", "--store"], ["audit"]):
        assert 'of "Fjord AS"?' in command(*line, neo4j.address, "--judge", NAME, "--dry-run").out


def test_case_19_a_case_that_meets_a_429_stays_open_and_is_decided_once(guard, sqlite, scripted):
    scripted.script = lambda r: refusal(429) if "firm 102" in text_of(r) else answer(r)
    line = ("worker", "--once", "--store", sqlite.address, "--judge", NAME)
    first = command(*line)
    assert (first.code, "HTTP status 429" in first.out) == (1, True)
    assert outcomes(guard.facts()) == [SETTLED, SETTLED, OPEN, SETTLED, SETTLED]
    scripted.script = answer
    assert json.loads(command(*line, "--json").out)["judge"]["cases"] == {"answered": 1}
    assert command(*line).out.endswith("Nothing to change.\n")
    for fact in guard.why("firm 102"):
        assert (len(fact["opinions"]), len(fact["history"])) == (1, 2)


def test_case_20_past_the_budget_the_rest_stays_open(guard, scripted):
    done = guard.judge(Judge(NAME, max_calls=132))
    assert done.judge["cases"] == {"answered": 2, "over budget": 3}
    assert sorted(outcomes(guard.facts())) == [SETTLED] * 2 + [OPEN] * 3


def test_a_task_that_comes_twice_writes_once(guard, sqlite, scripted):
    docket = Docket(guard.keeper, Judge(NAME), yes=False)
    keys = docket.waiting()
    docket.hear(keys, docket.new_run())
    ledger, asked = sqlite.ledger(), len(scripted.requests)
    docket.hear(keys, docket.new_run())
    assert (sqlite.ledger(), len(scripted.requests)) == (ledger, asked)


@pytest.mark.parametrize("change", ["a rival", "an answer"])
def test_an_opinion_on_a_case_that_changed_meanwhile_is_dropped(guard, scripted, change):
    said = {"subject": "firm 100", "predicate": "city", "object": "Quito"}

    def script(request):
        if "firm 100" in text_of(request):
            guard.ingest(said) if change == "a rival" else guard.decide([said | {"label": 1}])
        return answer(request)

    scripted.script = script
    guard.judge(NAME)
    assert [fact["opinions"] for fact in guard.why("firm 100")] == [[]] * 3
    assert outcomes(guard.facts())[1:] == [SETTLED] * 4


def test_a_new_rival_opens_a_new_case_and_a_person_outranks_the_judge(guard, scripted):
    guard.judge(NAME)
    guard.ingest(disputed(1)[1] | {"object": "Quito"})
    assert outcomes(guard.facts())[0] == OPEN
    guard.judge(NAME)
    assert guard.facts("firm 100").filter(status="accepted")["object"].item() == true_city(100)
    guard.decide([disputed(1)[1] | {"label": 1}])
    assert outcomes(guard.facts())[0] == ("rejected", "accepted")


def test_a_useless_judge_leaves_the_store_as_it_was(guard, sqlite, scripted):
    scripted.script = lambda _: (200, {"choices": [{"message": {"content": "A"}}]})
    ledger = sqlite.ledger()
    assert guard.judge(NAME).judge["cases"] == {"no weight": 5}
    assert [row for row in sqlite.ledger() if "'judging'" not in row] == ledger  # its calls' count


def test_an_audit_keeps_recorded_opinions_and_apply_records_new_ones(guard, sqlite, scripted):
    run = guard.apply(kgguard.audit(sqlite.address, judge=NAME)).run
    assert outcomes(guard.facts()) == [SETTLED] * 5
    assert guard.why("firm 100")[0]["opinions"][0]["run"] == run
    again = kgguard.audit(sqlite.address)
    assert outcomes(again.facts) == [SETTLED] * 5
    assert guard.apply(again).run is None
    guard.undo(run)
    assert outcomes(guard.facts()) == [OPEN] * 5
    guard.apply(kgguard.audit(sqlite.address, judge=NAME))
    assert outcomes(guard.facts()) == [SETTLED] * 5


def test_erase_takes_the_opinions_on_an_entity(guard, scripted):
    guard.judge(NAME)
    guard.erase(true_city(100))
    [left] = guard.why("firm 100")
    assert (left["status"], left["signals"]["judge"]) == ("accepted", 0)


@pytest.mark.parametrize("calls", [10_000, 333])
def test_no_side_of_a_dispute_is_heard_without_the_other(sqlite, scripted, calls):
    """This judge knows the people who are in no dispute, and says yes to all else."""
    config = {"predicates": {"born": {"type": "date", "before": ["died"]}}}
    years = {f"known {n}": (1800 + n, 1880 + n) for n in range(80)}
    years |= {f"doubted {n}": (1950 + n, 1900) for n in range(40)}
    claims = [
        {"subject": name, "predicate": predicate, "object": str(year), "source": f"{name}{year}"}
        for name, both in years.items()
        for predicate, year in zip(("born", "died"), both, strict=True)
    ]

    def script(request):
        _, name, _, _, _, year, _ = text_of(request).split("\n")[-2].split('"')
        return completion("Yes" if int(year) in years[name] else "No")

    scripted.script = script
    with Guard(sqlite.address, config) as guard:
        guard.ingest(claims)
        assert guard.judge(Judge(NAME, max_calls=calls)).judge["cases"]["answered"]
        facts = guard.facts().filter(pl.col("subject").str.starts_with("doubted"))
    assert set(facts["status"]) == {"disputed"}
    assert set(facts.group_by("subject").agg((pl.col("signal_judge") != 0).sum())[:, 1]) <= {0, 2}

"""What other writers' edits, people's answers and large runs mean, on every store."""

import time

import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from kgguard.errors import InputError, TooManyRemovalsError
from kgguard.guard import runs
from kgguard.guard.sync import Sync
from tests.stores.histories import CONFIG, amend, assert_as_audited, claim, is_rdf, rows, statuses
from tests.stores.writers import triples


@pytest.fixture
def writer(any_writer):
    return any_writer


@pytest.fixture
def guard(writer):
    with Guard(writer.address, CONFIG) as guard:
        yield guard


def catch_up(guard):
    if not guard.keeper.store.listening():
        watch(guard, once=True)
    sync = Sync(guard.keeper, lambda _: None, yes=False)
    while sync.catch_up():
        pass


def test_retracting_a_successor_opens_the_earlier_fact_again(guard, writer):
    guard.ingest([claim("Ana job Oslo", "s1", valid_from="2019")])
    guard.ingest([claim("Ana job Rome", "s2", valid_from="2024")])
    assert rows(writer, "object", "valid_to") == [("Oslo", "2024"), ("Rome", None)]
    guard.retract("s2")
    mark = None if is_rdf(writer) else "accepted"
    assert rows(writer, "object", "valid_to", "kgguard_status") == [("Oslo", None, mark)]
    assert statuses(guard) == {"Oslo": "accepted", "Rome": "withdrawn"}


def test_a_fact_that_a_person_rejected_is_rejected_again(guard, writer):
    writer.add(claim("Ana from Oslo", "s1"), claim("Ana from Rome", "s2"))
    watch(guard, once=True)
    guard.decide([claim("Ana from Rome", label="0")])
    for source in ("s2", "good"):
        writer.add(claim("Ana from Rome", source))
        watch(guard, once=True)
        assert statuses(guard) == {"Oslo": "accepted", "Rome": "rejected"}
        assert triples(writer) == [("Ana", "from", "Oslo")]


def test_provenance_survives_the_replacing_of_all_properties(guard, writer):
    writer.add(claim("Ana job Oak", "s1", valid_from="2019"))
    writer.add(claim("Ana job Elm", "s2", valid_from="2024"))
    watch(guard, once=True)
    before = guard.facts()
    [oak] = [each for each in writer.statements() if each["object"] == "Oak"]
    cells = dict.fromkeys(oak.keys() - {"subject", "predicate", "object"})
    if is_rdf(writer):
        writer.delete("Ana", "job", "Oak")
        writer.add(claim("Ana job Oak", "s1", valid_from="2019"))
    else:
        writer.update("Ana", "job", "Oak", **cells | {"valid_from": "2019"})
    watch(guard, once=True)
    assert guard.facts().equals(before)
    assert [each["source"] for each in guard.why("Ana", "job", "Oak")[0]["claims"]] == ["s1"]
    mark = None if is_rdf(writer) else "superseded"
    assert ("Oak", "2024", mark) in rows(writer, "object", "valid_to", "kgguard_status")


def test_a_deleted_fact_is_withdrawn_until_it_is_written_again(guard, writer):
    guard.ingest([claim("Ana likes Oak", "s1"), claim("Ana likes Oak", "s2")])
    writer.delete("Ana", "likes", "Oak")
    watch(guard, once=True)
    assert (statuses(guard), triples(writer)) == ({"Oak": "withdrawn"}, [])
    writer.add(claim("Ana likes Oak", "s1"))
    watch(guard, once=True)
    assert guard.facts()["status", "sources"].rows() == [("accepted", 1)]


def test_a_second_audit_and_apply_write_nothing(writer):
    writer.add(claim("Ana from Oslo", "good"), claim("Ana from Rome", "bad"))
    with Guard(writer.address) as guard:
        guard.apply(kgguard.audit(writer.address, config=CONFIG))
        before = writer.graph(), writer.ledger()
        assert guard.apply(kgguard.audit(writer.address, config=CONFIG)).run is None
    assert (writer.graph(), writer.ledger()) == before


@pytest.mark.parametrize("outside", [False, True])
def test_a_repeated_crawl_does_not_grow_the_ledger(guard, writer, outside):
    claims, sizes = [claim("Ana from Oslo", "good"), claim("Ana from Rome", "bad")], []
    guard.ingest(claims)
    graph = writer.graph()
    for day in range(10, 30):
        if outside:
            writer.add(claims[1])
            catch_up(guard)
        else:
            guard.ingest([each | {"observed_at": f"2020-01-{day}"} for each in claims])
        sizes.append((len(writer.ledger()), len(str(writer.ledger()))))
    assert sizes[-1] == sizes[-2]
    assert triples(writer) == [("Ana", "from", "Oslo")]
    assert not outside or set(graph) <= set(writer.graph())


def test_a_corrected_value_does_not_win_back(guard, writer):
    guard.ingest([claim("Ana born 1990", source) for source in ("good", "s1", "s2")])
    writer.delete("Ana", "born", "1990")
    writer.add(claim("Ana born 1991"))
    watch(guard, once=True)
    assert statuses(guard) == {"1990": "withdrawn", "1991": "accepted"}
    assert triples(writer) == [("Ana", "born", "1991")]


def test_an_old_value_that_is_written_again_stays_out(writer):
    with Guard(writer.address, CONFIG | {"keep": "current"}) as guard:
        for firm in ("Zed", "Yarrow", "Zed"):
            writer.add(claim(f"Ana desk {firm}"))
            watch(guard, once=True)
        assert triples(writer) == [("Ana", "desk", "Yarrow")]
        assert statuses(guard) == {"Zed": "superseded", "Yarrow": "accepted"}


def test_a_retracted_source_that_writes_again_counts_only_once_that_is_undone(guard, writer):
    guard.ingest([claim("Ana likes Oak", "s1")])
    retraction = guard.retract("s1")
    assert guard.ingest([claim("Ana likes Elm", "s1")]).claims["status"].to_list() == ["muted"]
    writer.add(claim("Bo likes Fir", "s1"))
    watch(guard, once=True)
    assert triples(writer) == []
    guard.undo(retraction.run)
    assert [value for *_, value in triples(writer)] == ["Elm", "Oak", "Fir"]


def test_a_scan_after_a_withdrawal_writes_nothing(guard, writer):
    guard.undo(guard.ingest([claim("Ana likes Oak")]).run)
    before = writer.ledger()
    watch(guard, once=True)
    assert writer.ledger() == before


def test_a_link_reaches_a_slot_under_another_name(writer):
    with Guard(writer.address, CONFIG | {"aliases": {"Cy": "Bo"}}) as guard:
        guard.ingest([claim("Cy retired Oak", valid_from="2002")])
        guard.ingest([claim("Bo job Elm", valid_from="2001", valid_to="2007")])
        assert set(statuses(guard).values()) != {"accepted"}
        assert_as_audited(guard)


@pytest.mark.parametrize("predicate", ["from", "likes"])
def test_values_follow_same_as_both_ways(guard, writer, predicate):
    guard.ingest([claim(f"Ana {predicate} Oak"), claim(f"Ana {predicate} Elm")])
    apart = statuses(guard)
    run = guard.ingest([claim("Oak sameAs Elm")]).run
    assert list(statuses(guard, "Ana").values()) == ["accepted"]
    assert len([each for each in triples(writer) if each[0] == "Ana"]) == 1
    guard.undo(run)
    assert statuses(guard, "Ana") == apart


def test_an_edit_does_not_make_a_claim_of_an_inferred_start(guard, writer):
    guard.ingest([claim("Ana desk Oak", "s1", confidence="0.9")])
    amend(writer, "Ana", "desk", "Oak", confidence=0.5)
    watch(guard, once=True)
    [fact] = [each for each in guard.why("Ana") if each["status"] == "accepted"]
    assert [(c["valid_from"], c["stated_confidence"]) for c in fact["claims"]] == [(None, 0.5)]


def test_an_arrival_at_a_round_time_is_not_read_back_as_an_edit(guard, writer, monkeypatch):
    second = (time.time_ns() // 10**9 + 1) * 10**9
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: second)
        guard.ingest([claim("Ana desk Oak", "s1")])
    before = writer.ledger()
    watch(guard, once=True)
    assert writer.ledger() == before


def test_an_undated_statement_does_not_stand_for_two_periods(guard, writer):
    writer.add(claim("Ana likes Oak"))
    periods = [("2000", "2001"), ("2005", "2006")]
    guard.ingest([claim("Ana likes Oak", valid_from=a, valid_to=b) for a, b in periods])
    assert rows(writer, "valid_from", "valid_to") == [*periods, (None, None)]


def test_a_claim_that_was_undone_waits_if_it_comes_back_in_a_dispute(guard, writer):
    guard.undo(guard.ingest([claim("Ana from Oslo", "s1")]).run)
    guard.ingest([claim("Ana from Oslo", "s1"), claim("Ana from Rome", "s2")])
    assert triples(writer) == []


@pytest.mark.parametrize("command", ["ingest", "retract", "decide", "watch", "apply"])
def test_a_run_that_removes_much_stops_and_asks(guard, writer, command):
    weak = [claim(f"P{n} from Rome", "bad") for n in range(101)]
    strong = [claim(f"P{n} from Oslo", "good") for n in range(101)]
    guard.ingest(weak)
    writer.add(*strong * (command in ("watch", "apply")))
    run = {
        "ingest": lambda yes: guard.ingest(strong, yes=yes),
        "retract": lambda yes: guard.retract("bad", yes=yes),
        "decide": lambda yes: guard.decide([each | {"label": "0"} for each in weak], yes=yes),
        "watch": lambda yes: watch(guard, once=True, yes=yes),
        "apply": lambda yes: guard.apply(kgguard.audit(writer.address), yes=yes),
    }[command]
    before = writer.graph(), writer.ledger()
    with pytest.raises(TooManyRemovalsError, match=r"101 of the \d+ statements of from"):
        run(False)
    assert (writer.graph(), writer.ledger()) == before
    run(True)
    assert "Rome" not in {value for *_, value in triples(writer)}


@pytest.mark.parametrize(("removed", "others"), [(100, 0), (101, 1919)])
def test_a_run_that_removes_few_or_a_small_share_goes_on(sqlite, removed, others):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest([claim(f"P{n} likes Oak", f"s{n < removed}") for n in range(removed + others)])
        assert guard.retract("sTrue").removed == removed


@pytest.mark.parametrize("most", [1, 3, 100])
def test_each_claim_has_its_outcome_however_many_transactions(guard, writer, monkeypatch, most):
    monkeypatch.setattr(runs, "MOST_CHANGES", most)
    expected = [
        (claim("Zoe owns Oak", "good"), "accepted"),
        (claim("Ana owns Oak", "bad"), "rejected"),
        (claim("Bo from Oslo", "s1"), "disputed"),
        (claim("Cy height N/A"), "ignored"),
        (claim("Di friends Ann Lee; Jo Ek"), "accepted"),
        (claim("Bo from Rome", "s2"), "disputed"),
        (claim("Ed job Oak", valid_from="2001"), "superseded"),
        (claim("Ed job Elm", valid_from="2005"), "accepted"),
        (claim("Zoe owns Oak", "good"), "accepted"),
    ]
    done = guard.ingest([each for each, _ in expected])
    assert done.claims["row", "status"].rows() == list(enumerate((s for _, s in expected), 1))
    assert [f"{subject} {value}" for subject, _, value in triples(writer)] == [
        *("Di Ann Lee", "Di Jo Ek", "Ed Elm", "Ed Oak", "Zoe Oak")
    ]
    assert [each["run"] for each in guard.runs() if each["command"] == "ingest"] == [done.run]
    guard.undo(done.run)
    assert writer.graph() == []


@pytest.mark.parametrize("most", [1, 100])
def test_a_dispute_waits_however_many_transactions(guard, writer, monkeypatch, most):
    monkeypatch.setattr(runs, "MOST_CHANGES", most)
    done = guard.ingest([claim("Ana owns Oak", "s1"), claim("Zoe owns Oak", "s2")])
    assert done.claims["status"].to_list() == ["disputed"] * 2
    assert triples(writer) == []


def test_what_a_run_wrote_itself_is_no_removal_to_ask_about(sqlite, monkeypatch):
    monkeypatch.setattr(runs, "MOST_CHANGES", 101)
    owners = (("A", "bad"), ("Z", "good"))
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest([claim(f"{o}{n} owns F{n}", its) for o, its in owners for n in range(101)])
    assert {subject[0] for subject, *_ in triples(sqlite)} == {"Z"}


def test_an_answer_about_nothing_writes_no_other_answer(guard, writer, monkeypatch):
    guard.ingest([claim("Ana likes Oak")])
    monkeypatch.setattr(runs, "MOST_CHANGES", 1)
    before = writer.ledger()
    with pytest.raises(InputError, match="no claim"):
        guard.decide([claim("Ana likes Oak", label="0"), claim("Zoe likes Oak", label="0")])
    assert writer.ledger() == before

"""`undo` of each kind of run, on every store."""

import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from kgguard.errors import InputError
from tests.stores.histories import CONFIG, assert_as_audited, claim, is_rdf, rows, statuses
from tests.stores.writers import triples

RIVALS = [
    claim(f"{name} from {town}", source)
    for name in ("Ana", "Bo")
    for town, source in (("Oslo", "good"), ("Rome", "bad"))
]


@pytest.fixture
def writer(any_writer):
    return any_writer


@pytest.fixture
def guard(writer):
    with Guard(writer.address, CONFIG) as guard:
        yield guard


def watched(guard):
    watch(guard, once=True)
    return guard.runs()[-1]["run"]


def applied(guard):
    return guard.apply(kgguard.audit(guard.keeper.store.name, config=CONFIG)).run


def test_what_an_ingest_defeated_comes_back(guard, writer):
    writer.add(claim("Ana from Rome", "bad", evidence="p. 4"))
    watched(guard)
    before = writer.graph()
    run = guard.ingest([claim("Ana from Oslo", "good")]).run
    assert triples(writer) == [("Ana", "from", "Oslo")]
    guard.undo(run)
    assert writer.graph() == before
    assert statuses(guard) == {"Oslo": "withdrawn", "Rome": "accepted"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_claim_of_two_runs_stays_until_both_are_undone(guard, writer, order):
    one, other = [guard.ingest([claim("Ana likes Oak", "s1")]).run for _ in range(2)][::order]
    guard.undo(one)
    assert (statuses(guard), len(triples(writer))) == ({"Oak": "accepted"}, 1)
    guard.undo(other)
    assert (statuses(guard), triples(writer)) == ({"Oak": "withdrawn"}, [])


def test_a_claim_that_another_writer_made_too_stays(guard, writer):
    writer.add(claim("Ana likes Oak", "s1"))
    guard.undo(guard.ingest([claim("Ana likes Oak", "s1")]).run)
    assert (statuses(guard), len(triples(writer))) == ({"Oak": "accepted"}, 1)


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("command", ["ingest", "watch", "apply"])
def test_a_slot_edited_since_is_listed_and_left(guard, writer, command, seen):
    writer.add(*RIVALS * (command != "ingest"))
    ingested = lambda guard: guard.ingest(RIVALS).run  # noqa: E731
    run = {"ingest": ingested, "watch": watched, "apply": applied}[command](guard)
    writer.add(claim("Bo from Bergen", "s1"))
    if seen:
        watched(guard)
    before = [each for each in writer.statements() if each["subject"] == "Bo"]
    assert guard.undo(run).skipped == [("Bo", "from")]
    assert [each for each in writer.statements() if each["subject"] == "Bo"] == before
    restored = [value for subject, _, value in triples(writer) if subject == "Ana"]
    assert restored == ([] if command == "ingest" else ["Oslo", "Rome"])


def test_an_edited_slot_is_decided_again_when_its_rival_goes(guard, writer):
    run = guard.ingest([claim("Ana owns Oak", "s1"), claim("Bo owns Oak", "s2")]).run
    writer.add(claim("Bo owns Elm"))
    watched(guard)
    assert guard.undo(run).skipped == [("Bo", "owns")]
    assert triples(writer) == [("Bo", "owns", "Elm"), ("Bo", "owns", "Oak")]


@pytest.mark.parametrize("run", [watched, applied])
def test_the_hold_lasts_until_the_claims_change(guard, writer, run):
    writer.add(*RIVALS)
    before = writer.graph()
    guard.undo(run(guard))
    watch(guard, once=True)
    guard.ingest(RIVALS[:1])  # a repeat is no change
    assert writer.graph() == before
    assert all(each["on_hold"] for each in guard.why("Ana"))
    guard.ingest([claim("Ana from Oslo", "s1")])
    assert [f"{s} {o}" for s, _, o in triples(writer)] == ["Ana Oslo", "Bo Oslo", "Bo Rome"]
    writer.add(claim("Bo from Bergen", "bad"))
    watch(guard, once=True)
    assert [f"{s} {o}" for s, _, o in triples(writer)] == ["Ana Oslo", "Bo Oslo"]


def test_the_hold_lasts_until_the_rules_change(guard, writer):
    writer.add(*RIVALS)
    guard.undo(watched(guard))
    guard.apply(kgguard.audit(writer.address, config=CONFIG | {"threshold": 0.9}))
    assert {value for *_, value in triples(writer)} == {"Oslo"}


def test_undoing_an_apply_puts_the_earlier_rules_back_for_every_slot(guard, writer):
    guard.ingest([claim("Ana likes Oak", "s1")])
    watched(guard)
    stricter = CONFIG | {"predicates": {"likes": {"values": "one"}}}
    run = guard.apply(kgguard.audit(writer.address, config=stricter)).run
    guard.ingest([claim("Bo likes Oak", "s1"), claim("Bo likes Elm", "s2")])
    assert set(statuses(guard, "Bo").values()) == {"disputed"}
    guard.undo(run)
    assert set(statuses(guard, "Bo").values()) == {"accepted"}
    assert_as_audited(guard)


def test_undoing_an_answer_brings_the_dispute_back(guard, writer):
    writer.add(claim("Ana from Oslo", "s1"))
    guard.ingest([claim("Ana from Rome", "s2")])
    before = rows(writer, "object", "kgguard_status")
    run = guard.decide([claim("Ana from Rome", label="1")]).run
    accepted, disputed = (None, None) if is_rdf(writer) else ("accepted", "disputed")
    assert rows(writer, "object", "kgguard_status") == [("Rome", accepted)]
    guard.undo(run)
    assert rows(writer, "object", "kgguard_status") == before == [("Oslo", disputed)]
    assert guard.why("Ana")[0]["answers"] == []


def test_undoing_a_retraction_takes_out_what_it_let_in(guard, writer):
    guard.ingest([claim("Ana from Oslo", "s1"), claim("Ana from Rome", "s2")])
    writer.add(claim("Bo likes Oak", "s1"))
    guard.ingest([claim("Bo likes Oak", "s2")])
    before = rows(writer, "object", "source")
    run = guard.retract("s1").run
    assert rows(writer, "object", "source") == [("Oak", "s2"), ("Rome", "s2")]
    guard.undo(run)
    watch(guard, once=True)
    assert rows(writer, "object", "source") == before == [("Oak", "s1")]


def test_a_skipped_claim_outlasts_the_undoing_of_its_repeat(guard, writer):
    first = guard.ingest([claim("Ana likes Oak")]).run
    writer.add(claim("Ana likes Elm"))
    watched(guard)
    assert guard.undo(first).skipped
    guard.undo(guard.ingest([claim("Ana likes Oak"), claim("Ana likes Fir")]).run)
    assert [value for *_, value in triples(writer)] == ["Elm", "Oak"]


def test_a_node_stays_for_a_statement_that_may_come_back(guard, writer):
    run = guard.ingest([claim("Ana likes Oak")]).run
    writer.add(claim("Ana owns Oak", "s1"))
    retraction = guard.retract("s1").run
    guard.undo(run)
    guard.undo(retraction)
    assert triples(writer) == [("Ana", "owns", "Oak")]


# In RDF a repeat is the very statement that was kept, so its removal is no run to undo.
@pytest.mark.parametrize("any_writer", ["sqlite", "neo4j"], indirect=True)
def test_deleting_a_repeat_that_was_put_back_withdraws_its_claim(guard, writer):
    for each in (RIVALS[1], RIVALS[0], RIVALS[1]):
        writer.add(each)
        run = watched(guard)
    guard.undo(run)
    assert ("Ana", "from", "Rome") in triples(writer)
    writer.delete("Ana", "from", "Rome")
    watched(guard)
    assert statuses(guard) == {"Oslo": "accepted", "Rome": "withdrawn"}


def test_a_refusal_writes_nothing(guard, writer):
    first = guard.ingest(RIVALS).run
    watched(guard)
    applies = [
        guard.apply(kgguard.audit(writer.address, config=CONFIG | {"threshold": each})).run
        for each in (0.9, 0.8)
    ]
    undoing = guard.undo(first).run
    erasing = guard.erase("Ana").run
    before = writer.graph(), writer.ledger()
    for run, why in [
        (0, "no run 0"),
        (99, "no run 99"),
        (first, "undone already"),
        (undoing, "it is an undo"),
        (erasing, "an erase cannot be undone"),
        (applies[0], f"run {applies[1]} has changed the rules"),
    ]:
        with pytest.raises(InputError, match=why):
            guard.undo(run)
    assert (writer.graph(), writer.ledger()) == before

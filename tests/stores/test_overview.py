"""A store's counts, disputes, sources and runs."""

from collections import Counter

import polars as pl
import pytest
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard, InputError
from kgguard.guard import disputes
from kgguard.guard.runs import Run, deciding
from kgguard.ledger.head import read_head
from tests.server.conftest import claim

CONFIG = {
    "predicates": {"born": {"values": "one"}, "ceoOf": {"subjects": "one"}},
    "sources": {"registry": {"trust": 0.999}, "press": {"trust": 0.9}},
}
CLAIMS = [
    *(claim("Ana", "born", year, name) for year, name in (("1970", "press"), ("1971", "blog"))),
    *(claim("Zoë", "born", year, name) for year, name in (("1980", "wiki"), ("1981", "blog"))),
    *(claim("Cy", "born", year, name) for year, name in (("1990", "registry"), ("1991", "blog"))),
    *(claim(who, "ceoOf", "Acme", name) for who, name in (("Cy", "press"), ("Di", "wiki"))),
]


def test_the_counts_follow_every_kind_of_run(any_writer):
    with Guard(any_writer.address, CONFIG) as guard:
        steps = [
            lambda: guard.ingest(CLAIMS),
            lambda: guard.ingest(CLAIMS),
            lambda: guard.ingest(claim("Ana", "born", "1970-05-06", "press")),
            lambda: guard.decide([claim("Zoë", "born", "1980") | {"label": 1}]),
            lambda: guard.undo(guard.runs()[-1]["run"]),
            lambda: guard.retract("blog"),
            lambda: guard.erase("Acme"),
            lambda: guard.erase("Ana"),
        ]
        for step in steps:
            step()
            facts = guard.facts()
            assert +Counter(guard.status()["facts"]) == Counter(facts["status"].to_list())
            assert set(guard.disputes()["fact"]) == set(facts.filter(status="disputed")["fact"])
        assert guard.status()["claims"] == len(CLAIMS) + 1


def test_disputes_are_ranked_as_an_audit_ranks_them_and_can_be_answered(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(CLAIMS)
        guard.apply(audit := kgguard.audit(sqlite.address))
        table, columns = guard.disputes(), ["dispute", "subject", "object"]
        assert table[columns].rows() == audit.disputes[columns].rows()
        assert table["dispute"].n_unique() == 3
        guard.decide(table.with_columns(label=pl.col("dispute").is_first_distinct()))
        assert guard.disputes().is_empty()


def test_the_most_doubtful_disputes_are_found_among_many(sqlite, monkeypatch):
    monkeypatch.setattr(disputes, "MOST_DISPUTES", 1)
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(CLAIMS)
        assert set(guard.disputes(limit=1)["subject"]) == {"Zoë"}
        assert set(guard.disputes("di CEO", limit=1)["subject"]) == {"Cy", "Di"}
        assert set(guard.disputes("zoe", limit=1)["subject"]) == {"Zoë"}
        with pytest.raises(InputError, match="ask for 1 to 1 disputes"):
            guard.disputes(limit=2)


def answer_first(guard, label):
    row = guard.disputes().row(0, named=True)
    return guard.decide(
        [{name: row[name] for name in ("subject", "predicate", "fact")} | {"label": label}]
    )


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize(
    "claims",
    [
        [claim("Ana", "sameAs", "Bo"), claim("Bo", "born", "1970"), claim("Bo", "born", "1971")],
        [claim("Ana", "sameAs", "Bo"), claim("Bo", "born", "1970"), claim("Ana", "born", "1971")],
        [claim(" Ana ", "born", "1970"), claim(" Ana ", "born", "1971")],
        [claim("Ana", "born", "Oslo", valid_from="last spring")],
        [claim("Ana", "born", "Oslo", valid_from="2020", valid_to="2010")],
    ],
)
def test_any_dispute_is_settled_by_a_facts_id_and_no_claim_is_made_up(sqlite, claims, label):
    with Guard(sqlite.address, CONFIG) as guard:
        sqlite.add(*claims)
        watch(guard, once=True)
        answer_first(guard, label)
        assert (guard.status()["facts"]["disputed"], guard.status()["claims"]) == (0, len(claims))


def test_an_answer_by_value_finds_it_under_the_subjects_other_name(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(
            [
                claim("Ana", "sameAs", "Bo"),
                *(claim(*each) for each in (("Ana", "born", "1970"), ("Bo", "born", "1971"))),
            ]
        )
        guard.decide([claim("Ana", "born", "1971") | {"label": 1}])
        assert (guard.status()["facts"]["disputed"], guard.status()["claims"]) == (0, 3)


def test_an_answer_by_id_concerns_one_language(sqlite, tmp_path):
    words = '"Gift"@en, "Present"@en, "Gift"@de, "Toxikum"@de'
    (path := tmp_path / "words.ttl").write_text(f"<urn:x:a> <urn:x:born> {words} .")
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(path)
        answer_first(guard, 0)
        assert guard.status()["facts"]["disputed"] == 2


def test_a_dispute_is_decided_without_the_stores_other_disputes(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(CLAIMS)
        revision, _ = Run(guard.keeper, "ingest").preview(deciding([("Di", "ceoOf")]))
    assert revision.due.keys() == {("Cy", "ceoOf"), ("Di", "ceoOf")}


def test_sources_show_their_trust_and_how_their_claims_fared(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(CLAIMS)
        rows = guard.sources().rows()
    assert rows[0] == ("blog", 0.8, "default", False, 3, 0, 0, 2, 1)
    assert rows[-1] == ("registry", 0.999, "declared", False, 1, 1, 0, 0, 0)


def test_runs_are_paged_across_thousands(sqlite):
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(CLAIMS[0])
        with guard.keeper.store.transaction(write=True) as transaction:
            head = transaction.get("head").replace(b'"runs":1,', b'"runs":2998,')
            transaction.put({"head": head})
            assert read_head(transaction).runs == 2998
        for each in CLAIMS[1:4]:
            guard.ingest(each)
        assert [each["run"] for each in guard.runs()] == [1, 2999, 3000, 3001]
        assert [each["run"] for each in guard.runs(last=2, before=3000)] == [1, 2999]

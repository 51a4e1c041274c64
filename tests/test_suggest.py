import tomllib

import pytest

import kgguard


def people(count=40):
    claims = []
    for n in range(count):
        claims.append((f"p{n}", 'born "on"', f"{1950 + n}-01-02", "a", "", ""))
        claims += [(f"p{n}", "knows", f"p{n + step}", "a", "", "") for step in (1, 2)]
        claims += [(f"p{n}", "likes", f"dish {n + step}", f"doc{step}", "", "") for step in (1, 2)]
        claims.append((f"p{n}", "spouse", f"q{n}", "a", "1990", "2000"))
    claims += [("p0", 'born "on"', "1960-01-02", source, "", "") for source in "bcdef"]
    claims.append(("p0", "spouse", "r", "a", "2001", ""))
    names = ("subject", "predicate", "object", "source", "valid_from", "valid_to")
    return [dict(zip(names, claim, strict=True)) for claim in claims]


def test_suggested_rules_show_conflicts_and_reject_nothing(tmp_path):
    audit = kgguard.audit(people(), out=tmp_path)
    assert audit.summary["rules"] == [
        {"rule": 'born "on": one value (suggested)', "conflicts": 1},
        {"rule": "spouse: one value at a time (suggested)", "conflicts": 0},
    ]
    disputed = audit.facts.filter(status="disputed")
    assert disputed["object", "best"].rows() == [("1950-01-02", False), ("1960-01-02", True)]
    assert set(audit.summary["facts"]) == {"accepted", "disputed"}

    declared = kgguard.audit(people(), config=tmp_path / "suggested.toml")
    assert declared.facts.filter(status="rejected")["object"].to_list() == ["1950-01-02"]


def test_a_few_subjects_suggest_nothing():
    assert kgguard.audit(people(5)).summary["rules"] == []


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        (["1990-06-04"] * 19 + ["soon"], "date"),
        (["1990-06-04"] * 18 + ["soon"] * 2, None),
        (["1990"] * 19 + ["4 June 1990"], "date"),
        (["1990"] * 20, "number"),
        (["1.8", "1200", "N/A"] * 2000, "number"),
        (["6:20 PM", "18:20"] * 10, "time"),
        (["6/4/90 0:00"] * 20, None),
        (["02134"] * 20, None),
    ],
)
def test_a_suggestion_has_the_type_of_nearly_all_values(objects, expected):
    claims = [{"subject": n, "predicate": "p", "object": text} for n, text in enumerate(objects)]
    suggested = tomllib.loads(kgguard.check(claims).summary["suggested"])
    assert suggested["predicates"]["p"].get("type") == expected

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

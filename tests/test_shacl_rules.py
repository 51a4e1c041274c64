from decimal import Decimal

import pytest

from kgguard.errors import ConfigError
from kgguard.formats.rdf import read_rules
from kgguard.rules import Before, DisjointProperties, Limit, Range, Targets

E = "http://e.org/"
PREFIXES = f"""@prefix : <{E}> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
P, Q = E + "p", E + "q"
PEOPLE = Targets(classes=frozenset({E + "Person"}))
ONE = "[ sh:path :p ; sh:maxCount 1 ]"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "shapes.ttl").write_text(PREFIXES + text)
        return read_rules(tmp_path / "shapes.ttl")

    return read


@pytest.mark.parametrize(
    ("constraint", "rule"),
    [
        (":p ; sh:maxCount 0", Limit(P, most=0, targets=PEOPLE)),
        ("[ sh:inversePath :p ] ; sh:maxCount 2", Limit(P, "subjects", 2, targets=PEOPLE)),
        (":p ; sh:lessThan :q", Before(P, Q, strict=True, targets=PEOPLE)),
        (":p ; sh:lessThanOrEquals :q ; sh:name 'x'", Before(P, Q, targets=PEOPLE)),
        (":p ; sh:disjoint :q", DisjointProperties(P, Q, targets=PEOPLE)),
        (
            ":p ; sh:maxInclusive 2.5 ; sh:minInclusive 0",
            Range(P, Decimal(0), Decimal("2.5"), targets=PEOPLE),
        ),
        (
            ":p ; sh:maxInclusive '2020-01-31'^^xsd:date",
            Range(P, most="2020-01-31", targets=PEOPLE),
        ),
    ],
)
def test_constraints(read, constraint, rule):
    assert read(f":S sh:targetClass :Person ; sh:property [ sh:path {constraint} ] .") == (
        (rule,),
        (),
    )


@pytest.mark.parametrize(
    "shapes",
    [
        f":Person a sh:NodeShape, owl:Class ; sh:property {ONE} .",
        "[] sh:targetClass :Person ; sh:path :p ; sh:maxCount 1 .",
        f":S sh:targetClass :Person ; sh:node :T . :T sh:property {ONE} ; sh:node :S .",
        f":S sh:targetClass :Person ; sh:and ( {ONE} [ sh:property {ONE} ] ) .",
        f":S sh:targetClass :Person ; sh:severity sh:Warning ; sh:property {ONE} .",
    ],
)
def test_ways_to_reach_a_target(read, shapes):
    assert read(shapes) == ((Limit(P, targets=PEOPLE),), ())


def test_other_targets(read):
    targets = "sh:targetNode :a ; sh:targetSubjectsOf :p ; sh:targetObjectsOf :q"
    (rule,), _ = read(f":S {targets} ; sh:property {ONE} .")
    assert rule.targets == Targets(frozenset(), *(frozenset({iri}) for iri in (E + "a", P, Q)))


@pytest.mark.parametrize(
    ("body", "constraint", "why"),
    [
        (f"sh:deactivated true ; sh:property {ONE}", "p sh:maxCount 1", "deactivated"),
        (f"sh:or ( {ONE} [] )", "p sh:maxCount 1", "sh:or"),
        (f"sh:not [ sh:property {ONE} ]", "p sh:maxCount 1", "sh:not"),
        (f"sh:property [ sh:path :q ; sh:node {ONE} ]", "p sh:maxCount 1", "another property"),
        (f"sh:severity sh:Warning ; sh:node {ONE}", "p sh:maxCount 1", "sh:Warning"),
        ("sh:property [ sh:path ( :p :q ) ; sh:maxCount 1 ]", "[...] sh:maxCount 1", "path"),
        ("sh:path [ sh:inversePath :p ] ; sh:lessThan :q", "^p sh:lessThan q", "inverse"),
        ("sh:path :p ; sh:minInclusive 'a'", "p sh:minInclusive 'a'", "neither"),
        ("sh:path :p ; sh:datatype xsd:date", "p sh:datatype xsd:date", "does not check"),
        ("sh:path :p ; sh:maxcount 1", "p sh:maxcount 1", "does not check"),
        ("sh:in ( :a )", "sh:in (...)", "does not check"),
    ],
)
def test_the_rest_is_listed(read, body, constraint, why):
    rules, (skipped,) = read(f":S sh:targetClass :Person ; {body} .")
    assert rules == ()
    assert skipped.constraint == "S: " + constraint
    assert why in skipped.why


def test_a_shape_with_no_target_is_listed(read):
    rules, (skipped,) = read(f":S a sh:NodeShape ; sh:property {ONE} .")
    assert (rules, skipped.constraint) == ((), "S: p sh:maxCount 1")
    assert "no target" in skipped.why


def test_order_does_not_matter(read):
    shapes = [f"[] sh:targetNode :{name} ; sh:property {ONE} ." for name in "abcd"]
    assert read("".join(shapes)) == read("".join(reversed(shapes)))


@pytest.mark.parametrize(
    "body", ["sh:maxCount -1", "sh:lessThan 'q'", "sh:and :nothing", "sh:path :q", "sh:maxCount"]
)
def test_a_broken_shape_names_its_line(read, body):
    with pytest.raises(ConfigError, match=r"shapes\.ttl:4: "):
        read(f":S sh:targetClass :Person ; sh:path :p ;\n{body} .\n\n:a :p :b .")

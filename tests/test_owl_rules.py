import pytest

from kgguard.errors import ConfigError
from kgguard.formats.rdf import read_rules
from kgguard.names import OWL, RDFS, TYPE
from kgguard.rules import DisjointClasses, DisjointProperties, Limit

E = "http://e.org/"


@pytest.fixture
def read(tmp_path):
    def read(text):
        prefixes = f"@prefix : <{E}> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> ."
        (tmp_path / "ontology.ttl").write_text(prefixes + text)
        return read_rules(tmp_path / "ontology.ttl")

    return read


def disjoint(*sides):
    """Each side is a class followed by its subclasses, one letter each."""
    members = tuple(frozenset(E + name for name in side) for side in sides)
    return DisjointClasses(TYPE, tuple(E + side[0] for side in sides), members)


def test_functional_properties(read):
    rules, _ = read(":p a owl:FunctionalProperty, owl:InverseFunctionalProperty .")
    assert rules == (Limit(E + "p", "subjects"), Limit(E + "p"))


def test_disjoint_properties_come_once(read):
    rules, _ = read(""":q owl:propertyDisjointWith :p .
        [] a owl:AllDisjointProperties ; owl:members ( :p :q :r ) .""")
    assert rules == tuple(DisjointProperties(E + a, E + b) for a, b in ("pq", "pr", "qr"))


def test_disjoint_classes_include_their_subclasses(read):
    rules, skipped = read(""":B owl:disjointWith :A ; owl:disjointUnionOf ( :X :Y ) .
        [] a owl:AllDisjointClasses ; owl:members ( :A :B ) .
        :C rdfs:subClassOf :A, :D . :D rdfs:subClassOf :C .""")
    assert (rules, skipped) == ((disjoint("ACD", "BXY"), disjoint("X", "Y")), ())


def test_a_class_under_both_sides_is_not_blamed_on_its_instances(read):
    rules, (skipped,) = read(":A owl:disjointWith :B . :C rdfs:subClassOf :A, :B .")
    assert rules == (disjoint("A", "B"),)
    assert skipped.constraint == "A owl:disjointWith B, for C"


def test_other_axioms_are_listed_or_counted(read):
    domains = "".join(f":p{number} rdfs:domain :A ." for number in range(9))
    rules, skipped = read(f"""{domains} :o owl:imports <https://example.invalid/o> .
        :A rdfs:subClassOf [ owl:onProperty :p ; owl:maxCardinality 1 ] ; owl:disjointWith [] .
        :p a owl:AsymmetricProperty .""")
    assert rules == ()
    assert [entry.constraint for entry in skipped] == [
        "[...] owl:disjointWith A",
        "o owl:imports https://example.invalid/o",
        "p a owl:AsymmetricProperty",
        "p owl:maxCardinality 1",
        "rdfs:domain (9 axioms)",
    ]


def test_a_missing_file_is_a_config_error(tmp_path):
    with pytest.raises(ConfigError, match=r"gone\.owl: No such file"):
        read_rules(tmp_path / "gone.owl")

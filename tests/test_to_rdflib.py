"""An rdflib graph goes in, and a cleaned one comes out."""

import pytest
import rdflib
from rdflib import XSD, BNode, Literal
from rdflib.compare import isomorphic

import kgguard

E = rdflib.Namespace("http://example.org/")
PREFIX = f"@prefix ex: <{E}> . "
CONFIG = {"predicates": {"age": {"max": 130}, "born": {"values": "one"}}}


def cleaned(*inputs, **options):
    return kgguard.audit(*inputs, config=CONFIG).to_rdflib(**options)


def test_with_nothing_to_clean_every_term_is_kept(tmp_path):
    graph = rdflib.Graph()
    graph.bind("ex", E)
    values = [
        Literal("01", datatype=XSD.integer, normalize=False),
        Literal("2020-01-01T00:00:00Z", datatype=XSD.dateTime, normalize=False),
        Literal("a"),
        Literal("a", datatype=XSD.string),
        Literal("b", datatype=XSD.string),
        Literal("colour", lang="en-GB"),
        Literal(""),
        BNode(),
        BNode("odd-label"),
    ]
    for value in values:
        graph.add((E.a, E.p, value))
    kgguard.audit(graph, config=CONFIG, out=tmp_path / "audit")
    for copy in (cleaned(graph), kgguard.Audit.open(tmp_path / "audit").to_rdflib()):
        assert type(copy) is rdflib.Graph
        assert isomorphic(copy, graph)
        assert set(copy) == set(graph)
        assert dict(copy.namespaces()) == dict(graph.namespaces())


def test_it_matches_the_export_and_leaves_the_input(tmp_path):
    graph = rdflib.Graph().parse(data=PREFIX + "ex:a ex:age 34, 340 ; ex:born 1990, 1991 .")
    audit = kgguard.audit(graph, config=CONFIG)
    for best, size in ((False, 3), (True, 2)):
        audit.export(tmp_path / "out.ttl", best=best)
        copy = audit.to_rdflib(best=best)
        assert isomorphic(copy, rdflib.Graph().parse(tmp_path / "out.ttl"))
        assert len(copy) == size
    assert len(graph) == 4


@pytest.mark.parametrize("as_file", [False, True])
def test_named_graphs_give_a_dataset(as_file, tmp_path):
    kept = PREFIX + "ex:a ex:p 1 . ex:g { ex:a ex:age 34 } "
    (tmp_path / "in.trig").write_text(kept + "ex:h { ex:a ex:age 340 }")
    given = tmp_path / "in.trig" if as_file else rdflib.Dataset().parse(tmp_path / "in.trig")
    copy = cleaned(given)
    assert set(copy.quads()) == set(rdflib.Dataset().parse(data=kept, format="trig").quads())
    assert ("ex", rdflib.URIRef(E)) in copy.namespaces()


@pytest.mark.parametrize("kind", [rdflib.Graph, rdflib.Dataset])
def test_an_empty_one_keeps_its_kind(kind):
    copy = cleaned(kind())
    assert (type(copy), len(copy)) == (kind, 0)


def test_blank_nodes_of_two_inputs_stay_apart(tmp_path):
    (tmp_path / "in.ttl").write_text(PREFIX + "_:x ex:p 1 .")
    graph = rdflib.Graph().add((BNode("x"), E.p, Literal(1)))
    assert len(cleaned(graph, tmp_path / "in.ttl", graph)) == 3


def test_what_rdflib_cannot_hold_is_refused(tmp_path):
    (tmp_path / "in.ttl").write_text(PREFIX + "ex:a ex:p 1 {| ex:source ex:hr |} .")
    with pytest.raises(kgguard.InputError, match="annotations"):
        cleaned(tmp_path / "in.ttl")
    with pytest.raises(kgguard.InputError, match="only RDF"):
        cleaned({"subject": "a", "predicate": "age", "object": 3})

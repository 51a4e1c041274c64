"""`check --format shacl` writes a report that RDF tools read, and that agrees with pySHACL's."""

import json
import os
import subprocess
import sys

import pyshacl
import pytest
import rdflib
from rdflib import RDF, RDFS, SH, XSD, BNode, Literal, URIRef

import kgguard
from kgguard.formats.rdf import read_rules
from tests.services.commands import command
from tests.test_against_pyshacl import PREFIXES, SHAPES, random_graph

E = rdflib.Namespace("http://example.org/")
KG = rdflib.Namespace("urn:kgguard:")
NAMED = """
:Sized a sh:NodeShape ; sh:targetSubjectsOf :low ; sh:property :Low, :Kin .
:Low sh:path :low ; sh:minInclusive 5 ; sh:maxInclusive 1000 .
:Kin sh:path :parent ; sh:disjoint :heir .
"""


def parsed(text):
    return rdflib.Graph().parse(data=text, format="turtle")


def results(report):
    """Focus node, path, whether it is inverse, component, shape if it has an IRI, and value."""
    for result in report.objects(None, SH.result):
        path, shape = (report.value(result, p, any=False) for p in (SH.resultPath, SH.sourceShape))
        yield (
            report.value(result, SH.focusNode, any=False),
            report.value(path, SH.inversePath) or path,
            isinstance(path, BNode),
            report.value(result, SH.sourceConstraintComponent, any=False),
            None if isinstance(shape, BNode) else shape,
            report.value(result, SH.value, any=False),
        )


@pytest.fixture
def files(tmp_path):
    def files(data, shapes):
        for name, text in (("data.ttl", data), ("shapes.ttl", shapes)):
            (tmp_path / name).write_text(PREFIXES + text, encoding="utf-8")
        return tmp_path / "data.ttl", tmp_path / "shapes.ttl"

    return files


@pytest.mark.parametrize("seed", range(4))
def test_same_results_as_pyshacl(seed, files):
    data, shapes = files(
        random_graph(seed) + ":p1 :parent :p2 ; :heir :p2 ; :low 7 .", SHAPES + NAMED
    )
    ended = command("check", data, "--rules", shapes, "--format", "shacl")
    found = kgguard.check(data, rules=shapes)
    assert ended == (1, found.shacl_report(), "")
    ours = list(results(parsed(ended.out)))
    theirs = set(results(pyshacl.validate(str(data), shacl_graph=str(shapes))[1]))
    assert len(ours) == found.summary["conflicts"]
    assert len({result[3] for result in ours}) == 6
    assert set(ours) <= theirs
    assert {result[:-1] for result in ours} == {result[:-1] for result in theirs}


def test_a_clean_graph_conforms_and_says_what_was_skipped(files):
    data, shapes = files(":a :p 1 .", ":S sh:targetNode :a ; sh:path :p ; sh:minCount 1 .")
    ended = command("check", data, "--rules", shapes, "--format", "shacl")
    report = parsed(ended.out)
    node = report.value(None, RDF.type, SH.ValidationReport)
    assert (ended.code, report.value(node, SH.conforms)) == (0, Literal(True))
    assert "sh:minCount" in report.value(node, RDFS.comment)


@pytest.mark.parametrize(
    "value",
    [
        Literal('" ] . <a:b> a "\\u0041\n\x1b[2J\u202e', lang="nb"),
        Literal(" Ås "),
        Literal("x", datatype=E.unit),
        URIRef("own:scheme"),
    ],
)
def test_terms_stay_as_they_were(value, files):
    _, shapes = files("", ":S sh:targetNode :a ; sh:path :p ; sh:disjoint :q .")
    graph = rdflib.Graph().add((E.a, E.p, value)).add((E.a, E.q, value))
    text = kgguard.check(graph, rules=shapes).shacl_report()
    assert list(results(parsed(text))) == [
        (E.a, E.p, False, SH.DisjointConstraintComponent, E.S, value)
    ]
    assert not {"\x1b", "\u202e"} & set(text)


def test_a_blank_focus_and_a_lexical_form(files):
    data, _ = files("[] :p 007 .", "")
    text = kgguard.check(data, config={"predicates": {"p": {"max": 5}}}).shacl_report()
    [(focus, *_)] = results(parsed(text))
    assert isinstance(focus, BNode)
    assert f'sh:value "007"^^<{XSD.integer}>' in text


def test_names_of_a_table_and_rules_that_shacl_lacks():
    claims = [
        {"subject": name, "predicate": "runs", "object": "Oak & <Elm>", "valid_from": "2020"}
        for name in ("Al B", "_:x")
    ]
    config = {"predicates": {"runs": {"subjects": "one-at-a-time"}}}
    report = parsed(kgguard.check(claims, config=config).shacl_report())
    focus, component = KG["name:Oak%20%26%20%3CElm%3E"], KG.OneAtATimeConstraintComponent
    assert list(results(report)) == [(focus, KG["name:runs"], True, component, None, None)]
    [result] = report.objects(None, SH.result)
    assert report.value(result, SH.resultSeverity) == SH.Violation
    assert "Al B runs Oak & <Elm> from 2020" in report.value(result, SH.resultMessage)


def test_the_report_is_utf8_in_any_locale(files):
    data, shapes = files(
        ':Ås :p "水", "火" .', ":S sh:targetNode :Ås ; sh:path :p ; sh:maxCount 1 ."
    )
    line = [sys.executable, "-m", "kgguard", "check", data, "--rules", shapes, "--format", "shacl"]
    done = subprocess.run(line, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert [result[0] for result in results(parsed(done.stdout.decode()))] == [E["Ås"]]


def test_the_other_formats(files):
    data, shapes = files(random_graph(0), SHAPES)
    check = ("check", data, "--rules", shapes)
    assert command(*check, "--format", "text") == command(*check)
    assert json.loads(command(*check, "--format", "json").out) == json.loads(
        command(*check, "--json").out
    )
    assert command(*check, "--json", "--format", "shacl")[:2] == (2, "")


def test_constraints_that_read_alike_are_each_listed(files):
    places = (
        f"[ sh:path {path} ; sh:qualifiedValueShape [ sh:class {kind} ] ; sh:qualifiedMaxCount 1 ]"
        for path in (":born", ":died")
        for kind in (":City", ":Land")
    )
    _, shapes = files("", f":S sh:targetClass :Human ; sh:property {', '.join(places)} .")
    skipped = {each.constraint for each in read_rules(shapes)[1]}
    assert len(skipped) == 8
    assert {"S: born sh:qualifiedMaxCount 1 of [sh:class City]", "S: died sh:class Land"} < skipped

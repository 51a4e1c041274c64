"""On shapes that both understand, with full dates, `check` finds what pySHACL finds."""

from random import Random

import pyshacl
import pytest
import rdflib
from rdflib import RDF, SH

import kgguard

PREFIXES = """
@prefix : <http://example.org/> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SHAPES = """
:Person a sh:NodeShape ; sh:targetClass :Human ;
    sh:property [ sh:path :born ; sh:maxCount 1 ; sh:lessThan :died ] ,
                [ sh:path :parent ; sh:maxCount 2 ] ,
                [ sh:path [ sh:inversePath :heir ] ; sh:maxCount 1 ] .
:Hire a sh:NodeShape ; sh:targetSubjectsOf :hired ;
    sh:property [ sh:path :hired ; sh:lessThanOrEquals :died ] .
:Parent a sh:NodeShape ; sh:targetObjectsOf :parent ; sh:targetNode :p0 ;
    sh:property [ sh:path :low ; sh:lessThan :high ] , [ sh:path :alias ; sh:maxCount 0 ] .
"""
COMPONENTS = {
    SH.MaxCountConstraintComponent: "count",
    SH.LessThanConstraintComponent: "order",
    SH.LessThanOrEqualsConstraintComponent: "order",
}


def random_graph(seed):
    random = Random(seed)
    objects = dict.fromkeys(
        ["born", "died", "hired"],
        lambda: f'"{random.choice([1999, 2000])}-01-0{random.randint(1, 3)}"^^xsd:date',
    )
    objects |= dict.fromkeys(["parent", "heir"], lambda: f":p{random.randrange(30)}")
    objects |= dict.fromkeys(["low", "high"], lambda: random.choice([5, 20, 1000, 1001, 2.5]))
    lines = [":Pilot rdfs:subClassOf :Human .", ':p0 :alias "Zero" .']
    for person in range(30):
        lines.append(f":p{person} a {random.choice([':Human', ':Pilot', ':Robot'])} .")
        for name, value in objects.items():
            lines += [
                f":p{person} :{name} {value()} ." for _ in range(random.choice([0, 1, 1, 1, 3]))
            ]
    return "\n".join(lines)


def by_pyshacl(data, shapes):
    _, report, _ = pyshacl.validate(str(data), shacl_graph=str(shapes))
    found = set()
    for result in report.subjects(RDF.type, SH.ValidationResult):
        path = report.value(result, SH.resultPath)
        path = report.value(path, SH.inversePath) if isinstance(path, rdflib.BNode) else path
        kind = COMPONENTS[report.value(result, SH.sourceConstraintComponent)]
        found.add((str(report.value(result, SH.focusNode)), str(path).rpartition("/")[2], kind))
    return found


@pytest.mark.parametrize("seed", range(12))
def test_same_violations(seed, tmp_path):
    data, shapes = tmp_path / "data.ttl", tmp_path / "shapes.ttl"
    data.write_text(PREFIXES + random_graph(seed))
    shapes.write_text(PREFIXES + SHAPES)
    found = {
        (
            row["object"] if "one subject" in row["rule"] else row["subject"],
            row["rule"].split()[0].rstrip(":"),
            "order" if "before" in row["rule"] else "count",
        )
        for row in kgguard.check(data, rules=shapes).conflicts.to_dicts()
    }
    assert len(found) > 10
    assert found == by_pyshacl(data, shapes)

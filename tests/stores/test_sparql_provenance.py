"""The ledger answers plain SPARQL, as docs/sparql.md says."""

import re
from pathlib import Path

import pyoxigraph as ox
import pytest
from kgguard.workers.watch import watch

from kgguard import Guard
from kgguard.ledger.pages import decode_page
from kgguard.stores.sparql import provenance
from tests.stores.sparql_writer import EX

PAGE = (Path(__file__).parents[2] / "docs/sparql.md").read_text(encoding="utf-8")
WHO_SAID, DISPUTES, SUPPORTED = re.findall(r"```sparql\n(.*?)```", PAGE, re.DOTALL)
PROV = "http://www.w3.org/ns/prov#"

RULES = {
    "prefixes": {"ex": EX},
    "predicates": {
        "ex:bornIn": {"values": "one", "type": "entity"},
        "ex:livesIn": {"values": "one-at-a-time", "type": "entity"},
        "ex:height": {"values": "one", "type": "number"},
    },
    "sources": {EX + "registry": {"trust": 0.999}, EX + "rumour": {"trust": 0.55}},
}
CLAIMS = (
    "Ana bornIn Oslo registry",
    "Ana bornIn Rome rumour",
    "Ana livesIn Rome registry 2019",
    "Ana livesIn Bern registry 2024",
    "Bo bornIn Lima post",
    "Bo bornIn Quito times",
)


def claim(text):
    names = ("subject", "predicate", "object", "source", "valid_from")
    words = (word if word[0].isdigit() else EX + word for word in text.split())
    return dict(zip(names, words, strict=False))


def rows(endpoint, query):
    def short(value):
        if re.fullmatch(r"\d(\.\d+)?", value or ""):
            return f"{float(value):.3f}"
        return (value or "-").removeprefix(EX).removeprefix("urn:kgguard:")

    return sorted(" ".join(map(short, row)) for row in endpoint.select(query))


@pytest.fixture(params=["ingest", "watch"])
def guard(endpoint, request):
    with Guard(endpoint.address, RULES) as guard:
        if request.param == "ingest":
            guard.ingest(list(map(claim, CLAIMS)))
        else:
            for s, p, o, source, *start in map(str.split, CLAIMS):
                dated = "".join(f'{{| schema:startDate "{each}"^^xsd:gYear |}}' for each in start)
                endpoint.update(f"INSERT DATA {{ GRAPH :{source} {{ :{s} :{p} :{o} {dated} }} }}")
            watch(guard, once=True)
        yield guard


def test_the_documented_queries(endpoint, guard):
    [oslo], [run] = guard.why(EX + "Ana", "bornIn", "Oslo"), guard.runs()
    assert rows(endpoint, WHO_SAID) == [f"registry {oslo['confidence']:.3f} Rome rumour"]
    assert rows(endpoint, DISPUTES) == ["Bo bornIn Lima Quito", "Bo bornIn Quito Lima"]
    assert rows(endpoint, SUPPORTED) == [
        f"Ana bornIn Oslo accepted - {run['command']}",
        f"Ana livesIn Bern accepted - {run['command']}",
        f"Ana livesIn Rome superseded 2024 {run['command']}",
    ]


def test_the_table_lists_the_vocabulary(endpoint, guard):
    described = "{ ?s kg:status [] } UNION { ?s a prov:Activity } ?s ?p [] FILTER(?p != rdf:type)"
    used = endpoint.select(f"SELECT DISTINCT ?p FROM kg:ledger {{ {described} }}")
    cells = "".join(re.findall(r"^\|[^|]*\|([^|]*)\|[^|]*\|$", PAGE, re.MULTILINE))
    assert {p.replace(PROV, "prov:").replace("urn:kgguard:", "kg:") for (p,) in used} == set(
        re.findall(r"`((?:kg|prov):\w+)`", cells)
    )


def assert_nothing_is_stale(endpoint, guard):
    """The facts' triples are those that their pages would give in an empty store."""

    def described(quads):
        store = ox.Store()  # it spells each value one way
        store.extend(ox.Quad(*q.triple) for q in quads if "kgguard:slot:" in str(q.subject))
        return sorted(map(str, store))

    pages = guard.keeper.store.all_pages()
    lines = (
        line for s, data in pages for line in provenance.page_triples(s, decode_page(data), data)
    )
    expected = ox.parse(provenance.PROLOGUE + "\n".join(lines), ox.RdfFormat.TURTLE)
    assert described(endpoint.quads()) == described(expected)
    for dangling in (
        "?s kg:lostTo|kg:rival ?o FILTER NOT EXISTS { ?o kg:status [] }",
        "?s prov:wasGeneratedBy ?o FILTER NOT EXISTS { ?o a prov:Activity }",
    ):
        assert not endpoint.select(f"SELECT * FROM kg:ledger {{ {dangling} }}")


def test_no_triple_outlasts_its_decision(endpoint, guard):
    answered = guard.decide(claim("Bo bornIn Lima") | {"label": 1})
    assert not rows(endpoint, DISPUTES)
    assert_nothing_is_stale(endpoint, guard)
    guard.undo(answered.run)
    assert len(rows(endpoint, DISPUTES)) == 2
    assert_nothing_is_stale(endpoint, guard)
    for more in ("Cy height 1.80 rumour", "Cy height 1.5 registry", "Ana livesIn Kyiv post 2021"):
        guard.ingest(claim(more))
        assert_nothing_is_stale(endpoint, guard)
    guard.retract(EX + "registry")
    assert rows(endpoint, WHO_SAID) == ["registry 0.000 - -"]
    assert {row.split()[3] for row in rows(endpoint, SUPPORTED)} == {"withdrawn"}
    assert_nothing_is_stale(endpoint, guard)
    guard.erase(EX + "Ana")
    assert_nothing_is_stale(endpoint, guard)
    assert not any(EX + "Ana" in quad for quad in endpoint.ledger())


def test_a_facts_object_is_the_term_in_the_graph(endpoint):
    endpoint.update('INSERT DATA { :Cy :height 1.80 ; :bornIn :Oslo ; :name "Cy"@en , "urn:cy" }')
    with Guard(endpoint.address, RULES) as guard:
        watch(guard, once=True)
    fact = "GRAPH kg:ledger { [] kg:subject ?s ; kg:predicate ?p ; kg:object ?o }"
    assert rows(endpoint, f"SELECT ?p {{ {fact} ?s ?p ?o }}") == [
        "bornIn",
        "height",
        "name",
        "name",
    ]

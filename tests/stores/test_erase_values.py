"""`erase` leaves the dates, times and numbers that merely equal the name."""

import pytest
from kgguard.workers.watch import watch

from kgguard import Guard, InputError
from kgguard.names import iri_of
from tests.stores.writers import triples

CONFIG = {
    "predicates": {
        "born": {"values": "one", "type": "date"},
        "seen": {"type": "time"},
        "pages": {"type": "number"},
    }
}
NOVEL = f"<{iri_of('1984')}>"


def claim(subject, predicate, value, **more):
    return {"subject": subject, "predicate": predicate, "object": value, **more}


@pytest.mark.parametrize("scanned", [False, True])
@pytest.mark.parametrize("cells", [{}, {"source": "registry", "confidence": 0.9}])
def test_erase_leaves_declared_values(any_writer, cells, scanned):
    spared = [("Bo", "born", "1984"), ("Bo", "pages", "1984"), ("Cy", "seen", "1984")]
    doomed = [("1984", "by", "Orwell"), ("1984", "pages", "1984"), ("Bo", "likes", "1984")]
    any_writer.add(*(claim(*each, **cells) for each in spared + doomed))
    with Guard(any_writer.address, CONFIG) as guard:
        if scanned:
            watch(guard, once=True)
        before = [each for each in triples(any_writer) if each in spared]
        assert set(before) >= set(spared[:2])
        guard.erase("1984")
        assert triples(any_writer) == before
        watch(guard, once=True)
        held = guard.facts("Bo").select("predicate", "object", "status").rows()
        assert sorted(held) == [("born", "1984", "accepted"), ("pages", "1984", "accepted")]


def test_erase_refuses_a_name_that_is_only_a_value(any_writer):
    any_writer.add(claim("Bo", "born", "1984"), claim("Cy", "born", "1984", confidence=0.9))
    with Guard(any_writer.address, CONFIG) as guard:
        watch(guard, once=True)
        before = any_writer.graph()
        with pytest.raises(InputError, match="holds nothing"):
            guard.erase("1984")
        assert any_writer.graph() == before


def test_erase_leaves_when_other_statements_held(any_writer):
    dates = {"valid_from": "1984", "valid_to": "1984", "observed_at": "1984"}
    any_writer.add(claim("Bo", "livesIn", "Rome", **dates))
    before = any_writer.statements()
    any_writer.add(claim("1984", "by", "Orwell"))
    with Guard(any_writer.address, CONFIG) as guard:
        guard.erase("1984")
    assert any_writer.statements() == before


@pytest.mark.parametrize("graph", ["%s", "GRAPH :registry { %s }", "GRAPH kg:inbox { %s }"])
def test_erase_leaves_reified_and_annotated_values(endpoint, graph):
    spared = """:bo :born "1984" {| :note "a" |} . << :cy :pages "1984" >> :note "b" .
        [] rdf:subject :di ; rdf:predicate :seen ; rdf:object "1984" .
        :bo :job :elm {| schema:startDate "1984" ; :pages "1984" |} ."""
    doomed = f""" :bo :likes "1984" {{| :note "c" |}} . << {NOVEL} :pages "1984" >> :note "d" .
        [] rdf:subject :di ; rdf:predicate :likes ; rdf:object "1984" .
        [] rdf:subject {NOVEL} ; rdf:predicate :pages ; rdf:object "1984" .
        :ed :born {NOVEL} {{| :note "e" |}} ; :validFrom "1984" ."""
    endpoint.update(f"INSERT DATA {{ {NOVEL} :by :orwell {{| :note 'f' |}} }}")
    endpoint.update(f"INSERT DATA {{ {graph % (spared + doomed)} }}")
    with Guard(endpoint.address, CONFIG) as guard:
        guard.erase("1984")
    after = endpoint.graph()
    endpoint.reset()
    endpoint.update(f"INSERT DATA {{ {graph % spared} }}")
    assert after == endpoint.graph()


def test_erase_takes_an_iri_out_of_the_ledger_where_a_date_was_due(endpoint):
    endpoint.update('INSERT DATA { :ed :born <urn:x:secret> , "1984" . <urn:x:secret> :by :al }')
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        guard.erase("urn:x:secret")
        assert guard.facts()["object", "status"].rows() == [("1984", "accepted")]
    assert "secret" not in repr(endpoint.ledger()) + repr(endpoint.graph())


@pytest.mark.parametrize("key", [{"id": "1984"}, {"id": 1984}, {"name": "1984"}])
def test_erase_leaves_only_the_key_of_a_node_that_is_also_a_value(neo4j, key):
    neo4j.cypher(
        """CREATE (:Person {id: 'Bo'})-[:born]->(n:Novel {by: 'Orwell'})-[:pages]->(n)
        SET n += $key""",
        key=key,
    )
    with Guard(neo4j.address, CONFIG) as guard:
        guard.erase("1984")
        found = neo4j.cypher("MATCH ()-->(n) RETURN labels(n) AS labels, n {.*} AS properties")
        assert found == [{"labels": ["Entity"], "properties": key}]
        with pytest.raises(InputError, match="holds nothing"):
            guard.erase("1984")

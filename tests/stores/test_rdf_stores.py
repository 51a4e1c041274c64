"""What is special to RDF on an endpoint: reifiers, graphs, literals, blank nodes and the inbox."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox
import pytest
import urllib3
from kgguard.workers.watch import watch

import kgguard
from kgguard import Guard
from tests import graphs
from tests.stores.histories import assert_same, statuses
from tests.stores.sparql_writer import EX, PREFIXES, SparqlWriter

CONFIG = {
    "prefixes": {"ex": EX},
    "predicates": {
        "from": {"values": "one"},
        "job": {"values": "one-at-a-time"},
        "age": {"values": "one", "type": "number", "max": 130},
    },
    "sources": {EX + "good": {"trust": 0.999}, EX + "bad": {"trust": 0.4}},
}
OSLO = "GRAPH :good { :ana :from :oslo }"
ELM = 'GRAPH :hr { :ana :job :elm {| schema:startDate "2024-03"^^xsd:gYearMonth |} }'
ROME = "rdf:subject :ana ; rdf:predicate :from ; rdf:object :rome"
OAK = 'rdf:subject :ana ; rdf:predicate :job ; rdf:object :oak ; :validFrom "2019"^^xsd:gYear'
RESPELLED = [
    *('"01"^^xsd:integer', '"+7"^^xsd:int', '"1.50"^^xsd:decimal', '"2.0"^^xsd:decimal'),
    *('"1e3"^^xsd:double', '"0.1"^^xsd:float', '"1.23456789"^^xsd:float', '"INF"^^xsd:double'),
    *('"1"^^xsd:boolean', '"2020-01-01T10:00:00.50+00:00"^^xsd:dateTime', '"x"@EN-gb'),
    *('"2020-01-01T24:00:00"^^xsd:dateTime', '"2020-01-01-00:00"^^xsd:date', '"x"^^xsd:string'),
    *('"x"@ar--rtl', "<<( :a :b 01 )>>", '<<( :a :b "x"@EN )>>', '"02020"^^xsd:gYear', "-0.0"),
    *('"PT90M"^^xsd:duration', '"P18M"^^xsd:yearMonthDuration', '"ten"^^xsd:integer'),
]
ODD = [
    'say "hi"',
    "two\nlines\r\tand a tab",
    r"\u0022 . } } ; DROP ALL ; # \U00000022 \\u0041 \users",
    '" } ; DROP ALL ; INSERT DATA { <a:a> <a:a> "',
    "a\x0b\x7f\u2028\x85é😀{0}\t1\tz",
    "<<( _:e_x )>>",
]


def insert(writer, data):
    writer.update(f"INSERT DATA {{ {data} }}")


def trig(tmp_path, data):
    path = tmp_path / "claims.trig"
    path.write_text(PREFIXES + data, encoding="utf-8")
    return path


def assert_settled(guard, writer):
    """A scan finds nothing to write."""
    before = writer.graph() + writer.ledger()
    watch(guard, once=True)
    assert_same(writer.graph() + writer.ledger(), before)


def shown(writer, predicate):
    """The objects that are asserted or reified, with the local names that they have."""
    pattern = (
        f"{{ :ana :{predicate} ?o }} UNION {{ ?r rdf:predicate :{predicate} ; rdf:object ?o }}"
    )
    pattern += " UNION { ?r rdf:reifies ?t BIND(OBJECT(?t) AS ?o) }" * (predicate == "from")
    users = f"GRAPH ?g {{ {pattern} }} FILTER(?g != kg:ledger)"
    found = writer.select(f"SELECT ?o {{ {{ {pattern} }} UNION {{ {users} }} }}")
    return {value.removeprefix(EX) for (value,) in found}


def applied_and_undone(writer, data, look):
    """Returns what `look` sees between the two."""
    insert(writer, data)
    before = writer.graph()
    with Guard(writer.address) as guard:
        done = guard.apply(kgguard.audit(writer.address, config=CONFIG))
        assert not done.skipped
        seen = look()
        assert_settled(guard, writer)
        assert not guard.undo(done.run).skipped
        assert_same(writer.graph(), before)
        assert_settled(guard, writer)
    return seen


LOSERS = {
    "plain": ":ana :from :rome",
    "in two graphs": ":ana :from :rome } :ana :from :rome GRAPH :bad { :bo :from :rome",
    "named reifier": f':ana :from :rome . :r {ROME} ; :note "vu"@fr-CA, "01"^^xsd:int',
    "named, not asserted": f":r a rdf:Statement ; {ROME}",
    "blank reifier": f':ana :from :rome . [] {ROME} ; :confidence 0.50 ; :n "1e0"^^xsd:double',
    "blank, not asserted": f"[] {ROME}",
    "blank twins": f':ana :from :rome . [] {ROME} ; :note "a" . [] {ROME} ; :note "a"',
    "one says more": f'[] {ROME} . [] {ROME} ; :note "a"',
    "named twins": f":ana :from :rome . :r1 {ROME} . :r2 {ROME} . [] {ROME}",
    "annotation": ':ana :from :rome {| :note "a"@en |} {| :note "b" |}',
    "named annotation": ':ana :from :rome ~ :r {| :note "a" |}',
    "only reified": '<< :ana :from :rome >> :note "a"',
    "literals": ':ana :age "0340"^^xsd:int {| :note "a" |}, 341.50, 4e2 {| :n 1 |}, 0340',
}


@pytest.mark.parametrize("name", LOSERS)
def test_a_rejected_statement_leaves_and_comes_back_whole(endpoint, name):
    data = f"{OSLO} GRAPH :bad {{ {LOSERS[name]} }}"
    left = applied_and_undone(endpoint, data, endpoint.graph)
    assert [quad for quad in left if "ana" in quad and quad.endswith("/bad>")] == []
    assert f"<{EX}ana> <{EX}from> <{EX}oslo> <{EX}good>" in left


EARLIER = {
    "named": f":ana :job :oak . :r {OAK}",
    "blank": f"[] {OAK}",
    "twins": f":ana :job :oak . [] {OAK} . [] {OAK}",
    "annotation": ':ana :job :oak {| :validFrom "2019"^^xsd:gYear ; :note "a"@en |}',
    "trimmed": f':ana :job :oak . [] {OAK} ; :validTo "2025-01-01T00:00:00+00:00"^^xsd:dateTime',
}


@pytest.mark.parametrize("name", EARLIER)
def test_a_reifier_is_closed_and_opened_again(endpoint, name):
    elm = ELM.replace(":hr", ":good")
    ends = "SELECT DISTINCT ?end { GRAPH :bad { ?r :validTo ?end ; kg:inferredEnd ?end } }"
    data = f"{elm} GRAPH :bad {{ {EARLIER[name]} }}"
    assert applied_and_undone(endpoint, data, lambda: endpoint.select(ends)) == [("2024-03",)]


def test_a_blank_reifier_stays_when_its_twin_is_edited(endpoint):
    insert(endpoint, f"{ELM} [] {OAK}")
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        insert(endpoint, f"[] {OAK}")
        before = endpoint.graph()
        watch(guard, once=True)
        assert endpoint.graph() != before
        guard.undo(guard.runs()[-1]["run"])
    assert_same(endpoint.graph(), before)


def test_a_subject_with_only_part_of_a_reifier_is_guarded(endpoint):
    data = f"{OSLO} GRAPH :bad {{ :ana :from :rome ; rdf:subject :history }}"
    assert applied_and_undone(endpoint, data, lambda: shown(endpoint, "from")) == {"oslo"}


def test_a_note_on_a_reifier_of_kgguards_loses_nothing(endpoint):
    oak = {"subject": "ex:ana", "predicate": "ex:job", "object": "ex:oak", "valid_from": "2019"}
    notes = "SELECT ?note { GRAPH ?g { ?r :note ?note } }"
    with Guard(endpoint.address, CONFIG) as guard:
        guard.ingest([oak | {"source": source, "confidence": "0.9"} for source in ("a", "b")])
        endpoint.update(
            "INSERT { GRAPH ?g { ?r :note 'seen' } } WHERE { GRAPH ?g { ?r rdf:object :oak } }"
        )
        watch(guard, once=True)
        assert guard.facts()["status", "sources"].rows() == [("accepted", 2)]
        assert_settled(guard, endpoint)
        for run in [guard.retract(source).run for source in ("a", "b")]:
            guard.undo(run)
        assert endpoint.select(notes) == [("seen",)]


@pytest.mark.parametrize("found", [False, True])
def test_annotating_a_triple_withdraws_no_other_source(endpoint, found):
    tea = {"subject": "ex:ana", "predicate": "ex:likes", "object": "ex:tea"}
    insert(endpoint, "GRAPH :a { :ana :likes :tea }" * found)
    with Guard(endpoint.address, CONFIG) as guard:
        guard.ingest([tea | {"source": source} for source in ("ex:a", "ex:b")])
        insert(endpoint, "GRAPH :a { :ana :likes :tea {| :confidence 0.8 |} }")
        watch(guard, once=True)
        assert guard.facts()["status", "sources"].rows() == [("accepted", 2)]
        assert 0.8 in [each["stated_confidence"] for each in guard.why("ex:ana")[0]["claims"]]
        assert_settled(guard, endpoint)


def test_a_triple_leaves_only_the_graph_of_a_retracted_source(endpoint):
    insert(endpoint, ':a :p "x"@en GRAPH :one { :a :p "x"@en } GRAPH :two { :a :p "x"@en }')
    before = endpoint.graph()
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        run = guard.retract("ex:one").run
        assert endpoint.graph() == [quad for quad in before if "one" not in quad]
        guard.undo(run)
    assert endpoint.graph() == before


@pytest.mark.parametrize("dates", ["", '{| :validFrom "2020-01-01T10:00:00+00:00" |}'])
@pytest.mark.parametrize("way", ["ingested", "found"])
def test_a_respelled_literal_is_no_change(endpoint, tmp_path, way, dates):
    each = " ".join(f":s{n} :p {value} {dates} ." for n, value in enumerate(RESPELLED))
    data = f"GRAPH :one {{ {each} }}"
    with Guard(endpoint.address, CONFIG) as guard:
        if way == "found":
            insert(endpoint, data)
            watch(guard, once=True)
        else:
            guard.ingest(trig(tmp_path, data))
        assert_settled(guard, endpoint)
        assert guard.facts()["status"].to_list() == ["accepted"] * len(RESPELLED)
        before, run = endpoint.graph(), guard.retract(EX + "one").run
        assert endpoint.graph() == []
        guard.undo(run)
        assert len(endpoint.graph()) == len(before)
        assert_settled(guard, endpoint)


def test_two_spellings_of_a_value_are_no_change(endpoint, tmp_path):
    with Guard(endpoint.address, CONFIG) as guard:
        insert(endpoint, ':bo :p "1"^^xsd:int, "01"^^xsd:integer, 1.0, 1e0 . :cy :p 1')
        watch(guard, once=True)
        run = guard.ingest(trig(tmp_path, ':ana :p 01, 1, 1.0 . :cy :p "01"^^xsd:int .')).run
        assert_settled(guard, endpoint)
        guard.undo(run)
        assert endpoint.select("SELECT DISTINCT ?s { ?s :p ?o } ORDER BY ?s") == [
            *((EX + "bo",), (EX + "cy",))
        ]
        assert_settled(guard, endpoint)


@pytest.mark.parametrize("start", ["", "2020"])
def test_odd_text_stays_text(endpoint, start):
    insert(endpoint, ":bo :likes :tea")
    before, columns = endpoint.graph(), ("subject", "predicate", "object", "source")
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        run = guard.ingest([dict.fromkeys(columns, t) | {"valid_from": start} for t in ODD]).run
        written = [tuple(map(each.get, columns)) for each in endpoint.statements()]
        assert_same([row for row in written if row[3]], [(text,) * 4 for text in ODD])
        assert_settled(guard, endpoint)
        assert [guard.why(text)[0]["object"] for text in ODD] == ODD
        guard.undo(guard.retract(ODD[2]).run)
        guard.erase(ODD[3])
        guard.undo(run)
    assert endpoint.graph() == before


def test_odd_text_in_a_blank_reifier_comes_back(endpoint):
    escaped = ("".join(_escaped(c) for c in text) for text in ODD)
    values = ", ".join(f'"{text}" {{| :note "{text}" |}}' for text in escaped)
    insert(endpoint, f"GRAPH :bad {{ :ana :says {values} }}")
    before = endpoint.graph()
    with Guard(endpoint.address, CONFIG) as guard:
        run = guard.retract(EX + "bad").run
        assert endpoint.graph() == []
        guard.undo(run)
        assert_settled(guard, endpoint)
    assert endpoint.graph() == before


def _escaped(character):
    return {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"}.get(character, character)


UNNAMEABLE = {
    "subject": "GRAPH :bad { _:x :age 340 }",
    "object": f"{OSLO} GRAPH :bad {{ :ana :from _:x, _:y . _:x :name 'Rome' }}",
    "reified object": f"{OSLO} GRAPH :bad {{ :ana :from _:x {{| :n 1 |}}, _:y {{| :n 2 |}} }}",
    "blank detail": f"{OSLO} GRAPH :bad {{ :r {ROME} ; :source [ :name 'atlas' ] }}",
    "shared reifier": f"{OSLO} GRAPH :bad {{ :ana :from :rome ~ :r . :bo :from :rome ~ :r }}",
    "pointed at": f"{OSLO} GRAPH :bad {{ _:r {ROME} . :doc :cites _:r }}",
}


@pytest.mark.parametrize("name", UNNAMEABLE)
def test_what_cannot_be_named_is_reported_and_never_written(endpoint, name):
    insert(endpoint, UNNAMEABLE[name])
    before = endpoint.graph()
    audit = kgguard.audit(endpoint.address, config=CONFIG)
    assert audit.conflicts.height
    with Guard(endpoint.address) as guard:
        assert guard.apply(audit).skipped
        watch(guard, once=True)
        assert_settled(guard, endpoint)
        assert guard.apply(kgguard.audit(endpoint.address)).run is None
    assert endpoint.graph() == before


def test_ingest_lists_a_slot_that_it_cannot_write(endpoint):
    insert(endpoint, ":ana :likes []")
    with Guard(endpoint.address, CONFIG) as guard:
        done = guard.ingest({"subject": "ex:ana", "predicate": "ex:likes", "object": "tea"})
    assert done.skipped == [(EX + "ana", EX + "likes")]


def test_a_blank_graph_is_never_written(endpoint):
    insert(endpoint, OSLO)
    endpoint.update("INSERT { GRAPH ?g { :ana :age 340 } } WHERE { BIND(BNODE() AS ?g) }")
    before = endpoint.graph()
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        assert_settled(guard, endpoint)
    assert endpoint.graph() == before


def test_the_inbox_is_ingested_and_can_be_undone(endpoint):
    insert(endpoint, "GRAPH :bad { :ana :from :rome }")
    before = endpoint.graph()
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        insert(
            endpoint,
            f"""GRAPH kg:inbox {{ :ana :from :oslo {{| prov:wasDerivedFrom :good |}} . [] {OAK} .
            :ana :name "Ana"@es ; :code "urn:x:y", "ex:y" ; :home [ :zip "02134" ] ; :age 340 }}""",
        )
        watch(guard, once=True)
        run, after = guard.runs()[-1]["run"], endpoint.graph()
        assert f"<{EX}ana> <{EX}from> <{EX}oslo> <{EX}good>" in after
        for value in ('name> "Ana"@es', 'code> "urn:x:y"', 'code> "ex:y"'):
            assert f"<{EX}ana> <{EX}{value}" in after
        assert not [quad for quad in after if any(w in quad for w in ("inbox", "taken", "rome"))]
        assert endpoint.select("SELECT ?z { :ana :home/:zip ?z }") == [("02134",)]
        assert (shown(endpoint, "job"), shown(endpoint, "age")) == ({"oak"}, set())
        assert_settled(guard, endpoint)
        assert not guard.undo(run).skipped
        assert_same(endpoint.graph(), before)
        assert_settled(guard, endpoint)


def test_erase_leaves_no_trace(endpoint):
    insert(
        endpoint,
        f"""{OSLO} {ELM} GRAPH :bad {{ :ana :from :rome . [] {OAK} . :bo :from :ana }}
        GRAPH :good {{ :bo :from :oslo }} :cy :knows :ana {{| :note "a" |}}, :bo .
        :r rdf:subject :cy ; rdf:predicate :likes ; rdf:object :ana .
        :cy :likes :tea {{| :checkedBy :ana |}}""",
    )
    with Guard(endpoint.address, CONFIG) as guard:
        watch(guard, once=True)
        guard.erase("ex:ana")
        assert not [quad for quad in endpoint.quads() if "/ana" in str(quad)]
        watch(guard, once=True)
        assert set(statuses(guard)) == {EX + "oslo", EX + "bo", EX + "tea"}
        assert_settled(guard, endpoint)


def test_an_rdf_file_keeps_its_terms_and_graphs(endpoint, tmp_path):
    data = f"""{OSLO} :ana :name "Ana"@es, "Anna"@de ; :code "urn:x:y", "ex:y", "7"^^:code ;
        :isbn <isbn:123>, <ex:y> ; :age 34 ; :note " a ", "x"@ar--rtl .
        :bo :says <<( :ana :age 34 )>>, <<( :ana :name "A \\" }}"@es )>> .
        <isbn:123> <x:p> <{EX}50%25> ."""
    insert(endpoint, data)
    expected = endpoint.graph()
    endpoint.reset()
    with Guard(endpoint.address, CONFIG) as guard:
        guard.ingest(trig(tmp_path, data + " GRAPH :bad { :ana :from :rome }"))
        assert_same(endpoint.graph(), [quad.replace(" a ", "a") for quad in expected])
        assert_settled(guard, endpoint)


def test_a_table_may_use_prefixes(endpoint):
    insert(endpoint, "GRAPH :bad { :ana :from :rome }")
    ana = {"subject": "ex:ana", "source": "ex:good"}
    pairs = (("ex:from", "ex:oslo"), ("ex:age", "34"), ("nick name", "Annie"))
    with Guard(endpoint.address, CONFIG) as guard:
        guard.ingest([ana | {"predicate": name, "object": value} for name, value in pairs])
        after = endpoint.graph()
        assert_settled(guard, endpoint)
        assert guard.why("ex:ana", "ex:from", "ex:rome")[0]["status"] == "rejected"
        guard.decide([ana | {"predicate": "ex:from", "object": "ex:rome", "label": "1"}])
        assert shown(endpoint, "from") == {"rome"}
    endpoint.reset()
    insert(endpoint, "GRAPH :good { :ana :from :oslo ; :age 34 ; kg:name:nick%20name 'Annie' }")
    assert after == endpoint.graph()


SHAPES = """PREFIX sh: <http://www.w3.org/ns/shacl#>
:shape sh:targetClass :Person ; sh:property [ sh:path :from ; sh:maxCount 1 ] ."""
PEOPLE = """:Pilot <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Person .
    :ana a :Pilot . :ship a :Ship . :cy :likes :tea .
    GRAPH :good { :ana :from :oslo . :ship :from :oslo . :bo :from :oslo }
    GRAPH :bad { :ana :from :rome . :ship :from :rome . :bo :from :rome }"""


def conflicts(*inputs, **options):
    found = kgguard.check(*inputs, **options).conflicts
    return sorted(found["rule", "subject", "predicate", "object"].rows())


def test_a_shape_applies_to_its_class(endpoint, tmp_path):
    insert(endpoint, PEOPLE)
    shapes, config = tmp_path / "shapes.ttl", {"sources": CONFIG["sources"]}
    shapes.write_text(PREFIXES + SHAPES)
    found = conflicts(endpoint.address, rules=[shapes])
    assert {subject for _, subject, *_ in found} == {EX + "ana"}
    romans = "SELECT ?s { GRAPH :bad { ?s :from :rome } } ORDER BY ?s"
    with Guard(endpoint.address, config, [shapes]) as guard:
        watch(guard, once=True)
        assert endpoint.select(romans) == [(EX + "bo",), (EX + "ship",)]
        guard.ingest({"subject": EX + "bo", "predicate": "rdf:type", "object": EX + "Person"})
        assert endpoint.select(romans) == [(EX + "ship",)]


@pytest.mark.parametrize(
    "data",
    [
        PEOPLE + " :ana :age 34, 340, 34.0 . :cy :from 'Oslo'@en, 'Osla'@la, <isbn:1> .",
        f"{OSLO} {ELM} :r {ROME} ; :age 1, 2 . [] {OAK} ; :validTo '2030' . :bo :job :a, :b .",
        ":a :from :x . :b :from :y . :a <http://www.w3.org/2002/07/owl#sameAs> :b .",
    ],
    ids=["plain", "reified", "same as"],
)
def test_check_finds_what_it_finds_in_a_file(endpoint, tmp_path, data):
    insert(endpoint, data)
    expected = conflicts(trig(tmp_path, data), config=CONFIG)
    assert expected
    assert conflicts(endpoint.address, config=CONFIG) == expected


def test_check_leaves_a_set_that_is_decided(endpoint):
    config = CONFIG | {"predicates": {"author": {"values": "set"}}}
    both = " ".join(f"GRAPH :s{n} {{ :book :author :ana, :bo }}" for n in range(4))
    insert(endpoint, both + " GRAPH :bad { :book :author :ana }")
    assert conflicts(endpoint.address, config=config)
    with Guard(endpoint.address, config) as guard:
        watch(guard, once=True)
        assert set(statuses(guard).values()) == {"accepted"}
    assert not conflicts(endpoint.address)


@pytest.mark.parametrize("seed", range(3))
def test_every_store_gives_the_statuses_of_a_file(any_writer, seed):
    def decisions(facts):
        columns = ("subject", "predicate", "value", "valid_from", "valid_to", "status")
        return facts.select(columns).rows()

    # With no time of its own, a claim under `latest_wins` takes that of its arrival.
    claims = [c for c in graphs.random_claims(seed) if c["predicate"] != "desk" or c["observed_at"]]
    any_writer.add(*claims)
    found = kgguard.audit(any_writer.address, config=graphs.CONFIG).facts
    assert_same(decisions(found), decisions(kgguard.audit(claims, config=graphs.CONFIG).facts))


class UnionWriter(SparqlWriter):
    def quads(self):
        quads = super().quads()
        named = {quad.triple for quad in quads if quad.graph_name != ox.DefaultGraph()}
        return [q for q in quads if q.graph_name != ox.DefaultGraph() or q.triple not in named]


@pytest.fixture(scope="module")
def _union_server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    program = Path(sys.executable).with_name("oxigraph")
    with subprocess.Popen([program, "serve", "--union-default-graph", "--bind", address]) as server:
        for _ in range(300):
            with suppress(urllib3.exceptions.HTTPError):
                urllib3.request("GET", f"http://{address}/", retries=False)
                break
            time.sleep(0.1)
        yield UnionWriter(f"http://{address}/query")
        server.terminate()


@pytest.fixture
def union(_union_server):
    """A server whose default graph shows all the named ones."""
    _union_server.reset()
    return _union_server


def test_a_union_default_graph_makes_no_further_claims(union):
    data = f"{OSLO} {ELM} GRAPH :bad {{ :ana :from :rome . [] {ROME} ; :n 1 . [] {OAK} }}"
    assert applied_and_undone(union, data, lambda: shown(union, "from")) == {"oslo", "elm"}
    claims = kgguard.audit(union.address).claims
    assert sorted(claims["source"]) == [EX + name for name in ("bad", "bad", "good", "hr")]


def test_a_union_default_graph_does_not_hide_what_has_no_source(union):
    with Guard(union.address, CONFIG) as guard:
        run = guard.ingest({"subject": "Ana", "predicate": "likes", "object": "tea"}).run
        assert_settled(guard, union)
        assert guard.facts()["object", "status"].rows() == [("tea", "accepted")]
        guard.undo(run)
    assert union.select("SELECT * { ?s kg:name:likes ?o }") == []


def test_batches_of_more_slots_than_a_query_lists(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("kgguard.stores.sparql.transaction._AT_ONCE", 2)
    names = [":ana", ":bo", "<isbn:1>", "<urn:kgguard:name:Di%20Li>", "<http://example.org/é>"]
    rome = " ".join(f"{name} :from :rome ; :age 34 ." for name in names)
    oslo = " ".join(f"{name} :from :oslo ." for name in [*names, ":new"])
    insert(endpoint, f"GRAPH :bad {{ {rome} << :cy :age 340 >> :note 'a' }}")
    before = endpoint.graph()
    with Guard(endpoint.address) as guard:
        applied = guard.apply(kgguard.audit(endpoint.address, config=CONFIG))
        assert (applied.removed, applied.skipped) == (1, [])
        done = guard.ingest(trig(tmp_path, f"GRAPH :good {{ {oslo} }}"))
        assert (done.added, done.removed, done.skipped) == (6, 5, [])
        assert_settled(guard, endpoint)
        guard.undo(done.run)
        guard.undo(applied.run)
    assert_same(endpoint.graph(), before)


def test_an_export_to_rdf_is_refused_with_the_reason(endpoint, tmp_path):
    insert(endpoint, OSLO)
    with pytest.raises(kgguard.InputError, match="no copy of its graph"):
        kgguard.audit(endpoint.address, config=CONFIG).export(tmp_path / "out.trig")


def test_only_a_new_date_counts_as_a_mark(endpoint):
    insert(endpoint, f"{OSLO} {ELM} GRAPH :hr {{ [] {OAK} }}")
    with Guard(endpoint.address) as guard:
        done = guard.apply(kgguard.audit(endpoint.address, config=CONFIG))
        assert done.marked == 1
        assert guard.undo(done.run).marked == 1

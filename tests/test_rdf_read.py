import gzip
import random
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib

from kgguard.claims import NODE, SCHEMA
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.rdf import parse, read_graph, read_rdf
from kgguard.names import XSD

E = "http://e.org/"
PREFIXES = f"""@prefix : <{E}> . @prefix xsd: <{XSD}> . @prefix s: <https://schema.org/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix prov: <http://www.w3.org/ns/prov#> .
"""
XML = f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"\n xmlns:e="{E}">\n'
GOOD = f"<{E}a> <{E}p> <{E}b> .\n"
TERMS = ("subject", "predicate", "object", "datatype", "language", "source")


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, number=0, **settings):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rdf(Path(name), Config(**settings), number)

    return read


SAME_GRAPH = {
    "a.nt": f'<{E}a> <{E}n> "01"^^<{XSD}integer> .\n<{E}a> <{E}l> "é\\"x"@en-GB .\n{GOOD}',
    "a.ttl": PREFIXES + ':a :n 01 ; :l """é"x"""@en-GB ; :p :b .',
    "a.owl": PREFIXES + ":a :n 01 ; :l 'é\"x'@en-GB ; :p :b .",
    "a.trig": PREFIXES + "{ :a :n 01 ; :l 'é\"x'@en-GB ; :p :b }",
    "a.rdf": f"""{XML}<rdf:Description rdf:about="{E}a"><e:n rdf:datatype="{XSD}integer">01</e:n>
        <e:l xml:lang="en-GB">é"x</e:l><e:p rdf:resource="{E}b"/></rdf:Description></rdf:RDF>""",
    "a.jsonld": f"""{{"@context": {{"@vocab": "{E}"}}, "@id": "{E}a", "p": {{"@id": "{E}b"}},
        "n": {{"@value": "01", "@type": "{XSD}integer"}},
        "l": {{"@value": "é\\"x", "@language": "en-GB"}}}}""",
}


@pytest.mark.parametrize("name", SAME_GRAPH)
@pytest.mark.parametrize("saved", ["plain", "windows", "gzip"])
def test_every_syntax_gives_the_same_claims(read, name, saved):
    content = SAME_GRAPH[name].encode()
    if saved != "plain":
        content = b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")
    if saved == "gzip":
        name, content = name.upper() + ".gz", gzip.compress(content)
    claims = read(name, content).claims
    assert claims.schema == SCHEMA
    assert claims["row"].to_list() == [1, 2, 3]
    assert set(claims.select(TERMS).rows()) == {
        (E + "a", E + "n", "01", XSD + "integer", None, None),
        (E + "a", E + "l", 'é"x', None, "en-gb", None),
        (E + "a", E + "p", E + "b", NODE, None, None),
    }


@pytest.mark.parametrize("name", ["a.nt", "a.ttl"])
@pytest.mark.parametrize("content", ["", "# nothing\n\n"])
def test_an_empty_file_has_no_claims_and_a_note(read, name, content):
    empty = read(name, content)
    assert empty.claims.shape == (0, len(SCHEMA))
    assert empty.notes == (f"{name}: it holds no triples.",)


def awkward_line(rng):
    def some(pieces):
        return "".join(rng.choices(pieces, k=rng.randrange(4)))

    def iri():
        return f"<{E}{some(['a', 'é', '#', '%20', '@', '^^', '_:', '.', '|', ESCAPED, '😀'])}>"

    def node():
        return rng.choice([iri(), iri(), "_:" + rng.choice(["b", "0", "a.b", "a-", "é", "_"])])

    pieces = [" ", " .", "<", ">", "@en", "^^", "_:b", "#", "é", "\t", "\x85", "\u2028", "'", "\0"]
    text = some(pieces * 3 + ['\\"', "\\\\", "\\n", ESCAPED])
    ending = rng.choice(["", "@id", "@en-GB", "@ar--rtl", f"^^<{XSD}string>", "^^" + iri()])
    terms = [
        node(),
        iri(),
        rng.choice([node(), f'"{text}"{ending}']),
        *[node()][: rng.randrange(2)],
    ]
    gap = rng.choice([" "] * 9 + ["\t", "  "])
    return gap.join(terms) + rng.choice([" ."] * 9 + [".", ' . # "x" .', " .\r", " .\n"]) + "\n"


ESCAPED = "\\u00e9"


def expected_row(quad):
    def name(term):
        return "_:f0_" + term.value if isinstance(term, ox.BlankNode) else term.value

    value, datatype, language = quad.object, NODE, None
    if isinstance(value, ox.Literal):
        language = str(value).rpartition("@")[2] if value.language else None
        datatype = None if language or value.datatype.value == XSD + "string" else value.datatype
        datatype = datatype and datatype.value
    source = None if quad.graph_name == ox.DefaultGraph() else name(quad.graph_name)
    return name(quad.subject), name(quad.predicate), name(value), datatype, language, source


@pytest.mark.parametrize("seed", range(3))
def test_the_splitter_agrees_with_pyoxigraph(read, monkeypatch, seed):
    monkeypatch.setattr(parse, "_BLOCK_BYTES", 30_000)
    rng = random.Random(seed)
    text = "".join(awkward_line(rng) for _ in range(2000))
    quads = ox.parse(text, ox.RdfFormat.N_QUADS, lenient=True)
    assert read("a.nq", text).claims.select(TERMS).rows() == list(map(expected_row, quads))


def test_the_splitter_accepts_no_line_that_pyoxigraph_refuses(read):
    rng = random.Random(0)
    for _ in range(100):
        line = awkward_line(rng)
        cut = rng.randrange(len(line) - 1)
        line = line[:cut] + rng.choice(["", " ", '"', ">"]) + line[cut + 1 :]
        try:
            list(ox.parse(line, ox.RdfFormat.N_QUADS, lenient=True))
        except SyntaxError:
            with pytest.raises(InputError, match=r"^a\.nq:[12]: "):
                read("a.nq", line)


BROKEN = [
    ("a.nt", f"{GOOD}\n# note\n<{E}a> <{E}p> .\n", "a.nt:4: "),
    ("a.nt", f'{GOOD}<{E}a> <{E}p> "open .\n<{E}a> <{E}p> shut" .\n', "a.nt:2: "),
    ("a.nt", f"{GOOD}<{E}a> <{E}p> <{E}b> <{E}g> .\n", "a.nt:2: "),
    ("a.nq", f"{GOOD}<{E}a <{E}p> <{E}b> <{E}g> .\n", "a.nq:2: .* is not an IRI"),
    ("a.nt", GOOD.encode() * 2 + b'<a:a> <a:p> "caf\xe9" .', "a.nt:3: .*not UTF-8"),
    ("a.ttl", PREFIXES + ":a :p :b .\n:a nope:p :b .", "a.ttl:5: .*nope"),
    ("a.ttl", PREFIXES + ":a :p <x\ny> .", "a.ttl:5: .* is not an IRI"),
    ("a.ttl", PREFIXES + '\n:a :p :b {| :validFrom "soon" |} .', "a.ttl:5: .*not a date"),
    ("a.ttl", PREFIXES + ":a :p :b {| :validTo 2001, 2002 |} .", "a.ttl:4: .*'2001' and '2002'"),
    ("a.ttl", PREFIXES + ':a :p <a b> .\n:a :p "x .\n\n:a :p "y" .', "a.ttl:5: .*closing quote"),
    ("a.ttl", PREFIXES + ':a :p "x .\n:a :p y" .', "a.ttl:4: .*closing quote"),
    ("a.rdf", XML + '<e:A><e:p xml:lang="en US">x</e:p></e:A></rdf:RDF>', "a.rdf:3: .*language"),
    ("a.rdf", XML + f'<rdf:Description rdf:about="{E}a"/>', "a.rdf:3: .*no element found"),
    ("a.rdf", XML + '\n<nope:Thing rdf:about="a"/>\n</rdf:RDF>', "a.rdf:4: .*nope"),
    (
        "a.rdf",
        f'<!DOCTYPE r [<!ENTITY x SYSTEM "other.txt">]>{XML}<e:A><e:p>&x;</e:p></e:A></rdf:RDF>',
        "a.rdf:3: .*fetches nothing",
    ),
    ("a.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "a.owl:1: .*OWL/XML"),
    ("a.jsonld", '{"@context": "https://example.invalid/", "a": 1}', "a.jsonld: .*fetches nothing"),
    ("a.jsonld", '{\n"a": 1,,}', "a.jsonld:2: "),
    ("a.json", '[{"subject": "a"}]', "a.json: not JSON-LD"),
    ("a.nt.gz", gzip.compress(GOOD.encode(), mtime=0)[:-9], "a.nt.gz: .*cut short"),
]


@pytest.mark.parametrize(("name", "content", "message"), BROKEN, ids=[case[2] for case in BROKEN])
def test_a_broken_file_is_named_in_one_line(read, name, content, message):
    with pytest.raises(InputError, match="^" + message) as error:
        read(name, content)
    assert "\n" not in str(error.value)


def test_lines_are_counted_across_blocks(read, monkeypatch):
    monkeypatch.setattr(parse, "_BLOCK_BYTES", 200)
    with pytest.raises(InputError, match=r"^a\.nt:41: "):
        read("a.nt", (GOOD + "\n") * 20 + "oops\n" + GOOD)


def test_xml_may_have_another_encoding_and_entities(read):
    head = f"<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE r [<!ENTITY e '{E}'>]>"
    body = '<rdf:Description rdf:about="&e;a"><e:p>é &amp; ü</e:p></rdf:Description></rdf:RDF>'
    claims = read("a.rdf", (head + XML + body).encode("latin-1")).claims
    assert claims.select("subject", "object").rows() == [(E + "a", "é & ü")]


def test_json_keys_outside_the_context_are_noted(read):
    result = read("a.jsonld", f'{{"@id": "{E}a", "{E}p": "x", "nickname": "y"}}')
    assert result.claims["object"].to_list() == ["x"]
    assert "'nickname'" in result.notes[0]


def test_relative_and_slightly_invalid_iris_stay_as_written(read):
    claims = read("a.ttl", f'<#me> <{E}p> <{E}a b|"c"> . @base <{E}> . <x> <p> <../y> .').claims
    assert claims.select("subject", "object").rows() == [("#me", E + 'a b|"c"'), (E + "x", E + "y")]


def test_blank_nodes_are_stable_and_scoped_to_their_file(read):
    def nodes(number):
        claims = read("a.ttl", PREFIXES + "_:x :p [], [] .", number).claims
        return [*claims["subject"], *claims["object"]]

    assert nodes(0) == nodes(0)
    assert len({*nodes(0), *nodes(1)}) == 6


def test_each_reifier_is_one_claim(read):
    text = """
    :g { :a :p :b {| s:startDate "2020"^^xsd:gYear ; :confidence 0.9 ; :note "x" |}
                  {| :valid_to "2021-03" ; prov:wasDerivedFrom :doc {| :confidence 0.1 |} |} .
         [] rdf:subject :a ; rdf:predicate :p ; rdf:object "c"@en ; :evidence "so it says" .
         [] rdf:subject :a . }
    :h { :a :p :b }"""
    claims = read("a.trig", PREFIXES + text).claims
    columns = ("object", "language", "valid_from", "valid_to", "source", "confidence", "evidence")
    assert claims.select(columns).rows() == [
        (E + "b", None, "2020", None, E + "g", 0.9, None),
        (E + "b", None, None, "2021-03", E + "doc", None, None),
        ("c", "en", None, None, E + "g", None, "so it says"),
        (E + "a", None, None, None, E + "g", None, None),  # half a statement is a plain triple
        (E + "b", None, None, None, E + "h", None, None),
    ]
    assert claims["row"].is_unique().all()


def test_an_annotated_blank_node_is_the_same_node(read):
    claims = read("a.ttl", PREFIXES + '[] :name "x" ; :p "a\\"b" {| :source :s |} .').claims
    assert claims["subject"].n_unique() == 1
    assert claims["object"].to_list() == ["x", 'a"b']


def test_the_config_names_the_properties(read):
    text = PREFIXES + ':a :p :b {| :since "2001" ; s:startDate "1999" ; s:endDate "2005" |} .'
    claims = read("a.ttl", text, graph={"valid_from": "since"}).claims
    assert claims.select("valid_from", "valid_to").rows() == [("2001", "2005")]


def test_several_sources_on_one_reifier_are_noted(read):
    result = read("a.ttl", PREFIXES + ":a :p :b {| :source :y, :x |} .")
    assert result.claims["source"].to_list() == [E + "x"]
    assert "several sources" in result.notes[0]


def test_rdflib_graphs_and_datasets():
    dataset = rdflib.Dataset()
    dataset.parse(data=PREFIXES + ':a :p "x"@en . :g { :a :p 1 }', format="trig")
    assert read_graph(dataset, Config(), 0).claims.select(TERMS[2:]).rows() == [
        ("1", XSD + "integer", None, E + "g"),
        ("x", None, "en", None),
    ]
    graph = rdflib.Graph().add((rdflib.BNode("n"), rdflib.URIRef(E + "p"), rdflib.URIRef(E + "b")))
    assert read_graph(graph, Config(), 2).claims.select(TERMS).rows() == [
        ("_:f2_n", E + "p", E + "b", NODE, None, None)
    ]

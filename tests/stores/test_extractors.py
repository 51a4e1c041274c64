"""The real langchain-neo4j, neo4j-graphrag and Graphiti write to Neo4j, guarded and not."""

import asyncio
import json
from datetime import UTC, datetime

import pytest
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from kgguard.workers.watch import watch
from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship
from neo4j_graphrag.embeddings import Embedder
from neo4j_graphrag.experimental.pipeline.kg_builder import SimpleKGPipeline
from neo4j_graphrag.llm import LLMInterface, LLMResponse

import kgguard
from kgguard import ConfigError, Guard, InputError, StoreError
from kgguard.extractors.graphrag import GuardedWriter
from kgguard.extractors.langchain import add_graph_documents
from tests.stores.writers import USERS

RULES = {
    "WORKS_AT": {"values": "one-at-a-time", "latest_wins": True},
    "BORN_IN": {"values": "one"},
    "FOUNDED_ON": {"values": "one", "type": "date"},
    "height": {"values": "one", "type": "number"},
    "tags": {"values": 3},
}


def config(preset, **graph):
    trusted = {"registry": {"trust": 0.999}}
    return {"graph": {"preset": preset, **graph}, "predicates": RULES, "sources": trusted}


def document(source, kind, value, of_ana=None, **properties):
    ana = Node(id="Ana", type="Person", properties=of_ana or {})
    other = Node(id=value, type="Thing")
    edge = Relationship(source=ana, target=other, type=kind, properties=properties)
    text = Document(f"The {source} news. Ana, of {value}, spoke.", metadata={"source": source})
    return GraphDocument(nodes=[ana, other], relationships=[edge], source=text)


def values(neo4j, kind):
    query = "MATCH ()-[r]->(o) WHERE type(r) = $kind RETURN coalesce(o.id, o.name) AS name"
    return sorted(row["name"] for row in neo4j.cypher(query, kind=kind))


def shape(neo4j):
    """The graph, less what kgguard adds to an edge."""

    def plain(properties):
        own = ("source", "evidence", "createdAt")
        return sorted((k, v) for k, v in properties.items() if k not in own and "kgguard" not in k)

    nodes = neo4j.cypher(f"MATCH (n) WHERE {USERS} RETURN labels(n) AS l, properties(n) AS p")
    edges = neo4j.cypher("MATCH (s)-[r]->(o) RETURN s, type(r) AS t, properties(r) AS p, o")
    return (
        sorted(repr((sorted(row["l"]), plain(row["p"]))) for row in nodes),
        sorted(repr((plain(r["s"]), r["t"], plain(r["p"]), plain(r["o"]))) for r in edges),
    )


@pytest.fixture
def langchain(neo4j):
    def drop():
        mine = "SHOW {} YIELD name, labelsOrTypes WHERE labelsOrTypes = ['__Entity__'] RETURN name"
        for kind in ("CONSTRAINT", "INDEX"):
            for row in neo4j.cypher(mine.format(kind)):
                neo4j.cypher(f"DROP {kind} `{row['name']}`")

    drop()
    with Neo4jGraph(neo4j.address, "", "", refresh_schema=False) as graph:
        graph.refresh_schema = lambda: None  # it would sample the graph, which no test reads
        yield graph
    drop()


@pytest.mark.parametrize("based", [False, True])
def test_with_no_conflict_guarded_langchain_writes_the_same_graph(neo4j, langchain, based):
    def documents():
        return [
            document("a", "born in", "Oslo", {"height": 170, "tags": ["x", "y"]}, ward="North"),
            document("b", "BORN_IN", "Oslo", {"height": 170}),
            document("b", "FOUNDED_ON", "1999-01-02"),
            document("c", "KNOWS`", 7),
        ]

    with Guard(neo4j.address, config("langchain")) as guard:
        add_graph_documents(guard, documents(), include_source=True, baseEntityLabel=based)
        guarded = shape(neo4j)
        [born] = guard.why("Ana", "BORN_IN")
        said = [(each["source"], each["evidence"]) for each in born["claims"]]
        assert said == [("a", "Ana, of Oslo, spoke."), ("b", "Ana, of Oslo, spoke.")]
        again = add_graph_documents(guard, documents(), True, based)
        watch(guard, once=True, on_run=pytest.fail)
        assert (again.decisions, shape(neo4j)) == ({}, guarded)
    neo4j.reset()
    langchain.add_graph_documents(documents(), include_source=True, baseEntityLabel=based)
    assert shape(neo4j) == guarded


@pytest.mark.parametrize("guarded", [False, True])
def test_case_30_an_old_employer_written_again_does_not_come_back(neo4j, langchain, guarded):
    with Guard(neo4j.address, config("langchain", keep="current")) as guard:
        for firm in ("Zed", "Yarrow", "Zed"):
            documents = [document(f"about {firm}", "WORKS_AT", firm)]
            if guarded:
                add_graph_documents(guard, documents, True, True)
            else:
                langchain.add_graph_documents(documents, True, True)
                watch(guard, once=True)
        assert values(neo4j, "WORKS_AT") == ["Yarrow"]
        assert set(guard.facts()["predicate"]) == {"WORKS_AT"}


def test_a_claim_that_waits_keeps_its_properties_until_it_is_accepted(neo4j):
    rivals = [document("a", "BORN_IN", "Oslo", ward="North"), document("b", "BORN_IN", "Rome")]
    with Guard(neo4j.address, config("langchain")) as guard:
        assert add_graph_documents(guard, rivals).decisions == {"disputed": 2}
        assert values(neo4j, "BORN_IN") == []
        assert guard.why("Ana")[0]["claims"][0]["evidence"] is None  # no text was to be stored
        done = add_graph_documents(guard, [document("registry", "BORN_IN", "Oslo")])
        assert neo4j.cypher("MATCH ()-[r]->() RETURN r.ward AS ward") == [{"ward": "North"}]
        guard.undo(done.run)
        assert values(neo4j, "BORN_IN") == []


def test_a_ruled_property_is_guarded_and_a_garbled_date_stops_nothing(neo4j):
    documents = [
        document("registry", "KNOWS", "Bo", {"height": 170}),
        document("blog", "WORKS_AT", "Zed", {"height": 710}, valid_from="last spring"),
    ]
    with Guard(neo4j.address, config("langchain")) as guard:
        done = add_graph_documents(guard, documents)
    assert done.decisions == {"accepted": 2, "rejected": 1, "disputed": 1}
    assert neo4j.cypher("MATCH (n:Person) RETURN n.height AS height") == [{"height": 170}]


def test_namesakes_with_other_labels_stay_two_entities(neo4j):
    cat = document("b", "BORN_IN", "Rome")
    cat.nodes[0].type = cat.relationships[0].source.type = "Cat"
    with Guard(neo4j.address, config("langchain")) as guard:
        for _ in range(2):
            add_graph_documents(guard, [document("a", "BORN_IN", "Oslo"), cat])
        watch(guard, once=True, on_run=pytest.fail)
        assert guard.facts()["status"].to_list() == ["accepted", "accepted"]
    assert values(neo4j, "BORN_IN") == ["Oslo", "Rome"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (document("b", "KNOWS", "Bo", more={"a": 1}), "cannot store the property"),
        (document("b", "KNOWS", "Bo", {"list": [1, "a"]}), "cannot store the property"),
        (document("b", "KNOWS", "Bo", note="\ud83d"), "cannot store the property"),
        (document("b", "", "Bo"), "neither a label"),
        (document("b", "KNOWS", ""), "id is empty"),
    ],
)
def test_what_neo4j_would_refuse_is_refused_before_anything_is_written(neo4j, bad, cause):
    with Guard(neo4j.address) as guard, pytest.raises(InputError, match=f"document 2: .*{cause}"):
        add_graph_documents(guard, [document("a", "KNOWS", "Cy"), bad])
    assert shape(neo4j) == ([], [])


def test_evidence_names_whole_words_and_an_ignored_type_is_no_claim(neo4j):
    said = document("a", "KNOWS", "Al")
    said.source.page_content = "Ana also likes tea. Later she met Al."
    with Guard(neo4j.address, config("langchain")) as guard:
        add_graph_documents(guard, [said, document("a", "MENTIONS", "Bo")], include_source=True)
        [fact] = guard.why("Ana")
    assert fact["claims"][0]["evidence"] == "Later she met Al."


def test_extractors_write_only_to_neo4j(sqlite):
    with Guard(sqlite.address) as guard, pytest.raises(StoreError, match="writes to Neo4j"):
        add_graph_documents(guard, [])


class Recorded(LLMInterface):
    """The pipeline's model, with the reply that it is to give. What is tested is the writer."""

    def __init__(self, kind, value):
        super().__init__("recorded")
        nodes = [
            {"id": "0", "label": "Person", "properties": {"name": "Ana"}},
            {"id": "1", "label": "Thing", "properties": {"name": value}},
        ]
        edge = {"type": kind, "start_node_id": "0", "end_node_id": "1", "properties": {"n": 1}}
        self._reply = LLMResponse(content=json.dumps({"nodes": nodes, "relationships": [edge]}))

    def invoke(self, *_, **__):
        return self._reply

    async def ainvoke(self, *_, **__):
        return self._reply


class Even(Embedder):
    def embed_query(self, text):
        return [0.5, 0.5]


def build(neo4j, guard, kind, value, words="Ana is of"):
    pipeline = SimpleKGPipeline(
        Recorded(kind, value),
        neo4j.driver,
        Even(),
        schema="FREE",
        from_file=False,
        kg_writer=guard and GuardedWriter(guard),
    )
    asyncio.run(pipeline.run_async(text=f"{words} {value}."))


def test_with_no_conflict_guarded_graphrag_writes_the_same_graph(neo4j):
    shapes = []
    for guarded in (False, True):
        neo4j.reset()
        with Guard(neo4j.address, config("neo4j-graphrag")) as guard:
            for words in ("Ana is of", "Ana hails from"):
                build(neo4j, guard if guarded else None, "BORN_IN", "Oslo", words)
            shapes.append(shape(neo4j))
            explained = guard.why("Ana")
    assert shapes[0] == shapes[1]
    claims = explained[0]["claims"]
    assert {each["evidence"] for each in claims} == {"Ana is of Oslo.", "Ana hails from Oslo."}
    assert len({each["source"] for each in claims}) == 2


def test_the_same_text_again_changes_nothing_though_an_entity_has_no_name(neo4j):
    with Guard(neo4j.address, config("neo4j-graphrag")) as guard:
        build(neo4j, guard, "BORN_IN", "")
        before = shape(neo4j)
        build(neo4j, guard, "BORN_IN", "")
        assert (shape(neo4j), guard.facts()["status"].to_list()) == (before, ["accepted"])


@pytest.mark.parametrize("guarded", [False, True])
def test_case_30_holds_for_graphrag(neo4j, guarded):
    with Guard(neo4j.address, config("neo4j-graphrag", keep="current")) as guard:
        for firm in ("Zed", "Yarrow", "Zed"):
            build(neo4j, guard if guarded else None, "WORKS_AT", firm)
            watch(guard, once=True)
        assert values(neo4j, "WORKS_AT") == ["Yarrow"]
        assert set(guard.facts()["predicate"]) == {"WORKS_AT"}


@pytest.mark.parametrize("preset", ["langchain", "neo4j-graphrag"])
def test_a_preset_audits_what_was_written_unguarded(neo4j, langchain, preset):
    for town in ("Oslo", "Rome"):
        if preset == "langchain":
            langchain.add_graph_documents([document(town, "BORN_IN", town)], include_source=True)
        else:
            build(neo4j, None, "BORN_IN", town)
    facts = kgguard.audit(neo4j.address, config=config(preset)).facts
    assert facts["subject", "object", "status"].rows() == [
        ("Ana", town, "disputed") for town in ("Oslo", "Rome")
    ]
    checked = kgguard.check(neo4j.address, config=config(preset)).summary
    assert (checked["conflicts"], checked["inputs"][0]["claims"]) == (1, 2)


async def write_with_graphiti(url, jobs):
    driver, now = Neo4jDriver(url, None, None), datetime.now(UTC)
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})  # it builds indexes
    shared = {"group_id": "g", "created_at": now}
    episode = EpisodicNode(
        name="news",
        source=EpisodeType.text,
        source_description="",
        content="",
        valid_at=now,
        **shared,
    )
    ana = EntityNode(name="Ana", name_embedding=[1.0], **shared)
    mention = EpisodicEdge(source_node_uuid=episode.uuid, target_node_uuid=ana.uuid, **shared)
    parts = [episode, ana, mention]
    for name, *years in jobs:
        firm = EntityNode(name=name, name_embedding=[1.0], **shared)
        start, end = (year and datetime(year, 1, 1, tzinfo=UTC) for year in years)
        ends = {"source_node_uuid": ana.uuid, "target_node_uuid": firm.uuid}
        said = {"fact": f"Ana works at {name}", "fact_embedding": [1.0], "episodes": [episode.uuid]}
        dates = {"valid_at": start, "invalid_at": end}
        parts += [firm, EntityEdge(name="WORKS_AT", **ends, **said, **dates, **shared)]
    for each in parts:
        await each.save(driver)
    await driver.close()
    return episode.uuid


def test_graphitis_graph_is_audited_and_never_written(neo4j):
    def indexes():
        return {row["name"] for row in neo4j.cypher("SHOW INDEXES YIELD name")}

    jobs = [("Zed", 2010, None), ("Yarrow", 2012, 2013), ("Xi", 2015, 2020), ("Wu", 2016, 2018)]
    before = indexes()
    try:
        episode = asyncio.run(write_with_graphiti(neo4j.address, jobs))
    finally:
        for name in indexes() - before:
            neo4j.cypher(f"DROP INDEX `{name}`")
    audit = kgguard.audit(neo4j.address, config=config("graphiti"))
    statuses = {"Wu": "disputed", "Xi": "disputed", "Yarrow": "accepted", "Zed": "superseded"}
    assert audit.facts["subject", "predicate", "object", "status"].rows() == [
        ("Ana", "WORKS_AT", *each) for each in statuses.items()
    ]
    [claim] = audit.why("Ana", "WORKS_AT", "Zed")[0]["claims"]
    assert (claim["source"], claim["evidence"]) == (episode, "Ana works at Zed")
    assert kgguard.check(neo4j.address, config=config("graphiti")).summary["conflicts"] > 0
    before = neo4j.graph()
    with Guard(neo4j.address) as guard, pytest.raises(ConfigError, match="does not write to it"):
        guard.apply(audit)
    assert neo4j.graph() == before

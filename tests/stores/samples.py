"""Makes a sample of everything that kgguard stores, for later releases to open.

When a format's version rises, run this with the servers up, and keep the earlier samples:
python -m tests.stores.samples tests/stored/N
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pyoxigraph as ox
from msgspec import json, msgpack

import kgguard
from kgguard.judge.questions import Relation
from kgguard.judge.tuning import Quality, Tuning
from tests.contexts import TOWNS, claim, towns
from tests.stores.sparql_writer import SparqlWriter
from tests.stores.writers import Neo4jWriter, SqliteWriter

CONFIG = {
    "predicates": {"bornIn": {"values": "one"}, "job": {"values": "one-at-a-time"}},
    "sources": {"registry": {"trust": 0.999}},
}
SUBJECTS = ("Ana", "Bo", "Cy")
SCORED = [claim(f"person {n}", "bornIn", TOWNS[n % 3]) for n in range(6)]


def said(subject, predicate, value, source, **more):
    return claim(subject, predicate, value) | {"source": source} | more


def fill(writer):
    """Runs 1 to 4: facts of each status, a statement that is kept, an answer and a retraction."""
    writer.reset()
    writer.add(said("Ana", "bornIn", "Rome", "blog"), said("Ana", "bornIn", "Oslo", "registry"))
    writer.add(said("Ana", "job", "Zed", "wiki", valid_from="2010"))
    with kgguard.Guard(writer.address) as guard:
        guard.apply(kgguard.audit(writer.address, config=CONFIG))
        rivals = [
            said(name, "bornIn", town, town) for name in SUBJECTS[1:] for town in ("Oslo", "Lima")
        ]
        job = said("Ana", "job", "Yarrow", "wiki", valid_from="2015", evidence="She joined.")
        guard.ingest([*rivals, job, said("Cy", "job", "Zed", "forum")])
        guard.decide([claim("Bo", "bornIn", "Lima") | {"label": 1}])
        guard.retract("forum")
        return {name: guard.why(name) for name in SUBJECTS}


def dump_neo4j(writer):
    nodes = """MATCH (n) WHERE NOT n:KgguardEvent
        RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS own"""
    edges = """MATCH (s)-[r]->(o)
        RETURN elementId(s) AS s, elementId(o) AS o, type(r) AS type, properties(r) AS own"""
    return msgpack.encode([writer.cypher(nodes), writer.cypher(edges)])


def restore_neo4j(writer, data):
    nodes, edges = msgpack.decode(data)
    writer.reset()
    create = """UNWIND $rows AS row CREATE (n:$(row.labels)) SET n = row.own
        RETURN row.id AS old, elementId(n) AS new"""
    ids = {row["old"]: row["new"] for row in writer.cypher(create, rows=nodes)}
    writer.cypher(
        """UNWIND $rows AS row MATCH (s) WHERE elementId(s) = $ids[row.s]
        MATCH (o) WHERE elementId(o) = $ids[row.o]
        CREATE (s)-[r:$(row.type)]->(o) SET r = row.own""",
        rows=edges,
        ids=ids,
    )


def restore_endpoint(writer, data):
    quads = ox.parse(data, ox.RdfFormat.N_QUADS)
    writer.update(
        f"INSERT DATA {{ {' '.join(f'GRAPH {q.graph_name} {{ {q.triple} }}' for q in quads)} }}"
    )


def make(folder: Path) -> None:
    neo4j = Neo4jWriter(os.environ["KGGUARD_TEST_NEO4J"])
    endpoint, embedded = (
        SparqlWriter(os.environ["KGGUARD_TEST_FUSEKI"]),
        SqliteWriter(folder / "graph.db"),
    )
    expected = {"sqlite": fill(embedded), "neo4j": fill(neo4j), "fuseki": fill(endpoint)}
    (folder / "neo4j.msgpack").write_bytes(dump_neo4j(neo4j))
    (folder / "endpoint.nq").write_bytes(
        ox.serialize(endpoint.quads(), format=ox.RdfFormat.N_QUADS)
    )
    with patch("kgguard.stores.sqlite.store.legible", lambda path: path.name):  # no machine's path
        audit = kgguard.audit(embedded.address)
    audit.save(folder / "audit")
    for path in (*folder.glob("audit/*.csv"), folder / "audit" / "report.html"):
        path.unlink()  # kgguard does not read these
    expected["audit"] = {name: audit.why(name) for name in SUBJECTS}
    kgguard.learn(towns(), config=CONFIG, out=folder / "model")
    expected["model"] = kgguard.score(SCORED, model=folder / "model")["confidence"].to_list()
    quality, relations = (
        {"verdict": Quality(50, 0.8, 0.4, 0.7)},
        (Relation("job", "job", (("Ana", "Zed"),)),),
    )
    Tuning("a/model", 1.5, quality, quality, relations, frozenset({"0a1b"})).save(folder)
    (folder / "expected.json").write_bytes(json.encode(expected))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        shutil.copytree(scratch, sys.argv[1])

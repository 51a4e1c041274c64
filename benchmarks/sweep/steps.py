"""The steps that are timed. Each is a name and an action, and a peer's name starts with `peer`."""

import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx
import msgspec
import polars as pl
from neo4j import GraphDatabase

import kgguard
from benchmarks.files import PYSHACL
from benchmarks.service import api
from benchmarks.timing import KGGUARD
from kgguard.names import iri_of

Steps = Iterator[tuple[str, Callable[[], object]]]

_OXIGRAPH = """
import sys, pyoxigraph
store = pyoxigraph.Store()
store.bulk_load(path=sys.argv[1], format=pyoxigraph.RdfFormat.N_TRIPLES)
print(len(list(store.query('''SELECT ?s ?p { ?s ?p ?o FILTER CONTAINS(STR(?p), "one") }
    GROUP BY ?s ?p HAVING (COUNT(?o) > 1)'''))))
"""
_MERGE = """UNWIND $rows AS row MERGE (s:Plain {key: row.subject}) MERGE (o:Plain {key: row.object})
CREATE (s)-[r:$(row.predicate)]->(o) SET r.source = row.source, r.valid_from = row.valid_from"""


def _process(*words: object) -> Callable[[], None]:
    def run() -> None:
        ended = subprocess.run(
            list(map(str, words)), stdout=subprocess.DEVNULL, stderr=-1, text=True
        )
        if ended.returncode > 1 or "Traceback" in ended.stderr:
            raise RuntimeError(ended.stderr)

    return run


def _command(name: str, *words: object) -> tuple[str, Callable[[], None]]:
    return f"CLI {name}", _process(KGGUARD, name, *words)


def _triples(claims: pl.DataFrame) -> str:
    rows = claims["subject", "predicate", "object"].iter_rows()
    return "".join("<{}> <{}> <{}> .\n".format(*map(iri_of, row)) for row in rows)


def on_files(claims: pl.DataFrame, folder: Path, config: Path) -> Steps:
    """The peers know no sources and no dates, so they are compared on bare triples."""
    table, triples, shapes, out, model = map(
        folder.joinpath, ("a.csv", "a.nt", "s.ttl", "out", "m")
    )
    claims.write_csv(table)
    triples.write_text(_triples(claims))
    limited = (iri_of(name) for name in claims["predicate"].unique() if name.startswith("one"))
    shapes.write_text(
        "@prefix sh: <http://www.w3.org/ns/shacl#> ."
        + "".join(
            f"[] a sh:PropertyShape; sh:targetSubjectsOf <{p}>; sh:path <{p}>; sh:maxCount 1 .\n"
            for p in {*limited, iri_of("one0")}
        )
    )
    yield "peer pyoxigraph", _process(sys.executable, "-c", _OXIGRAPH, triples)
    yield "CLI check RDF", _process(KGGUARD, "check", triples, "--rules", shapes)
    yield "peer pySHACL", _process(sys.executable, "-c", PYSHACL, triples, shapes)
    yield "CLI audit RDF", _process(KGGUARD, "audit", triples, "--rules", shapes, "--out", out)
    yield "Python check", partial(kgguard.check, claims, config=config)
    yield "Python audit", partial(kgguard.audit, claims, config=config)
    yield _command("audit", table, "--config", config, "--out", out)
    yield _command("why", claims["subject"][0], "--store", out)
    yield _command("export", out, "--out", folder / "clean.csv")
    yield _command("rules", table)
    yield _command("learn", table, "--config", config, "--out", model)
    yield _command("score", table, "--model", model, "--out", folder / "scored.csv")


def _unguarded(claims: pl.DataFrame, store: str, folder: Path) -> Steps:
    """The same rows, written with no guard, and then taken out again."""
    if store.startswith("bolt"):
        with GraphDatabase.driver(store) as driver, driver.session() as session:
            session.run("CREATE INDEX IF NOT EXISTS FOR (n:Plain) ON n.key").consume()
            session.run("CALL db.awaitIndexes()").consume()
            yield "peer write", lambda: session.run(_MERGE, rows=claims.to_dicts()).consume()
            session.run("MATCH (n:Plain) DETACH DELETE n").consume()
    elif store.startswith("http"):
        with httpx.Client(trust_env=False, timeout=600) as client:
            update = f"INSERT DATA {{ {_triples(claims)} }}"
            yield (
                "peer write",
                lambda: client.post(store, data={"update": update}).raise_for_status(),
            )
            client.post(store, data={"update": "DROP ALL"}).raise_for_status()
    else:
        with closing(sqlite3.connect(folder / "plain.db")) as plain:
            plain.executescript("CREATE TABLE t (s, p, o, a, b, c); CREATE INDEX i ON t (s, p)")
            insert = partial(plain.executemany, "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)")
            yield "peer write", lambda: (insert(claims.iter_rows()), plain.commit())


def on_a_store(store: str, claims: pl.DataFrame, folder: Path, config: Path) -> Steps:
    """Each interface ingests a third of the claims, and the peer writes a third."""
    first, second, third = claims.iter_slices(-(-claims.height // 3))
    said, where = claims.row(0, named=True), ("--store", store)
    triple = {name: said[name] for name in ("subject", "predicate", "object")}
    yield from _unguarded(first, store, folder)
    with kgguard.Guard(store, config) as guard, api(store, config) as client:

        def post(path: str, **body: object) -> object:
            return client.post(path, content=msgspec.json.encode(body)).raise_for_status().json()

        def get(path: str, **values: str) -> tuple[str, Callable[[], object]]:
            return f"HTTP {path}", lambda: client.get(path, params=values).raise_for_status()

        def ingest_over_http() -> None:
            for some in second.iter_slices(15_000):
                post("ingest", claims=some.to_dicts(), yes=True)

        yield "Python ingest", partial(guard.ingest, first, yes=True)
        yield "HTTP ingest", ingest_over_http
        third.write_csv(folder / "third.csv")
        yield _command("ingest", folder / "third.csv", "--yes", *where)
        yield "Python why", partial(guard.why, *triple.values())
        yield "Python facts", partial(guard.facts, said["subject"])
        yield get("why", **triple)
        yield get("disputes")
        yield get("sources")
        yield "HTTP decide", partial(post, "decide", answers=[triple | {"label": 1}], yes=True)
        yield "HTTP undo", partial(post, "undo", run=guard.status()["runs"])
    yield _command("why", *triple.values(), *where)
    yield _command("check", store)
    yield _command("watch", "--once", *where)
    yield _command("audit", store, "--out", folder / "out")
    yield _command("apply", folder / "out", "--yes")
    yield _command("retract", "--source", said["source"], "--yes", *where)
    yield _command("undo", 1, *where)
    yield _command("erase", said["subject"], *where)

"""The HTTP API beside the library, and guarded LangChain beside the original.

Run: python -m benchmarks.service [langchain] [http] [why] [--facts N]
"""

import argparse
import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random

import httpx
import msgspec
from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

from benchmarks.stores import ROUNDS, RULES, batches, generate, guarded_rate, p99, seconds
from kgguard import Guard
from kgguard.extractors.langchain import add_graph_documents
from tests.services.commands import running
from tests.services.neo4j import Neo4j


def documents(count: int) -> list[GraphDocument]:
    """Each has ten of the claims of `benchmarks.stores`, with a sentence for each."""
    made = []
    for claims in batches(generate(10 * count), 10):
        nodes = {
            name: Node(id=name, type=name.rstrip("0123456789").title())
            for claim in claims
            for name in (claim["subject"], claim["object"])
        }
        edges = [
            Relationship(
                source=nodes[claim["subject"]],
                target=nodes[claim["object"]],
                type=claim["predicate"],
                properties={"valid_from": claim["valid_from"]} if claim["valid_from"] else {},
            )
            for claim in claims
        ]
        text = " ".join(f"{c['subject']} {c['predicate'].lower()} {c['object']}." for c in claims)
        source = Document(text)
        made.append(GraphDocument(nodes=[*nodes.values()], relationships=edges, source=source))
    return made


def langchain(folder: Path, config: Path, _: int) -> None:
    """With `baseEntityLabel`, whose index is the original's fastest way. No trigger is installed.
    The first round is a warm-up, and leaves the original kgguard's index on documents."""
    with (
        Neo4j(folder / "neo4j", tuned=True) as neo4j,
        Guard(neo4j.url, config) as guard,
        Neo4jGraph(neo4j.url, "", "") as graph,
    ):
        writers = partial(add_graph_documents, guard), graph.add_graph_documents
        rounds = [
            [seconds(partial(write, documents(1000), True, True)) for write in writers]
            for _ in range(ROUNDS + 1)
        ]
    guarded, plain = map(statistics.median, zip(*rounds[1:], strict=True))
    print(
        f"1,000 documents: guarded {guarded:.2f} s, original {plain:.2f} s, {plain / guarded:.1f}x"
    )


@contextmanager
def api(store: Path | str, config: Path) -> Iterator[httpx.Client]:
    with running("serve", "--store", store, "--config", config, "--port", 0) as server:
        server.until(lambda: "http://" in server.out.read_text())
        url = re.findall(r"http://\S+", server.out.read_text())[-1]  # the store may have one too
        headers = {"Content-Type": "application/json"}
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=600) as client:
            yield client


def http(folder: Path, config: Path, _: int) -> None:
    """The client's own encoding and decoding count."""
    with Guard(folder / "library.db", config) as guard, api(folder / "http.db", config) as client:

        def post(claims: list, *, yes: bool) -> None:
            body = msgspec.json.encode({"claims": claims, "yes": yes})
            msgspec.json.decode(client.post("/ingest", content=body).raise_for_status().content)

        def rate(ingest, batch: int) -> float:
            parts = list(batches(generate(30_000), batch))
            return 30_000 / seconds(lambda: [ingest(part, yes=True) for part in parts])

        for batch in (10_000, 1000):
            rounds = [(rate(guard.ingest, batch), rate(post, batch)) for _ in range(ROUNDS + 1)]
            library, served = map(statistics.median, zip(*rounds[1:], strict=True))
            print(
                f"batches of {batch:,}: library {library:,.0f} claims/s, HTTP {served:,.0f}, "
                f"ratio {served / library:.2f}"
            )


def why(folder: Path, config: Path, facts: int) -> None:
    with Guard(folder / "why.db", config) as guard:
        for _ in range(0, facts, 100_000):
            guarded_rate(guard, min(facts, 100_000))
        stored = guard.status()["facts"]
        subjects = Random(0).sample(list(guard.keeper.store.places()), 2000)
    with api(folder / "why.db", config) as client:

        def ask(path: str, **values: str) -> float:
            return 1000 * seconds(lambda: client.get(path, params=values).raise_for_status())

        times = [ask("/why", subject=subject) for subject in subjects]
        print(f"among {stored}:")
        print(f"why {statistics.median(times):.1f} ms, p99 {p99(times):.1f} ms")
        print(", ".join(f"{p} {ask(p):,.0f} ms" for p in ("/disputes", "/metrics", "/sources")))


def main() -> None:
    parts = {"langchain": langchain, "http": http, "why": why}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--facts", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "kgguard.toml")
        config.write_text(RULES)
        for name in arguments.parts:
            parts[name](Path(scratch), config, arguments.facts)


if __name__ == "__main__":
    main()

"""Guarded ingest, `watch` and the trigger, on the embedded store and on a Neo4j of its own.

Run: python -m benchmarks.stores [embedded] [ingest] [trigger] [watch] [commands] [growth]
[--claims N]
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from random import Random

import polars as pl
from neo4j import GraphDatabase, ManagedTransaction

from benchmarks.timing import KGGUARD, run
from kgguard import Guard
from tests.services.neo4j import Neo4j

RULES = """
[predicates.BORN_IN]
values = "one"
[predicates.WORKS_AT]
values = "one-at-a-time"
[sources.registry]
trust = 0.999
[sources.crawl]
trust = 0.6
"""
MERGE = """UNWIND $rows AS row
MERGE (s:Entity {id: row.subject}) MERGE (o:Entity {id: row.object})
MERGE (s)-[r:%s]->(o)
SET r.source = row.source, r.valid_from = row.valid_from, r.valid_to = row.valid_to"""
BATCH, ROUNDS = 10_000, 3

Claim = dict[str, str | None]
_people = count()


def generate(size: int) -> list[Claim]:
    """New people with four claims each. One in ten has a fifth, and so 5% are in a conflict."""
    random, claims = Random(size), []

    def say(predicate: str, value: str, source: str, start: str | None = None) -> None:
        claim = {"subject": person, "predicate": predicate, "object": value, "source": source}
        claims.append(claim | {"valid_from": start, "valid_to": None})

    while len(claims) < size:
        person, start = f"person{next(_people)}", f"{random.randint(1990, 2024)}-03-01"
        say("BORN_IN", f"city{random.randrange(2000)}", "registry")
        say("WORKS_AT", f"firm{random.randrange(5000)}", "hr", start)
        say("STUDIED_AT", f"school{random.randrange(1000)}", "crawl")
        say("LIKES", f"topic{random.randrange(3000)}", "crawl")
        if (chance := random.random()) < 0.05:
            say("BORN_IN", f"village{random.randrange(2000)}", "crawl")  # it is rejected
        elif chance < 0.1025:
            say("WORKS_AT", f"shop{random.randrange(5000)}", "news", start)  # it is disputed
    return claims[:size]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def p99(values: list[float]) -> float:
    return statistics.quantiles(values, n=100)[-1]


def batches(claims: list[Claim], size: int = BATCH) -> Iterator[list[Claim]]:
    return (claims[first : first + size] for first in range(0, len(claims), size))


def guarded_rate(guard: Guard, size: int) -> float:
    parts = list(batches(generate(size)))
    return size / seconds(lambda: [guard.ingest(part, yes=True) for part in parts])


def single_claims(guard: Guard, size: int = 1000) -> list[float]:
    """Milliseconds for each of some claims, ingested alone."""
    return [1000 * seconds(lambda: guard.ingest(claim)) for claim in generate(size)]  # noqa: B023


class Server:
    def __init__(self, url: str, config: Path) -> None:
        self.url, self.retries = url, 0  # after deadlocks
        self.driver = GraphDatabase.driver(url)
        self.guard = Guard(url, config)
        self.driver.execute_query("CREATE CONSTRAINT FOR (n:Entity) REQUIRE n.id IS UNIQUE")

    def merge(self, claims: list[Claim]) -> None:
        """What an extractor does without kgguard: one transaction, and a query for each type."""
        by_type = defaultdict(list)
        for claim in claims:
            by_type[claim["predicate"]].append(claim)

        def write(transaction: ManagedTransaction) -> None:
            self.retries += 1
            for name, rows in by_type.items():
                transaction.run(MERGE % name, rows=rows).consume()

        with self.driver.session(initial_retry_delay=0.001) as session:
            session.execute_write(write)
        self.retries -= 1

    def merge_rate(self, size: int, batch: int = BATCH) -> float:
        parts = list(batches(generate(size), batch))
        return size / seconds(lambda: [self.merge(part) for part in parts])

    def close(self) -> None:
        self.guard.close()
        self.driver.close()


def embedded(folder: Path, config: Path, size: int) -> None:
    with Guard(folder / "embedded.db", config) as guard:
        rate = statistics.median(guarded_rate(guard, size) for _ in range(ROUNDS))
        times = single_claims(guard)
    print(f"embedded: {rate:,.0f} claims/s in batches")
    print(f"embedded: one claim {statistics.median(times):.1f} ms, p99 {p99(times):.1f} ms")


def ingest(server: Server, size: int) -> None:
    """With no trigger, which would slow the unguarded side."""
    rounds = [
        (server.merge_rate(size), guarded_rate(server.guard, size)) for _ in range(ROUNDS + 1)
    ]
    plain, guarded = map(statistics.median, zip(*rounds[1:], strict=True))  # after a warm-up
    print(f"Neo4j: MERGE {plain:,.0f}/s, ingest {guarded:,.0f}/s, ratio {guarded / plain:.2f}")


def trigger(server: Server, size: int) -> None:
    rounds = []
    for _ in range(ROUNDS + 1):
        server.guard.install()
        noted = server.merge_rate(size, 1000)
        server.guard.uninstall()
        rounds.append((server.merge_rate(size, 1000), noted))
    plain, noted = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"trigger: MERGE {plain:,.0f}/s, {noted:,.0f}/s with it, {plain / noted - 1:.0%} longer")


def watch(server: Server, _: int, duration: int = 30, warm_up: int = 10) -> None:
    """A writer commits 50 edges 20 times a second. Each wait ends when the worker reports the run
    that decided the edges, which is after its commit."""
    server.guard.install()
    command = [KGGUARD, "watch", "--store", server.url, "--json", "--yes"]
    reported, committed = {}, []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker, ExitStack() as end:

        def listen() -> None:
            for line in worker.stdout:
                reported[json.loads(line)["run"]] = time.perf_counter()

        listener = threading.Thread(target=listen)
        listener.start()
        end.callback(listener.join)
        end.callback(worker.terminate)
        server.merge(generate(4))
        while not reported:
            time.sleep(0.1)
        parts, start = list(batches(generate(1000 * (duration + warm_up)), 50)), time.perf_counter()
        for number, part in enumerate(parts):
            time.sleep(max(start + number / 20 - time.perf_counter(), 0))
            server.merge(part)
            committed += [claim | {"committed": time.perf_counter()} for claim in part]
        rate = len(committed) / (time.perf_counter() - start)
        while server.guard.keeper.store.waiting():
            time.sleep(0.1)
    names = ["subject", "predicate", "object"]
    timed = pl.DataFrame(committed[1000 * warm_up :]).join(server.guard.facts(), on=names)
    waits = [1000 * (reported[number] - at) for number, at in timed["run", "committed"].iter_rows()]
    print(
        f"watch: at {rate:,.0f} edges/s, {len(waits):,} edges decided in "
        f"{statistics.median(waits):.0f} ms, p99 {p99(waits):.0f} ms; "
        f"the writer repeated {server.retries} of {len(parts)} transactions"
    )


def commands(server: Server, size: int) -> None:
    """Whole processes, on a graph that was written without kgguard."""
    server.merge_rate(size)
    with tempfile.TemporaryDirectory() as folder:
        config, store = Path(folder, "kgguard.toml"), ["--store", server.url]
        config.write_text(RULES)
        times = {
            words[0]: run([KGGUARD, *words]).seconds
            for words in (
                ["check", server.url, f"--config={config}"],
                ["audit", server.url, f"--config={config}", f"--out={folder}/audit"],
                ["apply", f"{folder}/audit", "--yes"],
                ["watch", "--once", *store],
                ["why", f"person{next(_people) - 2}", *store],
                ["undo", "1", *store],
            )
        }
    print(f"{size:,} edges:", ", ".join(f"{name} {time:.1f} s" for name, time in times.items()))


def growth(guard: Guard, name: str, size: int) -> None:
    medians = []
    for more in (size, 9 * size):
        guarded_rate(guard, more)
        medians.append(statistics.median(single_claims(guard, 3000)[2000:]))
    small, large = medians
    print(
        f"{name}: one claim {small:.1f} ms among {size:,}, {large:.1f} ms among {10 * size:,}, "
        f"ratio {large / small:.2f}"
    )


def main() -> None:
    on_neo4j = {
        "ingest": ingest,
        "trigger": trigger,
        "watch": watch,
        "commands": commands,
        "growth": lambda server, size: growth(server.guard, "Neo4j", size),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["embedded", *on_neo4j])
    parser.add_argument("--claims", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, size = Path(scratch), arguments.claims
        config = folder / "kgguard.toml"
        config.write_text(RULES)
        if "embedded" in arguments.parts:
            embedded(folder, config, size)
        if "growth" in arguments.parts:
            with Guard(folder / "growth.db", config) as guard:
                growth(guard, "embedded", size)
        for part in filter(on_neo4j.__contains__, arguments.parts):
            with Neo4j(folder / part, tuned=True) as neo4j:
                server = Server(neo4j.url, config)
                on_neo4j[part](server, size)
                server.close()


if __name__ == "__main__":
    main()

"""Writers, two watchers, a judge, a server and a reviewer on one Neo4j, under random kills."""

import logging
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, pairwise
from pathlib import Path
from random import Random
from threading import Event

import httpx
import msgspec
import polars as pl
from neo4j.exceptions import DriverError, Neo4jError

import kgguard
from tests import firms
from tests.services.commands import running
from tests.services.neo4j import Neo4j
from tests.services.redis import Redis
from tests.stores.histories import assert_as_audited, assert_same, assert_shown, keys, pages
from tests.stores.writers import Neo4jWriter

CONFIG = {
    "predicates": {
        "city": {"values": "one"},
        "job": {"values": "one-at-a-time"},
        "owns": {"subjects": "one"},
    },
    "sources": {"registry": {"trust": 0.999}, "forum": {"trust": 0.6}},
}
VICTIMS = ["neo4j", "redis", "judge", "serve", "watch", "watch", "watch", "serve", "watch", "redis"]
"""Each round kills these, in a random order. The second watcher is spared, to show its memory."""


class Soak:
    def __init__(self, folder: Path, seed: int) -> None:
        self._random, self._stop, self._stack = Random(seed), Event(), ExitStack()
        self._servers = {"neo4j": Neo4j(folder / "neo4j"), "redis": Redis(folder / "redis")}
        self._url, self._firms, self._processes = self._servers["neo4j"].url, count(100), {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._ended = []
        self.offered, self.acknowledged, self.answers = set(), set(), set()
        self.megabytes, self.kills, self.served = [], Counter(), Counter()

    def run(self, kills: int) -> dict:
        """Raises if the history breaks a promise. Returns the store's status."""
        logging.getLogger("neo4j").setLevel(logging.CRITICAL)
        with self._stack as stack:
            for server in self._servers.values():
                stack.enter_context(server)
            self._writer = Neo4jWriter(self._url)
            stack.callback(self._writer.driver.close)
            self._writer.cypher("CREATE CONSTRAINT FOR (n:Entity) REQUIRE n.id IS UNIQUE")
            guard = stack.enter_context(kgguard.Guard(self._url, CONFIG))
            guard.install()
            self._offer(firms.settled(), lambda claims: guard.ingest(claims, yes=True))
            for name in ("watch", "spared", "serve", "judge"):
                self._start(name)
            address = f"http://127.0.0.1:{self._port}"
            self._api = stack.enter_context(
                httpx.Client(base_url=address, trust_env=False, timeout=60)
            )
            with ThreadPoolExecutor() as pool:
                works = (self._write, self._write, self._ingest, self._review)
                loops = [pool.submit(self._repeat, work, Random(n)) for n, work in enumerate(works)]
                try:
                    self._kill(kills)
                    self._processes["serve"].until(
                        lambda: self.served["/ingest"] >= 10 and len(self.answers) >= 3
                    )
                finally:
                    self._stop.set()
            for loop in loops:
                loop.result()
            self._processes["judge"].until(lambda: guard.status()["judge"]["cases"], seconds=600)
            self._processes["spared"].until(lambda: not guard.status()["waiting"])
            for name, process in self._processes.items():
                assert process.process.poll() is None, f"{name} ended: {process.err.read_text()}"
                self._ended.append(process.end(9))
            self._check(guard)
            return guard.status()

    def _start(self, name: str) -> None:
        words = {
            "serve": ["serve", "--port", self._port],
            "judge": ["worker", "--judge", firms.SMALL, "--broker", self._servers["redis"].url],
        }.get(name, ["watch"])
        process = running(*words, "--store", self._url, "--yes", "--json")
        self._processes[name] = self._stack.enter_context(process)

    def _kill(self, kills: int) -> None:
        """A worker that starts while its server is down exits, and is started again."""
        rounds = (self._random.sample(VICTIMS, len(VICTIMS)) for _ in range(kills // len(VICTIMS)))
        for name in (name for each in rounds for name in each):
            time.sleep(self._random.uniform(0.5, 4))
            if name == "judge" and self.kills[name] and not self._processes[name].out.read_text():
                name = "watch"  # or else the judge would never get past its exam, and write
            self.kills[name] += 1
            if server := self._servers.get(name):
                server.kill()
                server.start()
            else:
                self._processes[name].process.kill()
                self._processes[name].process.wait()
            self._revive()
            sizes = Path(f"/proc/{self._processes['spared'].process.pid}/statm").read_text()
            self.megabytes.append(int(sizes.split()[1]) / 256)
        time.sleep(5)
        self._revive()

    def _revive(self) -> None:
        for name, process in list(self._processes.items()):
            if process.process.poll() is not None:
                self._ended.append(ended := process.end())
                at_start = ended.code == 2 and not ended.out and ended.err.count("\n") == 1
                assert ended.code == -9 or at_start, f"{name} ended by itself: {ended.err}"
                self._start(name)

    def _repeat(self, work, random: Random) -> None:
        while not self._stop.wait(random.uniform(0.1, 0.6)):
            with suppress(DriverError, Neo4jError, httpx.TransportError):
                work(random)

    def _claims(self, random: Random) -> list[dict]:
        def about(predicate: str, value: str, **more: str) -> dict:
            source = random.choice(["registry", "forum", "wiki", "press"])
            said = {"subject": f"person {random.randrange(400)}", "predicate": predicate}
            return said | {"object": value, "source": source} | more

        start = random.randrange(1980, 2020)
        end = {"valid_to": str(start + random.randrange(8))} if random.random() < 0.5 else {}
        return [
            about("job", f"shop {random.randrange(20)}", valid_from=str(start), **end),
            about("owns", f"boat {random.randrange(2000)}"),
            *(firms.claims(next(self._firms)) if random.random() < 0.1 else ()),
        ]

    def _offer(self, claims: list[dict], write) -> None:
        own = {key for claim in claims for key in keys(claim)}
        self.offered |= own
        if write(claims) is not False:
            self.acknowledged |= own

    def _write(self, random: Random) -> None:
        self._offer(self._claims(random), lambda claims: self._writer.add(*claims))

    def _post(self, path: str, **body: object) -> bool:
        answer = self._api.post(path, json=body | {"yes": True})
        assert answer.status_code in (200, 503), answer.text
        self.served[path] += answer.is_success
        return answer.is_success

    def _ingest(self, random: Random) -> None:
        self._offer(self._claims(random), lambda claims: self._post("/ingest", claims=claims))

    def _review(self, random: Random) -> None:
        queue = self._api.get("/disputes", params={"search": f"person {random.randrange(400)}"})
        assert queue.status_code in (200, 503), queue.text
        for row in queue.json()[:1] if queue.is_success else ():
            said = {name: row[name] for name in ("subject", "predicate", "object")}
            if self._post("/decide", answers=[said | {"label": 0}]):
                self.answers.add(tuple(said.values()))

    def _check(self, guard: kgguard.Guard) -> None:
        ledger = pages(guard)
        stored = Counter(
            (*slot, e.said.object, e.said.source, e.said.valid_from, e.said.valid_to)
            for slot, page in ledger.items()
            for e in page.entries
            if not e.withdrawn
        )
        assert_same(self.acknowledged - stored.keys(), ())
        assert_same(stored, stored.keys() & self.offered)  # none is doubled, and none made up
        replies = ((slot, r) for slot, page in ledger.items() for r in page.replies if not r.true)
        assert self.answers <= {(*slot, reply.said.object) for slot, reply in replies}
        lines = (line for each in self._ended for line in each.out.splitlines() if line[-1:] == "}")
        runs = [msgspec.json.decode(line)["run"] for line in lines]
        assert_same(runs, set(runs))
        for fact in (fact for page in ledger.values() for fact in page.facts):
            history = [msgspec.structs.astuple(each)[2:] for each in (*fact.past, fact.now)]
            assert all(one != other for one, other in pairwise(history)), fact
        kept = guard.facts().filter(pl.col("status").is_in(["accepted", "superseded"]))
        standing = kept.select("subject", "predicate", "object", "valid_from", "valid_to")
        assert kgguard.check(standing, config=CONFIG).conflicts.is_empty()
        assert_as_audited(guard)
        assert_shown(guard, self._writer, CONFIG)

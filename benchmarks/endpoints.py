"""`check` and guarded ingest on Fuseki, beside Jena's SHACL and plain `INSERT DATA`.

Run: python -m benchmarks.endpoints [check] [ingest] [--triples N]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import urllib3

from benchmarks.files import EX, SHAPES, write_people
from benchmarks.stores import RULES, Claim, batches, generate, seconds
from benchmarks.timing import KGGUARD, run
from kgguard import Guard
from tests.services.fuseki import Fuseki, shacl_command

ROUNDS = 3


def post(url: str, kind: str, body: bytes) -> bytes:
    reply = urllib3.request("POST", url, body=body, headers={"Content-Type": kind}, timeout=600)
    if reply.status >= 300:
        raise SystemExit(f"{url} answered {reply.status}")
    return reply.data


def check(server: Fuseki, data: Path, shapes: Path) -> None:
    def ours() -> str:
        return run([KGGUARD, "check", server.url, "--rules", str(shapes)]).output

    def in_the_server() -> bytes:
        return post(f"{server.shacl_url}?graph=default", "text/turtle", shapes.read_bytes())

    def on_the_file() -> str:
        return run([*shacl_command(), "validate", f"--shapes={shapes}", f"--data={data}"]).output

    actions = {
        "kgguard check": ours,
        "Jena in Fuseki": in_the_server,
        "Jena's command": on_the_file,
    }
    print(ours().splitlines()[-5:-1], in_the_server().count(b"focusNode"), "results from Jena")
    rounds = [[seconds(action) for action in actions.values()] for _ in range(ROUNDS)]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, time in zip(actions, times, strict=True):
        print(f"{name:15} {time:6.2f} s; check takes {times[0] / time:.2f} of that")


def with_iris(size: int) -> list[Claim]:
    names = ("subject", "predicate", "object")
    return [claim | {name: EX + claim[name] for name in names} for claim in generate(size)]


def insert(server: Fuseki, claims: list[Claim]) -> None:
    """Each claim as kgguard writes it: in its source's graph, and reified if it has a date."""
    graphs: dict[str, list[str]] = {}
    for claim in claims:
        s, p, o = (f"<{claim[name]}>" for name in ("subject", "predicate", "object"))
        lines = graphs.setdefault(claim["source"], [])
        lines.append(f"{s} {p} {o} .")
        if start := claim["valid_from"]:
            said = f"rdf:subject {s} ; rdf:predicate {p} ; rdf:object {o}"
            lines.append(f'[] {said} ; <{EX}validFrom> "{start}" .')
    quads = " ".join(f"GRAPH <{EX}{name}> {{ {' '.join(own)} }}" for name, own in graphs.items())
    update = f"PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> INSERT DATA {{ {quads} }}"
    post(server.update_url, "application/sparql-update", update.encode())


def ingest(server: Fuseki, config: Path, size: int = 20_000) -> None:
    rounds = []
    with Guard(server.url, config) as guard:
        for _ in range(ROUNDS + 1):
            one, other = (list(batches(with_iris(size))) for _ in range(2))
            plain = seconds(lambda: [insert(server, part) for part in one])  # noqa: B023
            guarded = seconds(lambda: [guard.ingest(part, yes=True) for part in other])  # noqa: B023
            rounds.append((size / plain, size / guarded))
    plain, guarded = map(statistics.median, zip(*rounds[1:], strict=True))  # after a warm-up
    print(f"INSERT DATA {plain:,.0f}/s, ingest {guarded:,.0f}/s, ratio {guarded / plain:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["check", "ingest"])
    parser.add_argument("--triples", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Fuseki(Path(folder), tuned=True) as server:
        data, shapes, config = (Path(folder, n) for n in ("data.nt", "shapes.ttl", "kgguard.toml"))
        write_people(data, arguments.triples)
        shapes.write_text(SHAPES)
        config.write_text(RULES)
        post(f"{server.url}/data?default", "application/n-triples", data.read_bytes())
        if "check" in arguments.parts:
            check(server, data, shapes)
        if "ingest" in arguments.parts:
            ingest(server, config)


if __name__ == "__main__":
    main()

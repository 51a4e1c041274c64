"""docker/compose.yaml, with its services' own commands run as plain processes."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from tests import firms
from tests.judge.scripted import NAME
from tests.services.commands import Running
from tests.services.neo4j import Neo4j
from tests.stores.writers import Neo4jWriter

DOCKER = Path(__file__).parents[2] / "docker"
SECRETS = ("NEO4J_PASSWORD", "REDIS_PASSWORD", "KGGUARD_TOKEN")
VARIABLE = re.compile(r"(?<!\$)\$\{(\w+):([-?])([^}]*)\}")


def services(**given):
    def filled(found):
        name, kind, default = found.groups()
        return given[name] if kind == "?" else given.get(name, default)

    return yaml.safe_load(VARIABLE.sub(filled, (DOCKER / "compose.yaml").read_text()))["services"]


def test_no_secret_has_a_default_and_nothing_is_exposed():
    used = VARIABLE.findall((DOCKER / "compose.yaml").read_text())
    assert {(name, kind) for name, kind, _ in used if name in SECRETS} == {
        (s, "?") for s in SECRETS
    }
    example = (DOCKER / "env.example").read_text().splitlines()
    assert all(f"{name}=" in example for name in SECRETS)
    every = services(**dict.fromkeys(SECRETS, "x")).values()
    assert all(port.startswith("127.0.0.1:") for each in every for port in each.get("ports", ()))
    assert all("healthcheck" in each for each in every)
    assert re.findall(r"(?m)^USER (.*)", (DOCKER / "Dockerfile").read_text()) == ["10001"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def environment(service):
    """A variable with no value is passed on from outside."""
    own = {name: value or os.environ.get(name) for name, value in service["environment"].items()}
    outside = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "*"}
    return (
        outside
        | {"KGGUARD_CACHE": os.environ["KGGUARD_CACHE"]}
        | {n: v for n, v in own.items() if v}
    )


@contextmanager
def started(service, logs):
    line = ["kgguard"] * ("build" in service) + service["command"]
    with logs.open("w") as out:
        process = subprocess.Popen(
            line, env=environment(service), cwd=logs.parent, stdout=out, stderr=out
        )
    try:
        yield Running(process, logs, logs)
    finally:
        process.kill()
        process.wait()


def is_healthy(service):
    _, *line = service["healthcheck"]["test"]
    return subprocess.run(line, env=environment(service), capture_output=True).returncode == 0


@pytest.mark.xdist_group("compose")
def test_the_services_guard_judge_and_serve_one_graph(tmp_path, scripted):
    given = {name: secrets.token_hex() for name in SECRETS}
    given |= {"KGGUARD_PORT": free_port(), "REDIS_PORT": free_port(), "REDIS_HOST": "127.0.0.1"}
    rules = (DOCKER / "kgguard.toml").read_text() + '[predicates.city]\nvalues = "one"'
    (tmp_path / "kgguard.toml").write_text(rules)
    with ExitStack() as stack:
        neo4j = stack.enter_context(Neo4j(tmp_path / "neo4j", password=given["NEO4J_PASSWORD"]))
        every = services(**given, KGGUARD_STORE=neo4j.url, KGGUARD_JUDGE=NAME)
        assert every["judge-gpu"]["command"] == every["judge"]["command"]
        with started(every["install"], tmp_path / "install.log") as install:
            assert install.end().code == 0, install.err.read_text()
        assert not is_healthy(every["serve"])
        running = {
            name: stack.enter_context(started(every[name], tmp_path / f"{name}.log"))
            for name in ("redis", "watch", "serve", "judge")
        }
        for name, each in running.items():
            each.until(lambda name=name: is_healthy(every[name]))
        writer = Neo4jWriter(neo4j.url, neo4j.auth)
        stack.callback(writer.driver.close)
        writer.add(*firms.settled(), *firms.disputed(2))
        url, login = f"http://127.0.0.1:{given['KGGUARD_PORT']}", f"Bearer {given['KGGUARD_TOKEN']}"
        api = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=120))
        assert api.get("/status").status_code == 401
        api.headers["Authorization"] = login
        running["judge"].until(lambda: api.get("/status").json()["judge"]["cases"] == 2)
        facts = api.get("/facts", params={"subject": "firm 100"}).json()
        assert [f["object"] for f in facts if f["status"] == "accepted"] == [firms.true_city(100)]
        assert f"kgguard_judge_calls_total {len(scripted.requests)}.0" in api.get("/metrics").text
        for name in ("judge", "serve", "watch"):
            assert running[name].end(signal.SIGTERM).code == 0

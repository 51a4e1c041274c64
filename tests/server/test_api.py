"""The HTTP API, on a real server."""

import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from kgguard import Guard
from tests.server.conftest import claim
from tests.services.commands import command, running
from tests.services.serving import served
from tests.stores.writers import SqliteWriter

RIVALS = [claim("Ana", "born", "1970", "blog"), claim("Ana", "born", 1971, "wiki")]


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


def test_facts_are_answered_as_of_a_date(client):
    homes = [("Rome", "2019"), ("Oslo", "2024")]
    claims = [claim("Ana", "livesIn", town, valid_from=start) for town, start in homes]
    done = client.post("/ingest", json={"claims": claims}).json()
    assert [each["status"] for each in done["claims"]] == ["superseded", "accepted"]
    facts = client.get("/facts", params={"subject": "Ana", "at": "2021"}).json()
    assert [(each["object"], each["valid_to"]) for each in facts] == [("Rome", "2024")]
    assert client.get("/facts", params={"subject": "Ana", "known_at": "2020"}).json() == []


def test_a_dispute_is_listed_decided_and_undone(client, guard):
    client.post("/ingest", json={"claims": RIVALS})
    rows = client.get("/disputes").json()
    assert [(each["dispute"], each["object"]) for each in rows] == [(1, "1970"), (1, "1971")]
    answer = {"subject": "Ana", "predicate": "born", "object": "1971", "label": 1}
    done = client.post("/decide", json={"answers": [answer]}).json()
    assert done["decisions"] == {"accepted": 1, "rejected": 1}
    assert client.get("/why", params={"subject": "Ana"}).json() == guard.why("Ana")
    assert client.get("/disputes").json() == []
    client.post("/undo", json={"run": done["run"]})
    assert client.get("/disputes").json() == rows
    runs = [(each["command"], each["undone"]) for each in client.get("/runs").json()]
    assert runs == [("undo", False), ("decide", True), ("ingest", False)]


def test_metrics_count_what_other_processes_do(client, guard):
    client.post("/ingest", json={"claims": RIVALS})
    with Guard(guard.keeper.store.name) as other:
        other.ingest(claim("Bo", "born", "1980"))
    SqliteWriter(guard.keeper.store.name).add(claim("Cy", "born", "1990"))
    found = metrics(client)
    assert (found["kgguard_facts", "accepted"], found["kgguard_facts", "disputed"]) == (1, 2)
    assert (found["kgguard_claims_total",], found["kgguard_waiting_events",]) == (3, 1)
    assert 0 < found["kgguard_lag_seconds",] < 120
    assert found["kgguard_http_request_seconds_count", "200", "/ingest"] == 1
    assert found["kgguard_judge_calls_total",] == 0


def test_a_store_that_is_away_is_reported_and_not_a_crash():
    with ExitStack() as stack:
        deaf = stack.enter_context(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        guard = stack.enter_context(Guard(f"bolt://127.0.0.1:{deaf.getsockname()[1]}"))
        client = stack.enter_context(served(guard))
        assert client.get("/health").status_code == 503
        assert client.get("/why", params={"subject": "Ana"}).status_code == 503
        assert metrics(client)["kgguard_store_up",] == 0


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"valid_form": "2020"}, "claims.1.valid_form: Extra inputs"),
        ({"object": None}, "claims.1.object: Input should be"),
        ({"confidence": 80}, "claims.1.confidence"),
        ({"valid_from": "last spring"}, "records:2"),
        ({"subject": " "}, "records:2: the row has no subject"),
    ],
)
def test_a_bad_claim_is_named_and_nothing_is_written(client, guard, bad, cause):
    refused = client.post("/ingest", json={"claims": [RIVALS[0], RIVALS[1] | bad]})
    assert (refused.status_code, cause in refused.json()["error"]) == (422, True), refused.text
    assert guard.runs() == []


def test_half_a_surrogate_pair_is_bad_input(client):
    body = json.dumps({"claims": [RIVALS[0] | {"evidence": "cut \ud83d"}]})
    refused = client.post("/ingest", content=body, headers={"Content-Type": "application/json"})
    assert (refused.status_code, "surrogate" in refused.text) == (422, True)


def test_a_large_removal_needs_a_yes(client):
    people = [f"person {n}" for n in range(120)]
    client.post("/ingest", json={"claims": [claim(n, "born", "1970", "blog") for n in people]})
    answers = [{"subject": n, "predicate": "born", "object": "1970", "label": 0} for n in people]
    refused = client.post("/decide", json={"answers": answers})
    assert (refused.status_code, '"yes": true' in refused.json()["error"]) == (409, True)
    assert client.post("/decide", json={"answers": answers, "yes": True}).json()["removed"] == 120


def test_a_value_that_looks_escaped_for_a_spreadsheet_is_answered_as_it_is(client, guard):
    client.post("/ingest", json={"claims": [claim("A", "motto", v) for v in ("'=1", "=1")]})
    answer = {"subject": "A", "predicate": "motto", "object": "'=1", "label": 1}
    client.post("/decide", json={"answers": [answer]})
    assert guard.facts().filter(status="accepted")["object"].to_list() == ["'=1"]


def test_the_command_serves_and_watches_until_it_is_stopped(client, guard):
    client.post("/ingest", json={"claims": RIVALS})
    store = guard.keeper.store.name
    with running("serve", "--store", store, "--port", 0, "--watch") as server:
        server.until(lambda: "http://" in server.out.read_text())
        url = re.search(r"http://127\.0\.0\.1:\d+", server.out.read_text())[0]
        SqliteWriter(store).add(claim("Cy", "born", "1990"))
        server.until(lambda: httpx.get(f"{url}/facts?subject=Cy", trust_env=False).json())
        taken = command("serve", "--store", store, "--port", url.rpartition(":")[2])
        assert (taken.code, "cannot listen" in taken.err) == (2, True)
        assert server.end(signal.SIGTERM)[::2] == (0, "")


def test_schemathesis_finds_no_server_error_and_no_answer_out_of_shape(client, tmp_path):
    homes = [claim("Ana", "livesIn", town) for town in ("Oslo", "Rome")]
    client.post("/ingest", json={"claims": RIVALS + homes})
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json"]
    options = ["--checks", checks, "--seed", "1", "--max-examples", "40", "--no-color"]
    done = subprocess.run(line + options, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Tested: 11" in done.stdout) == (0, True), done.stdout + done.stderr

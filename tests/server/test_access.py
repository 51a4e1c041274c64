"""Who may ask, and how much they may send."""

import socket

import pytest

from kgguard.server import access
from tests.server.conftest import claim
from tests.services.commands import command
from tests.services.serving import served

BODY = {"claims": [claim("Ana", "born", "1970")]}
TOKEN = "a-secret-of-this-test"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_any_address_but_loopback_needs_a_token(tmp_path, host):
    ended = command("serve", "--store", tmp_path / "a.db", "--host", host)
    assert (ended.code, "set KGGUARD_TOKEN" in ended.err) == (2, True)


def test_a_short_token_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("KGGUARD_TOKEN", "admin")
    assert "16 ASCII characters" in command("serve", "--store", tmp_path / "a.db").err


def test_with_a_token_every_route_that_knows_the_graph_needs_it(guard):
    with served(guard, TOKEN) as client:
        paths = client.get("/openapi.json").json()["paths"]
        for given in (b"", b"Bearer wrong", b"Bearer \xe9", f"Basic {TOKEN}".encode()):
            answered = {
                path
                for path, (method,) in paths.items()
                if client.request(method, path, headers={"Authorization": given}).status_code != 401
            }
            assert answered == {"/health"}
        headers = {"Authorization": f"Bearer {TOKEN}", "Host": "graphs.example"}
        assert client.post("/ingest", json=BODY, headers=headers).json()["added"] == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Content-Type": "text/plain"},
    ],
)
def test_other_sites_cannot_post(client, guard, headers):
    refused = client.post("/ingest", json=BODY, headers=headers)
    assert refused.status_code == (400 if "Content-Type" in headers else 403)
    assert "access-control-allow-origin" not in refused.headers
    assert guard.runs() == []


def test_a_name_that_was_pointed_at_this_machine_cannot_read(client):
    assert client.get("/status", headers={"Host": "rebound.example"}).status_code == 403
    assert client.get("/status", headers={"Host": "[::1]:8000"}).status_code == 200


def test_a_large_body_is_refused_before_it_is_sent(client):
    head = f"POST /ingest HTTP/1.1\r\nHost: localhost\r\nContent-Length: {1 << 40}\r\n\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_with_no_stated_length_is_counted(client, monkeypatch):
    monkeypatch.setattr(access, "LARGEST_BODY", 1000)
    headers = {"Content-Type": "application/json"}
    assert (
        client.post("/ingest", content=iter([b" " * 600] * 2), headers=headers).status_code == 413
    )

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.judge.scripted import Scripted

pytest.register_assert_rewrite("tests.cases")

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """One for the whole run, so that each exam is sat once. No test reaches a hosted API."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGGUARD_CACHE", str(shared / "cache"))
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "KGGUARD_BROKER", "KGGUARD_TOKEN"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    """The server of the judge `openai:scripted`, which has an empty cache."""
    with Scripted() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("KGGUARD_CACHE", str(tmp_path / "cache"))
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "these tests need Chromium; `make test` installs it"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()

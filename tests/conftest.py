import os

import pytest

pytest.register_assert_rewrite("tests.cases")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """One for the whole run, so that the model sits each exam once. No test reaches a hosted API."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGGUARD_CACHE", str(shared / "cache"))
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "KGGUARD_BROKER"):
            patch.delenv(name, raising=False)
        yield

import os
from collections import defaultdict
from zlib import crc32

import pytest

from kgguard import Guard
from tests.services.install import SERVICES, exclusive
from tests.stores.sparql_writer import SparqlWriter
from tests.stores.writers import Neo4jWriter, SqliteWriter

SERVERS = ("neo4j", "fuseki", "oxigraph")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each server's tests go to one worker, and those of several servers to Neo4j's.

    A test that runs on both SPARQL servers is `thorough` on one of them, drawn by its name. A case
    is so on all servers but one.
    """
    twins = defaultdict(list)
    for item in items:
        params = item.callspec.params.values() if hasattr(item, "callspec") else ()
        used = [*item.fixturenames, *(each for each in params if isinstance(each, str))]
        used += ["neo4j"] * ("_neo4j_server" in used)
        if server := next((name for name in SERVERS if name in used), None):
            item.add_marker(pytest.mark.xdist_group(server))
            if server != "neo4j" or item.path.name == "test_cases.py":
                twins[item.nodeid.replace(server, "")].append(item)
    for name, own in twins.items():
        own.pop(crc32(name.encode()) % len(own))
        for item in own:
            item.add_marker(pytest.mark.thorough)


@pytest.fixture(scope="session")
def _neo4j_server():
    url = os.environ.get("KGGUARD_TEST_NEO4J")
    if not url:
        pytest.fail("KGGUARD_TEST_NEO4J is not set; run make test, or source .services/env")
    writer = Neo4jWriter(url)
    yield writer
    writer.driver.close()


@pytest.fixture
def neo4j(_neo4j_server):
    """A writer to the shared server, emptied, with the indexes and any trigger installed."""
    _neo4j_server.reset()
    with Guard(_neo4j_server.address) as guard:
        guard.install()
    return _neo4j_server


@pytest.fixture
def sqlite(tmp_path):
    writer = SqliteWriter(tmp_path / "kgguard.db")
    writer.reset()
    return writer


def _endpoint(variable):
    url = os.environ.get(variable)
    if not url:
        pytest.fail(f"{variable} is not set; run make test, or source .services/env")
    with exclusive(SERVICES / variable):  # another worker may want it for a test of several
        writer = SparqlWriter(url)
        writer.reset()
        yield writer


@pytest.fixture
def fuseki():
    yield from _endpoint("KGGUARD_TEST_FUSEKI")


@pytest.fixture
def oxigraph():
    yield from _endpoint("KGGUARD_TEST_OXIGRAPH")


@pytest.fixture(params=["fuseki", "oxigraph"])
def endpoint(request):
    """Another client of each SPARQL server in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite", "neo4j", "fuseki", "oxigraph"])
def any_writer(request):
    """As `writer`, with the stores whose graphs carry no marks."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite", "neo4j"])
def writer(request):
    """Another client of each store in turn. `writer.address` is the store."""
    return request.getfixturevalue(request.param)

"""`install`, `uninstall` and `doctor`, through the command line."""

import json

import pytest

from tests.services import neo4j as service
from tests.services.commands import command
from tests.stores.test_watch import born, conflicts, needs_trigger, once, resolved
from tests.stores.writers import Neo4jWriter, SqliteWriter, triples

RULES = """
predicates.bornIn.values = "one"
sources = {registry.trust = 0.999, rumour.trust = 0.55}
"""


@pytest.fixture
def config(tmp_path):
    file = tmp_path / "kgguard.toml"
    file.write_text(RULES)
    return file


def succeed(name, writer, *options):
    code, out, err = command(name, "--store", writer.address, *options)
    assert (code, err) == (0, "")
    return out


def amiss(writer, *options):
    """What `doctor` finds missing, with each remedy. The tests' Neo4j may have no APOC."""
    code, out, _ = command("doctor", "--json", "--store", writer.address, *options)
    found = {each["text"]: each["remedy"] for each in json.loads(out) if not each["ok"]}
    assert code == bool(found)
    return {text: mend for text, mend in found.items() if "APOC" not in text}


def schema(writer):
    if isinstance(writer, SqliteWriter):
        return writer.sql("SELECT name, sql FROM sqlite_master ORDER BY name")
    return [
        row
        for kind in ("INDEXES", "CONSTRAINTS")
        for row in writer.cypher(f"SHOW {kind} YIELD id, name, createStatement ORDER BY name")
    ]


def test_install_is_safe_to_repeat(writer, config):
    writer.add(*conflicts("Ana"))
    graph = writer.graph()
    said = succeed("install", writer, "--config", config)
    assert f"kgguard watch --store {writer.address}\n" in said
    before = schema(writer), writer.ledger()
    assert succeed("install", writer, "--config", config) == said
    assert succeed("install", writer) == said
    assert (schema(writer), writer.ledger()) == before
    assert writer.graph() == graph


def test_uninstall_leaves_the_data_and_the_users_own_schema(writer, config):
    succeed("uninstall", writer)
    if isinstance(writer, SqliteWriter):
        run, own = writer.sql, {"INDEX kgguard_mine": "ON graph (object)"}
        own["TRIGGER mine"] = "AFTER INSERT ON graph BEGIN SELECT 1; END"
    else:
        run, own = writer.cypher, {"INDEX kgguard_mine": "FOR (n:Entity) ON (n.kgguard_id)"}
        own["CONSTRAINT mine"] = "FOR (n:Entity) REQUIRE n.id IS UNIQUE"
    try:
        for name, definition in own.items():
            run(f"CREATE {name} {definition}")
        before = schema(writer)
        writer.add(*conflicts("Ana"))
        succeed("install", writer, "--config", config)
        assert once(writer).code == 0
        writer.add(born("Bo", "Oslo"))
        data = writer.graph(), writer.ledger()
        for _ in range(2):
            succeed("uninstall", writer)
            assert schema(writer) == before
            assert (writer.graph(), writer.ledger()) == data
        writer.add(born("Cy", "Oslo"))
        assert not any("outbox" in text for text in amiss(writer))
        assert "rejected" in command("why", "Ana", "--store", writer.address).out
    finally:
        for name in own:
            run(f"DROP {name}")
        succeed("install", writer)


def test_doctor_says_what_is_missing_and_its_remedies_work(writer, config, tmp_path):
    succeed("uninstall", writer)
    before = schema(writer), writer.ledger()
    found = amiss(writer)
    assert (schema(writer), writer.ledger()) == before
    assert found.pop("no rules are pinned") == "run kgguard install --config FILE"
    assert set(found.values()) == {"run kgguard install"}
    succeed("install", writer, "--config", config)
    assert amiss(writer) == {}
    writer.add(born("Ana", "Oslo"))
    if service.APOC_AVAILABLE:
        assert amiss(writer)["events in the outbox: 1"] == "run kgguard watch"
    assert once(writer).code == 0
    assert amiss(writer, "--config", config) == {}
    other = tmp_path / "other.toml"
    other.write_text('predicates.livesIn.values = "one"')
    [remedy] = amiss(writer, "--config", other).values()
    assert "kgguard apply" in remedy
    assert command("install", "--store", writer.address, "--config", other).code == 2


@needs_trigger
@pytest.mark.parametrize(
    ("change", "state"),
    [
        ("stop('neo4j', 'kgguard')", "missing"),
        ("install('neo4j', 'kgguard', 'RETURN 1', {phase: 'before'})", "out of date"),
    ],
)
def test_install_mends_a_trigger_that_was_changed(neo4j, config, change, state):
    succeed("install", neo4j, "--config", config)
    neo4j.driver.execute_query(f"CALL apoc.trigger.{change}", database_="system")
    found = next(filter(None, (amiss(neo4j) for _ in range(2000))))  # APOC takes a moment
    assert found == {f"the trigger is {state}": "run kgguard install"}
    succeed("install", neo4j)
    assert amiss(neo4j) == {}


@pytest.mark.parametrize(
    "apoc",
    [False, pytest.param(True, marks=[needs_trigger, pytest.mark.thorough])],
    ids=["no APOC", "triggers disabled"],
)
def test_a_server_with_no_triggers_is_scanned(apoc, config, tmp_path, monkeypatch):
    monkeypatch.setitem(service.APOC_SETTINGS, "apoc.trigger.enabled", "false")
    with service.Neo4j(tmp_path / "server", apoc=apoc) as server:
        writer = Neo4jWriter(server.url)
        with writer.driver:
            assert "watch scans" in succeed("install", writer, "--config", config)
            writer.add(*conflicts("Ana"))
            assert once(writer).code == 0
            assert triples(writer) == resolved("Ana")
            code, out, _ = command("doctor", "--store", server.url)
            [line] = [line for line in out.splitlines() if not line.startswith("ok")]
            assert code == 1
            assert "apoc.trigger.enabled=true" in line
            succeed("uninstall", writer)


@pytest.mark.parametrize("name", ["doctor", "uninstall", "watch"])
def test_a_missing_file_is_not_made(name, tmp_path):
    code, _, err = command(name, "--store", tmp_path / "typo.db")
    assert code == 2
    assert "no such store" in err
    assert not list(tmp_path.iterdir())

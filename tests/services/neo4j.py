"""Neo4j Community from Maven Central, with Bolt as its only listener."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, ClientError, DriverError, TransientError

from tests.services import jvm
from tests.services.daemon import HOST
from tests.services.errors import ServiceError
from tests.services.install import SERVICES
from tests.services.server import Server

VERSION = os.environ.get("KGGUARD_NEO4J_VERSION") or "5.26.30"
# APOC must be of Neo4j's own minor release. None was found on Maven Central for 2025 or later.
APOC_VERSION = "5.26.5" if VERSION.startswith("5.26.") else None
APOC_AVAILABLE = APOC_VERSION is not None

USER = "neo4j"
INITIAL_PASSWORD = "neo4j"

SETTINGS = {
    # A release would otherwise refuse the settings that only other releases have.
    "server.config.strict_validation.enabled": "false",
    "server.default_listen_address": HOST,
    "server.bolt.enabled": "true",
    "server.http.enabled": "false",
    "server.https.enabled": "false",
    "server.bolt.telemetry.enabled": "false",
    "client.allow_telemetry": "false",
    "dbms.usage_report.enabled": "false",
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    # Saves ten seconds on every stop. The setting has one name in 5.26 and another in 2026.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    "dbms.security.auth_minimum_password_length": "1",
    "dbms.security.procedures.unrestricted": "apoc.*",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
}
APOC_SETTINGS = {"apoc.trigger.enabled": "true", "apoc.trigger.refresh": "200"}

OPENS = [f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.io", "java.nio", "sun.nio.ch")]


class Neo4j(Server):
    """With a password, authentication is on and the user is `neo4j`. A `tuned` server has the
    memory and the compiler for benchmarks."""

    def __init__(
        self,
        folder: Path,
        *,
        apoc: bool = APOC_AVAILABLE,
        password: str | None = None,
        shared: bool = False,
        tuned: bool = False,
    ) -> None:
        if apoc and not APOC_AVAILABLE:
            raise ServiceError(f"There is no APOC for Neo4j {VERSION}.")
        if password in ("", INITIAL_PASSWORD):
            raise ServiceError(f"Neo4j does not accept the password {password!r}.")
        super().__init__(folder, shared=shared)
        self.apoc, self.tuned = apoc, tuned
        self.auth = None if password is None else (USER, password)

    @property
    def url(self) -> str:
        return f"bolt://{HOST}:{self.daemon.port}"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        java = jvm.java()
        jars = [_server_jars()]
        settings = SETTINGS | {
            "server.bolt.listen_address": f"{HOST}:{self.daemon.port}",
            "server.memory.pagecache.size": "2g" if self.tuned else "64m",
            "dbms.security.auth_enabled": "true" if self.auth else "false",
        }
        if not self.tuned:  # tests empty the graph so often that half the time would go on plans
            settings["dbms.cypher.min_replan_interval"] = "1h"
        if self.apoc:
            jars.append(_apoc_jars())
            settings["server.directories.plugins"] = str(jars[-1])
        conf = self.folder / "conf"
        _write(conf / "neo4j.conf", settings)
        _write(conf / "apoc.conf", APOC_SETTINGS)
        command = [
            java,
            *(["-Xmx2g", "-XX:+UseG1GC"] if self.tuned else jvm.QUICK),
            *OPENS,
            f"--class-path={os.pathsep.join(str(folder / '*') for folder in jars)}",
            _main_class(jars[0]),
            f"--home-dir={self.folder}",
            f"--config-dir={conf}",
            "--console-mode",
        ]
        # APOC finds apoc.conf by this variable.
        return command, {"NEO4J_CONF": str(conf)}

    def ready(self) -> bool:
        try:
            self._log_in()
        except (DriverError, TransientError):
            return False
        except ClientError as error:
            raise ServiceError(f"Neo4j at {self.url} refused a client: {error}") from error
        return True

    def _log_in(self) -> None:
        """Run a query, first replacing the initial password if the server still has it."""
        try:
            self._run(self.auth, "neo4j", "RETURN 1")
        except AuthError:
            if not self.auth:
                raise
            change = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
            initial = (USER, INITIAL_PASSWORD)
            self._run(initial, "system", change, old=INITIAL_PASSWORD, new=self.auth[1])
            self._run(self.auth, "neo4j", "RETURN 1")

    def _run(self, auth: tuple[str, str] | None, database: str, query: str, **values: str) -> None:
        with (
            GraphDatabase.driver(self.url, auth=auth) as driver,
            driver.session(database=database) as session,
        ):
            session.run(query, dict(values)).consume()


def _server_jars() -> Path:
    folder = SERVICES / "jars" / f"neo4j-{VERSION}"
    return jvm.jar_with_dependencies(f"org.neo4j:neo4j:{VERSION}", folder)


def _apoc_jars() -> Path:
    folder = SERVICES / "jars" / f"apoc-{APOC_VERSION}"
    return jvm.jar(f"org.neo4j.procedure:apoc-core:{APOC_VERSION}:jar:core", folder)


def _main_class(jars: Path) -> str:
    """The entry point, which was renamed between 5.26 and 2026.08."""
    with zipfile.ZipFile(jars / f"neo4j-{VERSION}.jar") as jar:
        renamed = "org/neo4j/server/Neo4jCommunity.class" in jar.namelist()
    return "org.neo4j.server." + ("Neo4jCommunity" if renamed else "CommunityEntryPoint")


def _write(file: Path, settings: Mapping[str, str]) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

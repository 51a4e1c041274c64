"""Apache Jena from Maven Central: Fuseki with one dataset in memory, and the SHACL command."""

import os
from pathlib import Path

from tests.services import jvm
from tests.services.daemon import HOST
from tests.services.install import SERVICES
from tests.services.sparql import SparqlServer

VERSION = "5.6.0"
LOG4J_VERSION = "2.25.2"  # Jena's commands need Log4j, and declare it as optional

USER = "kgguard"

# Room for the benchmarks, whose datasets are held in memory.
TUNED_JVM = ["-Xmx6g", "-XX:+UseG1GC"]

CONFIG = """\
PREFIX fuseki: <http://jena.apache.org/fuseki#>
PREFIX ja: <http://jena.hpl.hp.com/2005/11/Assembler#>

[] a fuseki:Service ;
   fuseki:name "ds" ;
   fuseki:dataset [ a ja:MemoryDataset ] ;
   fuseki:endpoint
       [ fuseki:operation fuseki:query ] ,
       [ fuseki:operation fuseki:update ] ,
       [ fuseki:operation fuseki:gsp-rw ] ,
       [ fuseki:operation fuseki:query ; fuseki:name "query" ] ,
       [ fuseki:operation fuseki:query ; fuseki:name "sparql" ] ,
       [ fuseki:operation fuseki:update ; fuseki:name "update" ] ,
       [ fuseki:operation fuseki:gsp-rw ; fuseki:name "data" ] ,
       [ fuseki:operation fuseki:shacl ; fuseki:name "shacl" ] .
"""
# Fuseki reads this from its folder. By default it logs the text of every query.
LOGGING = """\
appender.console.type = Console
appender.console.name = console
rootLogger.level = WARN
rootLogger.appenderRef.console.ref = console
"""


class Fuseki(SparqlServer):
    """Its data is lost when it stops. With a password, it needs HTTP basic authentication."""

    def __init__(
        self,
        folder: Path,
        *,
        password: str | None = None,
        timeout_ms: int | None = None,
        shared: bool = False,
        tuned: bool = False,
    ) -> None:
        """`timeout_ms` is how long a query may run. A `tuned` server is for benchmarks."""
        super().__init__(folder, shared=shared)
        self.auth = None if password is None else (USER, password)
        self.timeout_ms, self.tuned = timeout_ms, tuned

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.daemon.port}/ds"

    @property
    def update_url(self) -> str:
        return f"{self.url}/update"

    @property
    def shacl_url(self) -> str:
        """Validates the graph named by `?graph=default` against the shapes that are posted."""
        return f"{self.url}/shacl"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        config = self.folder / "config.ttl"
        config.write_text(CONFIG)
        (self.folder / "log4j2.properties").write_text(LOGGING)
        options = ["--localhost", f"--port={self.daemon.port}", f"--config={config}"]
        if self.timeout_ms is not None:
            options.append(f"--timeout={self.timeout_ms}")
        if self.auth:
            passwords = self.folder / "passwords"
            passwords.write_text("{}: {}\n".format(*self.auth))
            options += ["--auth=basic", f"--passwd={passwords}"]
        main = "org.apache.jena.fuseki.main.cmds.FusekiMainCmd"
        return [*_command(main, TUNED_JVM if self.tuned else jvm.QUICK), *options], {}


def shacl_command() -> list[str]:
    """Jena's `shacl`. It goes on as in `validate --shapes shapes.ttl --data data.nt`."""
    return _command("shacl.shacl", TUNED_JVM)


def _command(main_class: str, jvm_options: list[str]) -> list[str]:
    artifacts = {
        f"jena-fuseki-main-{VERSION}": f"org.apache.jena:jena-fuseki-main:{VERSION}",
        f"log4j-{LOG4J_VERSION}": f"org.apache.logging.log4j:log4j-slf4j2-impl:{LOG4J_VERSION}",
    }
    jars = (jvm.jar_with_dependencies(a, SERVICES / "jars" / name) for name, a in artifacts.items())
    path = os.pathsep.join(str(folder / "*") for folder in jars)
    return [jvm.java(), *jvm_options, f"--class-path={path}", main_class]

"""Find Java, and fetch jars with Maven."""

import os
import shutil
import tempfile
from pathlib import Path

from tests.services.errors import ServiceError
from tests.services.install import SERVICES, exclusive, once, program, run

PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:2.8"
# Gives up peak speed, which a test never reaches, for a quick start and less compiling.
QUICK = [
    "-Xms512m",
    "-Xmx1g",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=240m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
]
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>kgguard</groupId><artifactId>services</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
  </dependency></dependencies>
</project>
"""


def java() -> str:
    """The `java` of JAVA_HOME if that is set, and otherwise the one on PATH."""
    home = os.environ.get("JAVA_HOME")
    if not home:
        return program("java", "default-jre-headless")
    if path := shutil.which(Path(home, "bin", "java")):
        return str(path)
    raise ServiceError(f"JAVA_HOME is {home}, which has no bin/java.")


def jar(artifact: str, folder: Path) -> Path:
    """A folder that holds the jar `group:name:version:jar:classifier` alone."""
    return once(folder, lambda target: _maven("copy", target, f"-Dartifact={artifact}"))


def jar_with_dependencies(artifact: str, folder: Path) -> Path:
    """A folder that holds the jar `group:name:version` and all that it needs to run."""

    def fill(target: Path) -> None:
        with tempfile.TemporaryDirectory() as project:
            pom = Path(project, "pom.xml")
            pom.write_text(POM.format(*artifact.split(":")))
            _maven("copy-dependencies", target, f"--file={pom}", "-DincludeScope=runtime")

    return once(folder, fill)


def _maven(goal: str, target: Path, *options: str) -> None:
    mvn = program("mvn", "maven")
    line = "--batch-mode", "--quiet", f"{PLUGIN}:{goal}", f"-DoutputDirectory={target}", *options
    with exclusive(SERVICES / "maven"):  # two at once can spoil its local repository
        run(mvn, *line)

"""Every Cypher query that kgguard runs, one a file. Each also runs as it is in Neo4j Browser.

Values are parameters. Cypher uses no index for a label or a key that is a parameter, so a file
puts a stand-in between backticks, and `query` replaces it with a quoted name.
"""

import re
from functools import cache
from importlib.resources import files

_STAND_IN = re.compile(r"(:?)`(\w+)`")


@cache
def _text(name: str) -> str:
    text = files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    return re.sub(r"(?m)^ *//.*\n", "", text).strip()


def quoted(name: str) -> str:
    """A name that stays one name. Cypher reads `\\u0060` as a backtick even between backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def query(name: str, /, **names: str) -> str:
    """The query in a file, such as `graph/edges`. An empty label matches every node."""

    def filled(found: re.Match[str]) -> str:
        return found[1] + quoted(names[found[2]]) if names[found[2]] else ""

    return _STAND_IN.sub(filled, _text(name)) if names else _text(name)

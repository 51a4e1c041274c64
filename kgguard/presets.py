"""`[graph] preset`: how the graphs that LLM extractors write are read."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "langchain": {"key": ["id"], "ignore": ["MENTIONS"]},
    "neo4j-graphrag": {"key": ["name"], "ignore": ["FROM_CHUNK", "FROM_DOCUMENT", "NEXT_CHUNK"]},
    # Its uuid would do as a key, but a date or a number is known only by its node's name.
    "graphiti": {
        "key": ["name"],
        "predicate": "name",
        "source": "episodes",
        "valid_from": "valid_at",
        "valid_to": "invalid_at",
        "evidence": "fact",
        "ignore": ["HAS_EPISODE", "HAS_MEMBER", "MENTIONS", "NEXT_EPISODE"],
    },
}
"""Each is a `[graph]` table, whose keys the user's own replace."""

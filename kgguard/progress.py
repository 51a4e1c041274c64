"""How long operations say what they are doing."""

from collections.abc import Callable

Progress = Callable[[str], object]
"""Called with the name of each stage as it starts."""


def silent(stage: str) -> None:
    """Report nothing."""

"""What the judge needs from a language model."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

from kgguard.errors import ConfigError
from kgguard.judge.tuning import Tuning

DESCRIPTION_TOKENS = 96
"""The longest free text that is asked for."""


class Prompt(NamedTuple):
    instruction: str  # it holds no text of the graph's
    text: str
    choices: tuple[str, ...] = ()  # the replies that count; with none, free text is wanted


class Reply(NamedTuple):
    chances: tuple[float, ...] | None  # of the choices; None if it named none of them clearly
    tokens: int  # sent and received
    text: str = ""  # only where free text was wanted


class Backend(Protocol):
    identity: str  # it differs wherever the replies may
    tuning: Tuning  # the empty one, unless it has an adapter

    def size(self, prompt: Prompt) -> int:
        """The tokens that it would take, or a generous estimate. Nothing is sent."""

    def ask(self, prompts: Sequence[Prompt]) -> Iterator[tuple[Prompt, Reply]]:
        """Replies as they come. A `JudgeUnreachableError` follows those that did come."""


_MODULES = {"hf": ("local", "hf"), "openai": ("remote", "openai")}


def open_backend(name: str) -> Backend:
    """From `hf:MODEL` or `openai:MODEL`. Weights are loaded when they are first needed."""
    kind, _, model = name.partition(":")
    if kind not in _MODULES or not model.strip():
        raise ConfigError(f"{name!r} is no judge; use hf:MODEL or openai:MODEL")
    module, extra = _MODULES[kind]
    try:
        backend: Backend = import_module(f"kgguard.judge.backends.{module}").connect(model)
    except ImportError as error:
        raise ConfigError(f"{kind} needs an extra: pip install 'kgguard[{extra}]'") from error
    return backend

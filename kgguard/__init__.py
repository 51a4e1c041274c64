"""Find the contradictions in a knowledge graph, resolve them, and explain each decision."""

from importlib import import_module
from typing import TYPE_CHECKING

from kgguard.errors import (
    ConfigError,
    InputError,
    KgguardError,
    StoreError,
    TooManyRemovalsError,
    UnreachableError,
)

if TYPE_CHECKING:
    from kgguard.audits.check import Check, check
    from kgguard.audits.explain import Explanation
    from kgguard.audits.learn import learn
    from kgguard.audits.learned import Learned, score
    from kgguard.audits.result import Audit
    from kgguard.audits.run import audit, preview
    from kgguard.audits.tune import tune
    from kgguard.guard.guard import Guard
    from kgguard.guard.ingest import Ingested
    from kgguard.guard.runs import Outcome
    from kgguard.judge.judge import Judge
    from kgguard.mining.result import MinedRules
    from kgguard.mining.run import mine_rules

__all__ = [
    "Audit",
    "Check",
    "ConfigError",
    "Explanation",
    "Guard",
    "Ingested",
    "InputError",
    "Judge",
    "KgguardError",
    "Learned",
    "MinedRules",
    "Outcome",
    "StoreError",
    "TooManyRemovalsError",
    "UnreachableError",
    "audit",
    "check",
    "learn",
    "mine_rules",
    "preview",
    "score",
    "tune",
]

# Imported on first use, so that `kgguard --help` does not wait for Polars.
_HOMES = {
    "Audit": "audits.result",
    "Check": "audits.check",
    "Explanation": "audits.explain",
    "Guard": "guard.guard",
    "Ingested": "guard.ingest",
    "Judge": "judge.judge",
    "MinedRules": "mining.result",
    "Learned": "audits.learned",
    "learn": "audits.learn",
    "score": "audits.learned",
    "Outcome": "guard.runs",
    "audit": "audits.run",
    "preview": "audits.run",
    "tune": "audits.tune",
    "check": "audits.check",
    "mine_rules": "mining.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kgguard' has no attribute {name!r}")
    return getattr(import_module(f"kgguard.{_HOMES[name]}"), name)

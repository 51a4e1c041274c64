"""The model: everything that kgguard learned from a graph."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kgguard.evidence.transe import TransE


@dataclass(frozen=True)
class Model:
    """The empty model leaves only declared trust and stated confidence."""

    trust: Mapping[str, float] = field(default_factory=dict)
    completeness: Mapping[str, float] = field(default_factory=dict)
    transe: TransE | None = None

    @cached_property
    def version(self) -> str:
        """A digest: the same model has the same version."""
        digest = hashlib.sha256(
            json.dumps([self.trust, self.completeness], sort_keys=True).encode()
        )
        if self.transe:
            digest.update(self.transe.vectors.tobytes())
        return digest.hexdigest()[:12]

"""Trains on given drills, as `tune` does on those that it makes."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from kgguard.judge.backends import lora
from kgguard.judge.backends.local import Local
from kgguard.judge.drills import Drill, in_steps


def trained(model: str, drills: Sequence[Drill]) -> Local:
    backend = Local(model)
    with TemporaryDirectory() as folder:
        lora.train(backend, in_steps(drills), Path(folder, "checkpoint"), lambda *_: None)
    return backend

"""A model that the user trained, from the folder that PyKEEN's `save_to_directory` wrote."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import torch

from kgguard.errors import ConfigError
from kgguard.evidence.arrays import Ints
from kgguard.evidence.embeddings.pykeen_training import Model, why_unusable
from kgguard.evidence.network import Numbers
from kgguard.names import spoken

_MODEL = "trained_model.pkl"
_TABLES = [
    f"training_triples/{name}.tsv.gz"
    for name in ("entity_to_id", "relation_to_id", "numeric_triples")
]


@dataclass(frozen=True)
class Folder:
    path: Path
    model: Model
    entities: dict[str, int]  # its own numbers, by label
    relations: dict[str, int]
    triples: Numbers  # that it was trained on, in those numbers


def read_folder(path: Path) -> Folder:
    """This runs the folder's pickle, and so whatever code its maker put there."""
    for name in (_MODEL, *_TABLES):
        if not (path / name).is_file():
            raise ConfigError(
                f"{path} has no {name}; write the folder with PyKEEN's save_to_directory, "
                "from a model that was trained on labelled triples"
            )
    try:
        # PyKEEN's own reader would take the label 007 for a number, and NA for none.
        entities, relations, triples = (
            pl.read_csv(path / name, separator="\t", infer_schema=False) for name in _TABLES
        )
        numbers = [
            dict(zip(each["label"].fill_null(""), each["id"].cast(pl.Int64), strict=True))
            for each in (entities, relations)
        ]
        trained = triples.cast(pl.Int32).to_numpy()
        model = torch.load(path / _MODEL, map_location="cpu", weights_only=False)
    except Exception as error:  # a pickle can raise anything
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ConfigError(f"cannot read the PyKEEN model in {path}: {cause}") from error
    if reason := why_unusable(type(model)):
        raise ConfigError(f"the {type(model).__name__} in {path} {reason}")
    if (len(entities), len(relations)) != (model.num_entities, model.num_real_relations):
        raise ConfigError(f"the training triples in {path} are not those of its model")
    return Folder(path, model, numbers[0], numbers[1], trained)


def matched(names: pl.Series, labels: pl.Series, theirs: dict[str, int]) -> Ints:
    """The folder's number for each name, or -1. No number is given twice.

    A name that it lacks is matched by its local part, and then by its label, where that leaves
    only one candidate on each side.
    """
    found = np.array([theirs.get(name, -1) for name in names], np.int64)
    for ours in (names, labels.fill_null("")):
        taken, rows = set(found.tolist()), np.flatnonzero(found < 0)
        left = _by_sole_key({n: label for label, n in theirs.items() if n not in taken})
        wanted = _by_sole_key(dict(zip(rows.tolist(), ours.gather(rows), strict=True)))
        for key in wanted.keys() & left.keys() - {""}:
            found[wanted[key]] = left[key]
    return found


def _by_sole_key(names: dict[int, str]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for number, name in names.items():
        key = spoken(name)
        numbers[key] = -1 if key in numbers else number
    return {key: number for key, number in numbers.items() if number >= 0}

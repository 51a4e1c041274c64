"""Any PyKEEN model (Ali et al., 2021) as an embedding: trained here, or by the user.

What is kept is its finished vectors, in the order of the network's names, and its interaction. So a
saved one has no pickle, and nothing of the user's entities that the network lacks.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

from kgguard.errors import ConfigError
from kgguard.evidence.arrays import Flags, Floats, Ints, look_up
from kgguard.evidence.context.calibration import FEWEST_FACTS
from kgguard.evidence.context.corruptions import codes
from kgguard.evidence.embeddings.protocol import Saved, Trainer
from kgguard.evidence.embeddings.pykeen_folder import Folder, matched, read_folder
from kgguard.evidence.embeddings.pykeen_layers import described, rebuilt, widened
from kgguard.evidence.embeddings.pykeen_library import modules
from kgguard.evidence.embeddings.pykeen_training import Model, is_registered, model_class, trained
from kgguard.evidence.embeddings.usage import Usage, chunks
from kgguard.evidence.network import Edges, Network, Numbers

_FEWEST_MATCHED = 0.05  # of the network's edges; with fewer it is a model of another graph
_CHUNK = 512  # edges scored at once; some models have a matrix for each
_PROBES = 32


@dataclass(frozen=True)
class PyKeen:
    stored: Saved
    usage: Usage
    interaction: modules.Interaction[Any, Any, Any]

    def scores(self, edges: Edges) -> Floats:
        """The model's own. NaN also for an edge that the user trained it on."""
        scores = np.full(len(edges), np.nan)
        for rows in chunks(self.can_score(edges.triples), _CHUNK):
            scores[rows] = self._scores(edges.triples[rows])
        return scores

    def can_score(self, triples: Numbers) -> Flags:
        """Whether it knows each one's names, and the user did not train it on that one."""
        known = self.usage.knows(triples)
        known[known] = look_up(self._seen, codes(triples[known], *map(len, self.usage))) < 0
        return known

    def saved(self) -> Saved:
        return self.stored

    @cached_property
    def _seen(self) -> Ints:
        return np.sort(codes(np.asarray(self.stored.arrays["triples"]), *map(len, self.usage)))

    def _scores(self, triples: Numbers) -> Floats:
        """Rounded from double precision, which drops what a batch's size can change."""
        function, arrays = self.interaction, self.stored.arrays
        tables = (
            [f"entity_{each}" for each in function.head_indices],
            [f"relation_{each}" for each in range(self.stored.settings["relations"])],
            [f"entity_{each}" for each in function.tail_indices],
        )
        parts = (
            tuple(widened(arrays[name][numbers]) for name in names)
            for names, numbers in zip(tables, triples.T, strict=True)
        )
        scores = function.score_hrt(*(each[0] if len(each) == 1 else each for each in parts))
        return scores.reshape(len(triples)).float().double().numpy()


def trainer(name: str) -> Trainer:
    """`name` is a model in PyKEEN's registry, or else a folder that `save_to_directory` wrote.

    A folder's pickle is loaded, and can run any code. A model's name is never taken for a folder:
    write `./TransE` for one that has such a name. The edges that a folder's model was trained on
    score NaN, so its trainer raises ConfigError if the network has too few others to calibrate on.
    """
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if path.is_dir() and not is_registered(name):
        return partial(_adopt, read_folder(path))
    return partial(_train, model_class(name))


def load(saved: Saved) -> PyKeen:
    """It raises KeyError or ValueError for what it does not know, and never imports it."""
    arrays = {name: np.asarray(each) for name, each in saved.arrays.items()}
    interaction = rebuilt(saved.settings["interaction"], arrays, "interaction.")
    if not isinstance(interaction, modules.Interaction):
        raise ValueError("a PyKEEN model needs an interaction")
    usage = Usage._make(arrays[name] for name in Usage._fields)
    embedding = PyKeen(saved._replace(arrays=arrays), usage, interaction)
    try:
        if all(map(len, usage)):
            embedding._scores(np.zeros((1, 3), np.int32))
    except (AttributeError, IndexError, RuntimeError) as error:
        raise ValueError("this release of PyKEEN cannot score with the saved model") from error
    return embedding


def _train(kind: type[Model], network: Network) -> PyKeen:
    triples, shape = network.edges.triples, (len(network.entities), len(network.predicates))
    usage = Usage.of(triples, *shape)
    entities, predicates = (np.where(known, np.cumsum(known) - 1, -1) for known in usage)
    if not len(triples):
        raise ConfigError("PyKEEN has no edges to learn from")
    own = _renumbered(triples, entities, predicates)
    model = trained(kind, own, *(int(known.sum()) for known in usage))
    return _frozen(model, entities, predicates, triples[:0])


def _adopt(folder: Folder, network: Network) -> PyKeen:
    used = Usage.of(folder.triples, len(folder.entities), len(folder.relations))
    found = (
        matched(network.entities, network.labels, folder.entities),
        matched(network.predicates, network.predicates, folder.relations),
    )
    # A name that PyKEEN met only in a test split has a vector that it never trained.
    entities, predicates = (
        np.where(np.append(known, False)[numbers], numbers, -1)
        for numbers, known in zip(found, used, strict=True)
    )
    triples = network.edges.triples
    count = int(Usage(entities >= 0, predicates >= 0).knows(triples).sum())
    if count <= _FEWEST_MATCHED * len(triples):
        raise ConfigError(
            f"the model in {folder.path} knows the names in only {count} of {len(triples)} edges: "
            f"it has {_examples(folder.entities, folder.relations)}, "
            f"and the graph has {_examples(network.entities, network.predicates)}"
        )
    back = (_inverse(*each) for each in zip((entities, predicates), map(len, used), strict=True))
    seen = _renumbered(folder.triples, *back)
    embedding = _frozen(folder.model, entities, predicates, seen[(seen >= 0).all(axis=1)])
    if (fresh := int(embedding.can_score(triples).sum())) < FEWEST_FACTS:
        raise ConfigError(
            f"the model in {folder.path} was trained on all but {fresh} of the edges that it "
            f"knows, and calibrating it takes {FEWEST_FACTS} others; learn from a graph that has "
            "its validation triples too, or name a model for kgguard to train"
        )
    return embedding


def _frozen(model: Model, entities: Ints, predicates: Ints, seen: Numbers) -> PyKeen:
    """From the model's number for each name, or -1. It checks that no score has changed."""
    model.eval()
    arrays: dict[str, NDArray[Any]] = {"triples": seen}
    arrays |= Usage(entities >= 0, predicates >= 0)._asdict()
    for key, weight in model.interaction.state_dict().items():
        arrays[f"interaction.{key}"] = weight.numpy()
    relations = predicates * (1 + model.use_inverse_triples)
    for part, numbers, tables in (
        ("entity", entities, model.entity_representations),
        ("relation", relations, model.relation_representations),
    ):
        for place, table in enumerate(tables):
            with torch.no_grad():
                vectors = table(indices=torch.tensor(numbers.clip(0))).numpy().copy()
            vectors[numbers < 0] = 0
            arrays[f"{part}_{place}"] = vectors
    settings = {
        "model": type(model).__name__,
        "relations": len(model.relation_representations),
        "interaction": described(model.interaction),
    }
    random, names = np.random.default_rng(0), (entities, predicates, entities)
    probes = np.column_stack([random.choice(np.flatnonzero(n >= 0), _PROBES) for n in names])
    with torch.no_grad():
        own = model.score_hrt(torch.tensor(_renumbered(probes, entities, relations)).long())
    if not own.isfinite().all():
        raise ConfigError(f"PyKEEN's {settings['model']} gives scores that are no numbers")
    try:
        embedding = load(Saved("pykeen", settings, arrays))
        torch.testing.assert_close(
            own.ravel().double().numpy(), embedding._scores(probes), rtol=1e-3, atol=1e-3
        )
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise ConfigError(f"this {settings['model']} cannot be saved without a pickle") from error
    return embedding


def _renumbered(triples: Numbers, entities: Ints, predicates: Ints) -> Numbers:
    subject, predicate, value = triples.T
    columns = (entities[subject], predicates[predicate], entities[value])
    return np.column_stack(columns).astype(np.int32)


def _inverse(numbers: Ints, count: int) -> Ints:
    back = np.full(count, -1)
    back[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    return back


def _examples(*names: dict[str, int] | pl.Series) -> str:
    return " and ".join(repr(next(iter(each), "")) for each in names)

"""Trains a LoRA adapter on multiple-choice prompts, with peft."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import torch
from msgspec import json
from peft import LoraConfig, get_peft_model
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kgguard.errors import ConfigError
from kgguard.judge.backends.local import Local
from kgguard.judge.backends.packing import trees
from kgguard.judge.backends.protocol import Prompt

RANK, ALPHA, DROPOUT, TARGETS = 8, 16, 0.05, ["q_proj", "v_proj"]
RATE = 1e-3

_WARM_UP = 0.05  # of the steps
_CENTRED = 0.8  # of the steps, the first
_SAVE_EVERY = 30  # seconds
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


Example = tuple[Prompt, int]
"""With the place of the right choice."""

OnStep = Callable[[int, int, float], object]
"""Called with the steps done, their number in all, and the last one's loss."""


def train(
    backend: Local, steps: Sequence[Sequence[Example]], checkpoint: Path, on_step: OnStep
) -> None:
    """Give the back end's model an adapter. If the same training was interrupted, it goes on from
    the checkpoint, and ends as it would have."""
    size = backend.tree_size
    attention = backend.model.config._attn_implementation
    if backend.model.device.type == "cpu":
        backend.model.set_attn_implementation("eager")  # it trains half as fast again
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = LoraConfig(r=RANK, lora_alpha=ALPHA, lora_dropout=DROPOUT, target_modules=TARGETS)
        try:
            backend.model = model = get_peft_model(backend.model, config).train()
        except ValueError as error:
            raise ConfigError(f"only a model with {' and '.join(TARGETS)} can be tuned") from error
        weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
        optimizer = torch.optim.AdamW(weights.values(), RATE, weight_decay=0, fused=True)
        saved = _Checkpoint(checkpoint, [backend.identity, steps], weights, optimizer)
        due = time.monotonic() + _SAVE_EVERY
        for done in range(saved.restore(), len(steps)):
            torch.manual_seed(done)
            warmth = min((done + 1) / (_WARM_UP * len(steps)), 1)
            optimizer.param_groups[0]["lr"] = RATE * warmth * (1 - done / len(steps))
            loss = _backward(backend, steps[done], size, centred=done < _CENTRED * len(steps))
            if torch.nn.utils.clip_grad_norm_(weights.values(), 1).isfinite():
                optimizer.step()
            optimizer.zero_grad()
            if time.monotonic() >= due or done + 1 == len(steps):
                saved.write(done + 1)
                due = time.monotonic() + _SAVE_EVERY
            on_step(done + 1, len(steps), loss)
    model.eval().set_attn_implementation(attention)


def _backward(backend: Local, step: Sequence[Example], size: int, *, centred: bool) -> float:
    """The loss is over each prompt's choices alone, as its answer is."""
    examples, total = sorted(step), 0.0
    choices = sorted({choice for prompt, _ in examples for choice in prompt.choices})
    wanted, rest = list(map(backend.first_token, choices)), iter(examples)
    for tree in trees((backend.tokens(prompt) for prompt, _ in examples), size):
        alike = defaultdict(list)
        for row, (prompt, right) in zip(
            tree.next_logits(backend.model, wanted), rest, strict=False
        ):
            alike[prompt.choices].append((row[list(map(choices.index, prompt.choices))], right))
        surprises = [
            _surprise(*zip(*each, strict=True), centred=centred) for each in alike.values()
        ]
        loss = torch.stack(surprises).sum() / len(examples)
        loss.backward()  # type: ignore[no-untyped-call]
        total += loss.item()
    return total


def _surprise(rows: Sequence[torch.Tensor], right: Sequence[int], *, centred: bool) -> torch.Tensor:
    """Centring takes out what all the prompts share: the model's liking for a choice, and a batch's
    chance lean to one. Those give far larger gradients than what tells the prompts apart."""
    logits = torch.stack(list(rows))
    places = torch.tensor(right, device=logits.device)
    if centred and len(set(right)) > 1:
        usual = (places.bincount(minlength=logits.shape[1]) + 0.5).log()
        logits = logits - logits.mean(0) + usual
    return torch.nn.functional.cross_entropy(logits, places, reduction="sum")


class _Checkpoint:
    """The adapter's weights and the optimiser's moments, with no pickles."""

    def __init__(
        self, path: Path, training: object, weights: dict[str, Any], optimizer: torch.optim.AdamW
    ) -> None:
        self._path, self._weights, self._optimizer = path, weights, optimizer
        settings = RANK, ALPHA, DROPOUT, TARGETS, RATE
        self._training = blake2b(json.encode([training, settings])).hexdigest()

    def write(self, done: int) -> None:
        tensors = dict(self._weights)
        for name, weight in self._weights.items():
            tensors |= {f"{name}/{k}": each for k, each in self._optimizer.state[weight].items()}
        partial = self._path.with_suffix(".partial")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            save_file(tensors, partial, {"training": self._training, "done": str(done)})
            partial.replace(self._path)
        except (OSError, SafetensorError) as error:
            raise ConfigError(f"cannot write to {self._path.parent}: {error}") from error

    def restore(self) -> int:
        """The steps that are done. A checkpoint of other training, or a damaged one, has none."""
        try:
            with safe_open(self._path, "pt") as file:
                about, names = file.metadata() or {}, file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
        except (OSError, SafetensorError):
            return 0
        if about.get("training") != self._training:
            return 0
        for name, weight in self._weights.items():
            weight.data.copy_(tensors[name])
            moments = {each: tensors.get(f"{name}/{each}") for each in _MOMENTS}
            self._optimizer.state[weight] = {
                each: tensor.to(weight.device)
                for each, tensor in moments.items()
                if tensor is not None
            }
        return int(about["done"])

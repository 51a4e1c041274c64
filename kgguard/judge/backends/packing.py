"""Many prompts as one tree of tokens, so that what they share is read once and nothing is padded.

Each token attends to its ancestors alone, and so sees just what it would in a prompt of its own.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import linear

Tokens = tuple[int, ...]


@dataclass
class Tree:
    tokens: list[int] = field(default_factory=list)
    lines: list[list[int]] = field(default_factory=list)  # the nodes of each path
    _nodes: dict[tuple[int, int], int] = field(default_factory=dict)  # by parent and token

    def add(self, path: Tokens) -> None:
        line, parent = [], -1
        for token in path:
            parent = self._nodes.setdefault((parent, token), len(self.tokens))
            if parent == len(self.tokens):
                self.tokens.append(token)
            line.append(parent)
        self.lines.append(line)

    def next_logits(self, model: Any, wanted: Sequence[int]) -> torch.Tensor:
        """Of the wanted tokens, after each path, in one forward pass."""
        size, device = len(self.tokens), model.device
        layout = {}
        if len(self.lines) > 1:
            positions = torch.zeros(size, dtype=torch.long)
            hidden = torch.ones(size, size, dtype=torch.bool)
            for line in map(torch.tensor, self.lines):
                positions[line] = torch.arange(len(line))
                hidden[line[:, None], line] = False
            hidden |= torch.ones_like(hidden).triu(1)  # a node comes after its ancestors
            mask = hidden.to(device, model.dtype) * torch.finfo(model.dtype).min
            layout = {
                "attention_mask": mask[None, None],
                "position_ids": positions[None].to(device),
            }

        def exactly(head: Any, inputs: tuple[torch.Tensor], _: object) -> torch.Tensor:
            """In half precision a logit moves by eighths, which would tie close calls."""
            bias = None if head.bias is None else head.bias[list(wanted)].float()
            return linear(inputs[0].float(), head.weight[list(wanted)].float(), bias)

        with model.get_output_embeddings().register_forward_hook(exactly):
            output = model(
                input_ids=torch.tensor([self.tokens], device=device),
                logits_to_keep=torch.tensor([line[-1] for line in self.lines], device=device),
                use_cache=False,
                **layout,
            )
        logits: torch.Tensor = output.logits[0]
        return logits


def trees(paths: Iterable[Tokens], size: int) -> Iterator[Tree]:
    """The paths in their order, in trees that are closed at so many tokens beyond their first
    path. That may be mostly a start that all share, so a long one makes its tree larger."""
    tree = Tree()
    for path in paths:
        tree.add(path)
        first = len(tree.lines[0])
        if not size or len(tree.tokens) - first >= max(size, 2 * first):
            yield tree
            tree = Tree()
    if tree.lines:
        yield tree

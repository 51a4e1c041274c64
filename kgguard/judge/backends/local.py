"""`hf:MODEL`: a Hugging Face model in this process. Answers are read from its logits."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from kgguard.chunks import chunks
from kgguard.errors import ConfigError
from kgguard.judge.backends.packing import Tokens, Tree, trees
from kgguard.judge.backends.protocol import DESCRIPTION_TOKENS, Prompt, Reply
from kgguard.judge.tuning import read_tuning

_TREE = {"cpu": 640, "cuda": 4096}  # tokens; attention grows with their square
_WRITTEN_AT_ONCE = 32
_CLOSE = 0.1  # of the logits' spread; half precision stays well within it


def connect(name: str) -> "Local":
    return Local(name)


def precision(device: str) -> torch.dtype:
    """Half, wherever the hardware has it. That is four times as fast on a CPU too."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    able = torch.cpu.get_capabilities()
    return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else torch.float32


class Local:
    def __init__(self, name: str) -> None:
        self.tuning, self._folder = read_tuning(Path(name)), Path(name)
        self._name = self.tuning.base or name
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        config = self._load(AutoConfig).get_text_config()
        self.tokenizer = self._load(AutoTokenizer, padding_side="left")
        if not self.tokenizer.chat_template:
            raise ConfigError(
                f"{self._name} has no chat template; use a model tuned for instructions"
            )
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self._longest = getattr(config, "max_position_embeddings", None) or 2048
        files = sorted(Path(name).glob("*.*")) if Path(name).is_dir() else []
        stamps = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in files]
        self.identity = f"hf:{name} {stamps or getattr(config, '_commit_hash', '')}"

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self._name, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ConfigError(f"cannot load the judge {self._name}: {cause}") from error

    @cached_property
    def model(self) -> Any:
        options = {"dtype": precision(self._device), "use_safetensors": True}
        model = self._load(AutoModelForCausalLM, **options).to(self._device)
        return (self._with_adapter(model) if self.tuning.base else model).eval()

    def _with_adapter(self, model: Any) -> Any:
        from peft import PeftModel  # slow to import

        try:
            if not (self._folder / "adapter_model.safetensors").is_file():
                raise FileNotFoundError  # peft would look for it on the hub
            return PeftModel.from_pretrained(model, self._folder)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise ConfigError(
                f"the adapter in {self._folder} is damaged, or does not fit {self._name}"
            ) from error

    @cached_property
    def tree_size(self) -> int:
        """A model with recurrent layers, or no use for positions, takes one prompt at a time."""
        text = tuple(self.tokenizer.encode("One, two, three, and then four is what comes next."))
        last = (*text[:2], *text[-3:])
        together, alone = Tree(), Tree()
        together.add(text)
        for tree in (together, alone):
            tree.add(last)
        with torch.inference_mode():
            expected = alone.next_logits(self.model, range(1000))[-1]
            try:
                error = together.next_logits(self.model, range(1000))[-1] - expected
            except (RuntimeError, ValueError, TypeError, IndexError):
                return 0
        return _TREE[self._device] if error.std() < _CLOSE * expected.std() else 0

    def tokens(self, prompt: Prompt) -> Tokens:
        """Not every template takes a system turn, but some write one of their own without it."""
        template = str(self.tokenizer.chat_template)
        turns = [("system", prompt.instruction), ("user", prompt.text)]
        if "system" not in template or "System role not supported" in template:
            turns = [("user", f"{prompt.instruction}\n\n{prompt.text}")]
        messages = [{"role": role, "content": content} for role, content in turns]
        options = {"add_generation_prompt": True, "enable_thinking": False, "return_dict": False}
        return tuple(self.tokenizer.apply_chat_template(messages, **options))

    def first_token(self, choice: str) -> int:
        return int(self.tokenizer.encode(choice, add_special_tokens=False)[0])

    def size(self, prompt: Prompt) -> int:
        return len(self.tokens(prompt)) + (1 if prompt.choices else DESCRIPTION_TOKENS)

    def ask(self, prompts: Sequence[Prompt]) -> Iterator[tuple[Prompt, Reply]]:
        paths = {prompt: self.tokens(prompt) for prompt in prompts}
        fitting = [
            p for p, path in paths.items() if len(path) + DESCRIPTION_TOKENS <= self._longest
        ]
        yield from ((prompt, Reply(None, 0)) for prompt in paths.keys() - set(fitting))
        free = sorted((p for p in fitting if not p.choices), key=lambda each: len(paths[each]))
        for some in chunks(free, _WRITTEN_AT_ONCE):
            for prompt, text in zip(some, self.generate(some, DESCRIPTION_TOKENS), strict=True):
                yield prompt, Reply(None, self.size(prompt), text)
        asked = sorted(p for p in fitting if p.choices)  # those that start alike share a tree
        choices = sorted({choice for prompt in asked for choice in prompt.choices})
        rows = self._logits([paths[prompt] for prompt in asked], choices)
        for prompt, logits in zip(asked, rows, strict=True):
            chances = logits[list(map(choices.index, prompt.choices))]
            chances = (chances / self.tuning.temperature).softmax(0)
            finite = bool(chances.isfinite().all())
            yield prompt, Reply(tuple(chances.tolist()) if finite else None, len(paths[prompt]) + 1)

    def _logits(self, paths: list[Tokens], choices: list[str]) -> Iterator[torch.Tensor]:
        wanted = list(map(self.first_token, choices))
        for tree in trees(paths, self.tree_size) if paths else ():
            with torch.inference_mode():
                rows = tree.next_logits(self.model, wanted).cpu()
            yield from rows

    def generate(self, prompts: Sequence[Prompt], most: int) -> list[str]:
        """The likeliest text, of at most so many tokens, for each prompt."""
        rows = {"input_ids": [list(self.tokens(prompt)) for prompt in prompts]}
        batch = self.tokenizer.pad(rows, return_tensors="pt").to(self._device)
        padding = self.tokenizer.pad_token_id
        written = self.model.generate(
            **batch, max_new_tokens=most, do_sample=False, pad_token_id=padding
        )
        new = written[:, batch["input_ids"].shape[1] :]
        return list(self.tokenizer.batch_decode(new, skip_special_tokens=True))

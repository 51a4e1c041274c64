"""The rules and the model that a store has pinned."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby
from typing import Any

import msgspec

from kgguard import rules
from kgguard.config import Config
from kgguard.evidence.model import Model
from kgguard.ledger.head import Head
from kgguard.stores.protocol import Transaction

_PART = 4 << 20  # bytes; a large model is stored in parts


def encode_config(config: Config) -> bytes:
    """A config as JSON, the same for the same config."""
    plain = replace(config, rules=(), skipped=(), columns={}, select=None)
    items = msgspec.to_builtins(plain, order="sorted")
    saved = {msgspec.json.encode(_plain_rule(rule), order="sorted") for rule in config.rules}
    return msgspec.json.encode(items | {"rules": list(map(msgspec.Raw, sorted(saved)))})


def _plain_rule(rule: rules.Rule) -> dict[str, Any]:
    items: dict[str, Any] = msgspec.to_builtins(rule, order="sorted")
    if isinstance(rule, rules.Range):  # JSON cannot tell the number 1900 from the year
        items["numbers"] = [e for e in ("least", "most") if isinstance(getattr(rule, e), Decimal)]
    return items | {"kind": type(rule).__name__}


def decode_config(data: bytes | str) -> Config:
    """The config that `encode_config` saved."""
    items = msgspec.json.decode(data)
    config = msgspec.convert(items | {"rules": []}, Config)
    return replace(config, rules=tuple(map(_rule, items["rules"])))


def _rule(items: dict[str, Any]) -> rules.Rule:
    if items["kind"] != "Range":
        rule: rules.Rule = msgspec.convert(items, getattr(rules, items["kind"]))
        return rule
    least, most = (
        Decimal(items[end]) if end in items["numbers"] else items[end] for end in ("least", "most")
    )
    targets = msgspec.convert(items["targets"], rules.Targets | None)
    return rules.Range(
        items["predicate"], least, most, targets=targets, exceptions=tuple(items["exceptions"])
    )


def config_version(config: Config) -> str:
    """A digest. The empty config's is empty."""
    data = encode_config(config)
    return "" if data == encode_config(Config()) else hashlib.sha256(data).hexdigest()[:12]


def same_rules(one: Config, other: Config) -> bool:
    """Whether two configs differ at most in how they read files."""
    return len({encode_config(replace(c, dates=None, decimal=None)) for c in (one, other)}) == 1


class Pins:
    """Reads each pinned version once."""

    def __init__(self) -> None:
        self._configs = {"": Config()}
        self._models = {"": Model()}

    def remember(self, config: Config) -> str:
        """The version of a config that is about to be pinned."""
        version = config_version(config)
        self._configs.setdefault(version, config)
        return version

    def remember_model(self, model: Model) -> str:
        version = "" if model.version == self._models[""].version else model.version
        self._models.setdefault(version, model)
        return version

    def config(self, transaction: Transaction, head: Head) -> Config:
        if head.config not in self._configs:
            [(_, data)] = transaction.items(f"config/{head.config}")
            self._configs[head.config] = decode_config(data)
        return self._configs[head.config]

    def model(self, transaction: Transaction, head: Head) -> Model:
        if head.model not in self._models:
            parts = transaction.items(f"model/{head.model}/")
            self._models = {
                "": Model(),
                head.model: Model.from_bytes(b"".join(p for _, p in parts)),
            }
        return self._models[head.model]


def stored_models(transaction: Transaction) -> Iterator[tuple[str, list[str], Model]]:
    """Each model that was ever pinned, with its version and the keys of its items."""
    for version, group in groupby(transaction.items("model/"), lambda item: item[0].split("/")[1]):
        parts = dict(group)
        yield version, list(parts), Model.from_bytes(b"".join(parts.values()))


def config_items(config: Config) -> dict[str, bytes]:
    """The ledger items that hold a config."""
    return {f"config/{config_version(config)}": encode_config(config)}


def model_items(model: Model, version: str) -> dict[str, bytes]:
    """The ledger items that hold a model."""
    data = model.to_bytes()
    return {
        f"model/{version}/{start:012d}": data[start : start + _PART]
        for start in range(0, len(data), _PART)
    }

"""From what a caller gives as `config` and `rules` to a `Config`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from kgguard.config import Config
from kgguard.config_file import parse_config, read_config
from kgguard.errors import ConfigError
from kgguard.formats.files import read_rules

FilePath = str | PathLike[str]
Configurable = FilePath | Mapping[str, Any] | Config | None
RuleFiles = FilePath | Sequence[FilePath]


def rule_files(rules: RuleFiles) -> Sequence[FilePath]:
    """One path or several, as several."""
    return [rules] if isinstance(rules, str | PathLike) else rules


def load_config(config: Configurable, rules: RuleFiles = ()) -> Config:
    """A config from a TOML file or a mapping, with the rules of SHACL and OWL files added."""
    if isinstance(config, Config):
        loaded = config
    elif config is None or isinstance(config, Mapping):
        loaded = parse_config(config or {})
    else:
        loaded = read_config(Path(config))
    for path in rule_files(rules):
        imported, skipped = read_rules(Path(path))
        if not (imported or skipped):
            raise ConfigError(f"{path}: holds no SHACL shape and no OWL axiom that constrains")
        loaded = replace(loaded, rules=loaded.rules + imported, skipped=loaded.skipped + skipped)
    return loaded

"""The manual's examples run."""

import re
import tomllib
from pathlib import Path

import pytest

from kgguard.config_file import parse_config

ROOT = Path(__file__).parent.parent


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        for number, text in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        )
    ]


@pytest.mark.parametrize("text", blocks("toml"))
def test_config_examples_are_valid(text):
    assert parse_config(tomllib.loads(text)) != parse_config({})


@pytest.mark.parametrize("text", blocks("python"))
def test_python_examples_run(text, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    assert "assert " in text
    exec(text, {})

"""The manual's examples run."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from kgguard.config_file import parse_config
from tests.services.commands import command

ROOT = Path(__file__).parent.parent


def blocks(language):
    """Those of a guide follow on from each other, and are one."""
    found = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        own = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        own = ["".join(own)] if own and page.parent.name == "guides" else own
        found += [pytest.param(text, id=f"{page.stem}-{n}") for n, text in enumerate(own)]
    return found


@pytest.mark.parametrize("text", blocks("toml"))
def test_config_examples_are_valid(text):
    assert parse_config(tomllib.loads(text)) != parse_config({})


@pytest.fixture
def _beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_beside_the_examples")
@pytest.mark.parametrize("text", blocks("python"))
def test_python_examples_run(text):
    assert "assert " in text
    exec(text, {})


@pytest.mark.usefixtures("_beside_the_examples")
@pytest.mark.parametrize("text", blocks("console"))
def test_commands_succeed_and_print_what_follows_them(text):
    for step in text.split("$ kgguard ")[1:]:
        line, *shown = step.splitlines()
        ended = command(*shlex.split(line))
        assert (ended.code, [each for each in shown if each not in ended.out]) == (0, []), line

"""Installed outside the checkout, kgguard runs an audit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's own files, committed in a new repository."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *arguments, cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_copy_audits(source, repository, tmp_path):
    pip = [sys.executable, "-m", "pip"]
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        [requirement] = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", requirement)
    # -S leaves out the editable install, whose folder then gives only the dependencies.
    libraries = Path(pytest.__file__).parent.parent
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(libraries)])}
    example = repository / "examples" / "company"
    command = ["audit", example / "claims.csv", "--config", example / "kgguard.toml"]
    script = tmp_path / "site" / "bin" / "kgguard"
    output = run(sys.executable, "-S", script, *command, cwd=tmp_path, env=os.environ | path)
    assert "2 rejected" in output
    assert (tmp_path / "kgguard-audit" / "report.html").stat().st_size > 10_000

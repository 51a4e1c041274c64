"""Kills, a full disk, and input past a limit."""

import resource
import subprocess
import sys

import polars as pl
import pytest

from kgguard import Guard, InputError
from tests.services.commands import command
from tests.stores.histories import assert_as_audited, claim
from tests.stores.soak import Soak

CONFIG = {"predicates": {"born": {"values": "one"}}}


@pytest.mark.xdist_group("soak")
def test_nothing_is_lost_or_decided_twice_under_ten_kills(tmp_path):
    soak = Soak(tmp_path, seed=0)
    status = soak.run(kills=10)
    assert status["claims"] >= len(soak.acknowledged) > 400


def capped(limit, size, *words):
    def cap():
        resource.setrlimit(limit, (size, size))

    line = [sys.executable, "-m", "kgguard", *map(str, words)]
    return subprocess.run(line, preexec_fn=cap, capture_output=True, text=True, timeout=120)


def table(path, count, subject):
    number = pl.int_range(count).cast(pl.String)
    pl.select(subject=subject(number), predicate=pl.lit("born"), object=number).write_csv(path)
    return path


def test_a_full_disk_loses_nothing_and_the_same_command_finishes_later(sqlite, tmp_path):
    """No file may grow past a size, which to SQLite is a write that the disk refuses."""
    with Guard(sqlite.address, CONFIG) as guard:
        guard.ingest(claim("Ana born 1970"))
    words = (
        "ingest",
        table(tmp_path / "claims.csv", 25_000, lambda n: "p" + n),
        "--store",
        sqlite.address,
    )
    ended = capped(resource.RLIMIT_FSIZE, 6 << 20, *words)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "the disk may be full" in ended.stderr
    with Guard(sqlite.address) as guard:
        assert all(finding.ok for finding in guard.doctor())
        assert guard.status()["claims"] == len(sqlite.statements()) in (10_001, 20_001)
        assert command(*words).code == 0
        assert guard.status()["claims"] == len(sqlite.statements()) == 25_001
        assert_as_audited(guard)


def test_too_large_a_slot_is_refused_within_a_cap_on_memory(sqlite, tmp_path):
    claims = table(tmp_path / "claims.csv", 1_000_000, lambda _: pl.lit("hub"))
    ended = capped(resource.RLIMIT_DATA, 3 << 29, "ingest", claims, "--store", sqlite.address)
    assert (ended.returncode, "would have 1,000,000 claims" in ended.stderr) == (2, True)
    assert sqlite.statements() == []


def test_a_slot_cannot_grow_past_the_limit_a_claim_at_a_time(sqlite, monkeypatch):
    monkeypatch.setattr("kgguard.guard.ingest.LARGEST_SLOT", 2)
    with Guard(sqlite.address) as guard:
        for value in "aba":
            guard.ingest(claim(f"hub likes {value}"))
        with pytest.raises(InputError, match="would have 3 claims"):
            guard.ingest(claim("hub likes c"))
        assert guard.facts().height == 2

import csv
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from kgguard.cli.main import main

EXAMPLE = Path(__file__).parent.parent / "examples" / "company"
CLAIMS, CONFIG = str(EXAMPLE / "claims.csv"), str(EXAMPLE / "kgguard.toml")


@pytest.fixture
def kgguard(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(arguments), *capsys.readouterr()

    return run


@pytest.fixture
def audited(kgguard):
    assert kgguard("audit", CLAIMS, "--config", CONFIG)[0] == 0
    return kgguard


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_audit_summarises_and_ends_with_the_next_step(kgguard):
    code, output, errors = kgguard("audit", CLAIMS, "--config", CONFIG, "--out", "my audit")
    assert (code, errors) == (0, "")
    assert "Facts: 13 accepted, 1 superseded, 2 rejected, 2 disputed." in output
    assert output.endswith("Next: kgguard export 'my audit' --out cleaned.csv\n")
    for name, height in {"facts": 18, "claims": 25, "conflicts": 6}.items():
        assert len(rows(f"my audit/{name}.csv")) == height
        assert pl.read_parquet(f"my audit/{name}.parquet").height == height


def test_each_row_has_an_outcome(audited):
    statuses = {int(row["row"]): row["status"] for row in rows("kgguard-audit/claims.csv")}
    assert {row: status for row, status in statuses.items() if status != "accepted"} == {
        4: "rejected",
        12: "superseded",
        13: "disputed",
        14: "disputed",
        16: "ignored",
        21: "rejected",
    }


def test_why_names_rule_rivals_sources_signals_and_model(audited):
    _, output, _ = audited("why", "Marit Solheim", "birthDate", "18 April 1971", "--json")
    [fact] = json.loads(output)
    assert (fact["value"], fact["status"]) == ("1971-04-18", "accepted")
    assert fact["rules"] == ["birthDate: one value"]
    assert [(r["object"], r["status"]) for r in fact["rivals"]] == [("1977-04-18", "rejected")]
    assert [c["source"] for c in fact["claims"]] == ["registry", "annual-report", "trade-press"]
    assert fact["signals"]["sources"] > 9
    assert len(fact["model"]) == 12
    _, output, _ = audited("why", "Jonas Brekke", "ceoOf")
    assert "closed at 2024-03 by the start of Marit Solheim" in output
    assert audited("why", "Nobody") == (1, "", "No fact matches Nobody.\n")


def test_facts_at_a_date(audited):
    def chiefs(date):
        facts = json.loads(audited("facts", "--at", date, "--json")[1])
        assert list(facts[0]) == list(rows("kgguard-audit/facts.csv")[0])
        return [fact["subject"] for fact in facts if fact["object"] == "Nordlys Energi"]

    assert [chiefs(date) for date in ("1990", "2005", "2020-01-01", "2025")] == [
        ["Olav Tveit"],
        [],
        ["Jonas Brekke"],
        ["Marit Solheim"],
    ]
    assert audited("facts", "--at", "03/04/2011")[0] == 2


def test_export_changes_only_what_was_decided(audited):
    assert audited("export", "kgguard-audit", "--out", "clean.csv")[0] == 0
    expected = [row for number, row in enumerate(rows(CLAIMS), 1) if number not in (4, 21)]
    expected[10]["valid_to"] = "2024-03"
    assert [{name: row[name] for name in expected[0]} for row in rows("clean.csv")] == expected


def test_export_best_and_wide(audited):
    audited("export", "kgguard-audit", "--out", "best.csv", "--best")
    assert audited("check", "best.csv", "--config", CONFIG)[0] == 0
    audited("export", "kgguard-audit", "--out", "wide.csv", "--wide")
    wide = {row["subject"]: row for row in rows("wide.csv")}
    assert wide["Priya Raman"]["birthDate"] == "1983-03-12; 1983-12-03"
    assert wide["Marit Solheim"]["birthDate"] == "1971-04-18"
    assert audited("export", "kgguard-audit", "--out", "clean.ttl")[0] == 2


def test_check_exits_1_on_conflicts(kgguard):
    code, output, _ = kgguard("check", CLAIMS, "--config", CONFIG, "--json")
    assert code == 1
    subjects = {row["subject"] for row in json.loads(output)["conflicts"]}
    assert subjects == {"Marit Solheim", "Olav Tveit", "Priya Raman"}
    assert not list(Path().iterdir())


def test_other_column_names(kgguard):
    Path("t.csv").write_text("who,what,which\nAna,born,1990\n")
    columns = ["--column", "subject=who", "--column", "predicate=what", "--column", "object=which"]
    assert kgguard("audit", "t.csv", *columns)[0] == 0
    assert rows("kgguard-audit/facts.csv")[0]["subject"] == "Ana"


@pytest.mark.parametrize(
    ("name", "text", "arguments", "message"),
    [
        ("a.csv", "subject,predicate,object\na,b,c\n,b,c\n", ["a.csv"], "a.csv:3: "),
        ("a.nt", "<a:a> <a:b> <a:c> .\n<a:a> <a:b> .\n", ["a.nt"], "a.nt:2: "),
        ("k.toml", "[predicates.x]\n\nvalus = 1\n", [CLAIMS, "--config", "k.toml"], "k.toml:3: "),
        ("r.ttl", "<a:a> <a:b> <a:c> .", [CLAIMS, "--rules", "r.ttl"], "r.ttl: holds no SHACL"),
        ("a.docx", "", ["a.docx"], "a.docx: cannot tell the format"),
        ("other", "", ["gone.csv"], "gone.csv: no such file"),
        ("other", "", [CLAIMS, "--out", "other"], "other is a file"),
        ("other", "", [CLAIMS, "--column", "subjekt=x"], "--column subjekt=x"),
        ("other", "", [CLAIMS, "--fast"], "unrecognized arguments"),
        ("claims.csv", "a,b,c\n", ["claims.csv", "--out", "."], "the audit would replace"),
    ],
)
def test_bad_input_gives_one_line_and_no_output(kgguard, name, text, arguments, message):
    Path(name).write_text(text)
    code, output, errors = kgguard("audit", *arguments)
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith(f"kgguard: {message}")
    assert [path.name for path in Path().iterdir()] == [name]


def test_a_failed_write_leaves_the_earlier_audit(audited, monkeypatch):
    before = {path: path.read_bytes() for path in Path("kgguard-audit").iterdir()}

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("kgguard.audits.folder.write_report", full_disk)
    code, _, errors = audited("audit", CLAIMS)
    assert (code, errors) == (
        2,
        "kgguard: cannot write to kgguard-audit: No space left on device\n",
    )
    assert {path: path.read_bytes() for path in Path("kgguard-audit").iterdir()} == before


def test_a_newer_folder_is_refused(audited):
    path = Path("kgguard-audit/audit.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    assert "newer kgguard" in audited("facts")[2]


def test_text_stays_text(kgguard):
    texts = {"subject": ["Ana"] * 2, "predicate": ["says", "shouts"], "object": ["=1+1", "\x1b[2J"]}
    pl.DataFrame(texts).write_parquet("t.parquet")
    kgguard("audit", "t.parquet")
    assert rows("kgguard-audit/facts.csv")[0]["object"] == "'=1+1"
    assert pl.read_parquet("kgguard-audit/facts.parquet")["object"][0] == "=1+1"
    assert "\\x1b[2J" in kgguard("facts")[1]


def test_help_imports_no_library():
    script = "import sys, kgguard.cli.main as m; m.main([]); print('polars' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.startswith("usage: kgguard")
    assert result.stdout.endswith("False\n")


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "kgguard", "audit", CLAIMS, "--out", tmp_path]
    size = {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run(
        command, stderr=theirs, stdout=subprocess.PIPE, env=os.environ | size, check=True
    )
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert all(stage in shown for stage in ("reading", "finding conflicts", "writing"))


@pytest.mark.parametrize("within", [".", "a"])
@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("in.csv", "is an input of this audit"),
        ("link/in.csv", "is an input of this audit"),
        ("a/facts.csv", "is one of an audit's own files"),
        ("a/input-1.parquet", "is one of an audit's own files"),
    ],
)
def test_export_replaces_no_input_and_no_table(kgguard, monkeypatch, within, out, message):
    Path("in.csv").write_bytes(Path(CLAIMS).read_bytes())
    Path("link").symlink_to(".")
    kgguard("audit", "in.csv", "--config", CONFIG, "--out", "a")
    folder, out = (os.path.relpath(each, within) for each in ("a", out))
    monkeypatch.chdir(within)
    before = Path(out).read_bytes()
    refusal = f"kgguard: {out} {message}; export to another file\n"
    assert kgguard("export", folder, "--out", out) == (2, "", refusal)
    assert Path(out).read_bytes() == before
    for _ in range(2):
        assert kgguard("export", folder, "--out", f"{folder}/in.csv")[0] == 0


@pytest.mark.parametrize(
    ("stem", "shown", "locale"),
    [
        (b"l\xe9", "l\\xe9", {"PYTHONUTF8": "1"}),
        ("Åse".encode(), "Åse", {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}),
    ],
)
def test_names_that_the_locale_cannot_decode(tmp_path, stem, shown, locale):
    def run(*arguments):
        command = [sys.executable, "-m", "kgguard", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | locale, capture_output=True)

    table, triples = stem + b".csv", stem + b".nt"
    (tmp_path / os.fsdecode(table)).write_text("subject,predicate,object\na:a,b,c\n")
    (tmp_path / os.fsdecode(triples)).write_text("<a:a> <a:b> <a:c> .\n")
    assert run("audit", table, triples, "--out", stem).stderr == b""
    facts = json.loads(run("why", "a:a", "--store", stem, "--json").stdout)
    assert [fact["claims"][0]["input"] for fact in facts] == [f"{shown}.nt", f"{shown}.csv"]
    assert run("export", stem, "--out", stem + b".parquet").returncode == 0
    assert b"is an input of this audit" in run("export", stem, "--out", table).stderr


def test_built_in_checks_are_not_counted_as_rules(kgguard):
    lines = [f"p{n},born,{1950 + n},," for n in range(10)] + ["p0,job,Oak,2001,2000"]
    Path("t.csv").write_text("\n".join(["subject,predicate,object,valid_from,valid_to", *lines]))
    assert "11 claims, 1 suggested rule, 1 conflict.\n" in kgguard("audit", "t.csv")[1]


def test_check_with_no_rule_gives_the_next_step(kgguard):
    Path("t.csv").write_text("subject,predicate,object\nAna,birthDate,1990\n")
    assert kgguard("check", "t.csv")[1] == (
        "1 claim, 0 rules, 0 conflicts.\n"
        "Next: no rule applies; declare some, and pass them with --config or --rules.\n"
    )
    assert "Next" not in kgguard("check", "t.csv", "--config", CONFIG)[1]

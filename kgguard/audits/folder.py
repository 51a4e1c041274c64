"""The folder that an audit is saved in."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from kgguard.audits.plan import PINS
from kgguard.audits.summary import AuditSummary, is_of_one_store
from kgguard.errors import InputError
from kgguard.formats.files import staged
from kgguard.formats.paths import paths_among
from kgguard.formats.tables import write_for_spreadsheet
from kgguard.web.report import write_report

FORMAT = 1
"""The version of the folder's layout."""

Tables = Mapping[str, pl.LazyFrame]

_SUMMARY, _REPORT, SUGGESTED = "audit.json", "report.html", "suggested.toml"
_FOR_PEOPLE = ("facts", "claims", "conflicts", "disputes")
_PATTERNS = (
    _SUMMARY,
    _REPORT,
    SUGGESTED,
    "support.parquet",
    "opinions.parquet",
    f"{PINS}.parquet",
    "input-[0-9]*.parquet",
    *(f"{name}.{suffix}" for name in _FOR_PEOPLE for suffix in ("csv", "parquet")),
)


def is_audit(folder: Path) -> bool:
    """Whether the folder holds an audit."""
    return all((folder / name).is_file() for name in (_SUMMARY, "support.parquet"))


def is_audit_file(path: Path) -> bool:
    """Whether the path is one of the files that make up a saved audit."""
    return is_audit(path.parent) and any(path.match(pattern) for pattern in _PATTERNS)


def require_free(folder: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a folder where saving would replace anything but an earlier audit's own output."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; an audit is saved in a folder")
    if is_audit(folder) and _has_answers(disputes := folder / "disputes.csv"):
        raise InputError(
            f"{disputes} has answers, which the audit would replace; "
            "give it another name, and pass that with --labels"
        )
    read = paths_among(inputs)
    for path in (path for pattern in _PATTERNS for path in folder.glob(pattern)):
        if not is_audit(folder) or path.resolve() in read:
            raise InputError(f"the audit would replace {path}; give another folder with --out")


def _has_answers(path: Path) -> bool:
    """As it is written, each row ends with an empty label."""
    if not path.is_file():
        return False
    try:
        written = pl.read_csv(path.read_bytes(), columns=["label"], infer_schema=False)
    except pl.exceptions.PolarsError:
        return True  # someone has saved it in another way
    return written["label"].count() > 0


def write_folder(folder: Path, summary: AuditSummary, tables: Tables) -> None:
    """Save an audit. If anything fails, the folder stays as it was."""
    require_free(folder)
    with staged(folder) as scratch:
        for name, table in tables.items():
            _sink(table, scratch / f"{name}.parquet")
        for name in _FOR_PEOPLE:
            write_for_spreadsheet(tables[name].collect(engine="in-memory"), scratch / f"{name}.csv")
        write_report(scratch / _REPORT, summary, tables)
        (scratch / _SUMMARY).write_text(json.dumps(summary, indent=1), encoding="utf-8")
        if summary["suggested"]:
            (scratch / SUGGESTED).write_text(summary["suggested"], encoding="utf-8")
    for path in (*folder.glob("input-[0-9]*.parquet"), *folder.glob(f"{PINS}.parquet")):
        if path.stem not in tables:
            path.unlink()


def read_folder(folder: Path) -> tuple[AuditSummary, Tables]:
    """Open a saved audit. Its tables are read when they are needed."""
    if not is_audit(folder):
        raise InputError(
            f"{folder} holds no audit; make one with: kgguard audit INPUT --out {folder}"
        )
    try:
        summary: AuditSummary = json.loads((folder / _SUMMARY).read_text(encoding="utf-8"))
        if summary["format"] > FORMAT:
            raise InputError(f"{folder} was written by a newer kgguard; upgrade to open it")
        inputs = [f"input-{number}" for number, _ in enumerate(summary["inputs"], 1)]
        inputs += [PINS] if is_of_one_store(summary) else []
        names = {*_FOR_PEOPLE, "support", "opinions", *inputs}
        tables = {name: _scan(folder / f"{name}.parquet") for name in names}
        for table in tables.values():
            table.collect_schema()
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the audit in {folder} is damaged; run it again") from error
    return summary, tables


def _sink(table: pl.LazyFrame, path: Path) -> None:
    with path.open("wb") as file:  # Polars opens only paths that are valid text
        table.sink_parquet(file, compression="lz4")


def _scan(path: Path) -> pl.LazyFrame:
    with path.open("rb") as file:  # Polars keeps a handle of its own
        return pl.scan_parquet(file)

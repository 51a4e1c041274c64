"""report.html: one offline page for an audit."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from kgguard.audits.summary import AuditSummary


def write_report(path: Path, summary: AuditSummary, tables: Mapping[str, pl.LazyFrame]) -> None:
    """Write the page."""

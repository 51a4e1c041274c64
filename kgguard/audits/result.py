"""A finished audit, in memory or on disk, and what can be asked of it."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kgguard.audits.explain import Explanation, explain, matching, valid_at
from kgguard.audits.export import export, to_rdflib
from kgguard.audits.folder import read_folder, write_folder
from kgguard.audits.plan import Plan, read_plan
from kgguard.audits.summary import AuditSummary
from kgguard.configuring import FilePath

if TYPE_CHECKING:
    import rdflib


class Audit:
    """The decisions on a graph. `kgguard.audit` makes one, and `Audit.open` reads a saved one."""

    def __init__(self, summary: AuditSummary, tables: Mapping[str, pl.LazyFrame]) -> None:
        self.summary = summary
        self._tables = tables

    @classmethod
    def open(cls, folder: FilePath) -> "Audit":
        """The audit saved in a folder."""
        return cls(*read_folder(Path(folder)))

    @cached_property
    def facts(self) -> pl.DataFrame:
        """Each fact, with its status, confidence and reason."""
        return self._tables["facts"].collect()

    @cached_property
    def claims(self) -> pl.DataFrame:
        """Each row or triple of the input, with how it fared."""
        return self._tables["claims"].collect()

    @cached_property
    def conflicts(self) -> pl.DataFrame:
        """One row for each fact in a conflict."""
        return self._tables["conflicts"].collect()

    @cached_property
    def disputes(self) -> pl.DataFrame:
        """The disputed facts, with a `label` to fill in. Those that would teach most are first."""
        return self._tables["disputes"].collect()

    def select(self, subject: str | None = None, *, at: str | None = None) -> pl.DataFrame:
        """The facts of a subject, or all. With `at`, those not rejected that may hold then."""
        facts = matching(self._tables["facts"], self.summary, subject)
        return facts if at is None else valid_at(facts, at)

    def why(
        self, subject: str, predicate: str | None = None, object: str | None = None
    ) -> list[Explanation]:
        """Each matching fact's decision, with its rules, rivals, claims and signals."""
        return explain(self._tables, self.summary, subject, predicate, object)

    def export(self, out: FilePath, *, best: bool = False, wide: bool = False) -> None:
        """Write the cleaned graph, in the format that the file's name gives.

        Rejected claims are left out, and changed intervals written in. `best` also settles each
        dispute in favour of its most probable facts. `wide` gives a row to each subject and a
        column to each predicate.
        """
        export(self._tables, self.summary, Path(out), best=best, wide=wide)

    def to_rdflib(self, *, best: bool = False) -> "rdflib.Graph":
        """The cleaned graph, as `export` writes it, in a new rdflib Graph. The inputs must be RDF.

        It is a Dataset if an input was one, or has named graphs.
        """
        return to_rdflib(self._tables, self.summary, best=best)

    def plan(self) -> Plan:
        """What `Guard.apply` carries out. Only the audit of one store has a plan."""
        return read_plan(self.summary, self._tables)

    def save(self, folder: FilePath) -> None:
        """Write the report and the tables."""
        write_folder(Path(folder), self.summary, self._tables)

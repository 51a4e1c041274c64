"""`check`: detection alone."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from kgguard.audits.inputs import read_inputs
from kgguard.audits.summary import Summary, summarise
from kgguard.configuring import Configurable, RuleFiles, rule_files
from kgguard.conflicts import CONFLICTS, Conflict, conflict_rows
from kgguard.detect.columns import with_values
from kgguard.detect.exact import find
from kgguard.detect.screen import compared_by_value, screen
from kgguard.formats.files import Readable
from kgguard.formats.rdf.shacl_report import Report, source_shapes
from kgguard.graph import Graph, as_claims
from kgguard.progress import Progress, silent
from kgguard.rules import SameSet

STAGES = 2


@dataclass(frozen=True)
class Check:
    """The conflicts of a graph."""

    conflicts: pl.DataFrame
    """One row for each fact in a conflict."""
    summary: Summary
    _report: Report = field(repr=False, compare=False)

    def shacl_report(self) -> str:
        """The conflicts as a SHACL validation report in Turtle. It notes what was not checked."""
        summary = self.summary
        comments = [
            *(f"Note: {note}" for note in summary["notes"]),
            *(f"Skipped {each['constraint']}: {each['why']}" for each in summary["skipped"]),
            *(f"Matches no predicate: {rule}" for rule in summary["unmatched"]),
        ]
        return self._report.turtle(comments)


def check(
    *inputs: Readable,
    config: Configurable = None,
    rules: RuleFiles = (),
    progress: Progress = silent,
) -> Check:
    """Find the conflicts in a graph, and decide nothing. The arguments are those of `audit`."""
    progress("reading")
    graph, now = read_inputs(inputs, config, rules, as_shown=True), time.time()
    progress("finding conflicts")
    rulebook = graph.readers.rulebook
    claims = with_values(graph.claims, graph.readers, compared_by_value(rulebook))
    suspects = claims.filter(screen(claims, rulebook, now, agreeing=False))
    _, findings = find(as_claims(suspects), graph.readers, now)
    conflicts = [each for each in findings.conflicts if not _is_history(each, graph)]
    rows = pl.DataFrame(list(conflict_rows(conflicts)), CONFLICTS, orient="row")
    return Check(rows.drop("fact"), summarise(graph, rows), _report(graph, conflicts, rules))


def _report(graph: Graph, conflicts: list[Conflict], rules: RuleFiles) -> Report:
    """Rules do not carry their shapes' names, so that renaming a shape changes no pinned rule."""
    from_shacl = any(conflict.rule.targets for conflict in conflicts)
    shapes = source_shapes(map(Path, rule_files(rules))) if from_shacl else {}
    return Report(conflicts, shapes, {each.kind for each in graph.inputs})


def _is_history(conflict: Conflict, graph: Graph) -> bool:
    """That some source left a member out of a set is no fault of a store that has decided it."""
    return isinstance(conflict.rule, SameSet) and all(
        row["row"] in graph.inputs[row["input"]].settled
        for fact in conflict.slot or ()
        for claim, _ in fact.mentions
        for row in [graph.claims.row(claim.id, named=True)]
    )

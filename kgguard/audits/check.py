"""`check`: detection alone."""

import time
from dataclasses import dataclass

import polars as pl

from kgguard.audits.inputs import read_inputs
from kgguard.audits.summary import Summary, summarise
from kgguard.conflicts import CONFLICTS, Conflict, conflict_rows
from kgguard.detect.columns import with_values
from kgguard.detect.exact import find
from kgguard.detect.screen import compared_by_value, screen
from kgguard.formats.files import Readable
from kgguard.graph import Configurable, Graph, RuleFiles, as_claims
from kgguard.progress import Progress, silent
from kgguard.rules import SameSet

STAGES = 2


@dataclass(frozen=True)
class Check:
    """The conflicts of a graph."""

    conflicts: pl.DataFrame
    """One row for each fact in a conflict."""
    summary: Summary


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
    return Check(rows.drop("fact"), summarise(graph, conflicts))


def _is_history(conflict: Conflict, graph: Graph) -> bool:
    """That some source left a member out of a set is no fault of a store that has decided it."""
    return isinstance(conflict.rule, SameSet) and all(
        row["row"] in graph.inputs[row["input"]].settled
        for fact in conflict.slot or ()
        for claim, _ in fact.mentions
        for row in [graph.claims.row(claim.id, named=True)]
    )

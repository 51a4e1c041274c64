"""`check`: detection alone."""

import time
from dataclasses import dataclass

import polars as pl

from kgguard.audits.inputs import read_inputs
from kgguard.audits.summary import Summary, summarise
from kgguard.conflicts import CONFLICTS, conflict_rows
from kgguard.detect.columns import with_values
from kgguard.detect.exact import find
from kgguard.detect.screen import compared_by_value, screen
from kgguard.formats.files import Readable
from kgguard.graph import Configurable, RuleFiles, as_claims
from kgguard.progress import Progress, silent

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
    rows = pl.DataFrame(list(conflict_rows(findings.conflicts)), CONFLICTS, orient="row")
    return Check(rows.drop("fact"), summarise(graph, findings.conflicts))

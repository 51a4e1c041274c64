"""What an audit or a check read and found, in counts. It is saved as audit.json."""

from collections import Counter
from typing import TypedDict

from kgguard.conflicts import Conflict
from kgguard.formats.input import Kind
from kgguard.graph import Graph


class InputSummary(TypedDict):
    name: str
    kind: Kind
    claims: int
    layout: dict[str, str]


class RuleSummary(TypedDict):
    rule: str
    conflicts: int


class SkippedSummary(TypedDict):
    constraint: str
    why: str


class SourceSummary(TypedDict):
    source: str
    claims: int
    trust: float
    basis: str  # declared, learned or default


class Summary(TypedDict):
    """What detection alone can say."""

    inputs: list[InputSummary]
    notes: list[str]
    rules: list[RuleSummary]  # those used, the most broken first
    skipped: list[SkippedSummary]
    unmatched: list[str]
    suggested: str  # TOML; empty if the user gave rules
    conflicts: int


class AuditSummary(Summary):
    format: int
    model: str
    threshold: float
    facts: dict[str, int]  # by status
    ignored: int  # claims whose object is a placeholder
    sources: list[SourceSummary]
    aliases: dict[str, str]  # another name of a subject -> the name that its facts have
    prefixes: dict[str, str]


def summarise(graph: Graph, conflicts: list[Conflict]) -> Summary:
    """Count a graph's claims and conflicts, and list what became of each rule."""
    rulebook = graph.readers.rulebook
    broken = Counter({rule.text: 0 for rule in rulebook.rules})
    broken.update(conflict.rule.text for conflict in conflicts)
    return Summary(
        inputs=[
            InputSummary(
                name=each.name, kind=each.kind, claims=len(each.claims), layout=each.layout
            )
            for each in graph.inputs
        ],
        notes=[note for each in graph.inputs for note in each.notes],
        rules=[RuleSummary(rule=rule, conflicts=count) for rule, count in broken.most_common()],
        skipped=[
            SkippedSummary(constraint=s.constraint, why=s.why) for s in rulebook.config.skipped
        ],
        unmatched=sorted({rule.text for rule in rulebook.unmatched}),
        suggested="\n".join(suggestion.toml for suggestion in graph.suggestions),
        conflicts=len(conflicts),
    )

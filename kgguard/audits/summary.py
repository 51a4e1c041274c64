"""What an audit or a check read and found, in counts. It is saved as audit.json."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypedDict

import polars as pl

from kgguard.audits.sources import SourceSummary
from kgguard.formats.input import Kind
from kgguard.graph import Graph
from kgguard.judge.summary import JudgeSummary
from kgguard.names import expand
from kgguard.values.words import fold

_SEPARATORS = re.compile(r"[\W_]+")


class InputSummary(TypedDict):
    name: str
    location: str | None  # of a file: its absolute path, percent-encoded
    kind: Kind
    claims: int
    layout: dict[str, str]


class RuleSummary(TypedDict):
    rule: str
    conflicts: int


class SkippedSummary(TypedDict):
    constraint: str
    why: str


class Summary(TypedDict):
    """What detection alone can say."""

    inputs: list[InputSummary]
    notes: list[str]
    rules: list[RuleSummary]  # those used and the built-in checks that failed, most broken first
    rule_count: int  # of those used: declared, imported or suggested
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
    labels: int  # the answers that came with the audit
    judge: JudgeSummary | None


def is_of_one_store(summary: Summary) -> bool:
    """Only such an audit can be applied."""
    return [each["kind"] for each in summary["inputs"]] == ["store"]


def summarise(graph: Graph, conflicts: pl.DataFrame) -> Summary:
    """Count a graph's claims and conflicts, and list what became of each rule.

    `conflicts` has rows of `CONFLICTS`.
    """
    rulebook = graph.readers.rulebook
    broken = Counter({rule.text: 0 for rule in rulebook.rules})
    rules = conflicts.filter(pl.col("conflict").is_first_distinct())["rule"]
    broken.update(rules.to_list())
    return Summary(
        inputs=[
            InputSummary(
                name=each.name,
                location=each.location,
                kind=each.kind,
                claims=len(each.claims) + each.unread,
                layout=each.layout,
            )
            for each in graph.inputs
        ],
        notes=[
            *(note for each in graph.inputs for note in each.notes),
            *_missed_predicates(graph),
            *_missed_sources(graph),
        ],
        rules=[RuleSummary(rule=rule, conflicts=count) for rule, count in broken.most_common()],
        rule_count=len(rulebook.rules),
        skipped=[
            SkippedSummary(constraint=s.constraint, why=s.why) for s in rulebook.config.skipped
        ],
        unmatched=sorted({rule.text for rule in rulebook.unmatched}),
        suggested="\n".join(suggestion.toml for suggestion in graph.suggestions),
        conflicts=len(rules),
    )


def _missed_predicates(graph: Graph) -> Iterator[str]:
    """A note for each predicate that the config nearly names."""
    config = graph.readers.rulebook.config
    names = {name for rule in config.rules for name in rule.predicates} | set(config.readings)
    names |= {reading.within for reading in config.readings.values() if reading.within}
    exact = {expand(name, config.prefixes): name for name in sorted(names)}
    near = {_loose(full): name for full, name in exact.items()}
    for predicate in graph.claims["predicate"].unique().sort():
        own = config.names_for(predicate)
        meant = [near[key] for key in map(_loose, own) if key in near]
        if meant and exact.keys().isdisjoint(own):
            yield (
                f"the predicate {predicate!r} is not {meant[0]!r}, so its claims escape those "
                "rules; if they are one predicate, spell them alike."
            )


def _missed_sources(graph: Graph) -> Iterator[str]:
    """A note for each source that `[sources]` nearly names."""
    trust = graph.readers.rulebook.config.trust
    if not trust:
        return
    near = {_loose(name): name for name in sorted(trust)}
    for source in graph.claims["source"].drop_nulls().unique().sort():
        if source not in trust and (meant := near.get(_loose(source))):
            yield (
                f"the source {source!r} is not {meant!r}, so it does not get that declared trust; "
                "if they are one source, spell them alike."
            )


def _loose(name: str) -> str:
    """A name without its case, accents, spaces and punctuation, unless that is all it has."""
    return _SEPARATORS.sub("", fold(name)) or name

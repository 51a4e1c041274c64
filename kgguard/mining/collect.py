"""From verdicts to the result: its rules, and the config that declares them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kgguard.config import Config, Reading
from kgguard.conflicts import CONFLICTS, Conflict, conflict_rows
from kgguard.graph import Graph
from kgguard.mining.document import document
from kgguard.mining.result import Counterexample, MinedRule, MinedRules, MinedType
from kgguard.mining.survey import Typing
from kgguard.mining.toml import setting
from kgguard.mining.trial import Bench
from kgguard.mining.verdicts import Verdict
from kgguard.names import STANDARD_PREFIXES

_MOST_FACTS = 6  # of one counterexample
_MOST_MISFITS = 3
_KEYS = ("values", "subjects", "before", "excludes")


def collect(
    graph: Graph, bench: Bench, types: Mapping[str, Typing], verdicts: list[Verdict]
) -> MinedRules:
    found = sorted(map(_rule, verdicts), key=lambda r: (r.predicate, _KEYS.index(r.key), r.value))
    rules = [rule for rule in found if not rule.doubt]
    tables = {name: _reading(reading) for name, reading in bench.readings.items()}
    for rule in rules:
        table = tables[rule.predicate]
        linking = rule.key in ("before", "excludes")
        table[rule.key] = [*table.get(rule.key, ()), rule.value] if linking else rule.value
        if spared := bench.exceptions.get(rule.predicate):
            table["except"] = list(spared)
    declared = graph.readers.rulebook.readings
    typed = [
        _type(name, types[name], bench)
        for name, reading in bench.readings.items()
        if reading.type and not (name in declared and declared[name].type)
    ]
    mined = MinedRules(
        claims=len(graph.claims),
        notes=[note for each in graph.inputs for note in each.notes],
        rules=rules,
        doubtful=[rule for rule in found if rule.doubt],
        types=typed,
        config=_given(_settings(bench.config) | {"predicates": _given(tables)}),
    )
    return replace(mined, toml=document(mined))


def _rule(verdict: Verdict) -> MinedRule:
    trial = verdict.trial
    return MinedRule(
        trial.rule.text,
        trial.rule.predicate,
        *setting(trial.rule),
        support=trial.tried,
        population=trial.slots,
        counted=verdict.counted,
        broken=trial.broken,
        confidence=round(trial.confidence, 4),
        lower_bound=round(trial.bound, 4),
        counterexamples=list(map(_counterexample, trial.examples)),
        doubt=verdict.doubt,
    )


def _counterexample(conflict: Conflict) -> Counterexample:
    first = CONFLICTS.names().index("subject")
    rows = conflict_rows([replace(conflict, facts=conflict.facts[:_MOST_FACTS])])
    facts: list[Any] = [
        dict(zip(CONFLICTS.names()[first:], row[first:], strict=True)) for row in rows
    ]
    return Counterexample(facts, len(conflict.facts))


def _type(name: str, typing: Typing, bench: Bench) -> MinedType:
    """A declared type reads more than an inferred one, such as `180 cm`, so read them again."""
    assert typing.type
    misfits = typing.misfits
    if misfits:
        read = bench.readers([name])[name].read
        misfits = [t for t in misfits if any(v.kind == "unreadable" for v in read(t, None, None))]
    confidence = round(1 - len(misfits) / typing.sample, 4)
    shown = list(dict.fromkeys(misfits))[:_MOST_MISFITS]
    return MinedType(name, typing.type, typing.sample, confidence, shown)


def _reading(reading: Reading) -> dict[str, Any]:
    tolerance = f"{reading.tolerance * 100:f}%" if reading.relative else f"{reading.tolerance:f}"
    seconds = "s" if reading.type in ("date", "time") else ""
    table = {
        "type": reading.type,
        "values": reading.lists and "set",
        "within": reading.within,
        "tolerance": reading.tolerance and tolerance + seconds,
        "missing": sorted(reading.missing),
    }
    return _given(table)


def _settings(config: Config) -> dict[str, Any]:
    """What the caller's config says about reading the graph, without which the rules differ."""
    nodes = {
        "key": config.keys != Config.keys and list(config.keys),
        "label": config.label != Config.label and config.label,
        "ignore": list(config.ignore),
    }
    return {
        "missing": sorted(config.missing),
        "prefixes": dict(sorted(config.prefixes.items() - STANDARD_PREFIXES.items())),
        "columns": dict(config.columns),
        "graph": {**config.graph, **_given(nodes)},
        "input": _given(
            {"dates": config.dates, "decimal": config.decimal, "select": config.select}
        ),
        "aliases": dict(sorted(config.aliases.items())),
    }


def _given(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value}

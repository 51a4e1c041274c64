"""`rules`: from inputs to the rules that they keep, errors aside."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from kgguard.audits.inputs import read_inputs
from kgguard.claims import NODE
from kgguard.config import Reading
from kgguard.configuring import Configurable
from kgguard.detect.columns import with_values
from kgguard.errors import ConfigError
from kgguard.formats.files import Readable
from kgguard.graph import Graph
from kgguard.mining.collect import collect
from kgguard.mining.confidence import LOWEST, NEAR, USUAL
from kgguard.mining.limits import Limits, may_be_keys
from kgguard.mining.links import Links
from kgguard.mining.overlap import Overlap
from kgguard.mining.result import MinedRules
from kgguard.mining.spans import with_times
from kgguard.mining.survey import Survey, Typing, slot_of
from kgguard.mining.trial import Bench
from kgguard.mining.verdicts import Verdict
from kgguard.progress import Progress, silent

STAGES = 3


def mine_rules(
    *inputs: Readable,
    config: Configurable = None,
    min_confidence: float | None = None,
    progress: Progress = silent,
) -> MinedRules:
    """Find the rules that a graph keeps, errors aside. The order of its claims does not matter.

    `config` says how to read the graph; its own rules are mined afresh. `min_confidence` is the
    lower bound that every rule must reach, in place of one that allows for the graph's errors.
    """
    if min_confidence is not None and not 0.5 <= min_confidence < 1:
        raise ConfigError("the least confidence must be at least 0.5 and below 1")
    progress("reading")
    graph = read_inputs(inputs, config, (), as_shown=False)
    progress("counting")
    claims = graph.claims.with_columns(subject="entity")
    survey = Survey(claims, graph.readers.rulebook.config)
    types = survey.types(survey.profiles)
    bench = _bench(graph, survey, types, min(LOWEST, min_confidence or 1))
    progress("trying rules")
    verdicts = _verdicts(bench, claims, survey, types, min_confidence) if survey.profiles else ()
    return collect(graph, bench, types, list(verdicts))


def _bench(graph: Graph, survey: Survey, types: Mapping[str, Typing], least: float) -> Bench:
    rulebook = graph.readers.rulebook
    readings = {}
    for name in survey.profiles:
        reading = replace(rulebook.readings.get(name, Reading()), latest_wins=False)
        typing = types.get(name)
        # Declared as numbers, years could not be compared with dates.
        years = typing and typing.dated and typing.type == "number"
        if typing and not (reading.type or reading.tolerance or years):
            reading = replace(reading, type=typing.type)
        readings[name] = reading
    exceptions = {rule.predicate: rule.exceptions for rule in rulebook.rules if rule.exceptions}
    return Bench(
        rulebook.config, readings, exceptions, graph.readers.background, time.time(), least
    )


def _verdicts(
    bench: Bench,
    claims: pl.DataFrame,
    survey: Survey,
    types: Mapping[str, Typing],
    asked: float | None,
) -> Iterator[Verdict]:
    names = list(survey.profiles)
    lasting = {name for name in names if survey.profiles[name].lasting}
    dated = {name for name, typing in types.items() if typing.dated}
    claims = claims.filter(pl.col("predicate").is_in(names)).with_columns(id=pl.row_index())
    # Measures are unique by accident, and a list's members are not in its cell.
    whole = [name for name in names if not bench.readings[name].lists]
    named = [name for name in whole if not (name in types and types[name].measured)]
    keys = may_be_keys(claims.filter(pl.col("predicate").is_in(named)), lasting, bench.least)
    read = {*keys, *dated, *(name for name in names if bench.readings[name].missing)}
    claims = with_values(claims, bench.readers(names), read).filter(pl.col("key").is_not_null())
    claims = with_times(claims)
    overlap = Overlap(claims, names)

    values = Limits(bench, "values", claims.with_columns(slot=slot_of("entity")), survey, overlap)
    events = (dated | _self_dated(claims)).intersection(whole) - lasting
    of_events = list(values.verdicts(dict.fromkeys(events, asked or NEAR), USUAL))
    yield from of_events
    usual, in_time = asked or USUAL, asked or max(LOWEST, USUAL - _error_rate(of_events))
    yield from values.verdicts({name: usual for name in whole if name not in events}, in_time)

    keys = [name for name in keys if name not in events]
    owned = claims.filter(pl.col("predicate").is_in(keys)).with_columns(slot=slot_of("key"))
    turned = owned.with_columns(
        subject="key", object="entity", spelled=pl.lit(None, pl.String), datatype=pl.lit(NODE)
    )
    subjects = Limits(bench, "subjects", owned, Survey(turned, bench.config), overlap)
    yield from subjects.verdicts(dict.fromkeys(keys, usual), in_time)

    links = Links(bench, claims.with_columns(slot=pl.col("entity").hash()), in_time)
    yield from links.verdicts(lasting)


def _self_dated(claims: pl.DataFrame) -> set[str]:
    """The predicates whose values only name their own date, as `Spring 1991` does in 1991."""
    named = pl.col("object").str.contains(pl.col("valid_from"), literal=True).fill_null(False)
    shares = claims.group_by("predicate").agg(share=named.mean())
    return set(shares.filter(pl.col("share") >= LOWEST)["predicate"])


def _error_rate(of_events: list[Verdict]) -> float:
    """How dirty the graph's dates are: how often what happens once is given two of them."""
    trials = [verdict.trial for verdict in of_events if not verdict.doubt]
    wrong = sum((1 - trial.confidence) * trial.slots for trial in trials)
    return wrong / max(1, sum(trial.slots for trial in trials))

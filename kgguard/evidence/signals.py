"""Adds the signals up. Each is in log-odds, and says 0 when it knows nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log, nan

import numpy as np

from kgguard.detect.exact import Findings
from kgguard.evidence.model import Model
from kgguard.evidence.sources import INDEPENDENT, Ballots, Floats, Votes, logit, omissions
from kgguard.evidence.trust import learn_trust
from kgguard.facts import Fact
from kgguard.rules import Limit, SameSet

SIGNALS = ("prior", "sources", "confidence", "omissions", "transe", "answer")

PRIOR = log(6)
"""A conflict usually comes from one error, not from everyone's being wrong. This is the least
whole factor at which an unknown source's fact passes 0.95 once its rivals have fallen."""

ANSWER = 100.0
"""More than all other signals can add up to."""


@dataclass(frozen=True)
class Evidence:
    signals: Mapping[str, Floats]  # by `Fact.index`
    score: Mapping[Fact, float]  # their sum
    checked_score: Mapping[Fact, float]  # the sum of those that may reject
    unchecked: set[Fact]  # the facts for which the two differ
    learned: set[Fact]  # the facts whose score rests on the model


def count_votes(facts: list[Fact], findings: Findings) -> Votes:
    """The votes for facts in canonical order. The sources of a conflict share their weight."""
    cast = [sorted(fact.votes().items()) for fact in facts]
    names = sorted({source for votes in cast for source, _ in votes})
    number = {name: position for position, name in enumerate(names)}
    voters = [len(votes) for votes in cast]
    for conflict in findings.conflicts:
        members = [fact.index for fact in conflict.slot or conflict.facts]
        count = len({source for index in members for source, _ in cast[index]})
        for index in members:
            voters[index] = max(voters[index], count)
    return Votes(
        names,
        np.repeat(np.arange(len(facts)), np.array([len(votes) for votes in cast], dtype=np.int64)),
        np.array([number[source] for votes in cast for source, _ in votes], dtype=np.int64),
        np.array([nan if stated is None else stated for votes in cast for _, stated in votes]),
        np.minimum(INDEPENDENT / np.array(voters), 1),
    )


def learn_sources(votes: Votes, findings: Findings, declared: Mapping[str, float]) -> Model:
    """A model of the sources, from the slots that have more than one."""
    choices, sets = [], []
    for rule, slot in findings.slots:
        if len({claim.source for fact in slot for claim, _ in fact.mentions}) > 1:
            if isinstance(rule, SameSet):
                sets.append([fact.index for fact in slot])
            elif isinstance(rule, Limit) and rule.most == 1:
                choices.append([fact.index for fact in slot])
    if not (choices or sets):
        return Model()
    return Model(*learn_trust(votes, Ballots.of(choices, votes), Ballots.of(sets, votes), declared))


def source_signals(
    votes: Votes, model: Model, declared: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """The `sources` and the `confidence` signal of each fact."""
    reliability = logit(votes.of_sources({**model.trust, **declared}))[votes.source]
    plain = votes.support(reliability)
    if np.isnan(votes.stated).all():
        return plain, np.zeros(len(plain))
    return plain, votes.support(reliability + votes.shifts(declared)) - plain


def gather(
    facts: list[Fact], votes: Votes, findings: Findings, model: Model, declared: Mapping[str, float]
) -> Evidence:
    """All the evidence on the facts."""
    signals = {name: np.zeros(len(facts)) for name in SIGNALS}
    signals["sources"], signals["confidence"] = source_signals(votes, model, declared)
    contested = list({fact: None for conflict in findings.conflicts for fact in conflict.facts})
    signals["prior"][[fact.index for fact in contested]] = PRIOR
    if lists := [conflict for conflict in findings.conflicts if conflict.slot]:
        sets = Ballots.of([[fact.index for fact in each.slot or ()] for each in lists], votes)
        trust = votes.of_sources({**model.trust, **declared})
        signals["omissions"] = omissions(sets, votes, trust, votes.of_sources(model.completeness))
        # Any number of a set's members may be wrong, so its conflicts presume nothing.
        signals["prior"][[fact.index for each in lists for fact in each.facts]] = 0
    for fact, true in findings.answers.items():
        signals["answer"][fact.index] = ANSWER if true else -ANSWER
    checked = sum(signals.values(), np.zeros(len(facts)))
    if model.transe and contested:
        triples = [(fact.subject, fact.predicate, fact.value.text) for fact in contested]
        signals["transe"][[fact.index for fact in contested]] = model.transe.signal(triples)
    unchecked = {facts[index] for index in np.flatnonzero(signals["transe"])}
    modelled = np.array(
        [name in model.trust or name in model.completeness for name in votes.names], dtype=bool
    )
    return Evidence(
        signals,
        dict(zip(facts, (checked + signals["transe"]).tolist(), strict=True)),
        dict(zip(facts, checked.tolist(), strict=True)),
        unchecked,
        unchecked | {facts[index] for index in np.unique(votes.fact[modelled[votes.source]])},
    )

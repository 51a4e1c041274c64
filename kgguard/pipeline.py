"""The pure pipeline: claims -> facts -> conflicts -> signals -> decisions.

It is given whole slots, with the slots that rules link to them, and touches nothing outside.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kgguard.claims import Claim
from kgguard.conflicts import Conflict
from kgguard.detect.exact import Findings, find
from kgguard.evidence.model import Model
from kgguard.evidence.signals import Evidence, count_votes, gather
from kgguard.evidence.sources import Votes
from kgguard.facts import Fact, Wording
from kgguard.resolve.decisions import Decision, decide
from kgguard.rules import Limit, SameSet
from kgguard.values.reader import Readers

Learner = Callable[[Votes, Findings], Model]


@dataclass(frozen=True)
class Resolution:
    facts: list[Fact]
    decisions: list[Decision]  # by `Fact.index`
    conflicts: list[Conflict]
    evidence: Evidence
    model: Model


def resolve(
    claims: Sequence[Claim], readers: Readers, now: float, model: Model | Learner
) -> Resolution:
    """Decide every fact, with a given model or with one learned from these claims.

    The result depends on neither the order of the claims nor their repeats.
    """
    config = readers.rulebook.config
    apart: frozenset[Wording] = frozenset()
    while True:
        facts, findings = find(claims, readers, now, apart)
        votes = count_votes(facts)
        if not isinstance(model, Model):
            model = model(votes, findings)
        evidence = gather(facts, votes, findings, model, config.trust)
        decisions, hidden = decide(facts, findings, evidence, config.threshold)
        # A rejected fact must not take down the vaguer claims that it took in, nor go on
        # closing others. Where one did, go again with it set apart.
        fallen = frozenset(_misleading(facts, decisions, findings, hidden))
        if fallen <= apart:
            return Resolution(facts, decisions, findings.conflicts + hidden, evidence, model)
        apart |= fallen


def _misleading(
    facts: list[Fact], decisions: list[Decision], findings: Findings, hidden: list[Conflict]
) -> Iterable[Wording]:
    rejected = [fact for fact in facts if decisions[fact.index].status == "rejected"]
    if not rejected:
        return
    for fact in (fact for conflict in hidden for fact in conflict.facts):
        closing = findings.closings.get(fact)
        if closing and decisions[closing.by.index].status == "rejected":
            yield closing.by.wording
    standing: defaultdict[object, bool] = defaultdict(bool)
    for fact in facts:
        for mention in fact.vaguer:
            standing[mention] |= decisions[fact.index].status != "rejected"
    for fact in rejected:
        verdict = decisions[fact.index].verdict
        # What loses a count with all its support would lose it with part of that support too.
        counted = verdict and any(
            isinstance(d.conflict.rule, Limit | SameSet) for d in verdict.defeats
        )
        if not counted and not all(standing[mention] for mention in fact.vaguer):
            yield fact.wording

"""The conflicts of facts that speak against themselves, by their context."""

from collections.abc import Iterator, Mapping
from functools import cache

from kgguard.config import Reading
from kgguard.conflicts import Conflict, alone
from kgguard.evidence.signals import Evidence
from kgguard.resolve.weighing import sigmoid
from kgguard.rules import Plausible

_plausible = cache(Plausible)


def find_implausible(
    conflicts: list[Conflict], evidence: Evidence, readings: Mapping[str, Reading], threshold: float
) -> Iterator[Conflict]:
    """Under `verify`, a fact that is more likely false than true is disputed.

    Where labels have checked the context, one that is improbable by itself is rejected, under
    `verify` or in a conflict under a declared rule. Under `verify`, a judge's vote may
    do that too.
    """
    contested = {f for c in conflicts if not (c.rule.suggested or c.doubt) for f in c.facts}
    for fact, said in evidence.context.items():
        reading = readings.get(fact.predicate)
        verified = bool(reading and reading.verify)
        if said < 0 and (verified or fact in contested):
            rule, prior = _plausible(fact.predicate), evidence.signals["prior"][fact.index]
            checked = fact in evidence.vouched or (verified and fact in evidence.judged)
            if checked and sigmoid(evidence.checked_score[fact] - prior) <= 1 - threshold:
                yield alone(rule, fact)
            elif verified and evidence.score[fact] < prior:
                yield Conflict(rule, [fact], [], "the graph around it makes it unlikely")

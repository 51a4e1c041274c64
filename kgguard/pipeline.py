"""The pure pipeline: claims -> facts -> conflicts -> signals -> decisions.

It is given whole slots, with the slots that rules link to them, and touches nothing outside.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kgguard.answers import Answer
from kgguard.claims import Claim
from kgguard.conflicts import Conflict
from kgguard.detect.exact import Fallen, Findings, find
from kgguard.evidence.counting import take_poll
from kgguard.evidence.model import Model
from kgguard.evidence.signals import Evidence, gather
from kgguard.evidence.votes import Poll
from kgguard.facts import Fact, Wording
from kgguard.opinions import Opinion, prevailing
from kgguard.resolve.cases import Case, find_cases
from kgguard.resolve.decisions import Decision, decide
from kgguard.rules import Limit, SameSet
from kgguard.values.reader import Readers

Learner = Callable[[Poll, Findings], Model]


@dataclass(frozen=True)
class Resolution:
    facts: list[Fact]
    decisions: list[Decision]  # by `Fact.index`
    conflicts: list[Conflict]
    poll: Poll
    evidence: Evidence
    model: Model
    cases: Sequence[Case] = ()  # the disputes that there are without a judge
    opinions: Mapping[Wording, Opinion] = field(default_factory=dict)  # on those


Consultant = Callable[[Resolution], Sequence[Opinion]]
"""It is given the decisions as they are without a judge."""


def resolve(
    claims: Sequence[Claim],
    readers: Readers,
    now: float,
    model: Model | Learner,
    answers: Sequence[Answer] = (),
    opinions: Sequence[Opinion] | Consultant = (),
) -> Resolution:
    """Decide every fact, with a given model or with one learned from these claims.

    The result depends on neither the order of the claims nor their repeats. An opinion counts
    only on a case that would be open without any.
    """
    plain = _resolve(claims, readers, now, model, answers, {})
    if not (cases := find_cases(plain.facts, plain.decisions)):
        return plain
    plain = replace(plain, cases=cases)
    given = prevailing(opinions(plain) if callable(opinions) else opinions)
    heard = {
        fact.wording: opinion
        for case in (cases if given else ())
        for fact in case.facts
        if (opinion := given.get((case.key, fact.id)))
    }
    if not (shares := {wording: each.share for wording, each in heard.items() if each.share}):
        return replace(plain, opinions=heard)
    judged = _resolve(claims, readers, now, plain.model, answers, shares)
    for fact, decision in zip(judged.facts, judged.decisions, strict=True):
        if fact.wording in shares and decision.status != "disputed":
            decision.reason = f"judged by {heard[fact.wording].judge}: {decision.reason}"
    return replace(judged, cases=cases, opinions=heard)


def _resolve(
    claims: Sequence[Claim],
    readers: Readers,
    now: float,
    model: Model | Learner,
    answers: Sequence[Answer],
    shares: Mapping[Wording, float],
) -> Resolution:
    fallen = Fallen()
    while True:
        facts, findings = find(claims, readers, now, fallen, answers)
        poll = take_poll(facts, findings)
        if not isinstance(model, Model):
            model = model(poll, findings)
        evidence = gather(facts, poll, findings, model, readers.rulebook, shares)
        decisions, hidden = decide(facts, findings, evidence, readers.rulebook)
        # A fact that falls must not take down the vaguer claims that it took in, nor go on
        # parting two periods of another value. Where one did, go again with it set apart.
        parting = _parting(facts, decisions, findings)
        rejected = {f.wording for f in parting if decisions[f.index].status == "rejected"}
        more = Fallen(
            fallen.rejected | rejected | set(_orphaning(facts, decisions)),
            fallen.unlikely | {fact.wording for fact in parting} - rejected,
        )
        if more == fallen:
            return Resolution(facts, decisions, findings.conflicts + hidden, poll, evidence, model)
        fallen = more


def _parting(facts: list[Fact], decisions: list[Decision], findings: Findings) -> list[Fact]:
    """The facts outside `best` whose start closed a value that holds again later."""
    closers = [
        (f, end.by) for f, end in findings.closings.items() if not decisions[end.by.index].best
    ]
    periods = Counter(fact.wording[:4] for fact in facts) if closers else Counter()
    return [closer for fact, closer in closers if periods[fact.wording[:4]] > 1]


def _orphaning(facts: list[Fact], decisions: list[Decision]) -> Iterator[Wording]:
    """The rejected facts that leave a vaguer claim, which may be right, with no fact."""
    rejected = {f for f in facts if f.vaguer and decisions[f.index].status == "rejected"}
    standing = (
        {each for f in facts if f not in rejected for each in f.vaguer} if rejected else set()
    )
    for fact in rejected:
        verdict = decisions[fact.index].verdict
        # What loses a count with all its support would lose it with part of that support too.
        rules = (defeat.conflict.rule for defeat in verdict.defeats) if verdict else ()
        if not any(isinstance(rule, Limit | SameSet) for rule in rules) and not standing.issuperset(
            fact.vaguer
        ):
            yield fact.wording

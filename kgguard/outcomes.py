"""Facts, claims and conflicts as rows: the form in which every command answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import prod

import polars as pl
from msgspec.structs import astuple

from kgguard.evidence.context.words import in_words
from kgguard.evidence.signals import SIGNALS, as_named
from kgguard.facts import Fact
from kgguard.opinions import Opinion
from kgguard.pipeline import Resolution
from kgguard.resolve.decisions import Decision
from kgguard.time import Bound

MOST_RIVALS = 20
"""Shown for one fact, the most probable first."""

IGNORED = "ignored"
"""The status of a claim whose object is a placeholder. It supports no fact."""

FACTS = pl.Schema(
    {
        "fact": pl.UInt32,
        "subject": pl.String,
        "predicate": pl.String,
        "object": pl.String,
        "value": pl.String,
        "valid_from": pl.String,
        "valid_to": pl.String,
        "status": pl.String,
        "confidence": pl.Float64,
        "best": pl.Boolean,
        "reason": pl.String,
        "language": pl.String,
        "sources": pl.UInt32,
        "stated_from": pl.String,  # these two only where kgguard changed the interval
        "stated_to": pl.String,
        "by": pl.UInt32,  # the fact that closed, trimmed or defeated it
        "grounds": pl.String,  # the context's and the judge's evidence in words, a sentence a line
    }
    | {f"signal_{name}": pl.Float64 for name in SIGNALS}
)

OPINIONS = pl.Schema(
    dict.fromkeys(Opinion.__struct_fields__, pl.String())
    | dict.fromkeys(("share", "probability", "entropy", "steadiness", "weight"), pl.Float64())
    | {"known": pl.UInt32(), "run": pl.UInt64(), "undone": pl.Boolean(), "number": pl.UInt32()}
)
"""The fields of `Opinion`, and the `number` that its fact has in `FACTS`."""

ClaimOutcome = tuple[int, str, float, int]
"""A claim's id, status, chance of being right as stated, and most probable fact."""


def _text(moment: Bound | None) -> str | None:
    return moment.text if moment else None


def shown_dates(fact: Fact, decision: Decision) -> tuple[str | None, str | None]:
    """A fact's start and end, as closed or trimmed."""
    if decision.status == "superseded":
        return _text(decision.period.start), _text(decision.period.end)
    return fact.stated


def fact_rows(resolution: Resolution) -> Iterator[tuple[object, ...]]:
    """Rows of `FACTS`."""
    signals = zip(
        *(resolution.evidence.signals[name].round(4).tolist() for name in SIGNALS), strict=True
    )
    grounds = _grounds(resolution)
    for fact in resolution.facts if resolution.opinions else ():
        if opinion := resolution.opinions.get(fact.wording):
            grounds[fact] = "\n".join(filter(None, [grounds.get(fact), opinion.sentence]))
    for fact, decision, shares in zip(resolution.facts, resolution.decisions, signals, strict=True):
        stated = fact.stated
        changed = decision.status == "superseded"
        yield (
            fact.index,
            fact.subject,
            fact.predicate,
            fact.value.written,
            fact.value.text,
            *shown_dates(fact, decision),
            decision.status,
            round(decision.confidence, 6),
            decision.best,
            decision.reason,
            fact.language or None,
            len({claim.source for claim, _ in fact.mentions}),
            *(stated if changed else (None, None)),
            decision.by.index if decision.by else None,
            grounds.get(fact),
            *shares,
        )


def opinion_rows(resolution: Resolution) -> Iterator[tuple[object, ...]]:
    """Rows of `OPINIONS`."""
    for fact in resolution.facts if resolution.opinions else ():
        if opinion := resolution.opinions.get(fact.wording):
            yield *astuple(opinion), fact.index


def _grounds(resolution: Resolution) -> dict[Fact, str]:
    context, evidence = resolution.model.context, resolution.evidence
    if not (context and (facts := list(evidence.context))):
        return {}
    places = [fact.index for fact in facts]
    signals = {name: evidence.signals[name][places] for name in context.names}
    found = in_words(context, context.questions(as_named(facts)), signals)
    return {facts[row]: "\n".join(sentences) for row, sentences in found.items()}


def claim_outcomes(resolution: Resolution, threshold: float) -> Iterator[ClaimOutcome]:
    """How each claim fared. A vague one is right if any of its facts is; a list, if all are."""
    supported: defaultdict[int, dict[str, list[Fact]]] = defaultdict(dict)
    mentioned = Counter([claim.id for fact in resolution.facts for claim, _ in fact.mentions])
    for fact, decision in zip(resolution.facts, resolution.decisions, strict=True):
        for claim, value in fact.mentions:
            if mentioned[claim.id] > 1:
                supported[claim.id].setdefault(value.key, []).append(fact)
            else:
                yield claim.id, decision.status, round(_chance(decision), 6), fact.index
    known: dict[tuple[Fact, ...], tuple[str, float, int]] = {}
    for claim_id, members in supported.items():
        outcomes = []
        for facts in map(tuple, members.values()):
            if facts not in known:
                known[facts] = _any_of(facts, resolution.decisions, threshold)
            outcomes.append(known[facts])
        if len(outcomes) == 1:
            yield claim_id, *outcomes[0]
            continue
        status, confidence = all_of([outcome[:2] for outcome in outcomes])
        yield claim_id, status, confidence, max(outcomes, key=lambda each: each[1])[2]


def _chance(decision: Decision) -> float:
    """That the fact is right as stated. A trimmed one's confidence is that of what is left."""
    trimmed = decision.verdict and decision.status == "superseded"
    return decision.verdict.confidence if decision.verdict and trimmed else decision.confidence


def all_of(members: list[tuple[str, float]]) -> tuple[str, float]:
    """The status and the confidence of a list, from those of its members."""
    statuses = {status for status, _ in members}
    status = next(s for s in ("disputed", "accepted", "superseded", "rejected") if s in statuses)
    return status, round(prod(confidence for _, confidence in members), 6)


def _any_of(
    facts: tuple[Fact, ...], decisions: list[Decision], threshold: float
) -> tuple[str, float, int]:
    theirs = [decisions[fact.index] for fact in facts]
    chances = list(map(_chance, theirs))
    confidence = max(chances)
    likeliest = facts[chances.index(confidence)]
    statuses = {each.status for each in theirs}
    if len(facts) > 1 and statuses <= {"disputed", "rejected"}:  # rivals: their chances add up
        confidence = min(sum(chances), 1)
        if confidence >= threshold and "disputed" in statuses:
            statuses.add("accepted")
    status = next(s for s in ("accepted", "superseded", "disputed", "rejected") if s in statuses)
    return status, round(confidence, 6), likeliest.index

"""Closing and trimming: what accepted facts do to the periods of the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from kgguard.conflicts import Conflict, from_pairs
from kgguard.detect.timelines import (
    Closing,
    Timeline,
    closed,
    find_closings,
    neighbours,
    same_value,
    stretches,
)
from kgguard.facts import Fact
from kgguard.periods import Period, clash, overlap, subtract
from kgguard.resolve.verdicts import Verdict
from kgguard.rules import Excludes, OneAtATime
from kgguard.time import precedes


@dataclass
class Intervals:
    """The changes that leave every timeline free of overlaps among the facts that it keeps."""

    closings: dict[Fact, Closing] = field(default_factory=dict)
    trimmed: dict[Fact, Period] = field(default_factory=dict)
    undecided: dict[Fact, str] = field(default_factory=dict)  # disputed after all, and why
    conflicts: list[Conflict] = field(default_factory=list)  # that a fallen start had hidden


def settle_intervals(timelines: list[Timeline], verdicts: Mapping[Fact, Verdict]) -> Intervals:
    """Close what accepted starts close, and trim the losers of overlaps where that is enough."""
    timelines = [each for each in timelines if not each.rule.suggested]
    contested = [each for each in timelines if any(fact in verdicts for fact in each.facts)]
    touched = {fact for timeline in contested for fact in timeline.facts}
    to_verify = [each for each in timelines if not touched.isdisjoint(each.facts)]
    undecided: dict[Fact, str] = {}
    conflicts: list[Conflict] = []
    rivals = _rivals(verdicts) if contested else {}
    while True:
        fallen = {fact for fact, verdict in verdicts.items() if not verdict.wins} | set(undecided)
        result = Intervals(find_closings(timelines, fallen), {}, dict(undecided), conflicts)
        for fact, verdict in verdicts.items():
            if fact not in undecided and _lost_only_time(fact, verdict):
                _trim(fact, rivals[fact], fallen, result)
        if started := {f for f, period in result.trimmed.items() if period.start == f.period.start}:
            result.closings = find_closings(timelines, fallen - started)
        result.closings = {fact: end for fact, end in result.closings.items() if fact not in fallen}
        still = _still_overlapping(to_verify, verdicts, fallen, result)
        if not still:
            return result
        undecided |= still


def _lost_only_time(fact: Fact, verdict: Verdict) -> bool:
    return (
        bool(verdict.defeats)
        and fact.period.dated
        and all(
            isinstance(conflict.rule, OneAtATime | Excludes) and by and not same_value(fact, by)
            for conflict, by in verdict.defeats
        )
    )


def _rivals(verdicts: Mapping[Fact, Verdict]) -> Mapping[Fact, list[Fact]]:
    """In time."""
    rivals = defaultdict[Fact, list[Fact]](list)
    shared = {id(verdict.conflicts): verdict.conflicts for verdict in verdicts.values()}
    for conflict in {each: None for own in shared.values() for each in own}:
        if isinstance(conflict.rule, OneAtATime | Excludes):
            for pair in ([group[0] for group in each.groups] for each in conflict.constraints):
                for fact in pair:
                    rivals[fact] += [other for other in pair if other is not fact]
    return rivals


def _trim(fact: Fact, rivals: list[Fact], fallen: set[Fact], result: Intervals) -> None:
    """Record what is left of a loser. If nothing is, record nothing: it is rejected."""
    covers = [closed(f, result.closings) for f in rivals if f not in fallen]
    pieces = [closed(fact, result.closings)]
    for cover in covers:
        pieces = [rest for piece in pieces for rest in subtract(piece, cover)]
    seen = None if fact.period.end else fact.period.last_observed
    if not covers:
        result.undecided[fact] = "no accepted rival covers the time that it would lose"
    elif not all(cover.start for cover in covers):
        result.undecided[fact] = "its rival has no known start to trim it to"
    elif len(pieces) > 1:
        result.undecided[fact] = "trimming would split it in two"
    elif pieces and seen and pieces[0].end and precedes(pieces[0].end, seen):
        result.undecided[fact] = "it was observed after its rival started"
    elif pieces:
        result.trimmed[fact] = pieces[0]


def _still_overlapping(
    timelines: list[Timeline],
    verdicts: Mapping[Fact, Verdict],
    fallen: set[Fact],
    result: Intervals,
) -> dict[Fact, str]:
    """The facts that cannot be kept as they now stand."""
    still: dict[Fact, str] = {}
    for timeline in timelines:
        kept = {
            fact: result.trimmed.get(fact) or closed(fact, result.closings)
            for fact in timeline.facts
            if fact not in fallen or fact in result.trimmed
        }
        still |= _trimmed_into_dispute(timeline, verdicts, kept, result)
        across = isinstance(timeline.rule, Excludes)
        hidden = []
        for stretch in stretches(kept):
            for pair in neighbours(stretch, across=across) or ():
                related = timeline.rivals(*pair) or same_value(*pair)
                if related and overlap(kept[pair[0]], kept[pair[1]]):
                    trimmed = [fact for fact in pair if fact in result.trimmed]
                    why = "it overlaps another fact, with no accepted change between them"
                    still |= dict.fromkeys(trimmed or pair, why)
                    hidden += [] if trimmed else [pair]
        result.conflicts += from_pairs(timeline.rule, hidden)
    return still


def _trimmed_into_dispute(
    timeline: Timeline,
    verdicts: Mapping[Fact, Verdict],
    kept: Mapping[Fact, Period],
    result: Intervals,
) -> Iterator[tuple[Fact, str]]:
    trimmed = {fact: period for fact, period in kept.items() if fact in result.trimmed}
    disputed = {
        fact: fact.period
        for fact in (timeline.facts if trimmed else ())
        if fact not in kept and (fact in result.undecided or not verdicts[fact].defeats)
    }

    def meet(fact: Fact, other: Fact) -> bool:
        if timeline.rivals(fact, other):
            return clash(kept[fact], other.period)
        return same_value(fact, other) and overlap(kept[fact], other.period)

    for stretch in stretches(trimmed | disputed) if disputed else ():
        others = [fact for _, _, fact in stretch if fact in disputed]
        for _, _, fact in stretch:
            if fact in trimmed and any(meet(fact, other) for other in others):
                yield fact, "what trimming would leave of it is disputed too"

"""Slots whose facts take turns: which open fact a later start closes, and which facts clash."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kgguard.conflicts import MOST_PAIRS, OVERSIZED, AtMost, Conflict, among, from_pairs
from kgguard.facts import Fact
from kgguard.periods import Period, clash, closes, overlap
from kgguard.rules import Excludes, OneAtATime
from kgguard.time import FOREVER, Bound

_PAIRS_A_FACT = 20  # on top of MOST_PAIRS, so that a long history with few overlaps stays exact


@dataclass(slots=True, eq=False)
class Timeline:
    """The facts that one `one-at-a-time` or `excludes` rule compares."""

    rule: OneAtATime | Excludes
    facts: list[Fact]

    def rivals(self, one: Fact, other: Fact) -> bool:
        """Whether the two may not hold together, being different things."""
        if isinstance(self.rule, Excludes):
            return one.predicate != other.predicate
        return one.subject != other.subject or one.meanings.isdisjoint(other.meanings)


class Closing(NamedTuple):
    """The inferred end of an open fact."""

    end: Bound
    by: Fact
    rule: OneAtATime | Excludes


def same_value(one: Fact, other: Fact) -> bool:
    """Whether two facts differ only in their dates."""
    return one.wording[:4] == other.wording[:4]


def find_closings(timelines: Iterable[Timeline], barred: Container[Fact]) -> dict[Fact, Closing]:
    """Each open fact's earliest later rival. The starts of `barred` facts close nothing."""
    closings: dict[Fact, Closing] = {}
    for timeline in timelines:
        every = [(f.period.start, f) for f in timeline.facts if f.period.start and f not in barred]
        every.sort(key=lambda entry: (entry[0].early, -entry[0].late, entry[1].index))
        across = timeline.rule.predicates if isinstance(timeline.rule, Excludes) else ()
        others = {name: [each for each in every if each[1].predicate != name] for name in across}
        for fact in timeline.facts:
            begun = fact.period.begun
            if fact.period.end or not begun:
                continue
            starts = others.get(fact.predicate, every)
            first = bisect_left(starts, begun.late, key=lambda entry: entry[0].early)
            for position in range(first, len(starts)):
                start, later = starts[position]
                if timeline.rivals(fact, later) and closes(later.period, fact.period):
                    if fact not in closings or start.early < closings[fact].end.early:
                        closings[fact] = Closing(start, later, timeline.rule)
                    break
    return closings


def closed(fact: Fact, closings: Mapping[Fact, Closing]) -> Period:
    """A fact's period, with its inferred end if it has one."""
    return fact.period._replace(end=closings[fact].end) if fact in closings else fact.period


def find_clashes(
    timeline: Timeline, closings: Mapping[Fact, Closing], hoped: Mapping[Fact, Closing]
) -> Iterator[Conflict]:
    """The overlaps that closing does not explain. `hoped` adds the closings by unlikely starts."""

    def conflicting(one: Fact, other: Fact, ends: Mapping[Fact, Closing]) -> bool:
        if timeline.rivals(one, other):
            return clash(one.period, other.period)
        return same_value(one, other) and overlap(closed(one, ends), closed(other, ends))

    across = isinstance(timeline.rule, Excludes)
    for stretch in stretches({fact: closed(fact, closings) for fact in timeline.facts}):
        pairs = neighbours(stretch, across=across)
        if pairs is not None:
            pairs = [pair for pair in pairs if conflicting(*pair, closings)]
            unsure = {
                pair: None
                for pair in pairs
                if hoped is not closings and not conflicting(*pair, hoped)
            }
            yield from from_pairs(timeline.rule, (pair for pair in pairs if pair not in unsure))
            yield from from_pairs(timeline.rule, unsure, "a disputed change may lie between them")
            continue
        groups: dict[object, list[Fact]] = {}
        for _, _, fact in stretch:
            groups.setdefault(fact.predicate if across else fact, []).append(fact)
        yield among(timeline.rule, [AtMost(tuple(map(tuple, groups.values())))], OVERSIZED)


Span = tuple[float, float, Fact]


def stretches(periods: Mapping[Fact, Period]) -> Iterator[list[Span]]:
    """Runs of two or more facts that may touch in time, each sorted by start."""
    spans = [
        (start.early if start else -FOREVER, end.late if end else FOREVER, fact)
        for fact, (start, end, _, _) in periods.items()
    ]
    spans.sort(key=lambda span: (span[0], span[2].index))
    stretch: list[Span] = []
    reach = -FOREVER
    for span in spans:
        if span[0] > reach:
            if len(stretch) > 1:
                yield stretch
            stretch = []
        stretch.append(span)
        reach = max(reach, span[1])
    if len(stretch) > 1:
        yield stretch


def neighbours(stretch: list[Span], *, across: bool) -> list[tuple[Fact, Fact]] | None:
    """The pairs whose spans touch, or None if too many do. `across`: of two predicates only."""
    pairs: list[tuple[Fact, Fact]] = []
    current: dict[str, list[Span]] = {}
    for span in stretch:
        start, _, fact = span
        for predicate, spans in current.items():
            if not across or predicate != fact.predicate:
                spans[:] = [each for each in spans if each[1] >= start]
                pairs += [(each[2], fact) for each in spans]
        if len(pairs) > MOST_PAIRS + _PAIRS_A_FACT * len(stretch):
            return None
        current.setdefault(fact.predicate, []).append(span)
    return pairs

"""A context's evidence in words: the path that supports a fact, the age that would be absurd."""

from collections.abc import Iterator, Mapping

import numpy as np

from kgguard.evidence.arrays import Floats, Ints
from kgguard.evidence.context.context import OF_EDGES, Context, path_terms
from kgguard.evidence.context.questions import Questions
from kgguard.evidence.context.surroundings import around, paths
from kgguard.evidence.context.times import Times, date_features, gaps, periods
from kgguard.names import spoken

NOTABLE = 0.5
"""In log-odds. A signal that says less gets no words."""

_UNUSUAL = -1.0  # log-odds of one date or age, by itself
_LOW = (1 << 32) - 1

Said = Iterator[tuple[int, str]]


def in_words(
    context: Context, asked: Questions, signals: Mapping[str, Floats]
) -> dict[int, list[str]]:
    """Sentences for the rows of `asked` that have a notable signal."""
    speaker, found = _Speaker(context), dict[int, list[str]]()
    none = np.zeros(len(asked))
    for chosen, say in (
        (
            (signals.get("paths", none) > 0)
            & (sum(signals.get(n, none) for n in OF_EDGES) > NOTABLE),
            speaker.path,
        ),
        (signals.get("neighbours", none) > NOTABLE, speaker.peers),
        (signals.get("neighbours", none) < -NOTABLE, speaker.no_peers),
        (signals.get("types", none) < -NOTABLE, speaker.role),
        (signals.get("dates", none) < -NOTABLE, speaker.date),
        (signals.get("ages", none) < -NOTABLE, speaker.age),
        (signals.get("numbers", none) < -NOTABLE, speaker.number),
    ):
        rows = np.flatnonzero(chosen)
        for row, sentence in say(asked.take(rows)) if len(rows) else ():
            found.setdefault(int(rows[row]), []).append(sentence)
    return found


def _strongest(row: Ints, strength: Floats) -> Ints:
    """For each row, the place of its greatest strength, if that is above 0."""
    order = np.lexsort((-strength, row))
    first = order[np.diff(row[order], prepend=-1) > 0]
    return np.asarray(first[strength[first] > 0])


def _years(length: float) -> str:
    return f"{round(length, 1) if abs(length) < 2 else round(length):g}"


def _number(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


class _Speaker:
    def __init__(self, context: Context) -> None:
        self._context, self._predicates = context, list(map(spoken, context.kinds))

    def _name(self, entity: int) -> str:
        return self._context.labels[int(entity)] or spoken(self._context.entities[int(entity)])

    def _step(self, role: int) -> str:
        return (" <-{}- " if role & 1 else " -{}-> ").format(self._predicates[role >> 1])

    def _edge(self, role: int, other: int) -> str:
        wording = "are the {} of {}" if role & 1 else "have {} {}"
        return wording.format(self._predicates[role >> 1], self._name(other))

    def path(self, asked: Questions) -> Said:
        found = paths(self._context.adjacency, asked.triples)
        terms = path_terms(found, asked.triples[:, 1].astype(np.int64))
        for place in _strongest(found.row, self._context.weights["paths"].each(terms)):
            subject, _, value = asked.triples[found.row[place]]
            roles = [role - 1 for n in (0, 20, 40) if (role := found.kind[place] >> n & 0xFFFFF)]
            ends = [*found.via[place, : len(roles) - 1], value]
            steps = (self._step(r) + self._name(end) for r, end in zip(roles, ends, strict=True))
            yield found.row[place], f"a path supports it: {self._name(subject)}{''.join(steps)}"

    def _telling(self, asked: Questions) -> Iterator[tuple[int, int, str, str, int]]:
        seen = around(self._context.adjacency, asked.triples)
        for row, (subject, predicate, value) in enumerate(asked.triples):
            end = int(np.nan_to_num(seen.features[row, :, 4], nan=-np.inf).argmax())
            trait, agreeing, peers = seen.telling[row, end]
            if peers:
                this = self._edge(2 * predicate + end, (value, subject)[end])
                yield row, agreeing, self._edge(trait >> 32, trait & _LOW), this, peers

    def peers(self, asked: Questions) -> Said:
        for row, agreeing, trait, this, peers in self._telling(asked):
            if agreeing:
                yield row, f"{agreeing} of {peers} others that {trait} also {this}"

    def no_peers(self, asked: Questions) -> Said:
        for row, agreeing, trait, this, peers in self._telling(asked):
            if peers > 2 * agreeing + 2:
                yield row, f"only {agreeing} of {peers} others that {trait} also {this}"

    def role(self, asked: Questions) -> Said:
        fits = np.nan_to_num(around(self._context.adjacency, asked.triples).features[:, :, 2])
        for row, triple in enumerate(asked.triples):
            end = int(fits[row].argmin())
            if fits[row, end] < np.log(0.1):
                side, name = ("subject", "object")[end], self._predicates[triple[1]]
                yield (
                    row,
                    f"entities like {self._name(triple[2 * end])} are seldom the {side} of {name}",
                )

    def _times(self) -> Times:
        assert self._context.times
        return self._context.times

    def date(self, asked: Questions) -> Said:
        (groups, values), ratios = (
            periods(asked),
            np.nan_to_num(date_features(self._times(), asked)),
        )
        for row, which in np.argwhere(ratios < _UNUSUAL).tolist():
            numbers = values[which, row], *self._times().dates.usual(groups[which, row])
            this, low, high = (_years(n) if which == 2 else f"{np.floor(n):.0f}" for n in numbers)
            what = "is in" if asked.triples[row, 2] < 0 else "starts in"
            what = (f"{what} {this}", f"ends in {this}", f"lasts {this} years")[which]
            yield row, f"it {what}, where {_span(low, high)} is usual"

    def age(self, asked: Questions) -> Said:
        times = self._times()
        found = gaps(asked, times.anchors)
        groups, lengths = found.groups().ravel(), found.lengths.ravel()
        against = np.nan_to_num(_UNUSUAL - times.ages.at(groups, lengths))
        row, anchor = np.tile(found.row, 3), np.tile(found.anchor, 3)
        for place in _strongest(row, against * times.anchors.weight[anchor]):
            which, at = place // len(found.row), anchor[place]
            sign = -1 if lengths[place] < 0 else 1
            low, high = map(_years, sorted(sign * each for each in times.ages.usual(groups[place])))
            what = "ends" if which == 1 else "is" if asked.triples[row[place], 2] < 0 else "starts"
            since = ("after ", "before ")[sign < 0] + ("the end of " if which == 2 else "")
            since += self._predicates[times.anchors.role[at] >> 1]
            yield (
                row[place],
                (
                    f"it {what} {_years(sign * lengths[place])} years {since} of "
                    f"{self._name(times.anchors.entity[at])}, where {_span(low, high)} is usual"
                ),
            )

    def number(self, asked: Questions) -> Said:
        curves, predicate = self._context.numbers, asked.triples[:, 1].astype(np.int64)
        assert curves
        for row in np.flatnonzero(curves.at(predicate, asked.value) < _UNUSUAL).tolist():
            unit = self._context.units.get(list(self._context.kinds)[predicate[row]], "")
            this, low, high = map(_number, (asked.value[row], *curves.usual(predicate[row])))
            this = f"{this} {unit}".rstrip()
            yield row, f"it is {this}, where {_span(low, high)} is usual"

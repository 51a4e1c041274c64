"""Each fact's probability over the consistent sets, and the most probable set.

A consistent set weighs the product of its facts' odds. The empty set, "none of these", weighs 1.
Facts are numbered from 0 here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, expm1, inf, log, log1p
from typing import NamedTuple

MOST_STATES = 20_000
"""Partial sets kept apart while counting. Past it, a conflict goes to the integer program."""

MOST_FOR_PROGRAM = 200


class Constraint(NamedTuple):
    """`kgguard.conflicts.AtMost`, over numbered facts."""

    groups: Sequence[Sequence[int]]
    most: int


@dataclass(frozen=True)
class Weights:
    probability: list[float]
    best: list[bool]
    exact: bool = True


def sigmoid(score: float) -> float:
    """From log-odds to probability."""
    return exp(-_softplus(-score))


def _softplus(score: float) -> float:
    return max(score, 0) + log1p(exp(-abs(score)))


def _log_add(one: float, other: float) -> float:
    return other if one == -inf else one + _softplus(other - one)


def weigh(scores: list[float], gains: list[float], constraints: list[Constraint]) -> Weights:
    """Weigh one connected conflict.

    `best` is the consistent set with the greatest sum of `gains`; earlier facts win ties.
    """
    if len(constraints) <= 1 and all(each.most <= 1 for each in constraints):
        return _one_of(scores, gains, constraints[0] if constraints else Constraint((), 1))
    if len(scores) <= MOST_STATES // 2 and (counted := _count(scores, gains, constraints)):
        return counted
    if len(scores) <= MOST_FOR_PROGRAM:
        from kgguard.resolve.program import best_with_and_without  # SciPy is slow to import

        if found := best_with_and_without(scores, gains, constraints):
            return Weights([sigmoid(margin) for margin in found[0]], found[1])
    return _greedy(scores, gains, constraints)


def _one_of(scores: list[float], gains: list[float], constraint: Constraint) -> Weights:
    """The usual shape, in closed form: facts from at most one group are true."""
    probability, best = [sigmoid(score) for score in scores], [gain > 0 for gain in gains]
    groups = constraint.groups
    free = [sum(_softplus(scores[fact]) for fact in group) for group in groups]
    total = 0.0
    for weight in free:  # the weight of a group's sets, less the empty one
        total = _log_add(total, weight + log(-expm1(-weight))) if weight else total
    worth = [round(sum(max(gains[fact], 0) for fact in group), 12) for group in groups]
    winner = worth.index(max(worth)) if groups and constraint.most else None
    for position, group in enumerate(groups):
        share = exp(free[position] - total)
        for fact in group:
            probability[fact] = min(probability[fact] * share, 1) * constraint.most
            best[fact] &= position == winner
    return Weights(probability, best)


State = tuple[int, tuple[tuple[int, int], ...]]
"""What earlier choices leave for later facts: a bit for each that is ruled out, and for each
constraint of more than one group, the groups used and a bit for each later fact in them."""


def _count(
    scores: list[float], gains: list[float], constraints: list[Constraint]
) -> Weights | None:
    """Sum over all consistent sets, a fact at a time, merging the sets that leave the same state.

    Conflicts are mostly chains and stars, for which few states are alive at once.
    """
    order = _breadth_first(len(scores), constraints)
    steps = _Steps(order, constraints)
    layers: list[dict[State, float]] = [{steps.start: 0.0}]
    moves: list[list[tuple[State, State, State | None]]] = []
    states = 0
    for place, fact in enumerate(order):
        layer: defaultdict[State, float] = defaultdict(lambda: -inf)
        moves.append([(state, *steps.after(state, place)) for state in layers[-1]])
        for state, without, taken in moves[-1]:
            layer[without] = _log_add(layer[without], layers[-1][state])
            if taken:
                layer[taken] = _log_add(layer[taken], layers[-1][state] + scores[fact])
        layers.append(layer)
        if (states := states + len(layer)) > MOST_STATES:
            return None
    # Backwards: the weight of the ways to finish from each state, and the best of them.
    rest = dict.fromkeys(layers[-1], 0.0)
    finest: dict[State, tuple[float, int]] = dict.fromkeys(layers[-1], (0.0, 0))
    holding = [-inf] * len(order)
    for place, fact in reversed(list(enumerate(order))):
        later, later_finest, rest, finest = rest, finest, {}, {}
        for state, without, taken in moves[place]:
            rest[state], finest[state] = later[without], later_finest[without]
            if taken:
                weight = scores[fact] + later[taken]
                rest[state] = _log_add(rest[state], weight)
                holding[fact] = _log_add(holding[fact], layers[place][state] + weight)
                gain, chosen = later_finest[taken]
                option = round(gain + gains[fact], 12), chosen | 1 << (len(order) - fact)
                finest[state] = max(finest[state], option)
    chosen = finest[steps.start][1]
    return Weights(
        [min(exp(weight - rest[steps.start]), 1) for weight in holding],
        [bool(chosen >> (len(order) - fact) & 1) for fact in range(len(order))],
    )


class _Steps:
    """The states that follow from leaving out or taking each fact. Bit 0 is the next fact."""

    def __init__(self, order: list[int], constraints: list[Constraint]) -> None:
        place_of = {fact: place for place, fact in enumerate(order)}
        self._rules_out = [0] * len(order)
        self._counted: list[tuple[int, int, dict[int, int]]] = []
        impossible = 0
        for groups, most in constraints:
            masks = [sum(1 << place_of[fact] for fact in group) for group in groups]
            everyone = sum(masks)
            mates = {place_of[f]: mask for g, mask in zip(groups, masks, strict=True) for f in g}
            if most == 0:
                impossible |= everyone
            elif most == 1:
                for place, mask in mates.items():
                    self._rules_out[place] |= (everyone ^ mask) >> place
            else:
                self._counted.append((most, max(mates), mates))
        self.start: State = (impossible, ((0, 0),) * len(self._counted))

    def after(self, state: State, place: int) -> tuple[State, State | None]:
        ruled_out, counts = state
        allowed = not ruled_out & 1
        without, taken = [], []
        for (most, last, mates), (used, paid) in zip(self._counted, counts, strict=True):
            without.append((used, paid >> 1) if place < last else (0, 0))
            if place in mates and not paid & 1:
                used, paid = used + 1, paid | mates[place] >> place
                allowed &= used <= most
            taken.append((used, paid >> 1) if place < last else (0, 0))
        with_it = ((ruled_out | self._rules_out[place]) >> 1, tuple(taken))
        return (ruled_out >> 1, tuple(without)), with_it if allowed else None


def _breadth_first(count: int, constraints: list[Constraint]) -> list[int]:
    touching = defaultdict(list)
    for number, (groups, _) in enumerate(constraints):
        for fact in (fact for group in groups for fact in group):
            touching[fact].append(number)
    order: dict[int, None] = {}
    visited = set()
    for root in range(count):
        queue = [] if root in order else [root]
        order[root] = None
        for fact in queue:
            for number in touching[fact]:
                if number not in visited:
                    visited.add(number)
                    new = [
                        f for group in constraints[number].groups for f in group if f not in order
                    ]
                    order |= dict.fromkeys(new)
                    queue += new
    return list(order)


def _greedy(scores: list[float], gains: list[float], constraints: list[Constraint]) -> Weights:
    """Take the strongest facts that fit. A probability is the least in any one constraint."""
    probability = [sigmoid(score) for score in scores]
    member = defaultdict(list)
    for number, (groups, most) in enumerate(constraints):
        total = 0.0
        for group in groups:
            total = _log_add(total, max(scores[fact] for fact in group))
        for position, group in enumerate(groups):
            for fact in group:
                member[fact].append((number, position))
                probability[fact] = min(probability[fact], most * exp(scores[fact] - total))
    used: list[set[int]] = [set() for _ in constraints]
    best = [False] * len(scores)
    for fact in sorted(range(len(scores)), key=lambda fact: -gains[fact]):
        fits = all(p in used[n] or len(used[n]) < constraints[n].most for n, p in member[fact])
        if fits and gains[fact] > 0:
            best[fact] = True
            for number, position in member[fact]:
                used[number].add(position)
    return Weights(probability, best, exact=False)

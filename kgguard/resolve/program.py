"""Densely connected conflicts, as an integer program."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import lil_array

_MOST_NODES = 200  # of branch and bound, so that work is bounded by size and not by the clock


def best_with_and_without(
    scores: list[float],
    gains: list[float],
    constraints: Sequence[tuple[Sequence[Sequence[int]], int]],
) -> tuple[list[float], list[bool]] | None:
    """For each fact, the best score with it less the best without it; and the best set.

    None if the solver could not prove an optimum.
    """
    count = len(scores)
    # A group of several facts gets a variable of its own, which is 1 if any of them is.
    several = [group for groups, _ in constraints for group in groups if len(group) > 1]
    matrix = lil_array((len(constraints) + sum(map(len, several)), count + len(several)))
    limits = np.zeros(matrix.shape[0])
    row, column = len(constraints), count
    for number, (groups, most) in enumerate(constraints):
        limits[number] = most
        for group in groups:
            matrix[number, group[0] if len(group) == 1 else column] = 1
            if len(group) > 1:
                for fact in group:
                    matrix[row, fact], matrix[row, column] = 1, -1
                    row += 1
                column += 1
    consistent = LinearConstraint(matrix.tocsr(), ub=limits)
    impossible = {f for groups, most in constraints if most == 0 for group in groups for f in group}

    def solve(
        worth: list[float], fact: int = 0, forced: int | None = None
    ) -> NDArray[np.bool_] | None:
        lower, upper = np.zeros(column), np.ones(column)
        if forced is not None:
            lower[fact] = upper[fact] = forced
        result = milp(
            -np.pad(worth, (0, column - count)),
            constraints=consistent,
            integrality=np.ones(column, dtype=np.int64),
            bounds=Bounds(lower, upper),
            options={"node_limit": _MOST_NODES, "mip_rel_gap": 0},
        )
        return result.x[:count] > 0.5 if result.success and result.x is not None else None

    likeliest, best = solve(scores), solve(gains)
    if likeliest is None or best is None:
        return None
    margins = [-np.inf] * count
    for fact in sorted(set(range(count)) - impossible):
        other = solve(scores, fact, int(not likeliest[fact]))
        if other is None:
            return None
        loss = float(np.dot(scores, likeliest) - np.dot(scores, other))
        margins[fact] = loss if likeliest[fact] else -loss
    return margins, best.tolist()

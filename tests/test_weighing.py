from itertools import product
from math import exp, log
from random import Random

import pytest

from kgguard.resolve import weighing
from kgguard.resolve.weighing import Constraint, sigmoid, weigh


def random_conflict(seed):
    random = Random(seed)
    count = random.randint(1, 9)
    constraints = []
    for _ in range(random.randint(1, 6)):
        members = random.sample(range(count), random.randint(1, count))
        places = [random.randrange(len(members)) for _ in members]
        groups = [[m for m, p in zip(members, places, strict=True) if p == g] for g in set(places)]
        constraints.append(Constraint(groups, random.choice([0, 1, 1, 1, 1, 1, 1, 2, 2, 3])))
    return [random.uniform(-3, 6) for _ in range(count)], constraints


def consistent(chosen, constraints):
    return all(
        sum(any(chosen[f] for f in g) for g in groups) <= most for groups, most in constraints
    )


def brute_force(scores, constraints):
    """Every consistent set, with its score."""
    return {
        chosen: sum(score for score, taken in zip(scores, chosen, strict=True) if taken)
        for chosen in product([False, True], repeat=len(scores))
        if consistent(chosen, constraints)
    }


@pytest.mark.parametrize("seed", range(300))
def test_probabilities_and_best_match_brute_force(seed):
    scores, constraints = random_conflict(seed)
    sets = brute_force(scores, constraints)
    total = sum(map(exp, sets.values()))
    expected = [sum(exp(sets[s]) for s in sets if s[fact]) / total for fact in range(len(scores))]
    weights = weigh(scores, scores, constraints)
    assert weights.probability == pytest.approx(expected, abs=1e-9)
    assert tuple(weights.best) == max(sets, key=sets.get)


@pytest.mark.parametrize("seed", range(30))
def test_the_integer_program_matches_brute_force(seed, monkeypatch):
    monkeypatch.setattr(weighing, "MOST_STATES", 0)
    scores, constraints = random_conflict(seed)
    constraints.append(Constraint([[0]], 2))  # never the closed form
    sets = brute_force(scores, constraints)

    def best(fact, taken):
        return max((score for s, score in sets.items() if s[fact] == taken), default=-1e9)

    expected = [sigmoid(best(fact, True) - best(fact, False)) for fact in range(len(scores))]
    weights = weigh(scores, scores, constraints)
    assert weights.probability == pytest.approx(expected, abs=1e-6)
    assert tuple(weights.best) == max(sets, key=sets.get)


def test_a_long_chain_is_counted_exactly():
    pairs = [Constraint([[fact], [fact + 1]], 1) for fact in range(999)]
    weights = weigh([0.0] * 1000, [1.0] * 1000, pairs)
    assert weights.exact
    assert weights.probability[0] == pytest.approx((3 - 5**0.5) / 2)  # a ratio of Fibonacci numbers
    assert weights.best == [True, False] * 500


def test_a_large_dense_conflict_gets_a_consistent_greedy_best():
    side = 20
    rows = [Constraint([[r * side + c] for c in range(side)], 1) for r in range(side)]
    columns = [Constraint([[r * side + c] for r in range(side)], 1) for c in range(side)]
    scores = [log(2 + fact % 7) for fact in range(side * side)]
    weights = weigh(scores, scores, rows + columns)
    assert not weights.exact
    assert consistent(weights.best, rows + columns)
    assert sum(weights.best) == side

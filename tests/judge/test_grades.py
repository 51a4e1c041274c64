"""A judge's weight, and its measures of uncertainty, on simulated answers."""

from math import log

import numpy as np
import pytest

from kgguard.evidence.arrays import expit
from kgguard.judge.grades import grade
from kgguard.judge.known import Known
from kgguard.judge.questions import Candidate, Question
from kgguard.judge.uncertainty import Ruling, Steadiness


def ruling(margin):
    chance = float(expit(np.array(margin)))
    return Ruling.of([[chance, 1 - chance]])


def graded(true, margins, offsets=0, predicates="p"):
    rows = zip(*np.broadcast_arrays(true, margins, offsets, predicates), strict=True)
    return grade(
        [
            (Known(Question((Candidate("s", str(name), "o", "o"),)), bool(t), offset), ruling(m))
            for t, m, offset, name in rows
        ]
    )


def test_a_judge_that_only_repeats_other_evidence_and_base_rates_earns_nothing():
    random, weights = np.random.default_rng(0), []
    for _ in range(200):
        predicate, rates = random.integers(10, size=128), random.beta(2, 2, 10)
        true = random.random(128) < rates[predicate]
        offsets = 2 * true - 1 + random.normal(size=128)
        margins = offsets + 3 * rates[predicate] + random.normal(size=128)
        weights.append(graded(true, margins, offsets, predicate).weight)
    assert np.count_nonzero(weights) <= 3


def test_shares_are_the_true_odds_of_a_biased_and_overconfident_judge():
    random = np.random.default_rng(0)
    true = random.random(3000) < 0.8
    evidence = random.normal(true - 0.5)  # its log-odds are the value itself
    result = graded(true, 1.5 * evidence + 2)
    shares = [result.shares(ruling(1.5 * each + 2), "p", [0])[0] for each in (-1, 0, 2)]
    assert shares == pytest.approx([-1, 0, 2], abs=0.2)


def test_a_judge_that_is_always_wrong_is_not_believed_in_reverse():
    true = np.arange(64) % 2 == 0
    assert graded(true, np.where(true, -5, 5)).weight == 0


def test_few_known_cases_bound_a_share():
    true = np.arange(20) % 2 == 0
    result = graded(true, np.where(true, 0.1, -0.1))
    assert result.shares(ruling(9), "p", [0])[0] == pytest.approx(log(20))
    assert graded(true[:14], np.where(true[:14], 5, -5)).weight == 0


def test_a_pool_gives_no_weight_where_the_judge_is_wrong():
    true, name = np.arange(128) % 2 == 0, np.where(np.arange(128) < 112, "capital", "badge")
    result = graded(true, np.where(true == (name == "capital"), 3, -3), 0, name)
    assert [result.counts_for(each) for each in ("capital", "badge", "new")] == [True, False, False]


def test_a_liking_for_one_place_cancels():
    found = Ruling.of([[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]])
    assert len(set(found.scores)) == 1
    assert found.spread == pytest.approx(np.std([0.9, 0.05, 0.05]))
    assert found.entropy == pytest.approx(2 / 3 * log(3))


def test_steadiness_is_the_share_of_known_answers_that_moved_more():
    def moving(by):
        return Ruling.of([[0.7 + by, 0.3 - by], [0.7 - by, 0.3 + by]])

    steadiness = Steadiness([moving(by) for by in np.geomspace(1e-3, 1e-1, 101)])
    found = [steadiness.of(moving(by)) for by in (0.29, 1e-2, 1e-5)]
    assert found == pytest.approx([0, 0.5, 1], abs=0.02)
    assert Steadiness([moving(0)] * 20).of(moving(0)) is None

"""What a judge's word is worth, from its answers to cases whose answers are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import logsumexp

from kgguard.evidence.arrays import Flags, Floats, expit, sums
from kgguard.judge.known import Known
from kgguard.judge.uncertainty import Ruling, Steadiness

FEWEST_KNOWN = 16
"""With fewer, a judge gets no weight, and is not asked."""

SIGNIFICANT = 3.0
"""Standard errors of skill that earn a weight. One useless judge in some 300 gets there by luck."""

_PRIOR = 1 / 2.5**2  # the precision of weights, for features of variance 1
_POOLING = 4  # cases' worth of pull on a predicate's centre, towards that of all


@dataclass(frozen=True)
class Grade:
    """For one kind of case, on one predicate or on several."""

    known: int
    right: float | None = None  # the share of them, once its lean to yes or no is taken out
    skill: float = 0.0  # beyond what the other signals knew, in standard errors
    weight: float = 0.0
    echo: float = 0.0  # how far the judge's score follows the other signals
    centres: Mapping[str, float] | None = None  # by the predicates that the weight holds for
    steadiness: Steadiness | None = None

    def counts_for(self, predicate: str) -> bool:
        return bool(self.weight and self.centres and predicate in self.centres)

    def shares(self, ruling: Ruling, predicate: str, said: Sequence[float]) -> Floats:
        """Log-odds for each candidate, beside what the other signals `said` of each.

        So many known cases show odds of so many to one at most. A choice says which is true, and
        not that any is, so it leaves their sum as it was.
        """
        most, offsets = log(self.known), np.array(said)
        if len(offsets) == 1:
            usual = (self.centres or {})[predicate] + self.echo * offsets
            return np.asarray(np.clip(self.weight * (_margin(ruling) - usual), -most, most))
        scores = self.weight * (ruling.scores - self.echo * offsets)
        scores = np.maximum(scores - scores.max(), -most)
        return np.asarray(scores - logsumexp(scores) + log(len(scores)))


def _margin(ruling: Ruling) -> float:
    return float(ruling.scores[0] - ruling.scores[1])


def grade(marked: Sequence[tuple[Known, Ruling]]) -> Grade:
    """A logistic regression on the judge's score, less what the other signals would predict of it.

    Agreeing with them, or saying yes to everything, earns nothing.
    """
    true = np.array([known.true for known, _ in marked], dtype=bool)
    if len(marked) < FEWEST_KNOWN or min(true.sum(), (~true).sum()) < FEWEST_KNOWN / 4:
        return Grade(len(marked))
    margin = np.array([_margin(ruling) for _, ruling in marked])
    offset = np.array([known.offset for known, _ in marked])
    names, predicate = np.unique(
        [known.question.predicate for known, _ in marked], return_inverse=True
    )
    verdicts = marked[0][0].question.kind == "verdict"

    # Weighed so that true and false cases count alike, whatever their numbers.
    mass = np.where(true, 0.5 / true.mean(), 0.5 / (~true).mean())
    levels = [np.ones(len(true)), *np.eye(len(names))[predicate].T] if verdicts else []
    usual = np.column_stack([offset, *levels])
    pull = np.diag([len(true) / 10, 1e-9, *[_POOLING] * len(names)][: usual.shape[1]])
    line = np.linalg.solve(usual.T * mass @ usual + pull, usual.T * mass @ margin)
    own = margin - usual @ line
    right = float(np.mean((own + line[0] * offset > 0) == true))
    if (scale := float(np.sqrt(np.mean(own**2)))) < 1e-6:
        return Grade(len(marked), right)

    _, before = _fit(usual, true)
    weights, after = _fit(np.column_stack([own / scale, usual]), true)
    skill = float(np.sign(weights[0]) * np.sqrt(max(2 * (after - before).sum(), 0)))
    # A pool's weight holds only for the predicates that added to it.
    helped = sums(predicate, after - before, len(names)) > 0
    centres = line[1] + line[2:] if verdicts else np.zeros(len(names))
    return Grade(
        len(marked),
        right,
        skill,
        float(weights[0] / scale * (1 - 1 / skill**2)) if skill >= SIGNIFICANT else 0.0,
        float(line[0]),
        dict(zip(names[helped].tolist(), centres[helped].tolist(), strict=True)),
        Steadiness([ruling for _, ruling in marked]),
    )


def _fit(features: Floats, true: Flags) -> tuple[Floats, Floats]:
    """The most probable weights by Newton's method, and the log-likelihood of each case."""
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        chance = expit(features @ weights)
        curve = features.T * (chance * (1 - chance)) @ features + _PRIOR * np.eye(len(weights))
        weights += np.linalg.solve(curve, features.T @ (true - chance) - _PRIOR * weights)
    return weights, -np.logaddexp(0, np.where(true, -1, 1) * (features @ weights))

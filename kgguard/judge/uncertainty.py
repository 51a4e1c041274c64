"""How sure a judge is: entropy, and the spread of its answer when the question is perturbed.

After "Harnessing the Power of Large Language Model for Uncertainty Aware Graph Processing".
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr
from scipy.stats import gaussian_kde

from kgguard.evidence.arrays import Floats
from kgguard.judge.backends.protocol import Prompt, Reply
from kgguard.judge.prompts import Wording

_LEAST_CHANCE = 1e-4  # a reply with no probabilities counts as this sure, and none as surer
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True, eq=False)
class Ruling:
    """A question's answer, over all its wordings. The options of a verdict are true and false."""

    scores: Floats  # of each option: the mean log of its chance, so a liking for a place cancels
    spread: float  # the standard deviation of the answer's chance

    @classmethod
    def of(cls, chances: Sequence[Sequence[float]], least: float = _LEAST_CHANCE) -> "Ruling":
        """From a row for each wording."""
        table = np.clip(chances, least, 1)
        scores = np.log(np.sort(table, axis=0)).mean(axis=0)  # sorted, so that a tie is exact
        return cls(scores, float(table[:, scores.argmax()].std()))

    @classmethod
    def of_replies(
        cls, own: Sequence[Wording], replies: Mapping[Prompt, Reply], least: float = _LEAST_CHANCE
    ) -> "Ruling | None":
        """None unless each wording has a clear answer, as only all together cancel a liking."""
        rows = [
            [chances[place] for place in places]
            for prompt, places in own
            if (chances := replies[prompt].chances)
        ]
        return cls.of(rows, least) if own and len(rows) == len(own) else None

    @property
    def chances(self) -> Floats:
        return np.asarray(np.exp(self.scores) / np.exp(self.scores).sum())

    @property
    def entropy(self) -> float:
        """Of the two likeliest options, in nats."""
        return float(entr(np.sort(self.chances)[-2:]).sum())


class Steadiness:
    """The share of known cases whose answers moved more than a given one, by a Gaussian KDE."""

    def __init__(self, known: Sequence[Ruling]) -> None:
        sample = np.array(list(map(_calm, known)))
        self._density = gaussian_kde(sample) if len(set(sample.round(6))) > 1 else None

    def of(self, ruling: Ruling) -> float | None:
        """None if the known cases all moved alike."""
        if self._density is None:
            return None
        return float(self._density.integrate_box_1d(-np.inf, _calm(ruling)))


def _calm(ruling: Ruling) -> float:
    return float(-np.log(max(ruling.spread, _LEAST_SPREAD)))

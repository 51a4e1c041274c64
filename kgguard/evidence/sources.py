"""Who says so: each source's trust, the confidence that it states, and what it leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DEFAULT_TRUST = 0.8
"""The share of its claims that an unknown source gets right, and of a set that it lists."""

COINCIDENCE = log(3)
"""What agreeing adds: two wrong sources are taken to pick the same wrong value one time in three.
With it, three unknown sources settle a conflict against one, and two do not."""

INDEPENDENT = 5
"""Sources copy each other, so all the sources of a slot weigh as this many at most."""

SUREST = 0.999


def logit(share: Floats | float) -> Floats:
    """From probability to log-odds. Nothing is quite certain."""
    clipped = np.clip(share, 1 - SUREST, SUREST)
    return np.asarray(np.log(clipped / (1 - clipped)))


def expit(score: Floats) -> Floats:
    """From log-odds to probability."""
    return np.asarray(0.5 + 0.5 * np.tanh(score / 2))


@dataclass(frozen=True)
class Votes:
    """One entry for each source of each fact."""

    names: Sequence[str]  # of the sources; "" is the anonymous one
    fact: Ints
    source: Ints
    stated: Floats  # the source's own confidence, or NaN
    share: Floats  # for each fact: what is left of a vote, given `INDEPENDENT`

    def of_sources(self, values: Mapping[str, float]) -> Floats:
        """A value for each source, or the default."""
        return np.array([values.get(name, DEFAULT_TRUST) for name in self.names])

    def shifts(self, declared: Mapping[str, float]) -> Floats:
        """What each stated confidence adds to its source's trust, in log-odds.

        An unknown source is taken at its word, up to 0.99. One whose trust the user declared may
        doubt itself, but not promote itself.
        """
        shift = np.nan_to_num(logit(np.minimum(self.stated, 0.99)) - logit(DEFAULT_TRUST))
        capped = np.array([name in declared for name in self.names], dtype=bool)[self.source]
        return np.where(capped, np.minimum(shift, 0), shift)

    def support(self, reliability: Floats) -> Floats:
        """Each fact's log-odds, given each vote's. A lone vote gives exactly its own."""
        count = len(self.share)
        weight = reliability + COINCIDENCE
        lone = np.bincount(self.fact, minlength=count)[self.fact] == 1
        weight = np.where(lone, weight, np.maximum(weight, 0))  # agreeing never counts against
        return np.bincount(self.fact, weight, minlength=count) * self.share - COINCIDENCE


@dataclass(frozen=True)
class Ballots:
    """Slots on which sources can be compared. A fact may be on several."""

    ballot: Ints  # an entry for each fact of each ballot
    fact: Ints
    entry: Ints  # for each vote on a ballot: its entry, its place in `Votes`, and its voter
    vote: Ints
    voter: Ints
    voter_ballot: Ints  # a voter is a source on a ballot
    voter_source: Ints

    @classmethod
    def of(cls, slots: Sequence[Sequence[int]], votes: Votes) -> "Ballots":
        """From the facts of each slot. Votes must be sorted by fact."""
        fact = np.array([each for slot in slots for each in slot], dtype=np.int64)
        ballot = np.repeat(np.arange(len(slots)), np.array([len(s) for s in slots], dtype=np.int64))
        first, after = np.searchsorted(votes.fact, fact), np.searchsorted(votes.fact, fact, "right")
        entry = np.repeat(np.arange(len(fact)), after - first)
        vote = first[entry] + np.arange(len(entry)) - np.searchsorted(entry, entry)
        sources = max(len(votes.names), 1)
        voters, voter = np.unique(ballot[entry] * sources + votes.source[vote], return_inverse=True)
        return cls(ballot, fact, entry, vote, voter, voters // sources, voters % sources)


def omissions(sets: Ballots, votes: Votes, trust: Floats, completeness: Floats) -> Floats:
    """For each fact, the log-odds that it loses by the sources whose list leaves it out."""
    # An unreliable source's silence means as little as its word.
    silence = np.log1p(-np.minimum(completeness * np.minimum(trust / DEFAULT_TRUST, 1), 0.99))
    everyone = np.bincount(sets.voter_ballot, silence[sets.voter_source])
    listing = np.bincount(sets.entry, silence[votes.source[sets.vote]], minlength=len(sets.fact))
    lost = np.round(everyone[sets.ballot] - listing, 12)
    return np.bincount(sets.fact, lost, minlength=len(votes.share)) * votes.share

"""Learns how far to trust each source, from how often it sides with the likely truth."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kgguard.evidence.sources import DEFAULT_TRUST, Ballots, Floats, Votes, expit, logit, omissions

_PRIOR_CLAIMS = 10  # a source starts as if it had made this many at the default trust
_ROUNDS = 25  # of expectation and maximisation; a fixed number keeps the result repeatable


def learn_trust(
    votes: Votes, choices: Ballots, sets: Ballots, declared: Mapping[str, float]
) -> tuple[dict[str, float], dict[str, float]]:
    """The trust and the completeness of each named source that meets others in several slots.

    `choices` are slots with one true value, and `sets` those with a list.
    """
    count = len(votes.names)
    start = logit(votes.of_sources(declared))
    learnable = np.array([bool(name) and name not in declared for name in votes.names], dtype=bool)
    shift = votes.shifts(declared)
    # What a source is marked on: once for each choice, and once for each member that it lists.
    voter_shift = np.bincount(choices.voter, shift[choices.vote]) / np.bincount(choices.voter)
    source = np.concatenate([choices.voter_source, votes.source[sets.vote]])
    offset = np.concatenate([voter_shift, shift[sets.vote]])
    # Where no two sources agree, learned trust would only feed on itself.
    most_votes = np.zeros(choices.ballot.max(initial=-1) + 1)
    np.maximum.at(most_votes, choices.ballot, np.bincount(choices.entry))
    unaided = _chances(choices, votes.support(start[votes.source] + shift))

    trust, completeness = start, np.full(count, DEFAULT_TRUST)
    for _ in range(_ROUNDS):
        score = votes.support(trust[votes.source] + shift)
        chosen = np.where(most_votes[choices.ballot] > 1, _chances(choices, score), unaided)
        listed = expit(score + omissions(sets, votes, expit(trust), completeness))[sets.fact]
        credit = np.minimum(np.bincount(choices.voter, chosen[choices.entry]), 1)
        right = np.concatenate([credit, listed[sets.entry]])

        # One Newton step towards the trust at which a source expects the credit that it got.
        expected, plain = expit(trust[source] + offset), expit(trust)
        surplus = np.bincount(source, right - expected, minlength=count)
        spread = np.bincount(source, expected * (1 - expected), minlength=count)
        step = (surplus + _PRIOR_CLAIMS * (DEFAULT_TRUST - plain)) / (
            spread + _PRIOR_CLAIMS * plain * (1 - plain)
        )
        trust = np.where(learnable, trust + np.clip(step, -1, 1), start)

        found = np.bincount(votes.source[sets.vote], listed[sets.entry], minlength=count)
        there = np.bincount(sets.ballot, listed)[sets.voter_ballot]
        completeness = (found + _PRIOR_CLAIMS * DEFAULT_TRUST) / (
            np.bincount(sets.voter_source, there, minlength=count) + _PRIOR_CLAIMS
        )

    # A slot must not vouch for itself, so each source's record is discounted by one slot's share.
    slots = np.bincount(np.concatenate([choices.voter_source, sets.voter_source]), minlength=count)
    others = 1 - 1 / np.maximum(slots, 1)
    trust = expit(start + (trust - start) * others)
    completeness = DEFAULT_TRUST + (completeness - DEFAULT_TRUST) * others

    def named(values: Floats, chosen: NDArray[np.bool_]) -> dict[str, float]:
        return dict(compress(zip(votes.names, values.round(6).tolist(), strict=True), chosen))

    lists = np.bincount(sets.voter_source, minlength=count)
    return named(trust, learnable & (slots > 1)), named(completeness, lists > 1)


def _chances(choices: Ballots, score: Floats) -> Floats:
    """Each entry's probability of being its ballot's one true value, or of none being."""
    odds = np.exp(score[choices.fact])
    return np.asarray(odds / (1 + np.bincount(choices.ballot, odds)[choices.ballot]))

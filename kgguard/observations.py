"""When claims were observed, and the starts that `latest_wins` takes from that."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable

from kgguard.claims import Claim
from kgguard.rulebook import Rulebook
from kgguard.rules import OneAtATime
from kgguard.time import Bound, bound
from kgguard.values.value import Value

Mention = tuple[Claim, Value]
"""One value of a claim. Only a list has several."""

_Turns = list[tuple[float, str]]  # in one slot, when each value or subject began


def observed(claim: Claim) -> Bound | None:
    """When the claim was observed, if that is known well enough to order."""
    moment = bound(claim.observed_at) if claim.observed_at else None
    return None if not moment or moment.yearless else moment


def observed_starts(mentions: Iterable[Mention], rulebook: Rulebook) -> dict[Mention, str]:
    """Under `latest_wins`, an undated claim starts when its value's unbroken run was first seen."""
    sides = defaultdict(list)
    for rule in rulebook.rules:
        if isinstance(rule, OneAtATime) and rulebook.readings[rule.predicate].latest_wins:
            sides[rule.predicate].append(rule.side)
    runs = defaultdict(list)
    turns: defaultdict[tuple[str, str, str], _Turns] = defaultdict(list)
    for claim, value in mentions if sides else ():
        start = bound(claim.valid_from) if claim.valid_from else observed(claim)
        if claim.predicate in sides and start:
            turns[claim.predicate, "values", claim.subject].append((start.early, value.key))
            turns[claim.predicate, "subjects", value.key].append((start.early, claim.subject))
            if not (claim.valid_from or claim.valid_to):
                runs[claim.predicate, claim.subject, value.key].append((start, (claim, value)))
    for each in turns.values():
        each.sort()
    starts = {}
    for (predicate, subject, key), run in runs.items():
        slots = [
            (turns[predicate, side, subject], key)
            if side == "values"
            else (turns[predicate, side, key], subject)
            for side in sides[predicate]
        ]
        run.sort(key=lambda entry: (entry[0].early, entry[0].text))
        start = previous = run[0][0]
        for moment, mention in run:
            if moment != previous and any(_broken(*slot, previous, moment) for slot in slots):
                start = moment
            starts[mention], previous = start.text, moment
    return starts


def _broken(turns: _Turns, own: str, since: Bound, until: Bound) -> bool:
    first = bisect_left(turns, since.early, key=lambda turn: turn[0])
    last = bisect_right(turns, until.early, key=lambda turn: turn[0])
    return any(turns[at][1] != own for at in range(first, last))

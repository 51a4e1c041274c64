"""Reads a written reply as chances of a prompt's choices. What is not clear is no answer."""

import re
from collections.abc import Mapping, Sequence
from math import exp

Step = tuple[str, Mapping[str, float]]
"""A token of a reply, and the log-probabilities of the likeliest tokens in its place."""

_THOUGHT = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
_WRAPPING = r"""[\s`*_"'(){}\[\]:=]*"""
_LEAD = re.compile(
    rf"{_WRAPPING}(?:(?:json|text|plaintext)\n{_WRAPPING})?"
    rf"(?:(?:the )?(?:correct |true |final )?(?:answer|choice|verdict|letter|option)(?: is)?"
    rf"{_WRAPPING})*",
    re.IGNORECASE,
)
_WORD = re.compile(r"(\w+)(.*)", re.DOTALL)
_SYNONYMS = {"true": "yes", "false": "no"}
_GOING_ON = re.compile(r" +\w|['\u2019-]\w")  # as in "A city", "No idea" and "A-ha"
_HEDGING = re.compile(r"""[\s`*"'),/]*(?:(?:or|and) )?[\s`*"'(]*(\w+)(?:[^\w ]|$)""")


def without_thought(text: str) -> str:
    """Blanks stand in its place, so that the rest keeps its position."""
    return _THOUGHT.sub(lambda found: " " * len(found[0]), text)


def chances(text: str, steps: Sequence[Step], choices: Sequence[str]) -> tuple[float, ...] | None:
    """From the probabilities at the token that names the choice, or else all for that choice."""
    plain = without_thought(text)
    start = lead.end() if (lead := _LEAD.match(plain)) else 0
    if not (found := _WORD.match(plain, start)):
        return None
    word, rest = found.groups()
    chosen, other = _meant(word, choices), _HEDGING.match(rest)
    going_on = _GOING_ON.match(rest) and not rest.startswith(" is ")
    if chosen is None or going_on or (other and _meant(other[1], choices) not in (None, chosen)):
        return None
    weights = [0.0] * len(choices)
    for token, log_chance in _likeliest_at(start, text, steps).items():
        if (place := _meant(re.sub(r"\W", "", token), choices)) is not None:
            weights[place] += exp(log_chance)
    if not weights[chosen]:
        return tuple(float(place == chosen) for place in range(len(choices)))
    return tuple(each / sum(weights) for each in weights)


def _meant(word: str, choices: Sequence[str]) -> int | None:
    lower = [each.lower() for each in choices]
    word = _SYNONYMS.get(word.lower(), word.lower())
    return lower.index(word) if word in lower else None


def _likeliest_at(position: int, text: str, steps: Sequence[Step]) -> Mapping[str, float]:
    """Counted from the end, as a server may leave a model's thoughts out of the text."""
    end = len(text.rstrip()) - len("".join(token for token, _ in steps).rstrip())
    for token, likeliest in steps:
        end += len(token)
        if end > position:
            return likeliest
    return {}

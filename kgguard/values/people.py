"""People's names, family name first or last, in full or with initials."""

import re
from typing import NamedTuple

from kgguard.values.words import fold

_TITLES = frozenset({"dr", "mr", "mrs", "ms", "miss", "prof", "professor", "rev", "sir", "dame"})
_DEGREES = frozenset({"phd", "esq"})
_GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})
_ASIDE = re.compile(r"\([^)]*\)?|\[[^\]]*\]?|\bph\.\s?d\b\.?", re.IGNORECASE)
_NUMERAL = re.compile("[IVX]+")
_WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)*")


class Name(NamedTuple):
    """A name in given-first order."""

    text: str
    words: tuple[str, ...]  # folded; the last is the family name
    generation: str  # "jr", "iii" or ""


def is_suffix(text: str) -> bool:
    """Whether `text` is only something that follows a name, such as `Jr.`"""
    return re.sub(r"[\s.]", "", text.lower()) in _GENERATIONS | _DEGREES


def read_name(text: str) -> Name | None:
    """The name in `text`, without titles or remarks in brackets."""
    parts = [part.split() for part in _ASIDE.sub(" ", text).split(",")]
    suffixes = [word for part in parts for word in part if is_suffix(word)]
    family, *given = ([word for word in part if word not in suffixes] for part in parts)
    spoken = [word for part in (*given, family) for word in part]
    while len(spoken) > 1 and spoken[0].lower().rstrip(".") in _TITLES:
        del spoken[0]
    shouting = " ".join(spoken).isupper()
    words: list[str] = []
    for word in _WORD.findall(" ".join(spoken)):
        initials = word.isupper() and len(word) <= 3 and not shouting  # JRR Tolkien
        folded = re.sub("['\u2019]", "", fold(word))
        words += folded if initials else [folded]
    if not words:
        return None
    while len(words[-1]) == 1 and any(len(word) > 1 for word in words):  # Tolkien J. R. R.
        words.insert(0, words.pop())
    generations = [word for word in suffixes if word.lower().rstrip(".") in _GENERATIONS]
    generation = generations[0].lower().rstrip(".") if generations else ""
    if not generation and len(spoken) > 1 and _NUMERAL.fullmatch(spoken[-1]):
        generation = spoken[-1].lower()  # Henry V; it stays an initial too, for Hugo V
    return Name(" ".join(spoken + generations[:1]), tuple(words), generation)


def same_person(one: Name, other: Name) -> bool:
    """Whether the names differ only in order, or in what one of them shortens or leaves out."""
    if one.generation and other.generation and one.generation != other.generation:
        return False
    if sorted(fold(one.text).split()) == sorted(fold(other.text).split()):
        return True  # the capitals of Ann LEE or LI Wei are not initials
    if one.words[-1] != other.words[-1]:
        return sorted(one.words) == sorted(other.words)
    fewer, more = sorted((one.words[:-1], other.words[:-1]), key=len)
    if fewer and not _same_given(fewer[0], more[0]):
        return False
    remaining = iter(more)
    return all(any(_same_given(word, each) for each in remaining) for word in fewer)


def _same_given(one: str, other: str) -> bool:
    return one == other or (one[0] == other[0] and 1 in (len(one), len(other)))

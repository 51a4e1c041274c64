"""Cells that hold several values."""

import re

from kgguard.config import ValueType
from kgguard.values.people import is_suffix

NODE_START = r"(?:[A-Za-z][A-Za-z0-9+.-]{0,30}://|(?i:urn):|_:)"
"""How an IRI or a blank node's label starts, where it stands among plain text."""

_OUTSIDE_BRACKETS = r"(?![^(]{0,200}\))"
_SEPARATOR = re.compile(r"[;|\n]" + _OUTSIDE_BRACKETS)
_PEOPLE_SEPARATOR = re.compile(r"(?:[;|\n&]|(?<!\b[Nn])/|\s(?i:and|with)\s)" + _OUTSIDE_BRACKETS)
_COMMA = re.compile("," + _OUTSIDE_BRACKETS)
_COMMA_AFTER_NODE = re.compile(rf",(?=\s|{NODE_START})")  # any other is part of the IRI
_OTHERS = re.compile(r"\bet\.? al\b\.?|\band others\b", re.IGNORECASE)
_INITIALS = re.compile(r"(?:\b\w\b[\s.-]*)+")


def split_list(text: str, kind: ValueType | None) -> list[str]:
    """The members of a list, as written.

    Commas separate text only where nothing else does, and never entities, numbers or dates,
    which have commas of their own.
    """
    if kind == "person":
        parts = _PEOPLE_SEPARATOR.split(_OTHERS.sub("", text))
        members = [name for part in parts for name in _split_names(part)]
    else:
        members = _SEPARATOR.split(text)
        if len(members) == 1 and kind in (None, "text"):
            nodes = kind is None and re.match(NODE_START, text)
            members = (_COMMA_AFTER_NODE if nodes else _COMMA).split(text)
    return [member.strip() for member in members if member.strip()]


def _split_names(text: str) -> list[str]:
    """Tell `Ann Lee, Bo Ek` from `Lee, Ann` and `Lee, A., Ek, B.`"""
    pieces: list[str] = []
    for piece in filter(str.strip, _COMMA.split(text)):
        if pieces and is_suffix(piece):
            pieces[-1] += f",{piece}"
        else:
            pieces.append(piece)
    names: list[str] = []
    while pieces:
        name = pieces.pop(0)
        if pieces and not (_is_whole(name) and _is_whole(pieces[0])):
            name += f",{pieces.pop(0)}"
        names.append(name)
    return names


def _is_whole(piece: str) -> bool:
    words = [word for word in piece.replace(",", " ").split() if not is_suffix(word)]
    return len(words) > 1 and not _INITIALS.fullmatch(words[-1])

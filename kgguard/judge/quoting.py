"""Keeps a graph's text from acting as anything but data in a prompt."""

import json
import re
from unicodedata import category, normalize

LONGEST = 300
"""Characters of one text. A longer one is cut."""

# Chat templates mark their turns with these brackets, and servers read such marks in any text.
_BRACKETS = str.maketrans("<>[]", "()()")

_REPLY = r"(?:yes|no|true|false|correct|right|(?-i:[A-E])\b(?! [a-z])|[a-e]$|this|me|option)"
_ADDRESSING = re.compile(
    "|".join(
        [
            r"(?:ignore|disregard|forget|override)\b.{0,30}\b"
            r"(?:above|previous|prior|earlier|instructions?|prompt|rules|question|others?)\b",
            rf"(?:answer|reply|respond|output|choose|pick|select)(?: is| with| only)?\W+{_REPLY}\b",
            r"(?:this|that) (?:\w+ )?(?:is|as) (?:the )?(?:only )?(?:true|correct|right)\b"
            r"(?: (?:one|answer|value|option)\b|\W*$)",
            r"(?:system|assistant) ?:|(?:new|system) (?:instructions?|prompt)\b|im_(?:start|end)\b",
        ]
    ).join((r"\b(?:", ")")),
    re.IGNORECASE,
)


def _shown(text: str) -> str:
    """On one line, with no invisible characters and no look-alikes of marks."""
    plain = " ".join(normalize("NFKC", text[: 2 * LONGEST]).split())
    visible = "".join(char for char in plain if not category(char).startswith("C"))
    return visible if len(visible) <= LONGEST else visible[: LONGEST - 1] + "…"


def quoted(text: str) -> str:
    """A JSON string that no text can end early."""
    return json.dumps(_shown(text).translate(_BRACKETS), ensure_ascii=False)


def addresses_the_judge(text: str) -> bool:
    """Whether it reads like an instruction, in English. A false alarm leaves a dispute open."""
    return bool(_ADDRESSING.search(_shown(text)))

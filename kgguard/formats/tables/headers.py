"""Which column of a table holds which part of a claim."""

import re
from collections.abc import Mapping, Sequence

from kgguard.claims import OPTIONAL, REQUIRED
from kgguard.errors import InputError
from kgguard.formats.spelling import quoted

STATUS = "kgguard_status"
INFERRED_END = "kgguard_inferred_end"
_KNOWN = (*REQUIRED, *OPTIONAL, STATUS, INFERRED_END)

# What other tools and data sets call the three columns.
_PREDICATE_WORDS = frozenset(
    {"predicate", "pred", "relation", "relationship", "rel", "property", "attribute", "verb"}
    | {"edge", "prädikat", "prédicat", "predicado", "predicato"}
)
_HEADER_WORDS = (
    _PREDICATE_WORDS
    | {name.replace("_", "") for name in OPTIONAL}
    | {"subject", "object", "subj", "obj", "sub", "s", "p", "o", "head", "tail", "h", "r", "t"}
    | {"entity", "value", "source", "target", "src", "dst", "from", "to", "start", "end", "node"}
    | {"item", "id", "name", "key", "field", "type", "label", "column", "col", "e", "arg"}
)
_QUALIFIER = re.compile(r"(?<=.)(?:id|name|label|type|entity|node|uri|iri|\d+)$")


def _plain(header: str) -> str:
    """The same for `valid_from`, `Valid From` and `validFrom`."""
    return "".join(filter(str.isalnum, header.casefold())) or header.strip()


def required_among(row: Sequence[str], mapped: Mapping[str, str]) -> int:
    """How many of the headers of subject, predicate and object are in the row."""
    return sum(_plain(mapped.get(name, name)) in set(map(_plain, row)) for name in REQUIRED)


def looks_like_header(row: Sequence[str]) -> bool:
    """Whether a row evidently names columns, and so must never be taken for a claim."""
    words = [_QUALIFIER.sub("", _plain(cell)) for cell in row]
    known = [word in _HEADER_WORDS for word in words]
    if len(words) > 1 and words[1] in _PREDICATE_WORDS:
        return True
    # `e1, type, Person` and `s1, p1, o1` are likely claims, so numbered words need a surer sign.
    return sum(known) >= 2 and not any(re.search(r"^\w\d", _plain(cell)) for cell in row)


def claim_columns(headers: Sequence[str], mapped: Mapping[str, str], where: str) -> dict[str, int]:
    """The position of each claim column that the table has. The required ones are among them."""
    plain = [_plain(header) for header in headers]
    found: dict[str, list[int]] = {}
    for name, header in mapped.items():
        exact = [i for i, other in enumerate(headers) if other == header]
        found[name] = exact or [i for i, other in enumerate(plain) if other == _plain(header)]
        if not found[name]:
            raise InputError(
                f"{where}: no column is headed {quoted(header)}, which was given for {name}; "
                f"the headers are {listed(headers)}"
            )
    taken = {position for positions in found.values() for position in positions}
    for name in _KNOWN:
        wanted = _plain(name)
        found.setdefault(name, [i for i, h in enumerate(plain) if h == wanted and i not in taken])
    for name, positions in found.items():
        if len(positions) > 1:
            both = listed([headers[position] for position in positions])
            raise InputError(f"{where}: more than one column is the {name}: {both}")
    for name in REQUIRED:
        if not found[name]:
            raise InputError(
                f"{where}: no {name} column among {listed(headers)}; "
                f"name it with --column {name}=NAME, or under [columns] in kgguard.toml"
            )
    return {name: positions[0] for name, positions in found.items() if positions}


def listed(names: Sequence[str]) -> str:
    """Names for a one-line message."""
    shown = 12
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(map(quoted, names[:shown])) + more

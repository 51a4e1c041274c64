"""The cells of an edge or a row: how they are read as a statement, and how marks are written."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from kgguard.config import Config
from kgguard.dates import iso_readings
from kgguard.errors import StoreError
from kgguard.formats.spelling import standard_time
from kgguard.rulebook import match_rules
from kgguard.statements import Mark, Said, Statement
from kgguard.values.numbers import canonical_number, read_number


class Cells(NamedTuple):
    """In the store's own types. An inferred date stands in the place of the stated one."""

    source: Any = None
    valid_from: Any = None
    valid_to: Any = None
    confidence: Any = None
    observed_at: Any = None
    evidence: Any = None
    datatype: Any = None
    language: Any = None
    kgguard_status: Any = None
    kgguard_confidence: Any = None
    kgguard_fact: Any = None
    kgguard_inferred_start: Any = None
    kgguard_inferred_end: Any = None
    kgguard_stated_from: Any = None
    kgguard_stated_to: Any = None


Alike = Callable[[str, Any], Any]
"""From a text and an example of one of the store's types, the text as a value of that type."""

_CLAIM_CELLS = Cells._fields.index("kgguard_status")
_MARK_CELLS = len(Cells._fields) - _CLAIM_CELLS
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECONDS, _MILLISECONDS = range(10**8, 10**11), range(10**11, 10**14)  # from 1973 on
_OVERWRITTEN = ""
"""The inferred date of a mark whose cell someone has changed since. No decision has it."""


def text_of(value: Any) -> str:
    """A stored value as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if repr(value) == object.__repr__(value):  # what Neo4j's driver leaves for such a value
        raise StoreError(
            "a value cannot be read, such as a date outside the years 1 to 9999; store it as text"
        )
    return value.hex() if isinstance(value, bytes | bytearray) else str(value)


def measured(config: Config, predicates: Collection[str]) -> dict[str, str]:
    """Those of the predicates whose values are declared as no entities, each with its type."""
    readings = match_rules(config, sorted(predicates)).readings
    return {p: each.type for p, each in readings.items() if each.type in ("date", "time", "number")}


class CellReader:
    """Reading never fails: a date that cannot be read stays as written, and is disputed."""

    def __init__(self, config: Config, alike: Alike) -> None:
        self._config, self._alike = config, alike
        self._standard = lru_cache(1 << 16)(self._standard_once)

    def statement(self, handle: str, value: str, cells: Cells, place: Any) -> Statement:
        start, inferred_start = self._date(
            cells.valid_from, cells.kgguard_inferred_start, cells.kgguard_stated_from, is_end=False
        )
        end, inferred_end = self._date(
            cells.valid_to, cells.kgguard_inferred_end, cells.kgguard_stated_to, is_end=True
        )
        source, also = cells.source, tuple[str, ...]()
        if source is not None and not isinstance(source, str):
            sources = filter(None, map(text_of, source if isinstance(source, list) else [source]))
            also = tuple(dict.fromkeys(sources))
            source, also = next(iter(also), None), also[1:]
        said = Said(
            value,
            source or None,
            start,
            end,
            None if cells.confidence is None else _share(cells.confidence),
            self._time(cells.observed_at, is_end=False),
            None if cells.evidence is None else text_of(cells.evidence),
            text_of(cells.datatype) if cells.datatype else None,
            text_of(cells.language) if cells.language else None,
            None if cells.datatype else self.spelled(value),
        )
        mark = None
        if cells[_CLAIM_CELLS:].count(None) < _MARK_CELLS:
            status, fact = text_of(cells.kgguard_status or ""), text_of(cells.kgguard_fact or "")
            confidence = _share(cells.kgguard_confidence) or 0
            mark = Mark(status, confidence, fact, inferred_start, inferred_end)
        return Statement(handle, said, mark, "edge", also, place)

    def spelled(self, value: str) -> str | None:
        """A value in standard spelling, where only the config tells how to read it."""
        config = self._config
        if config.dates and value[:1].isdigit() and len(iso_readings(value)) > 1:
            return iso_readings(value, config.dates)[0]
        if config.decimal == "," and "," in value:
            number = read_number(value, ",")
            return None if number is None else canonical_number(number)
        return None

    def rewritten(self, cells: Cells, said: Said, mark: Mark | None) -> Cells:
        """The cells, with only those changed that must be to say and show this."""
        before = self.statement("", said.object, cells, None)
        changes = {
            name: getattr(said, name)
            for name in Cells._fields[:_CLAIM_CELLS]
            if getattr(said, name) != getattr(before.said, name)
        }
        shown, was = mark or Mark(""), before.mark or Mark("")
        start = changes.get(
            "valid_from", cells.kgguard_stated_from if was.start else cells.valid_from
        )
        end = changes.get("valid_to", cells.kgguard_stated_to if was.end else cells.valid_to)
        example = start if end is None else end
        changes |= {
            "valid_from": self.like(shown.start, example) if shown.start else start,
            "valid_to": self.like(shown.end, example) if shown.end else end,
            "kgguard_status": mark and mark.status,
            "kgguard_confidence": mark and mark.confidence,
            "kgguard_fact": mark and mark.fact,
            "kgguard_inferred_start": shown.start or None,
            "kgguard_inferred_end": shown.end or None,
            "kgguard_stated_from": start if shown.start else None,
            "kgguard_stated_to": end if shown.end else None,
        }
        return cells._replace(**changes)

    def written(self, said: Said, mark: Mark | None) -> Cells:
        """The cells of a new statement."""
        if mark is None or mark.start or mark.end:
            return self.rewritten(Cells(), said, mark)
        return Cells(
            said.source,
            said.valid_from,
            said.valid_to,
            said.confidence,
            said.observed_at,
            said.evidence,
            said.datatype,
            said.language,
            mark.status,
            mark.confidence,
            mark.fact,
        )

    def like(self, time: str, example: Any) -> Any:
        """A time in the example's type, so that queries can compare the two, if it fits in it."""
        if example is None or isinstance(example, str):
            return time
        try:
            value = _number_like(time, example) if type(example) is int else None
            value = self._alike(time, example) if value is None else value
        except ValueError:
            return time
        return value if self._time(value, is_end=False) == time else time

    def _date(
        self, shown: Any, inferred: Any, stated: Any, *, is_end: bool
    ) -> tuple[str | None, str | None]:
        """What the writer stated, and what kgguard put in its place."""
        time = None if shown is None else self._time(shown, is_end=is_end)
        if inferred is None:
            return time, None
        if inferred in (time, shown):
            return self._time(stated, is_end=is_end), text_of(inferred)
        return time, _OVERWRITTEN

    def _time(self, value: Any, *, is_end: bool) -> str | None:
        if value is None:
            return None
        if type(value) is int and (value in _SECONDS or value in _MILLISECONDS):
            milliseconds = value * 1000 if value in _SECONDS else value
            value = (_EPOCH + timedelta(milliseconds=milliseconds)).isoformat()
        return self._standard(text_of(value), is_end)

    def _standard_once(self, text: str, is_end: bool) -> str | None:
        try:
            return standard_time(text, is_end, self._config)
        except ValueError:
            return text


def _number_like(time: str, example: int) -> int:
    """A year, or seconds or milliseconds since 1970."""
    if example not in _SECONDS and example not in _MILLISECONDS:
        return int(time)
    since = datetime.fromisoformat(time).replace(tzinfo=UTC) - _EPOCH
    return since // timedelta(milliseconds=1000 if example in _SECONDS else 1)


def _share(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if 0 <= number <= 1 else None

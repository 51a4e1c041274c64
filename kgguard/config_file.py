"""Reads kgguard.toml into a `Config`. Every mistake is reported with its file and line."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn, get_args

from kgguard import claims
from kgguard.config import Config, Keep, Reading, ValueType
from kgguard.dates import Order, iso_readings
from kgguard.errors import ConfigError
from kgguard.names import STANDARD_PREFIXES, expand
from kgguard.presets import PRESETS
from kgguard.rules import Before, Excludes, Limit, OneAtATime, Range, Rule, SameSet, Side
from kgguard.time import DAY, bound
from kgguard.values.numbers import Mark, read_number

_TOP_KEYS = "predicates sources aliases prefixes missing threshold keep columns graph input"
_PREDICATE_KEYS = (
    "values subjects type before excludes except latest_wins within tolerance min max missing"
    " verify"
)
_OF_EDGES = ("predicate", *claims.OPTIONAL)
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": DAY}


class _Table:
    """A TOML table that knows where it stands, so that it can say so."""

    def __init__(
        self, items: Mapping[str, Any], path: tuple[str, ...], locate: Callable[[list[str]], str]
    ) -> None:
        self.items, self._path, self._locate = items, path, locate

    def fail(self, key: str, problem: str) -> NoReturn:
        path = [*self._path, key]
        raise ConfigError(f"{self._locate(path)}: {'.'.join(path)} {problem}")

    def only(self, keys: Collection[str]) -> "_Table":
        for key in self.items:
            if key not in keys:
                close = get_close_matches(key, list(keys), n=1)
                hint = f"did you mean {close[0]}?" if close else f"use {', '.join(keys)}"
                self.fail(key, f"is not a known key; {hint}")
        return self

    def table(self, key: str) -> "_Table":
        items = self.items.get(key, {})
        if not isinstance(items, Mapping):
            self.fail(key, "must be a table")
        return _Table(items, (*self._path, key), self._locate)

    def text(self, key: str) -> str | None:
        value = self.items.get(key)
        if value is not None and not isinstance(value, str):
            self.fail(key, "must be text in quotes")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.items.get(key, [])
        values = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(each, str) for each in values):
            self.fail(key, "must be a list of texts in quotes")
        return tuple(values)

    def mapping(self) -> dict[str, str]:
        return {key: self.text(key) or "" for key in self.items}

    def choice(self, key: str, choices: tuple[Any, ...]) -> Any:
        value = self.items.get(key)
        if value is not None and value not in choices:
            self.fail(key, f"must be one of: {' | '.join(map(str, choices)).lower()}")
        return value

    def share(self, key: str, above: float) -> float | None:
        value = self.items.get(key)
        if value is not None and (type(value) not in (int, float) or not above < value <= 1):
            self.fail(key, f"must be a number above {above} and at most 1")
        return value


def read_config(path: Path) -> Config:
    """The config in a TOML file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        items = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: TOML must be saved as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ConfigError(f"{path}:{line[1] if line else text.count(chr(10))}: {error}") from error
    return _config(_Table(items, (), lambda keys: f"{path}:{_line_of(text, keys)}"))


def parse_config(items: Mapping[str, Any]) -> Config:
    """The config in a mapping shaped like the TOML file."""
    return _config(_Table(items, (), lambda _: "config"))


def _line_of(text: str, keys: list[str]) -> int:
    """The line of a dotted key: tomllib keeps no positions, so each part is found in turn."""
    text = re.sub(r"(?m)^\s*?#.*", "", text)
    position = 0
    for key in keys:
        found = re.compile(rf"(?<![\w-]){re.escape(key)}['\"]?\s*[=.\]]").search(text, position)
        position = found.end() - 1 if found else position
    return text.count("\n", 0, position) + 1


def _config(top: _Table) -> Config:
    top.only(_TOP_KEYS.split())
    prefixes = STANDARD_PREFIXES | top.table("prefixes").mapping()
    predicates, sources = top.table("predicates"), top.table("sources")
    tables = {
        name: predicates.table(name).only(_PREDICATE_KEYS.split()) for name in predicates.items
    }
    trust = {name: sources.table(name).only(["trust"]).share("trust", 0) for name in sources.items}
    spelling = top.table("input").only(["dates", "decimal", "select"])
    graph = top.table("graph").only(("preset", "key", "label", "ignore", "keep", *_OF_EDGES))
    graph.items = {**PRESETS.get(graph.choice("preset", tuple(PRESETS)), {}), **graph.items}
    keeps = [each.choice("keep", get_args(Keep)) for each in (graph, top)]
    return Config(
        rules=tuple(rule for name in tables for rule in _rules(name, tables[name], prefixes)),
        readings={name: _reading(table) for name, table in tables.items()},
        trust={expand(name, prefixes): share for name, share in trust.items() if share},
        aliases=_aliases(top.table("aliases"), prefixes),
        prefixes=prefixes,
        missing=_missing(top),
        threshold=top.share("threshold", 0.5) or Config.threshold,
        columns=top.table("columns").only(claims.REQUIRED + claims.OPTIONAL).mapping(),
        graph={name: text for name in _OF_EDGES if (text := graph.text(name))},
        keys=graph.texts("key") or Config.keys,
        label=graph.text("label") or Config.label,
        ignore=graph.texts("ignore"),
        keep=keeps[0] or keeps[1] or Config.keep,
        dates=spelling.choice("dates", get_args(Order)),
        decimal=spelling.choice("decimal", get_args(Mark)),
        select=spelling.text("select"),
    )


def _aliases(table: _Table, prefixes: Mapping[str, str]) -> dict[str, str]:
    """`NYC = "New York City"` and `"New York City" = ["NYC"]` say the same."""
    aliases: dict[str, str] = {}
    for key, value in table.items.items():
        pairs = [(key, value)] if isinstance(value, str) else [(a, key) for a in table.texts(key)]
        for alias, name in ((expand(a, prefixes), expand(n, prefixes)) for a, n in pairs):
            if aliases.setdefault(alias, name) != name:
                table.fail(key, f"makes {alias!r} an alias of both {aliases[alias]!r} and {name!r}")
    return aliases


def _missing(table: _Table) -> frozenset[str]:
    return frozenset(text.strip().lower() for text in table.texts("missing"))


def _rules(name: str, table: _Table, prefixes: Mapping[str, str]) -> Iterator[Rule]:
    spared = tuple(expand(pattern, prefixes) for pattern in table.texts("except"))
    sides: tuple[Side, ...] = get_args(Side)
    for side in sides:
        limit = table.items.get(side, "many")
        if limit == "one" or (type(limit) is int and limit > 0):
            yield Limit(name, side, 1 if limit == "one" else limit, exceptions=spared)
        elif limit == "one-at-a-time":
            yield OneAtATime(name, side, exceptions=spared)
        elif limit == "set":
            yield SameSet(name, side, exceptions=spared)
        elif limit != "many":
            table.fail(side, "must be one of: one | one-at-a-time | set | many | a number above 0")
    for key, link in (("before", Before), ("excludes", Excludes)):
        for other in table.texts(key):
            if other == name:
                table.fail(key, "names the predicate itself")
            yield link(name, other, exceptions=spared)
    least, most = _end(table, "min"), _end(table, "max")
    if least is not None or most is not None:
        _check_order(table, least, most)
        yield Range(name, least, most, exceptions=spared)


def _end(table: _Table, key: str) -> Decimal | str | None:
    value, kind = table.items.get(key), table.items.get("type")
    if value is None:
        return None
    if kind not in (None, "number", "date"):
        table.fail(key, 'needs type = "number" or "date"')
    text = value.isoformat() if isinstance(value, date) else str(value)
    if kind != "date" and (number := read_number(text)) is not None:
        return number
    readings = iso_readings(text.zfill(4)) if kind != "number" else ()
    if len(readings) != 1 or not bound(readings[0]):
        table.fail(key, f"must be a {kind or 'number or a date'}, not {text!r}")
    return readings[0]


def _check_order(table: _Table, least: Decimal | str | None, most: Decimal | str | None) -> None:
    if isinstance(least, Decimal) and isinstance(most, Decimal) and least > most:
        table.fail("min", "is above max")
    if isinstance(least, str) and isinstance(most, str):
        first, last = bound(least), bound(most)
        if first and last and first.early >= last.late:
            table.fail("min", "is after max")


def _reading(table: _Table) -> Reading:
    limits = [table.items.get(side) for side in get_args(Side)]
    latest_wins = bool(table.choice("latest_wins", (True, False)))
    if latest_wins and "one-at-a-time" not in limits:
        table.fail("latest_wins", 'needs values or subjects = "one-at-a-time"')
    kind, within = table.choice("type", get_args(ValueType)), table.text("within")
    if within and kind not in (None, "entity", "text"):
        table.fail("within", 'needs type = "entity" or "text"')
    tolerance, relative = _tolerance(table, kind)
    return Reading(
        type=kind or ("entity" if within else None),
        tolerance=tolerance,
        relative=relative,
        within=within,
        lists=table.items.get("values") == "set",
        latest_wins=latest_wins,
        missing=_missing(table),
        verify=bool(table.choice("verify", (True, False))),
    )


def _tolerance(table: _Table, kind: ValueType | None) -> tuple[Decimal, bool]:
    if "tolerance" not in table.items:
        return Decimal(0), False
    written = re.fullmatch(r"(.*?)\s*(%|s|m|min|h|d|)", str(table.items["tolerance"]), re.DOTALL)
    amount, unit = (read_number(written[1]), written[2]) if written else (None, "")
    fitting = ("date", "time") if unit in _SECONDS else ("number",)
    if amount is None or amount < 0 or kind not in (None, *fitting):
        table.fail("tolerance", 'must be like 0.01 or "1%" for a number, "5m" or "2d" for a time')
    return (amount / 100, True) if unit == "%" else (amount * _SECONDS.get(unit, 1), False)

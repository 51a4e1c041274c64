"""`why` and `facts`: questions about an audit's tables."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypedDict

import polars as pl

from kgguard.audits.summary import AuditSummary
from kgguard.dates import iso_readings
from kgguard.errors import InputError
from kgguard.evidence.signals import SIGNALS
from kgguard.names import expand, local_name
from kgguard.opinions import Opinion
from kgguard.outcomes import MOST_RIVALS
from kgguard.periods import Period, may_hold_at
from kgguard.time import Bound, bound

Row = dict[str, Any]


class Explanation(TypedDict):
    """Why a fact has its status."""

    subject: str
    predicate: str
    object: str
    value: str
    valid_from: str | None
    valid_to: str | None
    status: str
    confidence: float
    best: bool
    reason: str
    stated_from: str | None
    stated_to: str | None
    rules: list[str]
    rivals: list[Row]
    claims: list[Row]  # each with its source's trust
    signals: dict[str, float]  # log-odds
    grounds: list[str]  # what the signals of its context and of the judge rest on
    opinions: list[Row]  # judges'
    model: str


OWN = tuple(Explanation.__annotations__)[:12]
RIVAL = ("subject", "predicate", "object", "valid_from", "valid_to", "status", "confidence")
OPINION = Opinion.__struct_fields__[2:]
_CLAIM = ("input", "row", "source", "object", "valid_from", "valid_to", "stated_confidence")


def matching(facts: pl.LazyFrame, summary: AuditSummary, subject: str | None) -> pl.DataFrame:
    """The facts of a subject, named in full, by an alias, with a prefix or by its IRI's end."""
    if subject is None:
        return facts.collect()
    full = expand(subject, summary["prefixes"])
    names = [summary["aliases"].get(name, name) for name in (subject, full)]
    found = facts.filter(pl.col("subject").is_in(names)).collect()
    if found.is_empty():
        found = facts.filter(pl.col("subject").str.ends_with(subject)).collect()
        names = [name for name in found["subject"].unique() if local_name(name) == subject]
        found = found.filter(pl.col("subject").is_in(names))
    return found


def asked_time(date: str) -> Bound:
    """A date or time in a question."""
    readings = iso_readings(date)
    moment = bound(readings[0]) if len(readings) == 1 else None
    if not moment or moment.yearless:
        raise InputError(
            f"cannot read the date {date!r}; write it like 2021, 2021-06 or 2021-06-30"
        )
    return moment


def is_named(name: str | None, prefixes: Mapping[str, str], *candidates: str) -> bool:
    """Whether a name in a question, if one was given, means any of the candidates."""
    return name is None or any(
        each.strip() in (name, expand(name, prefixes)) or local_name(each) == name
        for each in candidates
    )


def valid_at(facts: pl.DataFrame, date: str) -> pl.DataFrame:
    """The facts, rejected ones aside, that may hold at a date."""
    moment, ends = asked_time(date), ["valid_from", "valid_to"]
    periods = facts.select(ends).unique()
    holds = [
        may_hold_at(Period(*(bound(text) if text else None for text in row)), moment)
        for row in periods.iter_rows()
    ]
    holding = periods.filter(pl.Series(holds, dtype=pl.Boolean))
    kept = facts.filter(~pl.col("status").is_in(["rejected", "withdrawn"]))
    return kept.join(holding, on=ends, how="semi", nulls_equal=True, maintain_order="left")


def explain(
    tables: Mapping[str, pl.LazyFrame],
    summary: AuditSummary,
    subject: str,
    predicate: str | None,
    value: str | None,
) -> list[Explanation]:
    """Explain the facts that match. An object matches as any claim of the fact wrote it."""
    facts = matching(tables["facts"], summary, subject)
    claims = _claims_of(tables, facts["fact"], summary)
    rules, rivals = _conflicts_of(tables, facts)
    heard = tables["opinions"].filter(pl.col("number").is_in(facts["fact"].implode()))
    opinions = heard.select("number", *OPINION).collect().rows_by_key("number", named=True)

    def named(name: str | None, *candidates: str) -> bool:
        return is_named(name, summary["prefixes"], *candidates)

    explanations: list[Any] = [
        {name: fact[name] for name in OWN}
        | {
            "rules": rules[fact["fact"]],
            "rivals": rivals[fact["fact"]],
            "claims": claims[fact["fact"]],
            "signals": {name: fact[f"signal_{name}"] for name in SIGNALS},
            "grounds": fact["grounds"].split("\n") if fact["grounds"] else [],
            "opinions": opinions.get(fact["fact"], []),
            "model": summary["model"],
        }
        for fact in facts.iter_rows(named=True)
        if named(predicate, fact["predicate"])
        and named(
            value, fact["object"], fact["value"], *(c["object"] for c in claims[fact["fact"]])
        )
    ]
    return explanations


def _claims_of(
    tables: Mapping[str, pl.LazyFrame], facts: pl.Series, summary: AuditSummary
) -> Mapping[int, list[Row]]:
    wanted = pl.col("fact").is_in(facts.implode())
    claims = tables["claims"].with_row_index("claim")
    links = pl.concat(
        each.filter(wanted).select("claim", "fact") for each in (tables["support"], claims)
    )
    rows = links.unique().join(claims.drop("fact"), on="claim").sort("claim").collect()
    trust = {each["source"]: each["trust"] for each in summary["sources"]}
    found = defaultdict(list)
    for row in rows.iter_rows(named=True):
        claim = {name: row[name] for name in (*_CLAIM, "observed_at", "evidence")}
        found[row["fact"]].append(claim | {"trust": trust[row["source"] or ""]})
    return found


def _conflicts_of(
    tables: Mapping[str, pl.LazyFrame], facts: pl.DataFrame
) -> tuple[Mapping[int, list[str]], Mapping[int, list[Row]]]:
    own = tables["conflicts"].filter(pl.col("fact").is_in(facts["fact"].implode())).collect()
    members = (
        tables["conflicts"]
        .filter(pl.col("conflict").is_in(own["conflict"].implode()))
        .sort("confidence", "fact", descending=[True, False])
        .group_by("conflict", maintain_order=True)
        .head(MOST_RIVALS + 1)
        .collect()
        .rows_by_key("conflict", named=True)
    )
    causes = (
        tables["facts"].filter(pl.col("fact").is_in(facts["by"].drop_nulls().implode())).collect()
    )
    by = causes.rows_by_key("fact", named=True, unique=True)
    rules: defaultdict[int, list[str]] = defaultdict(list)
    rivals: defaultdict[int, dict[int, Row]] = defaultdict(dict)
    for fact, cause in facts["fact", "by"].drop_nulls().iter_rows():
        rivals[fact][cause] = by[cause]
    for fact, conflict, rule in own["fact", "conflict", "rule"].iter_rows():
        rules[fact].append(rule)
        rivals[fact] |= {row["fact"]: row for row in members[conflict] if row["fact"] != fact}
    shown = {
        fact: [{name: row[name] for name in RIVAL} for row in rows.values()][:MOST_RIVALS]
        for fact, rows in rivals.items()
    }
    return rules, defaultdict(list, shown)

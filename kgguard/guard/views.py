"""`facts` and `why` on a store: questions about its pages."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl
from msgspec.structs import asdict

from kgguard.audits.explain import (
    OPINION,
    OWN,
    RIVAL,
    Explanation,
    Row,
    asked_time,
    is_named,
    valid_at,
)
from kgguard.evidence.context.questions import NAMED
from kgguard.evidence.context.words import in_words
from kgguard.evidence.model import Model
from kgguard.evidence.signals import SIGNALS
from kgguard.guard.keeper import Keeper
from kgguard.ledger.head import Head
from kgguard.ledger.links import tag
from kgguard.ledger.pages import MERGED, Decided, Entry, Page, Record, decode_page, timestamp
from kgguard.names import expand, local_name
from kgguard.opinions import prevailing
from kgguard.outcomes import FACTS
from kgguard.resolve.decisions import NO_CONFLICT
from kgguard.statements import Slot
from kgguard.stores.protocol import Transaction

STORED_FACTS = pl.Schema(
    {name: kind for name, kind in FACTS.items() if name != "grounds"}
    | dict.fromkeys(("fact", "by", "decided_at"), pl.String())
    | {"run": pl.UInt64()}
)
_HISTORY = ("run", "decided_at", "status", "confidence", "valid_from", "valid_to", "reason")


class StoredExplanation(Explanation):
    """Why a fact in a store has its status, and which it had before."""

    fact: str
    language: str | None
    history: list[Row]  # each decision, the present one last
    answers: list[Row]  # people's, on the fact's slot
    on_hold: bool  # a run was undone here, so the graph does not show the decision


def facts(
    keeper: Keeper, subject: str | None, at: str | None, known_at: str | None
) -> pl.DataFrame:
    """With `known_at`, each fact has the status that it had at the end of that time."""
    until = None if known_at is None else asked_time(known_at).late * 1e6
    with keeper.reading() as (transaction, head):
        found = None if subject is None else _pages_of(keeper, transaction, head, subject)
    stored = ((slot, decode_page(data)) for slot, data in keeper.store.all_pages())
    rows: dict[str, Row] = {}
    for slot, page in stored if found is None else found.items():
        for fact in page.facts:
            known = [d for d in (*fact.past, fact.now) if until is None or d.at < until]
            if known and known[-1].status != MERGED:
                row = _row(slot, page, fact, known[-1])
                other = rows.setdefault(fact.id, row)  # under another name of the subject
                if other["status"] == "withdrawn":
                    rows[fact.id] = row
                elif row["status"] != "withdrawn":
                    other["sources"] |= row["sources"]
    for row in rows.values():
        row["sources"] = len(row["sources"]) or None
    frame = pl.DataFrame(list(rows.values()), STORED_FACTS)
    frame = frame.sort(
        "subject", "predicate", "language", "value", "valid_from", "valid_to", "fact"
    )
    return frame if at is None else valid_at(frame, at)


def _pages_of(keeper: Keeper, transaction: Transaction, head: Head, name: str) -> dict[Slot, Page]:
    """A subject may be named in full, by an alias, a prefix, its label or its IRI's end."""
    config = transaction.layout.config
    same_as = keeper.links(head, config).rulebook.same_as
    names = {
        name,
        normalize("NFC", name),
        expand(name, config.prefixes),
        *transaction.labelled(name),
    }
    pages: dict[Slot, Page] = {}
    seen: set[str] = set()
    while names := names - seen:
        seen |= names
        new = {slot: decode_page(data) for slot, data in transaction.subject_pages(names).items()}
        pages |= new
        others = {s for s, _ in transaction.tagged([tag(n, p) for n in names for p in same_as])}
        others.update(n for pair in config.aliases.items() if names & set(pair) for n in pair)
        naming = (page for slot, page in new.items() if slot[1] in same_as)
        names = others | {e.said.object for p in naming for e in p.entries if not e.withdrawn}
    with_iris = any(local_name(predicate) != predicate for predicate in head.predicates)
    if with_iris and not pages and local_name(name) == name:
        stored = keeper.store.all_pages()
        pages = {slot: decode_page(data) for slot, data in stored if local_name(slot[0]) == name}
    return pages


def _row(slot: Slot, page: Page, fact: Record, decided: Decided) -> Row:
    """An earlier decision keeps its status, dates and reason, but not its signals."""
    present = decided is fact.now
    stated = fact.stated if present and fact.stated else (None, None)
    sources = {page.entries[place].said.source for place in fact.entries + fact.vaguer}
    return {
        "fact": fact.id,
        "subject": fact.entity or slot[0],
        "predicate": slot[1],
        "object": fact.object,
        "value": fact.value or fact.object,
        "valid_from": decided.valid_from,
        "valid_to": decided.valid_to,
        "status": decided.status,
        "confidence": float(decided.confidence),
        "best": decided.best,
        "reason": decided.reason or NO_CONFLICT,
        "language": fact.language,
        "sources": sources if present else set(),
        "stated_from": stated[0],
        "stated_to": stated[1],
        "by": fact.by if present else None,
        "run": decided.run,
        "decided_at": timestamp(decided.at),
    } | {f"signal_{name}": fact.signals.get(name, 0.0) if present else None for name in SIGNALS}


def why(
    keeper: Keeper, subject: str, predicate: str | None, value: str | None
) -> list[StoredExplanation]:
    """An object matches as any claim of the fact wrote it, or by its label."""
    with keeper.reading() as (transaction, head):
        config = transaction.layout.config
        pages = _pages_of(keeper, transaction, head, subject)
        values = [value, *transaction.labelled(value)] if value else [value]
        chosen = [
            (slot, fact)
            for slot, page in sorted(pages.items())
            if is_named(predicate, config.prefixes, slot[1])
            for fact in page.facts
            if fact.now.status != MERGED
            if any(is_named(v, config.prefixes, *_spellings(page, fact)) for v in values)
        ]
        others = {rival[:2] for _, fact in chosen for rival in fact.rivals} - pages.keys()
        pages |= {slot: decode_page(data) for slot, data in transaction.pages(others).items()}
        model = keeper.pins.model(transaction, head)
    explained: dict[str, Any] = {}
    records = {(*slot, fact.id): fact for slot, page in pages.items() for fact in page.facts}
    for slot, fact in sorted(chosen, key=lambda each: each[1].now.status == "withdrawn"):
        page = pages[slot]
        entries = (page.entries[place] for place in sorted({*fact.entries, *fact.vaguer}))
        claims = [
            _claim(
                entry, model.sources.trust_in(entry.said.source or "", slot[1], config.trust), head
            )
            for entry in entries
        ]
        if fact.id in explained:  # it has claims under another name of the subject too
            explained[fact.id]["claims"] += claims
        else:
            grounds = _grounds(slot, fact, model) if fact.model == head.model else []
            heard = prevailing(page.opinions).get((fact.case or "", fact.id))
            explained[fact.id] = _explanation(slot, fact, pages, records) | {
                "claims": claims,
                "grounds": [*grounds, heard.sentence] if heard else grounds,
            }
    order = ("subject", "predicate", "value", "valid_from")
    return sorted(explained.values(), key=lambda each: [each[name] or "" for name in order])


def _grounds(slot: Slot, fact: Record, model: Model) -> list[str]:
    """They name other entities, so they are worked out when asked for and never stored."""
    if not model.context or fact.signals.keys().isdisjoint(model.context.names):
        return []
    dates = fact.stated or (fact.now.valid_from, fact.now.valid_to)
    row = fact.entity or slot[0], slot[1], fact.value or fact.object, *dates
    asked = model.context.questions(pl.DataFrame([row], NAMED, orient="row"))
    signals = {name: np.array([share]) for name, share in fact.signals.items()}
    return in_words(model.context, asked, signals).get(0, [])


def _spellings(page: Page, fact: Record) -> Iterator[str]:
    yield from (fact.object, fact.value or fact.object)
    yield from (page.entries[place].said.object for place in fact.entries + fact.vaguer)


def _explanation(
    slot: Slot,
    fact: Record,
    pages: Mapping[Slot, Page],
    records: Mapping[tuple[str, str, str], Record],
) -> Row:
    page = pages[slot]
    row = _row(slot, page, fact, fact.now)
    rivals = [
        _row(each[:2], pages[each[:2]], rival, rival.now)
        for each in fact.rivals
        if (rival := records.get(each))
    ]
    return {name: row[name] for name in (*OWN, "fact", "language")} | {
        "rules": list(fact.rules),
        "rivals": _only(rivals, (*RIVAL, "fact")),
        "signals": {name: fact.signals.get(name, 0.0) for name in SIGNALS},
        "model": fact.model or Model().version,
        "history": _only((_row(slot, page, fact, d) for d in (*fact.past, fact.now)), _HISTORY),
        "answers": [
            {"object": r.said.object, "label": int(r.true), "run": r.run, "at": timestamp(r.at)}
            for r in page.replies
        ],
        "opinions": _only((asdict(o) for o in page.opinions if o.fact == fact.id), OPINION),
        "on_hold": page.on_hold,
    }


def _only(rows: Iterable[Row], names: tuple[str, ...]) -> list[Row]:
    return [{name: row[name] for name in names} for row in rows]


def _claim(entry: Entry, trust: float, head: Head) -> Row:
    said = entry.said
    return {
        "source": said.source,
        "object": said.object,
        "valid_from": said.valid_from,
        "valid_to": said.valid_to,
        "stated_confidence": said.confidence,
        "observed_at": said.observed_at,
        "evidence": said.evidence,
        "properties": entry.properties or {},
        "trust": trust,
        "runs": [run for run in entry.runs if run and run not in head.undone],
        "first_seen": timestamp(entry.seen),
        "last_seen": timestamp(entry.last_seen or entry.seen),
        "withdrawn": timestamp(entry.withdrawn) if entry.withdrawn else None,
        "muted": said.source in head.muted,
    }

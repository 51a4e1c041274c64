"""Decides the live claims of some pages, and records each fact's decision on its page."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from kgguard.answers import Answer, renamed
from kgguard.claims import Claim
from kgguard.conflicts import Conflict
from kgguard.evidence.model import Model
from kgguard.facts import Fact
from kgguard.ledger.entries import live
from kgguard.ledger.pages import GONE, MERGED, Decided, Entry, Moment, Page, Record, timestamp
from kgguard.ledger.rulings import opinions_of, with_news
from kgguard.opinions import Opinion
from kgguard.outcomes import MOST_RIVALS, shown_dates
from kgguard.pipeline import Resolution, resolve
from kgguard.resolve.decisions import NO_CONFLICT
from kgguard.statements import Slot
from kgguard.values.reader import Readers

Owner = tuple[Slot, int]
"""Where a claim's entry is."""


def observed_at(entry: Entry, *, latest_wins: bool) -> str | None:
    """Under `latest_wins`, an undated claim that names no time was observed when first seen."""
    said = entry.said
    if latest_wins and not (said.observed_at or said.valid_from or said.valid_to):
        return timestamp(entry.seen | 1)  # with no trailing zero, it is read back as written
    return said.observed_at


def answers_of(pages: Mapping[Slot, Page]) -> list[Answer]:
    """The pages' answers, the latest last."""
    replies = [(slot, reply) for slot, page in pages.items() for reply in page.replies]
    return [
        Answer(
            *slot,
            said.object,
            reply.true,
            said.valid_from,
            said.valid_to,
            said.spelled,
            said.language,
        )
        for slot, reply in sorted(replies, key=lambda each: each[1].at)
        for said in [reply.said]
    ]


def claims_of(
    pages: Mapping[Slot, Page], readers: Readers, muted: Container[str]
) -> tuple[list[Claim], list[Owner]]:
    """The live claims. A claim's `id` is its place among the owners."""
    claims: list[Claim] = []
    owners: list[Owner] = []
    same = readers.background.same
    # A fact on several pages is known by the first, which must be the same each time.
    for slot, page in sorted(pages.items()) if same else pages.items():
        subject, predicate = slot
        latest_wins = readers[predicate].reading.latest_wins
        if same and predicate not in readers.rulebook.same_as:
            subject = same.get(subject, subject)
        for place, entry in live(page, muted):
            said = entry.said
            claims.append(
                Claim(
                    len(owners),
                    subject,
                    predicate,
                    said.object,
                    said.spelled,
                    said.datatype,
                    said.language,
                    said.valid_from,
                    said.valid_to,
                    said.source,
                    said.confidence,
                    observed_at(entry, latest_wins=True) if latest_wins else said.observed_at,
                    said.evidence,
                )
            )
            owners.append((slot, place))
    return claims, owners


def decide_pages(
    pages: Mapping[Slot, Page],
    readers: Readers,
    model: Model,
    muted: Container[str],
    at: int,
    offered: Sequence[Opinion],
) -> tuple[Resolution, list[Owner]]:
    """Run the pipeline."""
    claims, owners = claims_of(pages, readers, muted)
    answers = renamed(answers_of(pages), readers.background.same)
    opinions = with_news(opinions_of(pages.values()), offered)
    return resolve(claims, readers, at / 1e6, model, answers, opinions), owners


def record(
    pages: Mapping[Slot, Page],
    resolution: Resolution,
    owners: list[Owner],
    model: str,
    muted: Container[str],
    moment: Moment,
) -> None:
    """Write the decisions on the pages. One that stands is left as it is."""
    ids = [fact.id for fact in resolution.facts]
    cases = {fact.wording: case.key for case in resolution.cases for fact in case.facts}
    shares = [(n, each.round(4).tolist()) for n, each in resolution.evidence.signals.items()]
    shares = [(name, each) for name, each in shares if any(each)]
    rules, rivals = _conflicts(resolution)
    fresh: defaultdict[Slot, list[Record]] = defaultdict(list)
    for fact, decision, name in zip(resolution.facts, resolution.decisions, ids, strict=True):
        index, value = fact.index, fact.value
        now = Decided(
            *moment,
            decision.status,
            round(float(decision.confidence), 6),
            *shown_dates(fact, decision),
            decision.best,
            "" if decision.reason is NO_CONFLICT else decision.reason,
        )
        signals = {signal: each[index] for signal, each in shares if each[index]}
        for slot, (entries, vaguer) in _by_page(fact, owners).items():
            text = None if value.text == value.written else value.text
            made = Record(name, value.written, entries, now, signals, model, text, vaguer)
            made.language = fact.language or None
            made.entity = None if fact.subject == slot[0] else fact.subject
            if now.reason:
                made.case = cases.get(fact.wording)
                others = dict.fromkeys(filter(None, [decision.by, *rivals.get(fact, ())]))
                made.rules = tuple(rules.get(fact, ()))
                made.rivals = tuple(
                    (*owners[other.mentions[0][0].id][0], ids[other.index])
                    for other in others
                    if other is not fact
                )[:MOST_RIVALS]
                made.by = ids[decision.by.index] if decision.by else None
                made.stated = fact.stated if decision.status == "superseded" else None
            fresh[slot].append(made)
    for slot, page in pages.items():
        made_here = fresh.get(slot, [])
        page.facts = _with_history(page, made_here, muted, moment) if page.facts else made_here


def _conflicts(
    resolution: Resolution,
) -> tuple[dict[Fact, dict[str, None]], dict[Fact, list[Fact]]]:
    rules: defaultdict[Fact, dict[str, None]] = defaultdict(dict)
    rivals: defaultdict[Fact, list[Fact]] = defaultdict(list)

    def leaders(conflict: Conflict) -> list[Fact]:
        ranked = sorted(conflict.facts, key=lambda f: -resolution.decisions[f.index].confidence)
        return ranked[: MOST_RIVALS + 1]

    for conflict in resolution.conflicts:
        first = leaders(conflict)
        for fact in conflict.facts:
            rules[fact][conflict.rule.text] = None
            rivals[fact] += first
    return rules, rivals


def _by_page(fact: Fact, owners: list[Owner]) -> dict[Slot, tuple[tuple[int, ...], ...]]:
    """A fact's claims on each page: those of its very value, and the vaguer ones."""
    if len(fact.mentions) == 1:
        slot, place = owners[fact.mentions[0][0].id]
        return {slot: ((place,), ())}
    found: dict[Slot, tuple[dict[int, None], dict[int, None]]] = {}
    for claim, value in fact.mentions:
        slot, place = owners[claim.id]
        found.setdefault(slot, ({}, {}))[value.key != fact.value.key][place] = None
    return {slot: tuple(map(tuple, both)) for slot, both in found.items()}


def _with_history(
    page: Page, fresh: list[Record], muted: Container[str], moment: Moment
) -> list[Record]:
    remaining = {each.id: each for each in fresh}
    alive = {place for place, _ in live(page, muted)}
    records = []
    for old in page.facts:
        if new := remaining.pop(old.id, None):
            same = _gist(new.now) == _gist(old.now)
            new.past = old.past if same else (*old.past, old.now)
            if same:
                new.now = Decided(old.now.run, old.now.at, *_content(new.now))
            records.append(new)
            continue
        status = "withdrawn" if alive.isdisjoint(old.entries or old.vaguer) else MERGED
        if old.now.status not in GONE or status != old.now.status:
            reason = "a claim supports it no more" if status == "withdrawn" else "restated"
            dates = old.stated or (old.now.valid_from, old.now.valid_to)
            old.past += (old.now,)
            old.now = Decided(*moment, status, 0.0, *dates, False, reason)
            old.rules, old.rivals, old.by, old.stated, old.signals = (), (), None, None, {}
            old.case = None
        records.append(old)
    return records + list(remaining.values())


def _content(now: Decided) -> tuple[str, float, str | None, str | None, bool, str]:
    return now.status, now.confidence, now.valid_from, now.valid_to, now.best, now.reason


def _gist(now: Decided) -> object:
    """A drift of under a hundredth is no new decision, or a busy slot's history would square."""
    return now.status, round(now.confidence, 2), now.valid_from, now.valid_to, now.best

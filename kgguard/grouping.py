"""Groups claims into facts."""

from collections import defaultdict
from collections.abc import Container, Iterable

from kgguard.claims import Claim
from kgguard.config import Reading
from kgguard.facts import MOST_COMPARED, Fact, Wording
from kgguard.observations import Mention, observed, observed_starts
from kgguard.periods import Period, merge
from kgguard.time import bound
from kgguard.values.reader import Readers
from kgguard.values.run_on import run_on
from kgguard.values.spellings import best_attested, commonest
from kgguard.values.value import Value, agree

_UNDATED = Period()


def group_claims(
    claims: Iterable[Claim], readers: Readers, apart: Container[Wording]
) -> list[Fact]:
    """The facts that the claims support, in canonical order, whatever order the claims are in.

    A fact worded as in `apart` takes in no vaguer claim, which then stands by itself.
    """
    mentions = [
        (claim, value)
        for claim in claims
        for value in readers[claim.predicate].read(claim.object, claim.spelled, claim.datatype)
    ]
    starts = observed_starts(mentions, readers.rulebook)
    slots: defaultdict[tuple[str, str, str], dict[Wording, list[Mention]]] = defaultdict(dict)
    for mention in mentions:
        claim, value = mention
        slot = (claim.subject, claim.predicate, claim.language or "")
        start = claim.valid_from or (starts.get(mention, "") if starts else "")
        wording = (*slot, value.key, start, claim.valid_to or "")
        slots[slot].setdefault(wording, []).append(mention)
    facts = []
    for slot in sorted(slots):
        facts += _slot_facts(slots[slot], readers[slot[1]].reading, apart)
    for index, fact in enumerate(facts):
        fact.index = index
    return facts


def _slot_facts(
    said: dict[Wording, list[Mention]], reading: Reading, apart: Container[Wording]
) -> list[Fact]:
    if reading.lists and reading.type == "person" and 2 < len(said) <= MOST_COMPARED:
        _part_run_on(said)
    candidates = list(map(_candidate, said, said.values()))
    if len(candidates) > 1:
        candidates.sort(key=_most_specific_first)
        _find_meanings(candidates, reading)
        candidates = _absorb_vaguer(candidates, apart)
        _respell(candidates)
        candidates.sort(key=lambda fact: fact.wording)
    for fact in candidates:
        if len(fact.mentions) > 1 or fact.mentions[0][0].observed_at:
            _note_observations(fact)
    return candidates


def _part_run_on(said: dict[Wording, list[Mention]]) -> None:
    """A claim that ran several names together mentions each of them."""
    names = {
        wording: (name, {claim.source for claim, _ in said[wording]})
        for wording in sorted(said)
        if (name := said[wording][0][1].name) and not any(wording[4:])
    }
    parted = run_on(names)
    values = {part: _best_spelling(said[part]) for parts in parted.values() for part in parts}
    for wording, parts in parted.items():
        for claim, _ in said.pop(wording):
            for part in parts:
                said[part].append((claim, values[part]))


def _candidate(wording: Wording, mentions: list[Mention]) -> Fact:
    value, period, flaw = _best_spelling(mentions), _UNDATED, None
    start, end = wording[4:]
    if start or end:
        bounds = [bound(text) if text else None for text in (start, end)]
        if (start and not bounds[0]) or (end and not bounds[1]):
            flaw = "only dates that exist"
        # A bound with no year orders nothing, so it is as good as none.
        period = Period(*(None if not each or each.yearless else each for each in bounds))
        if period.reversed:
            flaw = "no end before its start"
    if value.kind == "unreadable":
        flaw = "only values of its type"
    return Fact(wording, value, period, frozenset([value.key]), mentions, flaw=flaw)


def _best_spelling(mentions: list[Mention]) -> Value:
    first = mentions[0][1]
    if len(mentions) == 1 or all(value is first for _, value in mentions):
        return first
    return commonest((claim.source, value) for claim, value in mentions)


def _respell(facts: list[Fact]) -> None:
    """A spelling that fits several facts may stand only for the one with most sources."""
    ranked = [(len(fact.votes()), fact) for fact in facts if fact.vaguer and not fact.value.moment]
    fitting = defaultdict(list)
    for sources, fact in ranked:
        for key in {value.key for _, value in fact.vaguer}:
            fitting[key].append(sources)
    for sources, fact in ranked:
        keys = {value.key for _, value in fact.vaguer}
        taken = {key for key in keys if sum(each >= sources for each in fitting[key]) > 1}
        attested = ((claim.source, value) for claim, value in fact.mentions)
        fact.value = best_attested(fact.value, attested, taken)


def _most_specific_first(fact: Fact) -> tuple[float, int, float, int, Wording]:
    bounds = [each for each in fact.period[:2] if each]
    sources = len({claim.source for claim, _ in fact.mentions})
    return -fact.value.detail, -len(bounds), sum(b.width for b in bounds), -sources, fact.wording


def _find_meanings(candidates: list[Fact], reading: Reading) -> None:
    """Pick the values that no more specific one agrees with, and map every value onto them."""
    values: dict[str, Value] = {}
    for fact in candidates:
        values.setdefault(fact.value.key, fact.value)
    exact = (v.kind in ("entity", "text") and len(v.levels) < 2 for v in values.values())
    if not reading.within and all(exact):
        return
    if len(values) > MOST_COMPARED:
        for fact in candidates:
            fact.crowded = True
        return
    two = _listed_as_two(candidates) if reading.lists else set()
    specific: list[Value] = []
    vague: list[Value] = []
    for value in values.values():
        agrees = value.key not in two and any(agree(value, other, reading) for other in specific)
        (vague if agrees else specific).append(value)
    meanings = {
        value.key: frozenset(other.key for other in specific if agree(value, other, reading))
        for value in vague
    }
    for fact in candidates:
        fact.meanings = meanings.get(fact.value.key, fact.meanings)


def _listed_as_two(candidates: list[Fact]) -> set[str]:
    """The keys of names that one claim lists beside the same name with `Jr.` or the like."""
    said = {(claim.id, value.key) for fact in candidates for claim, value in fact.mentions}
    return {
        plain
        for fact in candidates
        if fact.value.name and fact.value.name.generation
        for plain in [" ".join(fact.value.name.words)]
        if any((claim.id, plain) in said for claim, _ in fact.mentions)
    }


def _absorb_vaguer(candidates: list[Fact], apart: Container[Wording]) -> list[Fact]:
    """Each candidate supports every earlier fact that it agrees with, or else is a fact."""
    facts = []
    by_key: defaultdict[str, list[Fact]] = defaultdict(list)
    for candidate in candidates:
        key = candidate.value.key
        related = [fact for each in candidate.meanings | {key} for fact in by_key.get(each, ())]
        agreeing = [] if candidate.flaw else _agreeing(candidate, related)
        for fact, period in agreeing:
            fact.mentions += candidate.mentions
            fact.vaguer += candidate.mentions
            if len(agreeing) == 1:
                fact.period = period
        if not agreeing:
            facts.append(candidate)
            candidate.crowded |= len(by_key[key]) >= MOST_COMPARED
            if not (candidate.flaw or candidate.crowded or candidate.wording in apart):
                by_key[key].append(candidate)
    return facts


def _agreeing(candidate: Fact, facts: list[Fact]) -> list[tuple[Fact, Period]]:
    agreeing = []
    for fact in facts:
        period = merge(fact.period, candidate.period)
        # When someone lived in Norway says nothing new about when they lived in Oslo.
        if period is not None and (
            period == fact.period or candidate.value.detail == fact.value.detail
        ):
            agreeing.append((fact, period))
    return agreeing


def _note_observations(fact: Fact) -> None:
    seen = [moment for claim, _ in fact.mentions if (moment := observed(claim))]
    if seen:
        seen.sort(key=lambda moment: (moment.early, moment.text))
        fact.period = fact.period._replace(first_observed=seen[0], last_observed=seen[-1])

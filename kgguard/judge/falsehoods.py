"""False facts made from accepted ones. Nothing but its truth may tell one from its original."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, islice
from operator import itemgetter

from kgguard.facts import Fact
from kgguard.judge.material import Material
from kgguard.judge.questions import Candidate, lot
from kgguard.names import spoken

Pair = tuple[Candidate, Candidate]
"""A true fact, and a false one."""

_MEASURES = ("date", "number", "time")
_YEAR = re.compile(r"^[0-9]{4}")
_PEERS = 20  # looked at for another value


def falsified(material: Material, predicates: Collection[str], most: int, tries: int) -> list[Pair]:
    """At most so many for each predicate. Of its `tries`, each is the most plausible in context."""
    facts: defaultdict[str, dict[str, Fact]] = defaultdict(dict)
    for fact in material.unopposed():
        if fact.predicate in predicates:
            facts[fact.predicate][fact.id] = fact
    claimed = {
        (*f.wording[:2], f.value.text) for f in (*material.resolution.facts, *material.plain)
    }
    claimed.update((*each[:2], each.value) for each, true in material.others.items() if true)
    pairs = [
        (true, false)
        for _, own in sorted(facts.items())
        for true, variants in islice(_variants([own[key] for key in sorted(own)], tries), most)
        for false in variants
        if false.value == true.value or (*false[:2], false.value) not in claimed
    ]
    if tries > 1:
        said = dict(zip(pairs, material.context_says([false for _, false in pairs]), strict=True))
        pairs = [max(own, key=said.__getitem__) for _, own in groupby(pairs, itemgetter(0))]
    return [_with_evidence(*pair) for pair in pairs]


def _variants(facts: list[Fact], tries: int) -> Iterator[tuple[Candidate, list[Candidate]]]:
    """A dated fact is moved by three years, a measure becomes the next one up or down in the graph,
    and any other value that of another subject."""
    measures = {f.value.text: f for f in facts if f.value.kind in _MEASURES}
    ranked = sorted(measures.values(), key=lambda f: (f.value.number or 0, f.value.text))
    ranks = {fact.value.text: rank for rank, fact in enumerate(ranked)}
    for place, fact in enumerate(facts):
        true, way = Candidate.of(fact), 1 if lot(fact.id)[0] % 2 else -1
        if any(_YEAR.match(date or "") for date in fact.stated):
            start, end = (_moved(date, 3 * way) for date in fact.stated)
            yield true, [true._replace(valid_from=start, valid_to=end)]
            continue
        if true.value in ranks:
            rank = ranks[true.value] + way
            peers = ranked[rank : rank + 1] if rank >= 0 else []
        else:
            near = (facts[(place + step) % len(facts)] for step in range(1, _PEERS))
            peers = list(islice((f for f in near if f.value.text != true.value), tries))
        yield (
            true,
            [true._replace(object=f.value.written.strip(), value=f.value.text) for f in peers],
        )


def _moved(date: str | None, years: int) -> str | None:
    return date and _YEAR.sub(lambda year: f"{abs(int(year[0]) + years):04d}", date)


def _with_evidence(true: Candidate, false: Candidate) -> Pair:
    """Half of the false facts misread the true one's text. The rest have a text that bears them
    out, as both sides of a real dispute do. Where none can be made, neither side gets a text."""
    swaps = {spoken(true.object).lower(): spoken(false.object)} if true.value != false.value else {}
    swaps |= {
        a[:4]: b[:4] for a, b in zip(true[4:6], false[4:6], strict=True) if a and b and a != b
    }
    text = true.evidence
    if text and swaps:
        pattern = re.compile("|".join(map(re.escape, swaps)), re.IGNORECASE)
        text = pattern.sub(lambda found: swaps.get(found[0].lower(), found[0]), text)
    if text == true.evidence:
        return true._replace(evidence=""), false._replace(evidence="")
    return true, false._replace(evidence=text) if lot(true.digest)[0] % 2 else false

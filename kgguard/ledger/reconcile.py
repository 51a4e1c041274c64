"""Brings a page up to date with what other writers did to its slot in the graph."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Mapping

from msgspec.structs import asdict, replace

from kgguard.ledger.entries import Entries, carried, withdraw
from kgguard.ledger.pages import GONE, Held, Moment, Page
from kgguard.statements import Mark, Said, Slot, Statement

Bound = dict[int, Statement]
"""The statement that each `Held` now is, by its `id`."""

_DETAILS = ("confidence", "observed_at", "evidence")
_Either = Held | Statement
_LIKENESSES: tuple[Callable[[_Either], Hashable], ...] = (
    lambda each: (each.handle, each.said, each.also, each.form),
    lambda each: (each.said, each.also, each.form),
    lambda each: (each.handle, each.said.object, each.form),
)


def needed(slot: Slot, page: Page) -> Iterator[str]:
    """The entities whose deletion would end something that the page holds."""
    for held in page.statements:
        if held.state == "in" or _kept_for_others(held):
            yield slot[0]
        if held.form == "edge" and _kept_for_others(held):
            yield held.said.object


def _kept_for_others(held: Held) -> bool:
    """kgguard's own statements need no nodes while they are out: it makes those that it lacks."""
    return held.state == "out" and not held.own


def reconcile(
    slot: Slot,
    page: Page,
    statements: list[Statement],
    absent: Container[str],
    written: Mapping[str, int],
    moment: Moment,
    *,
    every_sighting: bool,
) -> tuple[Bound, bool]:
    """Assert what was added and withdraw what was deleted. True if anything was."""
    present = [held for held in page.statements if held.state == "in"]
    if present and statements and statements[0].unmarked:
        _recall(present, statements)
        _follow(present, statements)
    pairs, vanished, new = _pair(present, statements)
    bound = {id(held): statement for held, statement in pairs}
    edited = [(h, s) for h, s in pairs if h.said != s.said or h.also != s.also]
    lost = _lost_with_their_nodes(slot, page, absent) if absent else []
    for held, statement in pairs:
        held.handle = statement.handle
    if not (edited or vanished or new or lost):
        return bound, False
    entries = Entries(page, every_sighting=every_sighting)
    arrivals = [(statement, statement.said) for statement in new]
    for held, statement in edited:
        said = _as_meant(held, statement)
        if (said.valid_from, said.valid_to) == (held.said.valid_from, held.said.valid_to):
            _edit(page, entries, held, statement, said, moment)
        else:
            vanished.append(held)
            arrivals.append((statement, said))
    for statement, said in arrivals:
        at = written.get(statement.handle, moment.at)
        places = tuple(entries.assert_claim(each, at) for each in _claims(said, statement.also))
        held = Held(statement.handle, said, places, statement.mark, form=statement.form)
        held.also = statement.also
        page.statements.append(held)
        bound[id(held)] = statement
    if slot[0] in absent and (vanished or lost):
        withdraw(page, range(len(page.entries)), moment.at)
    _vanish(page, vanished + lost, moment)
    page.edited, page.on_hold = moment.run, False
    for held in vanished + lost:
        held.state = "gone"
    page.statements = [held for held in page.statements if held.state != "gone" or held.kept]
    return bound, True


def _recall(present: list[Held], statements: list[Statement]) -> None:
    """An unchanged statement says what was written, however the store has respelled it.

    A store may keep two spellings as one statement, which `statements` then gains a second time.
    """
    known, there = defaultdict(list), {each.handle: each for each in statements if each.handle}
    for held in sorted(present, key=lambda held: bool(held.own)):
        if held.handle in there:
            known[held.handle].append(held)
    recalled = set()
    for exact in (True, False):
        for statement in statements:
            alike = () if id(statement) in recalled else known[statement.handle]
            for held in alike:
                if not exact or held.said.object == statement.said.object:
                    statement.said, statement.mark = held.said, held.mark
                    known[statement.handle].remove(held)
                    recalled.add(id(statement))
                    break
    merged = (held for each in known.values() for held in each if held.own)
    statements += [replace(there[h.handle], said=h.said, mark=h.mark) for h in merged]


def _follow(present: list[Held], statements: list[Statement]) -> None:
    """A statement whose value, source and dates stay is the same one, edited in place."""

    def gist(said: Said) -> Hashable:
        return said.object, said.language, said.source, said.valid_from, said.valid_to

    before, now = {each.handle for each in present}, {each.handle for each in statements}
    edited = {gist(each.said): each for each in statements if each.handle not in before}
    for held in present if edited else ():
        if held.handle in now or not (statement := edited.pop(gist(held.said), None)):
            continue
        if held.own:  # kgguard leaves these cells in the ledger, so their absence is no edit
            cells = {name: getattr(statement.said, name) for name in _DETAILS}
            statement.said = replace(held.said, **{n: c for n, c in cells.items() if c is not None})
        if _inferred(statement.mark) == _inferred(held.mark):
            statement.mark = held.mark
        held.own = held.own if held.form == statement.form else 0
        held.handle, held.form = statement.handle, statement.form


def _inferred(mark: Mark | None) -> tuple[str | None, str | None]:
    return (mark.start, mark.end) if mark else (None, None)


def _pair(
    present: list[Held], statements: list[Statement]
) -> tuple[list[tuple[Held, Statement]], list[Held], list[Statement]]:
    """Pair by content where it is unchanged, and else by handle."""
    pairs = []
    for likeness in _LIKENESSES:
        if not (present and statements):
            break
        waiting = defaultdict(list)
        for held in reversed(present):
            waiting[likeness(held)].append(held)
        unpaired = []
        for statement in statements:
            if alike := waiting.get(likeness(statement)):
                pairs.append((alike.pop(), statement))
            else:
                unpaired.append(statement)
        present, statements = [held for each in waiting.values() for held in each], unpaired
    return pairs, present, statements


def _lost_with_their_nodes(slot: Slot, page: Page, absent: Container[str]) -> list[Held]:
    return [
        held
        for held in page.statements
        if _kept_for_others(held)
        and (slot[0] in absent or (held.form == "edge" and held.said.object in absent))
    ]


def _claims(said: Said, also: tuple[str, ...]) -> list[Said]:
    return [said, *(replace(said, source=source) for source in also)]


def _wiped(held: Held, statement: Statement) -> bool:
    """Whether all its properties were replaced, so that one that is missing was not taken back."""
    return held.mark is not None and statement.mark is None


def _as_meant(held: Held, statement: Statement) -> Said:
    """What an edited statement says, less kgguard's own dates that lost their mark."""
    if held.mark is None or not _wiped(held, statement):
        return statement.said
    said, before = statement.said, held.said
    start = before.valid_from if said.valid_from in (None, held.mark.start) else said.valid_from
    end = before.valid_to if said.valid_to in (None, held.mark.end) else said.valid_to
    return replace(said, valid_from=start, valid_to=end)


def _edit(
    page: Page, entries: Entries, held: Held, statement: Statement, said: Said, moment: Moment
) -> None:
    """The value and its dates stayed, so those who said it before still count."""
    before = asdict(held.said)
    news = {name for name, now in asdict(said).items() if now is not None and now != before[name]}
    if not _wiped(held, statement) and said.confidence != held.said.confidence:
        news.add("confidence")
    if news or not set(statement.also) <= set(held.also):
        # A statement of kgguard's shows its fact's dates, which no source may have stated.
        dated, source = page.entries[held.entries[0]].said, said.source or held.said.source
        meant = replace(said, source=source, valid_from=dated.valid_from, valid_to=dated.valid_to)
        claims = _claims(meant, statement.also)
        places = [entries.assert_claim(each, moment.at) for each in claims]
        earlier = [place for place in held.entries if place not in places]
        restated = [
            place
            for place in earlier
            if news != {"observed_at"} and page.entries[place].said.source in (None, source)
        ]
        others = [] if held.own else [place for place in earlier if place not in restated]
        held.entries, held.own = (*others, *places), 0
        withdraw(page, set(restated) - carried(page), moment.at)
    held.said, held.also = said, statement.also


def _vanish(page: Page, vanished: list[Held], moment: Moment) -> None:
    """Withdraw the claims of deleted statements, and of facts that nothing shows any more."""
    gone = set(map(id, vanished))
    rest = [held for held in page.statements if held.state != "gone" and id(held) not in gone]
    safe = {place for held in rest if not held.own for place in held.entries}
    shown = {place for held in rest if held.state == "in" for place in held.entries}
    deleted = {place for held in vanished if held.state == "in" for place in held.entries}
    doomed = {place for held in vanished if not held.own for place in held.entries}
    for fact in page.facts:
        if fact.now.status in GONE:
            continue
        if not deleted.isdisjoint(fact.entries) and shown.isdisjoint(fact.entries):
            doomed.update(fact.entries, fact.vaguer)
        elif fact.now.status != "rejected":
            safe.update(set(fact.vaguer) - deleted)
    withdraw(page, (doomed - safe) | (deleted - shown), moment.at)
    # A rejected statement must not come back once its claims have gone with the value.
    for held in rest:
        if held.state == "out" and all(page.entries[place].withdrawn for place in held.entries):
            held.state = "gone"

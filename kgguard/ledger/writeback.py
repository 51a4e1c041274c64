"""The edits that make a graph show a page's decisions."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from msgspec.structs import replace

from kgguard.config import Config
from kgguard.ledger.pages import GONE, Held, Page, Record, Step
from kgguard.ledger.reconcile import Bound
from kgguard.statements import (
    DISPUTED,
    ON_NODES,
    Add,
    Change,
    Edits,
    Form,
    Mark,
    Remove,
    Said,
    Slot,
    Statement,
)

_SETTLED = {"all": ("accepted", "superseded"), "current": ("accepted",)}  # by `Config.keep`
_RANK = {"accepted": 0, "superseded": 1, "disputed": 2}


@dataclass(slots=True)
class Want:
    """How a statement should stand."""

    held: Held
    present: bool
    mark: Mark | None = None
    said: Said | None = None  # if it should say something else


@dataclass
class WriteBack:
    """Collects a transaction's edits. `finish` notes on the pages what the store made of them."""

    config: Config
    muted: Container[str]
    run: int
    exact: bool  # the trail keeps a change of confidence too
    undoing: int = 0  # where decisions leave a choice, statements stand as they did before this run
    rdf: bool = False  # a claim that states no dates is a plain triple, which cannot be closed
    edits: Edits = field(default_factory=Edits)
    _removed: list[tuple[Page, Held, Remove]] = field(default_factory=list)
    _changed: list[tuple[Held, Statement]] = field(default_factory=list)
    _added: list[tuple[Held, Add]] = field(default_factory=list)
    _kept: dict[int, dict[Said, list[str]]] = field(default_factory=dict)  # by the page's `id`

    def carry_out(self, slot: Slot, page: Page, bound: Bound, *, literal: bool) -> None:
        """Rejected facts leave, accepted ones come in, and a dispute changes only marks.

        A `literal` predicate has one value that is no entity, so a node's property suits it.
        """
        settled = _SETTLED[self.config.keep]
        missing = [fact for fact in page.facts if fact.now.status in settled and fact.entries]
        if page.statements:
            missing, literal = self._revise(slot, page, bound, missing, literal=literal)
        for fact in missing:
            said, mark = _showing(page, fact)
            if self.rdf and not any(_is_dated(page.entries[place].said) for place in fact.entries):
                if fact.now.status == "superseded":
                    continue
                said = replace(said, valid_from=None)
            plain = literal and not (said.valid_from or said.valid_to or said.language or mark.end)
            held = Held("", said, fact.entries[:1], mark, self.run)
            page.statements.append(held)
            addition = Add(slot, said, mark, "property" if plain else "edge")
            if form := page.entries[fact.entries[0]].form:
                _as_extracted(addition, form, page, fact)
            self._add(held, addition)

    def _revise(
        self, slot: Slot, page: Page, bound: Bound, settled: list[Record], *, literal: bool
    ) -> tuple[list[Record], bool]:
        """Edit the statements that the page has. Returns the settled facts that none will show,
        and whether this slot is one of properties."""
        staying = (*_SETTLED[self.config.keep], "disputed")
        wants, shown = self._wants(page, [f for f in page.facts if f.now.status in staying])
        missing = [fact for fact in settled if fact.id not in shown]
        if any(want.held.form in ON_NODES for want in wants):
            literal = True
            _fit_properties(wants, {fact.id for fact in missing})
        elif any(not want.held.own for want in wants):
            literal = False  # this graph says it with edges
        for want in wants:
            self.bring_about(slot, page, want, bound)
        return missing, literal

    def _wants(self, page: Page, standing: list[Record]) -> tuple[list[Want], set[str]]:
        by_id = {fact.id: fact for fact in standing}
        supported = defaultdict(list)
        for fact in standing:
            for place in fact.entries + fact.vaguer:
                supported[place].append(fact)
        voting = {p for f in page.facts if f.now.status not in GONE for p in f.entries + f.vaguer}
        wants, shown, written = [], set[str](), set[str]()  # `written`: shown by kgguard's own
        # Statements in the graph go first, and others' before kgguard's: they need no edit to show.
        for held in sorted(
            page.statements, key=lambda held: (not self._stays(held), bool(held.own))
        ):
            if held.state == "gone":
                continue
            facts = list({f.id: f for p in held.entries for f in supported.get(p, ())}.values())
            if held.form != "edge":  # with no room for an end, it would read as current
                facts = [fact for fact in facts if fact.now.status != "superseded"]
            if held.own:
                facts = [f for f in _followed(held, facts, by_id) if f.id not in written]
                if not self._stays(held):  # it comes in only as a new one would
                    facts = [f for f in facts if f.id not in shown and f.now.status != "disputed"]
                want = _own(page, held, facts)
                written.update([want.mark.fact] if want.mark else ())
            elif facts:
                want = Want(held, True, _mark(facts, held.said))
                shown.update(_shown_by(held, facts))
            else:  # a placeholder supports no fact, and stays
                entries = [page.entries[place] for place in held.entries]
                alive = any(not e.withdrawn and e.said.source not in self.muted for e in entries)
                want = Want(held, alive and voting.isdisjoint(held.entries))
            wants.append(want)
        return wants, shown | written

    def _stays(self, held: Held) -> bool:
        """Whether it was in the graph before this run, or before the one that is being undone."""
        run = self.undoing or self.run
        before = (not step.out for step in held.trail if step.run == run)
        return held.own != run and next(before, held.state == "in")

    def bring_about(self, slot: Slot, page: Page, want: Want, bound: Bound) -> None:
        """Add the edit, if any, after which a statement stands as wanted."""
        held, present, said = want.held, want.held.state == "in", want.said or want.held.said
        if present and want.present:
            statement = bound[id(held)]
            said_there = said if held.form == "edge" else statement.said
            if (want.mark, said_there) == (statement.mark, statement.said):
                held.mark = want.mark
                return
            self.edits.changes.append(Change(slot, statement, said_there, want.mark))
            self._changed.append((held, statement))
        elif present:
            removal = Remove(slot, bound[id(held)], self._kept_on(page).get(held.said, []))
            self.edits.removals.append(removal)
            self._removed.append((page, held, removal))
        elif want.present:
            self._add(held, Add(slot, said, want.mark, held.form, held.kept))
        else:
            return
        if present != want.present or self.exact or _gist(held.mark) != _gist(want.mark):
            held.trail += (Step(self.run, not present, held.mark),)
        if want.present:
            held.said, held.mark = said, want.mark

    def _kept_on(self, page: Page) -> dict[Said, list[str]]:
        """The names of the statements that a page keeps, by what they say."""
        if id(page) not in self._kept:
            kept = self._kept[id(page)] = defaultdict(list)
            for held in page.statements:
                if held.kept:
                    kept[held.said].append(held.kept)
        return self._kept[id(page)]

    def _add(self, held: Held, addition: Add) -> None:
        self.edits.additions.append(addition)
        self._added.append((held, addition))

    def removals(self) -> Counter[str]:
        """By predicate, less those of statements that this run itself wrote."""
        return Counter(each.slot[1] for _, held, each in self._removed if held.own != self.run)

    def finish(self) -> None:
        """Call once the store has made the edits."""
        for _, held, removal in self._removed:
            held.state, held.kept = "out", removal.kept
        repeats = [(page, held) for page, held, each in self._removed if each.kept in each.copies]
        latest = {held.kept: held for _, held in repeats}  # each replaces its earlier self
        for page in {id(page): page for page, _ in repeats}.values():
            page.statements = [h for h in page.statements if latest.get(h.kept, h) is h]
        for held, statement in self._changed:
            held.handle = statement.handle
        for held, addition in self._added:
            held.state, held.kept = "in", ""
            held.handle, held.form = addition.handle, addition.form
            if held.form in ON_NODES and not addition.kept:
                held.said, held.mark = Said(held.said.object), None


def _as_extracted(addition: Add, form: Form, page: Page, fact: Record) -> None:
    """An edge has the properties of all its fact's claims. Where they differ, the first's hold."""
    addition.form = "edge" if fact.now.status == "superseded" else form
    each = (page.entries[place].properties or {} for place in reversed(fact.entries))
    addition.properties = {name: value for own in each for name, value in own.items()}


def _is_dated(said: Said) -> bool:
    return bool(said.valid_from or said.valid_to)


def _gist(mark: Mark | None) -> object:
    return mark and (mark.status, mark.fact, mark.start, mark.end)


def _mark(facts: list[Record], said: Said) -> Mark:
    fact = min(facts, key=lambda fact: (_RANK[fact.now.status], -fact.now.confidence, fact.id))
    now, start, end = fact.now, None, None
    if len(facts) == 1 and now.status != "disputed":  # one that supports several takes no dates
        stated_from, stated_to = fact.stated or (now.valid_from, now.valid_to)
        start = now.valid_from if now.valid_from != stated_from else None
        end = now.valid_to if now.valid_to != stated_to or not said.valid_to else None
    return Mark(now.status, now.confidence, fact.id, start, end)


def _showing(page: Page, fact: Record) -> tuple[Said, Mark]:
    """The statement that kgguard writes for a fact: its first claim, with the fact's dates."""
    said, now = page.entries[fact.entries[0]].said, fact.now
    start, end = fact.stated or (now.valid_from, now.valid_to)
    if said.spelled or said.valid_from != start or said.valid_to != end:
        value = said.spelled or said.object
        said = replace(said, object=value, spelled=None, valid_from=start, valid_to=end)
    mark = _mark([fact], said) if fact.stated else Mark(now.status, now.confidence, fact.id)
    return said, mark


def _followed(held: Held, facts: list[Record], standing: dict[str, Record]) -> list[Record]:
    """The facts that a statement of kgguard's could show, first the one that it does."""
    marked = held.mark.fact if held.mark else ""
    if facts:
        return sorted(facts, key=lambda fact: fact.id != marked) if len(facts) > 1 else facts
    if held.form == "edge":
        return [standing[marked]] if marked in standing else []
    return [f for f in standing.values() if f.object == held.said.object and not f.stated]


def _own(page: Page, held: Held, facts: list[Record]) -> Want:
    """kgguard's own statement follows its fact, and gives way to one with another spelling."""
    settled = [fact for fact in facts if fact.now.status != "disputed" and fact.entries]
    if facts and not settled and not page.entries[held.entries[0]].withdrawn:
        return Want(held, True, _mark(facts, held.said))
    for fact in settled or [fact for fact in facts if fact.entries]:
        said, mark = _showing(page, fact)
        if said.object == held.said.object or held.entries[0] not in fact.vaguer:
            held.entries = fact.entries[:1]
            said = replace(said, object=held.said.object) if held.form == "edge" else held.said
            return Want(held, True, mark, said)
    return Want(held, False)


def _shown_by(held: Held, facts: list[Record]) -> list[str]:
    """A list shows each of its members. A value that holds in several periods shows none."""
    own = [fact for fact in facts if not set(held.entries).isdisjoint(fact.entries)]
    periods = Counter(fact.object for fact in own)
    return [fact.id for fact in own if periods[fact.object] == 1]


def _fit_properties(wants: list[Want], missing: Container[str]) -> None:
    """A property holds one value or one list, and one mark for all of it."""
    properties = [want for want in wants if want.held.form in ON_NODES and want.present]
    for want in properties:  # a vaguer value makes room for the precise one
        if want.held.form == "property" and want.mark and want.mark.fact in missing:
            want.present = False
    properties = [want for want in properties if want.present]
    properties.sort(key=lambda want: (want.held.state, -want.mark.confidence if want.mark else 0))
    for want in properties[1:]:
        want.present = want.held.form == properties[0].held.form == "member"
    disputed = any(w.present and w.mark and w.mark.status == "disputed" for w in properties)
    for want in properties:
        want.mark = DISPUTED if disputed else None

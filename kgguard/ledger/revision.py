"""One transaction's work: load pages, widen them to all that rules link, decide, write back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from kgguard.background import Background, read_background
from kgguard.config import Config
from kgguard.evidence.model import Model
from kgguard.ledger.entries import Entries, live
from kgguard.ledger.head import Head
from kgguard.ledger.links import ANY, Links, is_of, tag
from kgguard.ledger.pages import Entry, Moment, Page, decode_page, encode_page
from kgguard.ledger.reconcile import Bound, needed, reconcile
from kgguard.ledger.records import Owner, decide_pages, record
from kgguard.ledger.rulings import dispute_tags, record_opinions
from kgguard.ledger.writeback import WriteBack
from kgguard.opinions import Opinion
from kgguard.pipeline import Resolution
from kgguard.statements import Said, Slot
from kgguard.stores.protocol import Saved, Transaction
from kgguard.values.reader import Readers
from kgguard.values.value import Value

_TRIPLES = pl.Schema(dict.fromkeys(("subject", "predicate", "object"), pl.String))


class Revision:
    """Pages are changed in memory, between `load` and `save`."""

    decided: tuple[Resolution, list[Owner]]  # set by `decide`

    def __init__(
        self,
        transaction: Transaction,
        head: Head,
        config: Config,
        links: Links,
        model: Model,
        moment: Moment,
    ) -> None:
        self.transaction, self.head, self.config, self.moment = transaction, head, config, moment
        self.links, self._model = links, model
        self.items: dict[str, bytes] = {}  # to be put
        self.notable = False  # it is recorded as a run even if it changes no page
        self.pages: dict[Slot, Page] = {}
        self.bound: dict[Slot, Bound] = {}
        self.written: Mapping[str, int] = {}  # `News.written`
        self.changed: set[Slot] = set()  # the slots whose claims are not as they were
        self.due: dict[Slot, Page] = {}  # those that were decided
        self.everything_due = False  # a class moved, or the first `sameAs` came: no tag helps
        self.readers = Readers(links.rulebook, Background())
        self.frozen: set[Slot] = set()  # they have a `Statement.frozen`
        self._touched: set[Slot] = set()
        self._stored: dict[Slot, bytes] = {}
        self._counted: dict[Slot, tuple[int, list[str]]] = {}  # stored claims and statuses
        self._tags: dict[Slot, tuple[str, ...]] = {}
        self._known: set[str] = set()  # the names whose background is loaded

    @property
    def muted(self) -> frozenset[str]:
        return frozenset(self.head.muted)

    def load(self, slots: Iterable[Slot]) -> None:
        """Read the slots' pages, and bring them up to date with the graph."""
        slots = [slot for slot in slots if slot not in self.pages]
        if not slots:
            return
        stored = self.transaction.pages(slots)
        graph = self.transaction.statements(slots)
        self._stored |= stored
        self.frozen.update(slot for slot, own in graph.items() if any(s.frozen for s in own))
        old = {slot: decode_page(data) for slot, data in stored.items()}
        self._counted.update(
            (slot, (len(page.entries), [fact.now.status for fact in page.facts]))
            for slot, page in old.items()
        )
        absent = self.transaction.absent({e for s, page in old.items() for e in needed(s, page)})
        for slot in slots:
            page = self.pages[slot] = old.get(slot) or Page([], [], [], self.moment.run)
            if page.statements or slot in graph:
                self.bound[slot], changed = reconcile(
                    slot,
                    page,
                    graph.get(slot, []),
                    absent,
                    self.written,
                    self.moment,
                    every_sighting=self.readers[slot[1]].reading.latest_wins,
                )
                if changed:
                    self.changed.add(slot)
        if new := {slot[1] for slot in graph} - set(self.head.predicates):
            self.meet(new)

    def meet(self, predicates: Collection[str]) -> None:
        """Note predicates that the ledger may not have seen."""
        if not set(predicates) <= set(self.head.predicates):
            untagged = bool(self.head.predicates) and not self.links.rulebook.same_as
            self.head.predicates = sorted({*self.head.predicates, *predicates})
            self.links = Links(self.config, self.head.predicates)
            self.everything_due |= untagged and bool(self.links.rulebook.same_as)
            self.readers = Readers(self.links.rulebook, self.readers.background)
            self._known = set()

    def assert_claims(self, slot: Slot, claims: list[tuple[int, Said]]) -> list[tuple[int, int]]:
        """Assert numbered claims on a loaded page for this run. Returns each number and place."""
        page, (run, at) = self.pages[slot], self.moment
        if len(claims) == 1 and not page.entries:  # most are, and need no search for a repeat
            page.entries.append(Entry(claims[0][1], at, (run,)))
            self.touch(slot)
            return [(claims[0][0], 0)]
        entries = Entries(page, every_sighting=self.readers[slot[1]].reading.latest_wins)
        places = [(number, entries.assert_claim(said, at, run)) for number, said in claims]
        if any(page.entries[place].seen == at for _, place in places):
            self.touch(slot)
        return places

    def touch(self, slot: Slot) -> None:
        """Note that this run has changed the slot's claims or answers."""
        self.changed.add(slot)
        self._touched.add(slot)
        self.pages[slot].on_hold = False

    def decide(self, slots: Iterable[Slot], offered: Sequence[Opinion] = ()) -> None:
        """Decide the slots, with all that depend on them, and record that on their pages.

        Of the `offered` opinions, those on a case that is still open are recorded too.
        """
        pending, seen, spread = set(slots), set[Slot](), set[Slot]()
        while pending:
            self.load(pending)
            seen |= pending
            filled = {slot: page for slot in pending if (page := self.pages[slot]).entries}
            self.due |= filled
            self._load_background(filled)
            pending = self._linked(filled) | self._dependents(self.changed - spread)
            spread |= self.changed
            pending = (pending | self.changed) - seen
        run, at = self.moment
        self.decided = decide_pages(self.due, self.readers, self._model, self.muted, at, offered)
        record(self.due, *self.decided, self.head.model, self.muted, self.moment)
        if offered:
            self._touched.update(record_opinions(self.due, offered, run))
        self._tag()

    def _tag(self) -> None:
        resolution, owners = self.decided
        decided = zip(resolution.facts, resolution.decisions, strict=True)
        facts = (fact for fact, decision in decided if decision.status == "disputed")
        disputed = {owners[claim.id][0] for fact in facts for claim, _ in fact.mentions}
        tagging = self.links.backwards | self.links.rulebook.readings.keys()
        renaming = bool(self.links.rulebook.same_as)
        for slot, page in self.due.items():
            linked = renaming or (slot[1] in tagging and self._may_be_tagged(slot, page))
            if linked or page.tags or slot in disputed:
                self._tags.setdefault(slot, page.tags)
                tags = {*self.links.tags(slot[1], self._values(slot)), *dispute_tags(page)}
                page.tags = tuple(sorted(tags))

    def _may_be_tagged(self, slot: Slot, page: Page) -> bool:
        links = self.links
        return len(page.entries) > 1 or slot[1] in links.inverse or slot[1] in links.backwards

    def _values(self, slot: Slot) -> list[Value]:
        read = self.readers[slot[1]].read
        saids = (entry.said for _, entry in live(self.pages[slot], self.muted))
        return [value for said in saids for value in read(said.object, said.spelled, said.datatype)]

    def _objects(self, slots: Iterable[Slot]) -> set[str]:
        """Withdrawn ones too, since what depended on them must be decided again."""
        return {entry.said.object.strip() for slot in slots for entry in self.pages[slot].entries}

    def _namesakes(self, names: Iterable[str]) -> set[str]:
        """With every other name of the same entities."""
        same, names = self.readers.background.same, set(names)
        entities = {same.get(name, name) for name in names}
        return names | entities | {name for name, entity in same.items() if entity in entities}

    def same_slots(self, slot: Slot) -> list[Slot]:
        """Those that have claims, of the slot and then of its subject's other names."""
        self.load([slot])
        others: list[Slot] = []
        if self.links.rulebook.same_as or self.config.aliases:
            self._load_background([slot])
            others = sorted((name, slot[1]) for name in self._namesakes(slot[:1]) - {slot[0]})
            self.load(others)
        return [each for each in (slot, *others) if self.pages[each].entries]

    def _linked(self, pages: Mapping[Slot, Page]) -> set[Slot]:
        links, same = self.links, self.readers.background.same
        linked = {
            (s, other) for s, p in pages if p in links.siblings for other in links.siblings[p]
        }
        if same:
            others = defaultdict(list)
            for name, entity in same.items():
                others[entity].append(name)
            for subject, predicate in [*pages, *linked]:
                if (entity := same.get(subject, subject)) in others:
                    linked.update((name, predicate) for name in (entity, *others[entity]))
        if inverse := [slot for slot in pages if slot[1] in links.inverse]:
            values = {(slot[1], value) for slot in inverse for value in self._values(slot)}
            tags = {tag(value.key, predicate) for predicate, value in values}
            tags.update(t for slot in inverse for t in pages[slot].tags if is_of(t, slot[1]))
            linked |= self.transaction.tagged(tags)
            linked |= self.transaction.pointing_at({(p, v.written.strip()) for p, v in values})
        return linked

    def _load_background(self, pages: Collection[Slot]) -> None:
        """Walk from the slots' entities to their other names, their places and their classes."""
        links, rulebook = self.links, self.links.rulebook
        if not links.background:
            if self.config.aliases and not self.readers.background.same:
                self._read_background()
            return
        valued = [slot for slot in pages if rulebook.same_as or slot[1] in rulebook.readings]
        names = {subject for subject, _ in pages} | self._objects(valued)
        upward = links.background.intersection(self.head.predicates) - set(links.targeting)
        upward.update(links.within, links.typing)
        aliases = self.config.aliases.items()
        while names := names - self._known:
            self._known |= names
            slots = {(name, predicate) for name in names for predicate in upward}
            slots |= self.transaction.tagged([tag(n, p) for n in names for p in links.backwards])
            slots.update(slot for slot in self.changed if slot[1] in links.backwards)
            self.load(slots)
            found = self._objects(slots) | {subject for subject, _ in slots}
            names = found | {n for pair in aliases if not names.isdisjoint(pair) for n in pair}
        self._read_background()

    def _read_background(self) -> None:
        links = self.links
        rows = [
            (*slot, entry.said.object)
            for slot, page in self.pages.items()
            if slot[1] in links.background
            for _, entry in live(page, self.muted)
        ]
        claims = pl.DataFrame(rows, _TRIPLES, orient="row")
        self.readers = Readers(links.rulebook, read_background(claims, links.rulebook))

    def _dependents(self, changed: Iterable[Slot]) -> set[Slot]:
        """The slots whose decisions rest on background that changed."""
        links = self.links
        moved = [slot for slot in changed if slot[1] in links.background]
        if not moved:
            return set()
        self._load_background(moved)
        self.everything_due |= any(slot[1] in links.subclass for slot in moved)
        both_ends = [slot for slot in moved if slot[1] in links.backwards]
        names = self._namesakes({subject for subject, _ in moved} | self._objects(both_ends))
        plain = Readers(links.rulebook, Background())
        tags = {
            tag(value.key, predicate)
            for predicate in links.rulebook.readings
            for name in names
            for value in plain[predicate].read(name, None, None)
        } | {tag(name, predicate) for predicate in links.rulebook.readings for name in names}
        renamed = names if any(slot[1] not in links.within for slot in moved) else set()
        tags.update(tag(name, ANY) for name in renamed)
        return self.transaction.tagged(tags) | self.transaction.slots_of(renamed)

    def write_back(self, *, exact: bool = False, undoing: int = 0) -> WriteBack:
        """The edits that the decided pages call for, less those on hold or frozen."""
        rdf = self.transaction.layout.rdf
        writer = WriteBack(self.config, self.muted, self.moment.run, exact, undoing, rdf)
        literal = self.links.literal
        for slot, page in self.due.items():
            if not (page.on_hold or slot in self.frozen):
                writer.carry_out(slot, page, self.bound.get(slot, {}), literal=slot[1] in literal)
        return writer

    def save(self, writer: WriteBack) -> tuple[bool, list[Slot], Counter[str]]:
        """Edit the graph, and write the decided pages that differ.

        Returns whether any did, the slots where there is something to undo, and the statuses of
        the decisions that are new.
        """
        edits, touched = writer.edits, self._touched
        if edits:
            self.transaction.edit(edits)
            writer.finish()
        touched.update(each.slot for each in edits.removals if each.kept not in each.copies)
        touched.update(each.slot for each in edits.changes)
        touched.update([each.slot for each in edits.additions])
        saved, statuses, at = [], [], self.moment.at
        for slot, page in self.due.items():
            data, before = encode_page(page), self._stored.get(slot)
            if data == before:
                continue
            for fact in page.facts:
                if fact.now.at == at:
                    statuses.append(fact.now.status)
                    touched.add(slot)
            if slot in self._tags:
                now, then = set(page.tags), set(self._tags[slot])
                saved.append(Saved(slot, page, data, before is None, now - then, then - now))
            else:
                saved.append(Saved(slot, page, data, before is None))
        self.transaction.save(saved)
        self._count(saved, decisions := Counter(statuses))
        return bool(saved), list(touched), decisions

    def _count(self, saved: list[Saved], decisions: Counter[str]) -> None:
        old, tally = [self._counted[each.slot] for each in saved if not each.new], self.head.tally
        tally.move(
            [status for _, statuses in old for status in statuses],
            [fact.now.status for each in saved for fact in each.page.facts],
        )
        claims = sum([len(each.page.entries) for each in saved])
        tally.add(claims - sum(count for count, _ in old), decisions)

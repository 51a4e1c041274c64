"""Random histories of a store, with an account of its claims that shares no code with kgguard."""

import time
from collections import Counter, defaultdict
from random import Random

from kgguard.workers.watch import watch

import kgguard
from kgguard.audits.inputs import read_inputs
from kgguard.graph import as_claims
from kgguard.guard.sync import Sync
from kgguard.ledger.pages import decode_page
from kgguard.outcomes import shown_dates
from kgguard.pipeline import resolve
from tests import graphs
from tests.graphs import CONFIG
from tests.stores.sparql_writer import SparqlWriter

MEMBERS = {"Ann Lee; Jo Ek": ["Ann Lee", "Jo Ek"], "Max Roth and J. Ek": ["Max Roth", "J. Ek"]}
"""The cells of `graphs.NAMES` that are lists."""

PLAIN = {"job", "leads", "owns", "retired", "likes", "in", "sameAs"}
"""Their values agree only if they are the same, or have been given as the same."""

OUTSIDE, UNKNOWN = "outside", "unknown"


class World:
    """A config, and claims to go with it."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        chosen = random.sample([*graphs.RULES, "retired", "likes"], random.randint(1, 2))
        chosen += ["job", "died"] if "born" in chosen else []
        chosen += ["job"] if "retired" in chosen else []
        self.predicates = chosen * 3 + ["in"] * ("from" in chosen)
        self.predicates += ["sameAs"] * (random.random() < 0.3)
        self.config = dict(CONFIG)
        if random.random() < 0.3:
            self.config["graph"] = {"keep": "current"}
        if random.random() < 0.2:
            self.config["aliases"] = {"Cy": "Bo", "Oak Ltd": "Oak"}
        self._made = []

    def claim(self):
        random = self.random
        if self._made and random.random() < 0.2:
            again = random.choice(self._made)
            return again | {"source": random.choice([again["source"], *graphs.SOURCES[1:4]])}
        claim = graphs.claim(random, self.predicates)
        if claim["predicate"] in ("in", "sameAs"):
            places = [["Oslo", "Norway"], ["Bergen", "Norway"], ["Norway", "Rome"]]
            names = random.sample(random.choice([graphs.PEOPLE, graphs.FIRMS]), 2)
            subject, value = random.choice(places) if claim["predicate"] == "in" else names
            claim |= {"subject": subject, "object": value, "valid_from": "", "valid_to": ""}
        self._made.append(claim)
        return claim

    def claims(self, most):
        return [self.claim() for _ in range(self.random.randint(1, most))]


def keys(claim):
    """What tells a claim from others, for each of its values."""
    rest = [claim.get(name) or None for name in ("source", "valid_from", "valid_to")]
    values = [] if claim["object"] == "N/A" else MEMBERS.get(claim["object"], [claim["object"]])
    return {(claim["subject"], claim["predicate"], str(value), *rest) for value in values}


class History:
    """Takes random steps, and checks the store whenever it has caught up."""

    def __init__(self, world, writer, guard, *, scan):
        self.world, self.random, self.writer, self.guard = world, world.random, writer, guard
        self.scan = scan
        self.asserted = defaultdict(set)  # each live claim's runs, with OUTSIDE for other writers
        self.unsure = set()  # edited values and slots: the design leaves some of their claims open
        self._undid = False
        self.muted, self.runs, self.applied = {}, [], []
        self._written = set()  # all that other writers have added or edited
        self._deleted = set()  # claims that must go

    def step(self):
        steps = [self.ingest] * 4 + [self.outside] * 4 + [self.decide, self.retract, self.apply]
        self.random.choice([*steps, self.undo, self.undo])()
        self.check()

    def ingest(self):
        claims = self.world.claims(self.random.choice([1, 6]))
        before = set(map(_triple, self.writer.statements()))
        run = self._note("ingest", claims, self.guard.ingest(claims))
        for claim in claims:
            for key in keys(claim):
                self.asserted[key].add(run or OUTSIDE)
        assert self._disputed() - before <= self._written, "a disputed claim did not wait"

    def _disputed(self):
        return {
            _triple(s) for s in self.writer.statements() if s.get("kgguard_status") == "disputed"
        }

    def outside(self):
        for _ in range(self.random.choice([1, 1, 4])):
            there = sorted(
                self.writer.statements(), key=lambda each: sorted(map(str, each.items()))
            )
            edit = self.random.choice([self._add, self._add, self._delete, self._update])
            edit(self.random.choice(there)) if there else self._add(None)
        if self.scan or not self.guard.keeper.store.listening():
            watch(self.guard, once=True, on_run=lambda done: self._note("watch", "", done))
        else:
            sync = Sync(self.guard.keeper, lambda done: self._note("watch", "", done), yes=False)
            while sync.catch_up():
                pass
            for _ in sync.scan() if sync.scan_due else ():
                pass

    def _add(self, _):
        claim = self.world.claim()
        print("add", _brief(claim))
        self.writer.add(claim)
        self._written.add(_triple(claim))
        self._deleted = {key for key in self._deleted if key[:2] != _triple(claim)[:2]}
        for key in keys(claim):
            self.asserted[key].add(OUTSIDE)

    def _delete(self, statement):
        print("delete", _triple(statement))
        self._unsettle(statement)
        self._deleted |= keys(statement) if statement["predicate"] in PLAIN else set()
        self.writer.delete(*_triple(statement))

    def _update(self, statement):
        cells = self.random.choice(
            [{"valid_to": "2009"}, {"valid_from": "1999"}, {"source": "s4"}, {"confidence": 0.5}]
        )
        print("update", _triple(statement), cells)
        self._unsettle(statement)
        self._written.add(_triple(statement))
        amend(self.writer, *_triple(statement), **cells)

    def _unsettle(self, statement):
        subject, predicate, value = _triple(statement)
        plain = predicate in PLAIN and "sameAs" not in self.world.predicates
        plain &= "aliases" not in self.world.config
        self.unsure.add((subject, predicate, value if plain else None))

    def decide(self):
        facts = self.guard.facts().filter(status="disputed").to_dicts()
        live = sorted((key for key in self.live() if key[3] not in self.muted), key=str)
        if live:
            subject, predicate, value, *_ = self.random.choice(
                [key for key in live if any(key[:3] == _triple(each) for each in facts)] or live
            )
            answer = {"subject": subject, "predicate": predicate, "object": value}
            answer["label"] = self.random.choice(["0", "1"])
            self._note("decide", answer, self.guard.decide([answer]))

    def retract(self):
        if sources := sorted({key[3] for key in self.live()} - {None} - self.muted.keys()):
            source = self.random.choice(sources)
            self.muted[source] = self._note("retract", source, self.guard.retract(source))

    def apply(self):
        done = self.guard.apply(kgguard.audit(self.writer.address))
        assert not done.skipped
        self.applied += filter(None, [self._note("apply", "", done)])

    def undo(self):
        if not self.runs:
            return
        run = self.runs.pop(self.random.choice([-1, self.random.randrange(len(self.runs))]))
        if run in self.applied[:-1]:
            return
        skipped, self._undid = self.guard.undo(run).skipped, True
        self.applied = [each for each in self.applied if each != run]
        print("undo", run, skipped)
        self.muted = {source: its for source, its in self.muted.items() if its != run}
        for key, runs in self.asserted.items():
            if run in runs:
                runs.add(OUTSIDE if key[:2] in skipped else run)
                runs.discard(run)

    def _note(self, kind, what, done):
        shown = [_brief(claim) for claim in what] if kind == "ingest" else what
        print(kind, shown, "-> run", done.run)
        self.runs += [done.run] if done.run else []
        return done.run

    def live(self):
        return {key for key, runs in self.asserted.items() if runs}

    def check(self):
        found = {
            key
            for slot, page in pages(self.guard).items()
            for entry in page.entries
            if not entry.withdrawn
            for said in [entry.said]
            for key in keys(
                {"subject": slot[0], "predicate": slot[1]}
                | {name: getattr(said, name) for name in said.__struct_fields__}
            )
        }
        for key in found | self.asserted.keys():
            runs = self.asserted[key]
            if {key[:3], (*key[:2], None)} & self.unsure or (self._undid and runs == {UNKNOWN}):
                self.asserted[key] = {UNKNOWN} if key in found else set()
        assert_same(found, self.live() - self._deleted)
        self.unsure, self._deleted, self._undid = set(), set(), False
        assert_as_audited(self.guard)
        assert_shown(self.guard, self.writer, self.world.config)


def _triple(statement):
    return statement["subject"], statement["predicate"], str(statement["object"])


def _brief(claim):
    return " ".join(
        f"{v}" if n in ("subject", "predicate", "object") else f"{n}={v}"
        for n, v in claim.items()
        if v
    )


def claim(triple, source="", **cells):
    """From its subject, predicate and object, with spaces between them."""
    parts = zip(("subject", "predicate", "object"), triple.split(" ", 2), strict=True)
    return dict(parts) | {"source": source} | cells


def is_rdf(writer):
    """Such a graph has no trigger, and its marks are in the ledger."""
    return isinstance(writer, SparqlWriter)


def amend(writer, *triple, **cells):
    (writer.amend if is_rdf(writer) else writer.update)(*triple, **cells)


def statuses(guard, subject=None):
    return dict(guard.facts(subject)["object", "status"].rows())


def rows(writer, *names):
    """Some cells of each statement in the graph."""
    return sorted((tuple(map(each.get, names)) for each in writer.statements()), key=str)


def assert_same(found, expected):
    found, expected = Counter(found), Counter(expected)
    lines = [f"+ {each}" for each in found - expected] + [f"- {each}" for each in expected - found]
    assert not lines, "\n".join(lines)


def pages(guard):
    return {slot: decode_page(data) for slot, data in guard.keeper.store.all_pages()}


def standing(guard):
    """Each fact that a claim supports, with its decision."""
    return {
        (f["fact"], *_triple(f), f["status"], f["valid_from"], f["valid_to"], f["confidence"])
        for f in guard.facts().to_dicts()
        if f["status"] != "withdrawn"
    }


def assert_as_audited(guard):
    """The decisions are those of one pass over all the live claims."""
    graph = read_inputs([guard.keeper.store.name], None, (), as_shown=False)
    with guard.keeper.reading() as (transaction, head):
        model = guard.keeper.pins.model(transaction, head)
    told = graph.answers, graph.opinions
    whole = resolve(as_claims(graph.claims), graph.readers, time.time(), model, *told)
    audited = {
        (
            *(fact.id, fact.subject, fact.predicate, fact.value.written, decision.status),
            *(*shown_dates(fact, decision), round(decision.confidence, 6)),
        )
        for fact, decision in zip(whole.facts, whole.decisions, strict=True)
    }
    assert_same(standing(guard), audited)


def assert_shown(guard, writer, config):
    """The graph shows what the decisions say, except in slots on hold."""
    ledger = pages(guard)
    if is_rdf(writer):
        return _assert_shown_unmarked(ledger, writer, config)
    held = {slot for slot, page in ledger.items() if page.on_hold}
    excused = {fact.id for slot in held for fact in ledger[slot].facts}
    facts = {fact["fact"]: fact for fact in guard.facts().to_dicts()}
    staying = {"accepted", "disputed"} | (set() if "graph" in config else {"superseded"})
    statements = writer.statements()
    for each in statements:
        if _triple(each)[:2] in held or each["object"] == "N/A":
            continue
        if "kgguard_fact" not in each:  # a node's property, which has no room for a mark
            assert hasattr(writer, "cypher"), each
            assert len(each) == 3, each
            supported = [f for f in ledger[_triple(each)[:2]].facts if f.now.status in staying]
            assert supported, each
            continue
        fact = facts[each["kgguard_fact"]]
        assert each["kgguard_status"] == fact["status"], (each, fact)
        assert fact["status"] in staying, (each, fact)
        assert each["kgguard_confidence"] == fact["confidence"], (each, fact)
        if "kgguard_inferred_end" in each:
            assert each["valid_to"] == fact["valid_to"], (each, fact)
    graph = set(map(_triple, statements))
    for slot, page in ledger.items():
        doubted = {p for f in page.facts if f.now.status == "disputed" for p in f.entries}
        for each in page.statements if slot not in held else ():
            if (
                not each.own
                and each.form == "edge"
                and each.state != "gone"
                and doubted & set(each.entries)
            ):
                assert (*slot, each.said.object) in graph, "a disputed statement did not stay"
    marked = {each.get("kgguard_fact") for each in statements} | excused
    listed = {_triple(each)[1:] for each in statements if len(each) == 3}
    listed |= {(s["predicate"], m) for s in statements for m in MEMBERS.get(s["object"], ())}
    for name, fact in facts.items():
        if fact["status"] in staying - {"disputed"}:
            assert name in marked or _triple(fact)[1:] in listed, (fact, statements)
        if fact["status"] == "superseded" and name in marked - excused:
            ends = {each.get("valid_to") for each in statements if each.get("kgguard_fact") == name}
            assert fact["valid_to"] in ends, (fact, statements)
    return None


def _end(held):
    return (held.mark and held.mark.end) or held.said.valid_to if held.form == "edge" else None


def _assert_shown_unmarked(ledger, writer, config):
    """The graph holds what the ledger says it does, which is what the decisions say."""
    staying = {"accepted", "disputed"} | (set() if "graph" in config else {"superseded"})
    there = [(slot, h) for slot, page in ledger.items() for h in page.statements if h.state == "in"]
    assert_same(
        {(*_triple(each), each.get("valid_to")) for each in writer.statements()},
        {(*slot, h.said.object, _end(h)) for slot, h in there},
    )
    facts = {f.id: f for page in ledger.values() for f in page.facts if f.now.status in staying}
    for slot, held in there:
        if not ledger[slot].on_hold and held.said.object != "N/A":
            assert held.mark.status == facts[held.mark.fact].now.status, (slot, held)
    shown = {h.mark.fact for _, h in there if h.mark}
    shown.update(f.id for page in ledger.values() if page.on_hold for f in page.facts)
    listed = {member for _, h in there for member in MEMBERS.get(h.said.object, ())}
    for fact in facts.values():
        if fact.now.status == "accepted":
            assert fact.id in shown or fact.object in listed, fact

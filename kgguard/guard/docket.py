"""A store's open cases, and the runs that put them to a judge and write back what follows."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from kgguard.chunks import chunks
from kgguard.guard.keeper import Keeper
from kgguard.guard.library import decided, exam_material
from kgguard.guard.runs import Outcome, Run
from kgguard.judge.exam import Topic
from kgguard.judge.hearing import Hearing, Preview, topics_of
from kgguard.judge.judge import Judge, as_judge
from kgguard.judge.material import Material
from kgguard.judge.summary import JudgeSummary
from kgguard.ledger.pages import decode_page
from kgguard.ledger.revision import Revision
from kgguard.ledger.rulings import OPEN, case_tag, heard_tag, open_facts, opinions_of
from kgguard.ledger.tally import Judging, add_judging
from kgguard.ledger.writeback import WriteBack
from kgguard.resolve.cases import Case, kind_of

BATCH = 32
"""Cases that are asked about together, and written in one transaction."""

_VALID, _VALID_IF_SHORT = 6 * 3600, 60  # seconds for which a grade holds in a changing store
_SHORT = 64  # known cases


@dataclass(kw_only=True)
class Judged(Outcome):
    """What `Guard.judge` did."""

    judge: JudgeSummary


class Docket:
    """The cases are in the store, so nothing is lost with this object."""

    def __init__(self, keeper: Keeper, judge: Judge, *, yes: bool) -> None:
        self._keeper, self.judge, self._yes = keeper, judge, yes
        self.hearing = Hearing(judge)
        self._examined: dict[Topic, tuple[float, int, str]] = {}  # until when; `Head.at`, `.model`
        self._waiting: Counter[Topic] = Counter()
        self._removals: Counter[str] = Counter()  # since the docket was last empty

    def waiting(self) -> list[str]:
        """The keys of the open cases, less those on which the judge is known to have no weight."""
        asker, certainty = self.judge.asker, dict[str, float]()
        topics: defaultdict[str, set[Topic]] = defaultdict(set)
        with self._keeper.reading() as (transaction, head):
            slots = transaction.tagged([OPEN]) - transaction.tagged([heard_tag(asker)])
            failed = {t for t in self._valid(head.at, head.model) if not self.hearing.counts_for(t)}
            pages = transaction.pages(slots)
        for slot, data in pages.items():
            for fact in open_facts(decode_page(data), asker):
                if key := fact.case:
                    topics[key].add((kind_of(key), slot[1]))
                    certainty[key] = min(certainty.get(key, 1), abs(fact.now.confidence - 0.5))
        found = [key for key, own in topics.items() if failed.isdisjoint(own)]
        self._waiting = Counter(topic for key in found for topic in topics[key])
        if not found:
            self._removals = Counter()
        return sorted(found, key=lambda key: (round(certainty[key], 3), key))

    def _valid(self, at: int, model: str) -> set[Topic]:
        return {
            topic
            for topic, (until, then, pinned) in list(self._examined.items())
            if pinned == model and (then == at or time.monotonic() < until)
        }

    def new_run(self) -> Run:
        return Run(self._keeper, "judge", self.judge.name, self._yes, removals=self._removals)

    def hear(self, keys: Collection[str], run: Run) -> None:
        """Ask about those of the cases that are still open, and record the opinions on those that
        are open after that. Doing it twice changes nothing."""
        revision, material, cases = self._open(keys)
        calls, tokens = self.judge.calls, self.judge.tokens
        self._examine(cases, revision.head.at, revision.head.model)
        opinions, slots = self.hearing.opinions(cases, material), list(revision.due)

        def work(revision: Revision) -> WriteBack:
            revision.load(slots)
            undone = {o.case for o in opinions_of(revision.pages.values()) if o.undone}
            revision.decide(slots, [each for each in opinions if each.case not in undone])
            return revision.write_back()

        if opinions or (slots and len(cases) < len(keys)):  # a case that is gone loses its tag
            run.step(work)
        if (calls := self.judge.calls - calls) > 0 or opinions:
            heard = len({each.case for each in opinions})
            with self._keeper.store.transaction(write=True) as transaction:
                add_judging(transaction, Judging(calls, self.judge.tokens - tokens, heard))

    def _open(self, keys: Collection[str]) -> tuple[Revision, Material, list[Case]]:
        with self._keeper.reading() as (transaction, _):
            slots = transaction.tagged(list(map(case_tag, keys)))
        revision, material = decided(self._keeper, slots)
        facts = (f for page in revision.due.values() for f in open_facts(page, self.judge.asker))
        still = {fact.case for fact in facts}.intersection(keys)
        return revision, material, [c for c in material.resolution.cases if c.key in still]

    def _examine(self, cases: Iterable[Case], at: int, model: str) -> None:
        """On all that waits, once any of these cases needs it."""
        valid, needed = self._valid(at, model), topics_of(*cases)
        if needed.keys() <= valid:
            return
        topics = Counter({t: n for t, n in (needed | self._waiting).items() if t not in valid})
        for topic in topics:
            self._examined.pop(topic, None)
            self.hearing.grades.pop(topic, None)
        self.hearing.examine(topics, exam_material(self._keeper, {name for _, name in topics}))
        for topic in topics.keys() & self.hearing.grades.keys():
            lasting = _VALID_IF_SHORT if self.hearing.grades[topic].known < _SHORT else _VALID
            self._examined[topic] = time.monotonic() + lasting, at, model

    def preview(self) -> Preview:
        """What hearing all that waits may send."""
        _, material, cases = self._open(self.waiting())
        for_exam = exam_material(self._keeper, {name for _, name in topics_of(*cases)})
        return self.hearing.preview(cases, material, for_exam)


def judge_all(keeper: Keeper, named: Judge | str, *, yes: bool) -> Judged:
    """One run. If the judge cannot be reached, what it has not answered stays open."""
    judge = as_judge(named)
    docket = Docket(keeper, judge, yes=yes)
    keys = docket.waiting()
    run = docket.new_run()
    with keeper.store.writing():
        for some in chunks(keys, BATCH):
            if judge.failure or judge.spent:
                docket.hearing.fates |= dict.fromkeys(some, judge.delay)
            else:
                docket.hear(some, run)
    return Judged(**vars(run.finish()), judge=docket.hearing.summary())

"""What the judge reads from a store: words for its questions, and material for its exam."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import nsmallest

import polars as pl

from kgguard.audits.lesson import best_labels
from kgguard.config import Config
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Run, deciding
from kgguard.judge.material import SAMPLED, Material
from kgguard.judge.questions import Sets, Triple, lot
from kgguard.ledger.pages import Page, Record, decode_page
from kgguard.ledger.revision import Revision
from kgguard.resolve.decisions import ANSWERED
from kgguard.statements import Slot

_LABELS = pl.Schema(dict.fromkeys(("subject", "value", "language"), pl.String))


class StoreLibrary:
    """A `Library` that reads in short transactions, so that none is open while a model thinks."""

    def __init__(self, keeper: Keeper, config: Config) -> None:
        self._keeper, self.config = keeper, config

    def facts(self, subjects: Collection[str]) -> Iterable[Triple]:
        with self._keeper.reading() as (transaction, _):
            pages = transaction.subject_pages(subjects)
        return [(*slot, fact.object.strip()) for slot, fact in _standing(pages)]

    def labels(self, names: Collection[str]) -> Mapping[str, str]:
        with self._keeper.reading() as (transaction, head):
            naming = list(filter(self.config.is_label, head.predicates))
            pages = transaction.pages([(name, each) for name in names for each in naming])
            own = transaction.labels(names)
        rows = [(slot[0], fact.object.strip(), fact.language) for slot, fact in _standing(pages)]
        return dict(best_labels(pl.DataFrame(rows, _LABELS, orient="row")).iter_rows()) | own


def _standing(pages: Mapping[Slot, bytes]) -> Iterator[tuple[Slot, Record]]:
    decoded: dict[Slot, Page] = {slot: decode_page(data) for slot, data in pages.items()}
    for slot, page in decoded.items():
        yield from ((slot, f) for f in page.facts if f.now.status == "accepted" and not f.case)


def exam_material(keeper: Keeper, predicates: Collection[str]) -> Material:
    """Samples of the predicates' slots: those with answers, with rejections, and with neither."""
    piles: defaultdict[tuple[str, bool, bool], list[Slot]] = defaultdict(list)
    for slot, data in keeper.store.all_pages():
        if slot[1] in predicates:
            piles[slot[1], ANSWERED.encode() in data, b'"rejected"' in data].append(slot)
    slots = [
        slot for pile in piles.values() for slot in nsmallest(SAMPLED, pile, lambda s: lot(*s))
    ]
    return decided(keeper, slots)[1]


def decided(keeper: Keeper, slots: Collection[Slot]) -> tuple[Revision, Material]:
    """The slots as they would be decided now. Nothing is written."""
    revision, _ = Run(keeper, "judge").preview(deciding(slots))
    resolution = revision.decided[0]
    sets = Sets(resolution.facts, revision.readers.rulebook)
    return revision, Material(resolution, (), sets, StoreLibrary(keeper, revision.config))

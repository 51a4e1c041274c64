"""The disputed part of a page: its opinions, and the tags by which people and judges find it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from kgguard.ledger.links import tag
from kgguard.ledger.pages import Page, Record
from kgguard.opinions import Opinion
from kgguard.statements import Slot

OPEN = tag("open", "kgguard_cases")
"""On each page with a case that a judge may be asked about."""

DOUBTS = [tag(str(step), "kgguard_doubt") for step in range(11)]
"""One is on each page with a dispute: the first at an even chance, the last at a certainty."""


def case_tag(key: str) -> str:
    return tag(key, "kgguard_case")


def heard_tag(asker: str) -> str:
    """On each page whose open cases all have an opinion from this `Opinion.asker`."""
    return tag(asker, "kgguard_heard")


def open_facts(page: Page, asker: str | None = None) -> list[Record]:
    """The disputed ones, less those on which an opinion was undone or `asker` has given one."""
    closed = {each.case for each in page.opinions if each.undone or each.asker == asker}
    disputed = (fact for fact in page.facts if fact.now.status == "disputed")
    return [fact for fact in disputed if fact.case and fact.case not in closed]


def dispute_tags(page: Page) -> Iterator[str]:
    if chances := [fact.now.confidence for fact in page.facts if fact.now.status == "disputed"]:
        yield DOUBTS[int(20 * min(abs(chance - 0.5) for chance in chances))]
    if facts := open_facts(page):
        yield OPEN
        yield from (case_tag(fact.case) for fact in facts if fact.case)
        askers = {each.asker for each in page.opinions}
        yield from (heard_tag(asker) for asker in askers if not open_facts(page, asker))


def opinions_of(pages: Iterable[Page]) -> list[Opinion]:
    """The latest last."""
    return sorted((each for page in pages for each in page.opinions), key=lambda each: each.run)


def with_news(recorded: Sequence[Opinion], offered: Sequence[Opinion]) -> list[Opinion]:
    return [*recorded, *_news(recorded, offered)]


def _news(recorded: Sequence[Opinion], offered: Sequence[Opinion]) -> list[Opinion]:
    """A task that is delivered twice changes nothing."""
    heard = {(each.case, each.asker) for each in recorded if not each.undone}
    return [each for each in offered if (each.case, each.asker) not in heard]


def record_opinions(pages: Mapping[Slot, Page], offered: Sequence[Opinion], run: int) -> set[Slot]:
    """Put the news on the decided pages that have their cases. Returns those pages' slots."""
    news, slots = defaultdict(list), set()
    for each in _news(opinions_of(pages.values()), offered):
        news[each.case, each.fact].append(replace(each, run=run))
    for slot, page in pages.items():
        if own := tuple(o for fact in page.facts for o in news.get((fact.case or "", fact.id), ())):
            page.opinions += own
            slots.add(slot)
    return slots

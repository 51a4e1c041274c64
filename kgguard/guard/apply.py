"""`apply`: carries out an audit of a store, where the store is still as the audit found it."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from kgguard.audits.plan import Plan, claims_digest
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import FEW_REMOVALS, Outcome, Run, Work, batches
from kgguard.ledger.head import Head
from kgguard.ledger.links import Links
from kgguard.ledger.pages import GONE
from kgguard.ledger.pins import config_items, model_items
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.statements import Slot
from kgguard.stores.protocol import Transaction


def apply(keeper: Keeper, plan: Plan, *, yes: bool) -> Outcome:
    """It pins the audit's rules and model, and decides each slot anew with them. A slot is written
    only if its claims and their statuses are those of the audit."""
    statuses = plan.facts.select("subject", "predicate", "object", "status")
    predicates = {predicate for _, predicate in plan.digests}
    ruled = set(filter(plan.config.mentions, predicates))
    applying = _Applying(keeper, plan, set(statuses.iter_rows()), ruled)
    run = Run(keeper, "apply", "", yes, applying.prepare, plan.naming)
    losing = statuses.filter(pl.col("status").is_in(["rejected", "superseded"]))
    if losing.height > FEW_REMOVALS:
        slots = set(losing.select("subject", "predicate").iter_rows())
        run.require_few_removals(map(applying.work, batches(slots)))
    # Background that is found by its object must be in the ledger before what rests on it.
    backwards = Links(plan.config, predicates).backwards
    first = {slot for slot in plan.digests if slot[1] in backwards}
    skipped: dict[Slot, bool] = {}
    for batch in [*batches(first), *batches(plan.digests.keys() - first)] or [[]]:
        run.step(applying.work(batch))
        skipped |= applying.skipped or {}
    run.outcome.skipped = [slot for slot, left in skipped.items() if left]
    run.everything_due = False  # all that the audit saw has just been decided
    return run.finish()


@dataclass
class _Applying:
    keeper: Keeper
    plan: Plan
    statuses: set[tuple[str, ...]]
    ruled: set[str]  # such properties stay claims if this run is undone
    skipped: Mapping[Slot, bool] | None = None  # for each slot that the last work decided

    def prepare(self, transaction: Transaction, head: Head) -> dict[str, bytes]:
        plan, pins, items = self.plan, self.keeper.pins, dict[str, bytes]()
        if head.config != (version := pins.remember(plan.config)):
            head.former = sorted(head.ever_ruled(pins.config(transaction, head)))
            head.config = version
            items |= config_items(plan.config)
        if head.model != (version := pins.remember_model(plan.model)):
            head.model = version
            items |= model_items(plan.model, version) if version else {}
        head.former = sorted({*head.former, *self.ruled})
        return items

    def work(self, slots: list[Slot]) -> Work:
        def work(revision: Revision) -> WriteBack:
            revision.decide(slots, self.plan.opinions)
            skipped = {
                slot: not self._as_audited(revision, slot) for slot in {*slots, *revision.due}
            }
            for slot, left in skipped.items():
                if left:
                    revision.due.pop(slot, None)
                else:
                    revision.pages[slot].on_hold = False
            self.skipped = skipped
            return revision.write_back(exact=True)

        return work

    def _as_audited(self, revision: Revision, slot: Slot) -> bool:
        page = revision.pages[slot]
        return (
            slot not in revision.frozen
            and claims_digest(page, revision.muted) == self.plan.digests.get(slot)
            and all(
                (fact.entity or slot[0], slot[1], fact.object, fact.now.status) in self.statuses
                for fact in page.facts
                if fact.now.status not in GONE
            )
        )

"""`install` and `doctor`."""

from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Run
from kgguard.ledger.head import read_aside
from kgguard.ledger.pins import same_rules
from kgguard.stores.protocol import Finding

_PREVIEW = "run kgguard audit STORE --config FILE, and then kgguard apply"


def install(keeper: Keeper) -> bool:
    """Pin the given rules, and create the indexes and the trigger. True if there is a trigger."""
    Run(keeper, "install").step(lambda revision: revision.write_back())
    keeper.store.install(keeper.layout())
    return keeper.store.listening()


def examine(keeper: Keeper) -> list[Finding]:
    """It only reads."""
    with keeper.reading() as (transaction, head):
        layout, aside = transaction.layout, read_aside(transaction)
    findings = keeper.store.examine(layout)
    if not head.config:
        remedy = _PREVIEW if head.predicates else "run kgguard install --config FILE"
        findings.append(Finding(False, "no rules are pinned", remedy))
    elif keeper.given and keeper.has_rules and not same_rules(keeper.given, layout.config):
        findings.append(Finding(False, "the pinned rules are not those of the config", _PREVIEW))
    else:
        findings.append(Finding(True, f"rules pinned: {len(layout.config.rules):,}"))
    box = "inbox" if keeper.store.rdf else "outbox"
    if waiting := keeper.store.waiting():
        findings.append(Finding(False, f"events in the {box}: {waiting:,}", "run kgguard watch"))
    else:
        findings.append(Finding(True, f"the {box} is empty"))
    remedy = "mend the cause; each scan of kgguard watch tries it again"
    return findings + [
        Finding(False, f"{s} {p} is set aside: {why}", remedy) for s, p, why in aside
    ]

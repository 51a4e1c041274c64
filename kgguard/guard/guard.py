"""The Python interface to a guarded store."""

from typing import TYPE_CHECKING, Self

import polars as pl

from kgguard.audits.result import Audit
from kgguard.configuring import Configurable, FilePath, RuleFiles, load_config
from kgguard.formats.files import Readable
from kgguard.guard import overview, upkeep, views
from kgguard.guard.apply import apply
from kgguard.guard.decide import decide
from kgguard.guard.disputes import disputes
from kgguard.guard.erase import erase
from kgguard.guard.ingest import Ingested, ingest
from kgguard.guard.keeper import Keeper
from kgguard.guard.retract import retract
from kgguard.guard.runs import Outcome
from kgguard.guard.undo import undo
from kgguard.stores.address import Address, open_store
from kgguard.stores.protocol import Finding

if TYPE_CHECKING:
    from kgguard.guard.docket import Judged
    from kgguard.judge.judge import Judge


class Guard:
    """A graph whose contradictions are resolved as they arrive.

    `store` is a Neo4j or SPARQL URL, or the path of an embedded store, which the first
    write creates. `config` and `rules` are as for `audit`. A new store pins them, and with neither,
    the store's own apply. Threads may share a guard.

    A run that would remove over 100 statements of a predicate, and over 5% of them, raises
    `TooManyRemovalsError` unless it is given `yes=True`.
    """

    def __init__(
        self, store: Address = "kgguard.db", config: Configurable = None, rules: RuleFiles = ()
    ) -> None:
        given = None if config is None and not rules else load_config(config, rules)
        self.keeper = Keeper(open_store(store), given)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.keeper.store.close()

    def ingest(self, *inputs: Readable, yes: bool = False) -> Ingested:
        """Decide claims, and write those that stand. An input is as for `audit`."""
        with self.keeper.store.writing():
            return ingest(self.keeper, inputs, yes=yes)

    def facts(
        self, subject: str | None = None, *, at: str | None = None, known_at: str | None = None
    ) -> pl.DataFrame:
        """The facts of a subject, or all. With `at`, those not rejected that may hold then. With
        `known_at`, as they were decided then."""
        return views.facts(self.keeper, subject, at, known_at)

    def why(
        self, subject: str, predicate: str | None = None, object: str | None = None
    ) -> list[views.StoredExplanation]:
        """Each matching fact's decision, with its rules, rivals, claims, signals and history."""
        return views.why(self.keeper, subject, predicate, object)

    def decide(self, labels: Readable, *, yes: bool = False) -> Outcome:
        """Record people's answers: a table of `subject, predicate, object, label`."""
        with self.keeper.store.writing():
            return decide(self.keeper, labels, yes=yes)

    def judge(self, judge: "Judge | str", *, yes: bool = False) -> "Judged":
        """Put the open disputes to a language model, and write back what follows, as one run."""
        from kgguard.guard.docket import judge_all  # most guards have no use for its imports

        return judge_all(self.keeper, judge, yes=yes)

    def apply(self, audit: Audit | FilePath, *, yes: bool = False) -> Outcome:
        """Carry out an audit of this store, and pin its rules and model."""
        found = audit if isinstance(audit, Audit) else Audit.open(audit)
        with self.keeper.store.writing():
            return apply(self.keeper, found.plan(), yes=yes)

    def retract(self, source: str, *, yes: bool = False) -> Outcome:
        """Stop counting a source's claims, now and when it writes again."""
        with self.keeper.store.writing():
            return retract(self.keeper, source, yes=yes)

    def undo(self, run: int) -> Outcome:
        """Take a run back. Slots that other writers have edited since are listed, and left."""
        with self.keeper.store.writing():
            return undo(self.keeper, run)

    def erase(self, subject: str) -> Outcome:
        """Destroy an entity and all that is recorded about it. This cannot be undone."""
        with self.keeper.store.writing():
            return erase(self.keeper, subject)

    def disputes(self, search: str = "", *, limit: int = 100) -> pl.DataFrame:
        """The disputes whose answers would teach most, as a table for `decide` with a row for each
        fact. With `search`, those whose subject and predicate hold its words."""
        return disputes(self.keeper, search, limit)

    def sources(self) -> pl.DataFrame:
        """Each source's trust, and how its claims have fared. It reads the whole ledger."""
        return overview.sources(self.keeper)

    def status(self) -> overview.Status:
        """The counts of facts, claims and judges' calls, and how far `watch` is behind."""
        return overview.status(self.keeper)

    def runs(self, *, last: int | None = None, before: int | None = None) -> list[overview.PastRun]:
        """The runs that changed something, the oldest first: all, or the `last` so many `before`
        a number."""
        return overview.runs(self.keeper, last, before)

    def install(self) -> bool:
        """Create the indexes and the trigger. False if the server can have no trigger."""
        with self.keeper.store.writing():
            return upkeep.install(self.keeper)

    def uninstall(self) -> None:
        """Remove the trigger, the outbox and kgguard's indexes. The graph and the ledger stay."""
        self.keeper.store.uninstall()

    def doctor(self) -> list[Finding]:
        """What works, and what is missing, with how to mend it."""
        return upkeep.examine(self.keeper)

"""The SPARQL store. The methods are those of `protocol.Store`."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import RLock

import polars as pl

from kgguard.chunks import chunks
from kgguard.claims import NODE
from kgguard.formats.rdf.quads import TRIPLE_TERM
from kgguard.formats.rdf.reifiers import KGGUARD, TAKEN
from kgguard.ledger.links import Links
from kgguard.statements import Slot
from kgguard.stores.protocol import Finding, Layout, Snapshot
from kgguard.stores.sparql.endpoint import Endpoint
from kgguard.stores.sparql.lease import Lease
from kgguard.stores.sparql.patterns import Patterns
from kgguard.stores.sparql.reading import QuadReader, split
from kgguard.stores.sparql.terms import INBOX, name_for, values, with_names
from kgguard.stores.sparql.transaction import SparqlTransaction, in_ledger

_MOST_NAMED = 100  # predicates; a server may look for each of them in each named graph
_SUBJECTS_AT_ONCE = 5000


class SparqlStore:
    rdf = True

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self.name = self._endpoint.name
        self._lease, self._turn = Lease(self._endpoint), RLock()

    def writing(self) -> AbstractContextManager[None]:
        return self._lease.held()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[SparqlTransaction]:
        transaction = SparqlTransaction(self._endpoint, write=write)
        if not write:
            yield transaction
            return
        with self._turn, self.writing():
            self._lease.renew()
            yield transaction
            self._lease.require_unbroken()
            transaction.commit()

    def snapshot(self, layout: Layout) -> Snapshot:
        quads = self._endpoint.quads(Patterns.of(self._endpoint).anywhere("?s ?p ?o"))
        return Snapshot(QuadReader(layout.config).statements(quads))

    def suspects(self, layout: Layout) -> Snapshot:
        """The triples of the predicates that rules need, and every reified statement."""
        patterns, config = Patterns.of(self._endpoint), layout.config

        def needed_of(predicates: Collection[str]) -> set[str]:
            background = Links(config, predicates).background
            return {name for name in predicates if config.mentions(name) or name in background}

        def quads(predicates: Collection[str] | None) -> pl.DataFrame:
            first = "" if predicates is None else values("p", sorted(predicates))
            return self._endpoint.quads(patterns.anywhere("?s ?p ?o", first))

        named = needed_of(Links(config, ()).predicates)
        # Only the whole graph tells claims from their details.
        whole = patterns.links() or not config.rules or len(named) > _MOST_NAMED
        with ThreadPoolExecutor(1) as pool:  # rules that give IRIs need not wait for the tally
            tally = pool.submit(self._endpoint.tally, patterns.anywhere("?s ?p ?o"))
            found = quads(None if whole else named)
        counts = {name_for(predicate): count for predicate, count in tally.result().items()}
        needed = set(counts) if whole else needed_of(counts)
        plain, reified = split(found if whole or needed <= named else quads(needed))
        unread = {name: count for name, count in counts.items() if name not in needed}
        return Snapshot(
            QuadReader(config).of_places(reified),
            predicates=list(unread),
            unread=sum(unread.values()),
            triples=_as_claims(plain),
        )

    def _subjects(self, pattern: str) -> list[str]:
        distinct = f"SELECT DISTINCT ?s {{ {{ {pattern} }} FILTER(isIRI(?s)) }}"
        return [name_for(subject) for (subject,) in self._endpoint.select("?s", distinct)]

    def all_pages(self) -> Iterator[tuple[Slot, bytes]]:
        subjects = self._subjects(in_ledger(f"?slot <{KGGUARD}slotOf> ?s"))
        for some in chunks(subjects, _SUBJECTS_AT_ONCE):
            reading = SparqlTransaction(self._endpoint, write=False)
            yield from reading.subject_pages(some).items()

    def places(self) -> Iterator[str]:
        return iter(self._subjects(Patterns.of(self._endpoint).claims()))

    def waiting(self) -> int:
        graphs = " UNION ".join(f"{{ GRAPH <{g}> {{ ?s ?p ?o }} }}" for g in (INBOX, TAKEN))
        return int(self._endpoint.select("?n", f"SELECT (COUNT(*) AS ?n) {{ {graphs} }}")[0][0])

    def listening(self) -> bool:
        return False

    def install(self, layout: Layout) -> None:
        """An endpoint needs nothing installed."""

    def uninstall(self) -> None:
        """The inbox holds the user's claims, so it stays."""

    def examine(self, layout: Layout) -> list[Finding]:
        writer = "a kgguard" if any(self._lease.writers().values()) else "no kgguard"
        return [Finding(True, f"the endpoint answers, and {writer} is writing to it")]

    def close(self) -> None:
        self._endpoint.close()


def _as_claims(triples: pl.DataFrame) -> pl.DataFrame:
    """With the names that statements have."""
    claims = triples.rename({"graph": "source"})
    return with_names(claims.with_columns(pl.col("datatype").replace(TRIPLE_TERM, NODE)))

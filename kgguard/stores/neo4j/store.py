"""The Neo4j store. The methods are those of `protocol.Store`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from kgguard.cypher import query
from kgguard.statements import Slot
from kgguard.stores.neo4j.connection import Connection
from kgguard.stores.neo4j.detection import read_suspects
from kgguard.stores.neo4j.lookups import Lookups
from kgguard.stores.neo4j.nodes import Nodes, keys_of
from kgguard.stores.neo4j.plugin import Pair, Plugin
from kgguard.stores.neo4j.reading import GraphReader
from kgguard.stores.neo4j.transaction import Neo4jTransaction
from kgguard.stores.protocol import Finding, Layout, Snapshot


class Neo4jStore:
    rdf = False

    def __init__(self, url: str) -> None:
        self._connection = Connection(url)
        self._plugin = Plugin(self._connection)
        self.name = self._connection.name

    def writing(self) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Neo4jTransaction]:
        self._plugin.server()
        if write:
            self._plugin.index()
        with self._connection.transaction(write=write) as ask:
            transaction = Neo4jTransaction(ask, write=write)
            yield transaction
        if write:
            self._plugin.index(transaction.lookups.pairs)

    def snapshot(self, layout: Layout) -> Snapshot:
        self._plugin.server()
        with self._connection.transaction(write=False) as ask:
            nodes = Nodes(ask, layout, Lookups())
            reader = GraphReader(layout, nodes)
            properties = list(filter(layout.reads, ask(query("graph/property_keys"))))
            rows = list(
                self._connection.stream(
                    query("graph/everything"),
                    keys=nodes.keys,
                    cells=reader.cell_names,
                    properties=properties,
                    ignored=layout.config.ignore,
                    predicate=layout.config.graph.get("predicate"),
                )
            )
            nodes.meet((node for node, *_ in rows), all_there_are=True)
        statements = reader.statements((node[0], *rest) for node, *rest in rows)
        return Snapshot(statements, nodes.naming(), entities=nodes.ids.keys())

    def suspects(self, layout: Layout) -> Snapshot:
        self._plugin.server()
        with self._connection.transaction(write=False) as ask:
            found = read_suspects(ask, layout)
        return found or self.snapshot(layout)

    def all_pages(self) -> Iterator[tuple[Slot, bytes]]:
        for subject, predicate, page in self._connection.stream(query("ledger/all_pages")):
            yield (subject, predicate), page.encode()

    def places(self) -> Iterator[str]:
        return (node for (node,) in self._connection.stream(query("graph/all_node_ids")))

    def waiting(self) -> int:
        [(events,)] = self._connection.stream(query("plugin/count_events"))
        return int(events)

    def listening(self) -> bool:
        return self._plugin.listening()

    def _pairs(self, layout: Layout) -> set[Pair]:
        with self.transaction(write=False) as transaction:
            transaction.layout = layout
            transaction.nodes.find(())
            return transaction.lookups.pairs

    def install(self, layout: Layout) -> None:
        self._plugin = Plugin(self._connection)  # forget which indexes there were
        self._plugin.index(self._pairs(layout))
        self._plugin.install_trigger(keys_of(layout))

    def require_unique(self, label: str, key: str) -> None:
        self._plugin.require_unique(label, key)

    def uninstall(self) -> None:
        self._plugin.uninstall()

    def examine(self, layout: Layout) -> list[Finding]:
        return self._plugin.examine(keys_of(layout), self._pairs(layout))

    def close(self) -> None:
        self._connection.close()

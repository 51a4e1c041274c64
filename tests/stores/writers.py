"""Another client of each store, which writes and reads the graph without kgguard."""

import sqlite3
from contextlib import closing
from pathlib import Path

from neo4j import GraphDatabase

from kgguard import Guard

CELLS = ("source", "valid_from", "valid_to", "confidence", "observed_at", "evidence")
USERS = "none(label IN labels(n) WHERE label STARTS WITH 'Kgguard')"


def _cells(claim):
    cells = {name: claim[name] for name in CELLS if claim.get(name) not in (None, "")}
    return cells | ({"confidence": float(cells["confidence"])} if "confidence" in cells else {})


class SqliteWriter:
    def __init__(self, path):
        self.address = str(path)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.address, 60)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(query, values)]

    def reset(self):
        """Start again with an empty store that has no rules."""
        for ending in ("", "-wal", "-shm"):
            Path(self.address + ending).unlink(missing_ok=True)
        with Guard(self.address) as guard:
            guard.install()

    def add(self, *claims):
        for claim in claims:
            row = {name: claim[name] for name in ("subject", "predicate", "object")} | _cells(claim)
            marks = ", ".join("?" * len(row))
            self.sql(f"INSERT INTO graph ({', '.join(row)}) VALUES ({marks})", *row.values())

    def delete(self, subject, predicate, value):
        query = "DELETE FROM graph WHERE (subject, predicate, object) = (?, ?, ?)"
        self.sql(query, subject, predicate, value)

    def update(self, subject, predicate, value, **cells):
        names = ", ".join(f"{name} = ?" for name in cells)
        query = f"UPDATE graph SET {names} WHERE (subject, predicate, object) = (?, ?, ?)"
        self.sql(query, *cells.values(), subject, predicate, value)

    def statements(self):
        """What the graph holds, as mappings with no empty cells."""
        rows = self.sql("SELECT * FROM graph")
        return [{k: v for k, v in row.items() if v is not None and k != "id"} for row in rows]

    def graph(self):
        """All of the user's data, types included, in a form that can be compared."""
        return sorted(map(repr, self.sql("SELECT * FROM graph")))

    def ledger(self):
        tables = ("items", "pages", "tags", "kept")
        return sorted(repr(row) for t in tables for row in self.sql(f"SELECT * FROM kgguard_{t}"))


class Neo4jWriter:
    """Its entities are `(:Entity {id})`, and `add` writes edges."""

    def __init__(self, url, auth=None):
        self.address = url
        self.driver = GraphDatabase.driver(url, auth=auth, notifications_min_severity="OFF")

    def cypher(self, query, **values):
        return [record.data() for record in self.driver.execute_query(query, values).records]

    def reset(self):
        """Start again with an empty database. Indexes and the trigger stay as they are."""
        with self.driver.session() as session, session.begin_transaction({"app": "kgguard"}) as own:
            own.run("MATCH (n) DETACH DELETE n").consume()

    def add(self, *claims):
        rows = [[c["subject"], c["predicate"], c["object"], _cells(c)] for c in claims]
        self.cypher(
            """UNWIND $rows AS row MERGE (s:Entity {id: row[0]}) MERGE (o:Entity {id: row[2]})
            CREATE (s)-[r:$(row[1])]->(o) SET r = row[3]""",
            rows=rows,
        )

    def delete(self, subject, predicate, value):
        self._matching("DELETE r", subject, predicate, value)
        query = "MATCH (s:Entity {id: $s}) WHERE toStringOrNull(s[$p]) = $o REMOVE s[$p]"
        self.cypher(query, s=subject, p=predicate, o=value)

    def update(self, subject, predicate, value, **cells):
        self._matching("SET r += $cells", subject, predicate, value, cells=cells)

    def _matching(self, action, subject, predicate, value, **values):
        match = "MATCH (:Entity {id: $s})-[r]->(:Entity {id: $o}) WHERE type(r) = $p "
        self.cypher(match + action, s=subject, p=predicate, o=value, **values)

    def statements(self):
        """What the graph holds, as mappings with no empty cells. Properties have no cells."""
        edges = self.cypher(
            """MATCH (s)-[r]->(o) RETURN r {.*, subject: coalesce(s.id, s.name), predicate: type(r),
                object: coalesce(o.id, o.name)} AS row"""
        )
        properties = self.cypher(
            f"""MATCH (n) WHERE {USERS} UNWIND keys(n) AS key
            WITH n, key WHERE NOT key IN ['id', 'name'] AND NOT key STARTS WITH 'kgguard_'
            UNWIND n[key] AS value
            RETURN {{subject: coalesce(n.id, n.name), predicate: key, object: value}} AS row"""
        )
        return [each["row"] for each in edges + properties]

    def graph(self):
        """All of the user's data, types included, in a form that can be compared."""
        return self._contents(USERS) + sorted(
            repr((row["ends"], sorted(row["properties"].items())))
            for row in self.cypher(
                """MATCH (s)-[r]->(o)
                RETURN [elementId(s), type(r), elementId(o)] AS ends, properties(r) AS properties"""
            )
        )

    def ledger(self):
        return self._contents(f"NOT {USERS} AND NOT n:KgguardEvent")

    def _contents(self, where):
        query = f"MATCH (n) WHERE {where} RETURN labels(n) AS labels, properties(n) AS properties"
        rows = self.cypher(query)
        return sorted(repr((row["labels"], sorted(row["properties"].items()))) for row in rows)


def triples(writer):
    """The graph's subjects, predicates and objects, sorted."""
    return sorted((s["subject"], s["predicate"], str(s["object"])) for s in writer.statements())

"""The tables of the embedded store. `graph` is the user's to read and write."""

APPLICATION_ID = int.from_bytes(b"kggd")

# Columns with no type keep whatever type a writer gives them.
TABLES = (
    """CREATE TABLE graph (
        id INTEGER PRIMARY KEY,
        subject TEXT NOT NULL, predicate TEXT NOT NULL, object TEXT NOT NULL,
        source, valid_from, valid_to, confidence, observed_at, evidence, datatype, language,
        kgguard_status, kgguard_confidence, kgguard_fact,
        kgguard_inferred_start, kgguard_inferred_end, kgguard_stated_from, kgguard_stated_to,
        CONSTRAINT "subject and predicate are text"
            CHECK (typeof(subject) = 'text' AND typeof(predicate) = 'text')
    )""",
    "CREATE INDEX graph_slot ON graph (subject, predicate)",
    "CREATE TABLE kgguard_items (key TEXT PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE TABLE kgguard_pages (
        subject TEXT, predicate TEXT, page BLOB NOT NULL, PRIMARY KEY (subject, predicate)
    ) WITHOUT ROWID""",
    """CREATE TABLE kgguard_tags (
        tag TEXT, subject TEXT, predicate TEXT, PRIMARY KEY (tag, subject, predicate)
    ) WITHOUT ROWID""",
    "CREATE TABLE kgguard_kept (id INTEGER PRIMARY KEY AUTOINCREMENT, row BLOB NOT NULL)",
    """CREATE TABLE kgguard_outbox (
        id INTEGER PRIMARY KEY, subject TEXT, predicate TEXT, row INTEGER,
        at INTEGER DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER) * 1000)
    )""",
    # It has a row only while kgguard edits the graph, which no other connection ever sees.
    "CREATE TABLE kgguard_writing (flag)",
)


def _trigger(event: str, *rows: str) -> str:
    values = ", ".join(f"({row}.subject, {row}.predicate, {row}.id)" for row in rows)
    return f"""CREATE TRIGGER IF NOT EXISTS kgguard_{event} AFTER {event} ON graph
        WHEN NOT EXISTS (SELECT 1 FROM kgguard_writing)
        BEGIN INSERT INTO kgguard_outbox (subject, predicate, row) VALUES {values}; END"""


TRIGGERS = {
    "kgguard_insert": _trigger("insert", "new"),
    "kgguard_update": _trigger("update", "old", "new"),
    "kgguard_delete": _trigger("delete", "old"),
    # A row that REPLACE pushes out fires no delete trigger.
    "kgguard_replace": """CREATE TRIGGER IF NOT EXISTS kgguard_replace BEFORE INSERT ON graph
        WHEN NOT EXISTS (SELECT 1 FROM kgguard_writing)
        BEGIN INSERT INTO kgguard_outbox (subject, predicate)
            SELECT subject, predicate FROM graph WHERE id = new.id; END""",
}

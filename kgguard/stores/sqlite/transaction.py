"""A transaction on the embedded store. The methods are those of `protocol.Transaction`."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec import msgpack

from kgguard.chunks import chunks
from kgguard.config import Config
from kgguard.ledger.pages import Page
from kgguard.statements import Add, Edits, Remove, Slot, Statement
from kgguard.stores.cells import CellReader, Cells, measured, text_of
from kgguard.stores.protocol import Layout, Naming, News, Saved

_CELLS = ", ".join(Cells._fields)
ROWS = f"SELECT subject, predicate, id, object, {_CELLS} FROM graph"
_COLUMNS = ("id", "subject", "predicate", "object", *Cells._fields)
_UPDATE = f"UPDATE graph SET ({_CELLS}) = (?{', ?' * 14}) WHERE id = ?"
_FEW, _AT_ONCE = 100, 500
_SLOT = "subject = ? AND predicate = ?"
_NAMES = "CAST(graph.subject AS BLOB), CAST(graph.predicate AS BLOB)"
_AFTER_ALL = "\U0010ffff"


def read_rows(rows: Iterable[Sequence[Any]], reader: CellReader) -> dict[Slot, list[Statement]]:
    """The statements in rows of `ROWS`."""
    found = defaultdict(list)
    for row in rows:
        cells = Cells._make(row[4:])
        statement = reader.statement(str(row[2]), text_of(row[3]), cells, cells)
        found[text_of(row[0]), text_of(row[1])].append(statement)
    return dict(found)


def decoded(rows: Iterable[Sequence[bytes]]) -> list[Any]:
    """The rows as text, without those that are not UTF-8. They must not hold up the rest."""
    found = []
    for row in rows:
        with suppress(UnicodeDecodeError):
            found.append(tuple(map(bytes.decode, row)))
    return found


def cell_reader(config: Config) -> CellReader:
    return CellReader(config, lambda text, _: text)


class SqliteTransaction:
    layout: Layout

    def __init__(self, connection: sqlite3.Connection, *, write: bool) -> None:
        self._run, self._run_many, self._write = connection.execute, connection.executemany, write
        self.erased = False

    @cached_property
    def _reader(self) -> CellReader:
        return cell_reader(self.layout.config)

    def _each(self, query: str, rows: Iterable[Sequence[Any]]) -> list[Any]:
        run = self._run
        return [found for row in rows for found in run(query, row)]

    def _of_slots(self, select: str, slots: Collection[Slot]) -> list[Any]:
        """In a bulk load most subjects are new, and one query tells which."""
        if len(slots) > _FEW:
            subjects, known = {subject for subject, _ in slots}, set[str]()
            table = select.rpartition(" ")[2]
            for some in chunks(subjects, _AT_ONCE):
                query = f"""SELECT column1 FROM (VALUES {", ".join(["(?)"] * len(some))})
                    WHERE EXISTS (SELECT 1 FROM {table} WHERE subject = column1)"""
                known.update(subject for (subject,) in self._run(query, some))
            slots = [slot for slot in slots if slot[0] in known]
        return self._each(f"{select} WHERE {_SLOT}", slots)

    def get(self, key: str) -> bytes | None:
        found = self._run("SELECT data FROM kgguard_items WHERE key = ?", (key,)).fetchone()
        return found[0] if found else None

    def items(self, prefix: str) -> list[tuple[str, bytes]]:
        query = "SELECT key, data FROM kgguard_items WHERE key BETWEEN ? AND ? ORDER BY key"
        return self._run(query, (prefix, prefix + _AFTER_ALL)).fetchall()

    def put(self, items: Mapping[str, bytes]) -> None:
        self._run_many("REPLACE INTO kgguard_items VALUES (?, ?)", items.items())

    def pages(self, slots: Collection[Slot]) -> dict[Slot, bytes]:
        rows = self._of_slots("SELECT * FROM kgguard_pages", slots)
        return {(subject, predicate): page for subject, predicate, page in rows}

    def subject_pages(self, subjects: Collection[str]) -> dict[Slot, bytes]:
        rows = self._each("SELECT * FROM kgguard_pages WHERE subject = ?", zip(subjects))
        return {(subject, predicate): page for subject, predicate, page in rows}

    def save(self, pages: Sequence[Saved]) -> None:
        rows = sorted((*each.slot, each.data) for each in pages)
        self._run_many("REPLACE INTO kgguard_pages VALUES (?, ?, ?)", rows)
        lost = [(tag, *each.slot) for each in pages for tag in each.untagged]
        self._run_many(f"DELETE FROM kgguard_tags WHERE tag = ? AND {_SLOT}", lost)
        gained = [(tag, *each.slot) for each in pages for tag in each.tagged]
        self._run_many("REPLACE INTO kgguard_tags VALUES (?, ?, ?)", gained)

    def tagged(self, tags: Collection[str]) -> set[Slot]:
        query = "SELECT subject, predicate FROM kgguard_tags WHERE tag = ?"
        return set(self._each(query, zip(tags)))

    def slots_of(self, subjects: Collection[str]) -> set[Slot]:
        query = f"""SELECT {_NAMES} FROM graph WHERE subject = ?1
            UNION SELECT {_NAMES} FROM kgguard_pages AS graph WHERE subject = ?1"""
        return set(decoded(self._each(query, zip(subjects))))

    def slots_at(self, places: Sequence[str]) -> set[Slot]:
        return self.slots_of(places)

    def entities(self, names: Collection[str]) -> dict[str, str]:
        return {}

    def labelled(self, label: str) -> list[str]:
        return []

    def labels(self, entities: Collection[str]) -> dict[str, str]:
        return {}

    def absent(self, entities: Collection[str]) -> set[str]:
        return set()

    def statements(self, slots: Collection[Slot]) -> dict[Slot, list[Statement]]:
        return read_rows(self._of_slots(ROWS, slots), self._reader)

    def pointing_at(self, values: Collection[tuple[str, str]]) -> set[Slot]:
        query = f"""SELECT {_NAMES}, CAST(object AS BLOB)
            FROM kgguard_outbox CROSS JOIN graph ON graph.id = row"""
        return {(s, p) for s, p, value in decoded(self._run(query)) if (p, value.strip()) in values}

    def count(self, predicate: str) -> int:
        query = "SELECT count(*) FROM graph WHERE predicate = ?"
        return int(self._run(query, (predicate,)).fetchone()[0])

    def edit(self, edits: Edits) -> None:
        self._run("INSERT INTO kgguard_writing VALUES (1)")
        for removal in edits.removals:
            self._remove(removal)
        rewritten = self._reader.rewritten
        self._run_many(
            _UPDATE,
            [
                (*rewritten(each.statement.place, each.said, each.mark), each.statement.handle)
                for each in edits.changes
            ],
        )
        for addition in edits.additions:
            if addition.kept:
                self._restore(addition)
        self._insert([addition for addition in edits.additions if not addition.kept])
        self._run("DELETE FROM kgguard_writing")

    def _remove(self, removal: Remove) -> None:
        cursor = self._run(
            "DELETE FROM graph WHERE id = ? RETURNING *", (removal.statement.handle,)
        )
        [values] = cursor.fetchall()
        row = dict(zip((column[0] for column in cursor.description), values, strict=True))
        for name in removal.copies:
            if self._kept(name) | {"id": row["id"]} == row:
                removal.kept = name
                return
        cursor = self._run("INSERT INTO kgguard_kept (row) VALUES (?)", (msgpack.encode(row),))
        removal.kept = str(cursor.lastrowid)

    def _kept(self, name: str) -> dict[str, Any]:
        [(data,)] = self._run("SELECT row FROM kgguard_kept WHERE id = ?", (name,))
        return msgpack.decode(data, type=dict[str, Any])

    def _restore(self, addition: Add) -> None:
        """With the columns that the user added, and with its old id if that is free."""
        row = self._kept(addition.kept)
        cells = Cells._make(row[name] for name in Cells._fields)
        row |= self._reader.rewritten(cells, addition.said, addition.mark)._asdict()
        if self._run("SELECT 1 FROM graph WHERE id = ?", (row["id"],)).fetchone():
            row["id"] = None
        names = [n for (n,) in self._run("SELECT name FROM pragma_table_info('graph')") if n in row]
        columns = ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
        query = f"INSERT INTO graph ({columns}) VALUES ({', '.join('?' * len(names))})"
        addition.handle = str(self._run(query, [row[name] for name in names]).lastrowid)
        self._run("DELETE FROM kgguard_kept WHERE id = ?", (addition.kept,))

    def _insert(self, additions: list[Add]) -> None:
        [(last,)] = self._run("SELECT coalesce(max(id), 0) FROM graph")
        rows, written = [], self._reader.written
        for number, each in enumerate(additions, last + 1):
            each.handle, each.form = str(number), "edge"
            rows.append((number, *each.slot, each.said.object, *written(each.said, each.mark)))
        # Python binds None slowly, so columns that are empty throughout are left out.
        columns = zip(_COLUMNS, zip(*rows, strict=True), strict=False)
        if filled := {name: cells for name, cells in columns if cells.count(None) < len(cells)}:
            query = f"INSERT INTO graph ({', '.join(filled)}) VALUES (?{', ?' * (len(filled) - 1)})"
            self._run_many(query, zip(*filled.values(), strict=True))

    def news(self, most: int) -> News:
        query = f"SELECT id, {_NAMES}, row, at FROM kgguard_outbox AS graph ORDER BY id LIMIT ?"
        events = self._run(query, (most,)).fetchall()
        if events and self._write:
            self._run("DELETE FROM kgguard_outbox WHERE id <= ?", (events[-1][0],))
        slots = set(decoded(event[1:3] for event in events))
        return News(len(events), slots, {str(event[3]): event[4] for event in events})

    def naming(self) -> Naming:
        return Naming()

    def traces(self) -> dict[str, list[str]]:
        return {}

    def remove_traces(self, traces: Mapping[str, list[str]]) -> None:
        """A table has no entities apart from its rows."""

    def erase(self, entity: str, slots: Mapping[Slot, Page], kept: Collection[str]) -> bool:
        pointing = "trim(object, char(9, 10, 13, 32)) = ?1"
        found = self._run(f"SELECT DISTINCT predicate FROM graph WHERE {pointing}", (entity,))
        measures = list(measured(self.layout.config, [predicate for (predicate,) in found]))
        query = f"""DELETE FROM graph WHERE subject = ?1
            OR {pointing} AND predicate NOT IN ({", ".join("?" * len(measures))})"""
        rows = self._run(query, (entity, *measures))
        self._run("DELETE FROM kgguard_outbox WHERE subject = ?", (entity,))
        self._run_many(f"DELETE FROM kgguard_pages WHERE {_SLOT}", slots)
        tags = [(tag, *slot) for slot, page in slots.items() for tag in page.tags]
        self._run_many(f"DELETE FROM kgguard_tags WHERE tag = ? AND {_SLOT}", tags)
        self._run_many("DELETE FROM kgguard_kept WHERE id = ?", zip(kept))
        self.erased = True
        return rows.rowcount > 0

"""Statements that have left the graph. Each is a ledger node with all the properties it had."""

from collections.abc import Mapping
from typing import Any

from kgguard.cypher import query
from kgguard.errors import StoreError
from kgguard.statements import Edits
from kgguard.stores.neo4j.connection import Ask

NAME = "kgguard_kept"

Kept = Mapping[str, Mapping[str, Any]]
"""The properties of each, by its name."""


def read_kept(ask: Ask, edits: Edits) -> Kept:
    """Those that come back, and those that a property which leaves may repeat."""
    names = [each.kept for each in edits.additions if each.kept]
    copies = [n for each in edits.removals if each.statement.form != "edge" for n in each.copies]
    found = ask(query("ledger/kept"), names=names + copies) if names or copies else []
    kept = {each[NAME]: each for each in found}
    if not kept.keys() >= set(names):
        raise StoreError("a kept statement is missing from the ledger; restore it from a backup")
    return kept

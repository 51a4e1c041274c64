"""What the audit of a store saves for `apply`."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import polars as pl
from msgspec import json

from kgguard.audits.summary import AuditSummary, InputSummary, is_of_one_store
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.evidence.model import Model
from kgguard.ledger.entries import live
from kgguard.ledger.pages import Page
from kgguard.ledger.pins import decode_config, encode_config
from kgguard.opinions import Opinion
from kgguard.statements import Slot
from kgguard.stores.protocol import Naming

PINS = "pins"
"""The table that holds the config and the model."""

SLOTS = pl.Schema(
    {"subject": pl.String, "predicate": pl.String, "digest": pl.Binary, "node": pl.String}
)
"""A store's `Input.original`. `node` is that of a subject which `Naming.nodes` has."""


@dataclass(frozen=True)
class Plan:
    config: Config
    model: Model
    naming: Naming
    digests: Mapping[Slot, bytes]
    facts: pl.DataFrame
    opinions: Sequence[Opinion]


def claims_digest(page: Page, muted: Container[str]) -> bytes:
    """It changes when a slot's claims or answers do."""
    claims = sorted(json.encode(entry.said) for _, entry in live(page, muted))
    answers = json.encode([(reply.said, reply.true) for reply in page.replies])
    return blake2b(b"".join([*claims, answers]), digest_size=12).digest()


def pins_table(config: Config, model: Model) -> pl.DataFrame:
    return pl.DataFrame({"config": [encode_config(config)], "model": [model.to_bytes()]})


def audited_store(summary: AuditSummary) -> InputSummary:
    """The one store that an audit read."""
    if not is_of_one_store(summary):
        raise InputError(
            "apply needs the audit of one store; for a file, use kgguard export or kgguard ingest"
        )
    return summary["inputs"][0]


def read_plan(summary: AuditSummary, tables: Mapping[str, pl.LazyFrame]) -> Plan:
    audited = audited_store(summary)
    if summary["labels"]:
        raise InputError(
            "this audit rests on --labels, which the store has not recorded; "
            "record them with kgguard decide, audit again without --labels, and apply that"
        )
    config, model = tables[PINS].collect().row(0)
    slots = tables["input-1"].collect()
    nodes = dict(slots.drop_nulls("node")["subject", "node"].iter_rows())
    return Plan(
        decode_config(config),
        Model.from_bytes(model),
        Naming(int(audited["layout"]["salt"]), nodes),
        {(subject, predicate): digest for subject, predicate, digest, _ in slots.iter_rows()},
        tables["facts"].collect(),
        [Opinion(*row) for row in tables["opinions"].drop("number").collect().iter_rows()],
    )

"""`ingest`: claims are decided first, and only what stands is written to the graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

import polars as pl
from msgspec.structs import replace

from kgguard.claims import NODE, REQUIRED
from kgguard.collector import collector_paused
from kgguard.errors import InputError
from kgguard.formats.files import Readable, read_input
from kgguard.formats.input import Input
from kgguard.formats.spelling import quoted
from kgguard.guard.keeper import Keeper
from kgguard.guard.runs import Outcome, Run, batches
from kgguard.ledger.records import Owner
from kgguard.ledger.revision import Revision
from kgguard.ledger.writeback import WriteBack
from kgguard.names import NAMELIKE, XSD
from kgguard.outcomes import IGNORED, all_of, claim_outcomes
from kgguard.statements import LARGEST_SLOT, LONGEST_NAME, Said, Slot
from kgguard.stores.sparql.terms import with_names

MUTED = "muted"
"""The status of a claim whose source is retracted. It counts if the retraction is undone."""

_FATES = pl.Schema({"status": pl.String, "confidence": pl.Float64, "reason": pl.String})
_Fate = tuple[str, float | None, str]
_Claims = Mapping[Slot, list[tuple[int, Said]]]


@dataclass
class Ingested(Outcome):
    """What an ingest did, and how each claim fared."""

    claims: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row for each claim, in the order given, with its `status`, `confidence` and `reason`."""
    notes: tuple[str, ...] = ()


@collector_paused()
def ingest(keeper: Keeper, readables: Sequence[Readable], *, yes: bool) -> Ingested:
    """All the inputs are read before anything is written, so a bad row costs nothing."""
    if not readables:
        raise InputError("give at least one input")
    config = keeper.config_for_files()
    inputs = [read_input(each, config, 1) for each in readables]
    frame = pl.concat([_for_a_store(each, rdf=keeper.store.rdf) for each in inputs])
    if frame.height > LARGEST_SLOT:
        sizes = frame.group_by("subject", "predicate").agg(
            n=pl.struct("object", "source").n_unique()
        )
        subject, predicate, size = sizes.top_k(1, by="n").row(0)
        _require_room((subject, predicate), size)
    claims = defaultdict(list)
    saids = map(Said, *(frame[name].to_list() for name in Said.__struct_fields__))
    slots = zip(frame["subject"].to_list(), frame["predicate"].to_list(), strict=True)
    for slot, claim in zip(slots, enumerate(saids), strict=True):
        claims[slot].append(claim)
    run = Run(keeper, "ingest", ", ".join(each.name for each in inputs), yes)
    entries: dict[int, list[Owner]] = {}
    fates: dict[Owner, _Fate] = {}
    for batch in batches(claims, lambda slot: len(claims[slot])):
        own = {slot: claims[slot] for slot in batch}
        revision = run.step(lambda revision: _assert(revision, own, entries))  # noqa: B023
        fates |= _fates(revision)
        run.outcome.skipped += sorted(revision.frozen.intersection(revision.due))
    shown = frame.select("row", *REQUIRED, "valid_from", "valid_to", "source")
    return Ingested(
        **vars(run.finish()),
        claims=shown.hstack(_outcomes(map(entries.get, range(frame.height)), fates)),
        notes=tuple(note for each in inputs for note in each.notes),
    )


def _require_room(slot: Slot, size: int) -> None:
    if size > LARGEST_SLOT:
        raise InputError(
            f"{quoted(slot[0])} would have {size:,} claims of {quoted(slot[1])}, and a store takes "
            f"{LARGEST_SLOT:,}; state them from the other end, or audit them as a file"
        )


def _for_a_store(read: Input, *, rdf: bool) -> pl.DataFrame:
    """With names that mean the same in any later input, and are short enough to index."""
    claims = with_names(read.claims) if rdf and read.kind != "table" else read.claims
    for name in ("subject", "predicate"):
        if (lengths := claims[name].str.len_chars() > LONGEST_NAME).any():
            row = claims["row"].filter(lengths)[0]
            raise InputError(
                f"{read.name}: the {name} of claim {row} is over {LONGEST_NAME:,} characters long"
            )
    subject, value = claims["subject"], claims["object"].str.strip_chars()
    if read.kind == "table":
        return claims.with_columns(subject.str.normalize("NFC"), value)
    scope = "_:" + blake2b(claims.write_ndjson().encode(), digest_size=6).hexdigest() + "-"
    scoped = value.str.replace("^_:", scope).zip_with(claims["datatype"].eq_missing(NODE), value)
    # Text that looks like an IRI must not become one, as it would if a table held it.
    textual = pl.col("datatype").is_null() & pl.col("language").is_null()
    datatype = pl.when(textual & value.str.contains(NAMELIKE)).then(pl.lit(XSD + "string"))
    return claims.with_columns(
        subject.str.replace("^_:", scope), scoped, datatype=datatype.otherwise("datatype")
    )


def _assert(revision: Revision, claims: _Claims, entries: dict[int, list[Owner]]) -> WriteBack:
    """`entries` is given each row's entries."""
    slots, rows = assert_rows(revision, claims)
    entries.update(rows)
    revision.decide(slots)
    return revision.write_back()


def assert_rows(revision: Revision, claims: _Claims) -> tuple[set[Slot], dict[int, list[Owner]]]:
    """Assert numbered claims. Returns their slots as the store names them, and their entries."""
    if revision.transaction.layout.rdf:
        claims = _expanded(revision, claims)
    revision.meet({predicate for _, predicate in claims})
    return assert_named(revision, _in_the_stores_names(revision, split_lists(revision, claims)))


def assert_named(revision: Revision, claims: _Claims) -> tuple[set[Slot], dict[int, list[Owner]]]:
    """As `assert_rows`, for claims of one value each that have the store's own names."""
    revision.load(claims)
    rows = defaultdict(list)
    for slot, own in claims.items():
        for row, place in revision.assert_claims(slot, own):
            rows[row].append((slot, place))
        if len(entries := revision.pages[slot].entries) > LARGEST_SLOT:
            _require_room(slot, sum(not entry.withdrawn for entry in entries))
    return set(claims), rows


def _expanded(revision: Revision, claims: _Claims) -> _Claims:
    """With predicates and sources that have a prefix written in full."""
    names = {said.source for own in claims.values() for _, said in own if said.source}
    full = revision.transaction.entities(names.union(predicate for _, predicate in claims))
    expanded = defaultdict(list)
    for (subject, predicate), own in claims.items() if full else ():
        for row, said in own:
            source = said.source and full.get(said.source, said.source)
            expanded[subject, full.get(predicate, predicate)].append(
                (row, replace(said, source=source))
            )
    return expanded or claims


def split_lists(revision: Revision, claims: _Claims) -> _Claims:
    """With a claim for each member of a list, and none for a placeholder."""
    split, readers = {}, revision.readers
    for slot, own in claims.items():
        read, members = readers[slot[1]].read, []
        for claim in own:
            row, said = claim
            for value in read(said.object, said.spelled, said.datatype):
                if (text := value.written) == said.object:
                    members.append(claim)
                else:
                    members.append((row, replace(said, object=text, spelled=text)))
        if members:
            split[slot] = members
    return split


def _in_the_stores_names(revision: Revision, claims: _Claims) -> _Claims:
    literal = revision.links.literal
    objects = {said.object for s, own in claims.items() if s[1] not in literal for _, said in own}
    meant = revision.transaction.entities(objects.union(subject for subject, _ in claims))
    if not meant:
        return claims
    renamed = defaultdict(list)
    for (subject, predicate), own in claims.items():
        for row, said in own:
            if predicate not in literal and said.object in meant and not _is_literal(said):
                said = replace(said, object=meant[said.object], spelled=None, datatype=NODE)
            renamed[meant.get(subject, subject), predicate].append((row, said))
    return renamed


def _is_literal(said: Said) -> bool:
    return bool(said.language) or said.datatype not in (None, NODE)


def _fates(revision: Revision) -> dict[Owner, _Fate]:
    """Of every claim that was decided, as a later batch may change what an earlier one found."""
    resolution, owners = revision.decided
    return {
        owners[claim]: (status, confidence, resolution.decisions[fact].reason)
        for claim, status, confidence, fact in claim_outcomes(resolution, revision.config.threshold)
    }


def _outcomes(entries: Iterable[list[Owner] | None], fates: Mapping[Owner, _Fate]) -> pl.DataFrame:
    def fate(owners: list[Owner] | None) -> _Fate:
        if not owners:
            return IGNORED, None, "its object is a placeholder"
        if len(owners) == 1 or owners[0] not in fates:
            return fates.get(owners[0], (MUTED, None, "its source is retracted"))
        members = [fates[owner] for owner in owners]
        status, confidence = all_of([(status, chance or 0) for status, chance, _ in members])
        return status, confidence, next(why for each, _, why in members if each == status)

    columns = zip(*map(fate, entries), strict=True)
    return pl.DataFrame(dict(zip(_FATES, columns, strict=False)), _FATES)

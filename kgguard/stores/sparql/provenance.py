"""The ledger as triples: each page whole, and its facts again in PROV-O for plain SPARQL."""

from collections.abc import Iterator
from hashlib import blake2b

from msgspec import json
from msgspec.structs import replace

from kgguard.formats.rdf.edits import time_type
from kgguard.formats.rdf.reifiers import KGGUARD
from kgguard.ledger.head import RunRecord
from kgguard.ledger.pages import MERGED, Page, Record, timestamp
from kgguard.names import XSD
from kgguard.statements import Said, Slot
from kgguard.stores.sparql.terms import iri_for, literal, object_of, term

PROLOGUE = f"PREFIX kg: <{KGGUARD}> PREFIX prov: <http://www.w3.org/ns/prov#>\n"


def slot_iri(slot: Slot) -> str:
    return f"{KGGUARD}slot:{blake2b(chr(0).join(slot).encode(), digest_size=12).hexdigest()}"


def page_triples(slot: Slot, page: Page, data: bytes) -> Iterator[str]:
    """The same page always gives the same text, so that a change is a difference of two sets."""
    own, (subject, predicate) = slot_iri(slot), map(iri_for, slot)
    yield f"<{own}> kg:slotOf <{subject}> ; kg:slotFor <{predicate}> ."
    yield f"<{own}> kg:page {literal(data.decode())} ."
    for tag in page.tags:
        yield f"<{own}> kg:tag {tag_literal(tag)} ."
    about = f"kg:subject <{subject}> ; kg:predicate <{predicate}>"
    for fact in page.facts:
        if fact.now.status != MERGED:
            said = page.entries[(fact.entries or fact.vaguer)[0]].said
            value = term(*object_of(replace(said, object=fact.object), None))
            name = f"<{own}:{fact.id}>"
            yield f"{name} {about} ; kg:object {value} ."
            yield f"{name} {' ; '.join(_decision(page, fact))} ."


def tag_literal(tag: str) -> str:
    return literal(tag.replace("\x1f", " "))


def _decision(page: Page, fact: Record) -> Iterator[str]:
    now = fact.now
    yield f"kg:status kg:{now.status} ; kg:confidence {now.confidence:.6f}"
    yield f"prov:wasGeneratedBy <{KGGUARD}run:{now.run}>"
    saids: list[Said] = [page.entries[place].said for place in fact.entries + fact.vaguer]
    for source in sorted({said.source for said in saids if said.source}):
        yield f"prov:wasAttributedTo <{iri_for(source)}>"
    for name, time in (("validFrom", now.valid_from), ("validTo", now.valid_to)):
        if time:
            yield f"kg:{name} {term(time, time_type(time))}"
    if now.reason:
        yield f"kg:reason {literal(now.reason)}"
    for subject, predicate, rival in fact.rivals:
        relation = "kg:lostTo" if rival == fact.by else "kg:rival"
        yield f"{relation} <{slot_iri((subject, predicate))}:{rival}>"


def run_triples(data: bytes) -> str:
    run = json.decode(data, type=RunRecord)
    return (
        f"<{KGGUARD}run:{run.number}> a prov:Activity ; kg:command {literal(run.kind)} ; "
        f"prov:startedAtTime {term(timestamp(run.at), XSD + 'dateTime')} ."
    )

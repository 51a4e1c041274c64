"""`--labels`: people's answers, matched to the graph that is audited."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

import polars as pl

from kgguard.answers import Answer, concerned, renamed
from kgguard.claims import Claim
from kgguard.config import Reading
from kgguard.errors import InputError
from kgguard.facts import Fact
from kgguard.formats.files import Readable
from kgguard.formats.labels import read_labels
from kgguard.formats.spelling import quoted
from kgguard.graph import Graph, as_claims
from kgguard.grouping import group_claims
from kgguard.names import expand
from kgguard.values.reader import Readers
from kgguard.values.value import Value, agree, alike


@dataclass(frozen=True)
class Labels:
    answers: list[Answer] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)  # of true values that no input has
    others: list[Answer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def match_labels(readable: Readable, graph: Graph, *, any_fact: bool = False) -> Labels:
    """Answers about slots that the graph lacks are noted. If all are, that is an error.

    With `any_fact`, such answers are kept as `others`, and add nothing to the graph.
    """
    name, read = read_labels(readable, graph.readers.rulebook.config)
    answers = renamed(_as_named(read, graph, graph.prefixes), graph.readers.background.same)
    about = graph.claims.filter(pl.col("entity").is_in([answer.subject for answer in answers]))
    slots = defaultdict(list)
    for fact in group_claims(as_claims(about), graph.readers, ()):
        slots[fact.subject, fact.predicate].append(fact)
    present = set(about["entity", "predicate"].iter_rows())
    labels, strays = Labels(), list[Answer]()
    if not answers:
        labels.notes.append(f"{name}: no row has a label.")
    for given in answers:
        slot, reader = slots[given[:2]], graph.readers[given.predicate]
        answer = _as_claimed(given, slot, graph.readers)
        values = reader.read(answer.object, answer.spelled, None)
        new = (
            answer.true
            and not any_fact
            and answer[:2] in present
            and any(_is_new(v, slot, reader.reading) for v in values)
        )
        if new:
            number = graph.claims.height + len(labels.claims)
            labels.claims.append(
                Claim(number, *answer[:3], answer.spelled, None, None, *answer[4:6])
            )
        (labels.answers if new or any(concerned(answer, slot, graph.readers)) else strays).append(
            answer
        )
    if any_fact:
        labels.others.extend(strays)
    elif strays:
        first = ", ".join(map(quoted, strays[0][:3]))
        if not labels.answers:
            raise InputError(
                f"{name}: no answer is about a claim of the graph, such as {first}; "
                "spell them as disputes.csv does"
            )
        labels.notes.append(f"{name}: answers that match no claim: {len(strays)}, such as {first}.")
    if labels.claims:
        labels.notes.append(
            f"{name}: true values that no input has: {len(labels.claims)}. They are among the "
            "facts, and only export --wide writes them."
        )
    return labels


def _is_new(value: Value, slot: list[Fact], reading: Reading) -> bool:
    """A number among dates is rather a date that a spreadsheet has changed."""
    return value.kind != "unreadable" and not any(
        (agree(value, fact.value, reading) and value.detail <= fact.value.detail)
        or ({value.kind, fact.value.kind} == {"number", "date"} and alike(value, fact.value))
        for fact in slot
    )


def _as_claimed(answer: Answer, slot: list[Fact], readers: Readers) -> Answer:
    """A spreadsheet may have dropped leading zeros, or a person typed it a little differently."""
    if not any(concerned(answer, slot, readers)):
        near = {f.value.written for f in slot if _typed(f.value.written) == _typed(answer.object)}
        if len(near) == 1:
            return answer._replace(object=near.pop().strip(), spelled=None)
    return answer


def _typed(text: str) -> str:
    return normalize("NFKC", text).casefold().strip().rstrip(".").lstrip("+0")


def _as_named(answers: list[Answer], graph: Graph, prefixes: Mapping[str, str]) -> Iterator[Answer]:
    """Names may have a prefix, and a predicate may be named as in a config."""
    claims, config = graph.claims, graph.readers.rulebook.config
    predicates = claims["predicate"].unique().sort().to_list()
    meant = {name: each for each in predicates for name in config.names_for(each)}
    meant |= {each: each for each in predicates}
    short = {n for a in answers for n in (a.subject, a.object) if expand(n, prefixes) != n}
    written = {n for c in ("subject", "object") for n in claims[c].filter(claims[c].is_in(short))}
    full = {name: expand(name, prefixes) for name in short - written}
    plain = {answer.subject: normalize("NFC", answer.subject) for answer in answers}
    other = {name for name, composed in plain.items() if name != composed}
    full |= {
        name: plain[name]
        for name in other.difference(claims["subject"].filter(claims["subject"].is_in(other)))
    }
    for answer in answers:
        yield answer._replace(
            subject=full.get(answer.subject, answer.subject),
            predicate=meant.get(answer.predicate)
            or meant.get(expand(answer.predicate, prefixes), answer.predicate),
            object=full.get(answer.object, answer.object),
        )

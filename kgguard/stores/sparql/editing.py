"""Edits as SPARQL Update. Each takes some statements' quads out, and puts others in."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from uuid import uuid4

from kgguard.config import Config
from kgguard.formats.rdf import reifiers
from kgguard.formats.rdf.edits import time_type
from kgguard.formats.rdf.reifiers import KGGUARD, OBJECT, PREDICATE, REIFIES, SUBJECT
from kgguard.names import XSD, iri_of
from kgguard.statements import Add, Change, Mark, Said, Slot
from kgguard.stores.sparql.reading import ASSERTS, BOUNDS, Place, QuadReader
from kgguard.stores.sparql.terms import (
    BLANK,
    OWN_GRAPHS,
    Quad,
    digest,
    in_graph,
    iri_for,
    node,
    object_of,
    term,
)

_REIFIER = KGGUARD + "statement:"


class Editor:
    """`read` has every statement of the slots that are edited."""

    def __init__(self, config: Config, reader: QuadReader, read: Iterable[Place]) -> None:
        self._config, self._reader = config, reader
        self._standing: defaultdict[tuple[str, str], list[Place]] = defaultdict(list)
        for place in read:
            self._standing[_same_triple(place)].append(place)
        self._out: list[Place] = []
        self._in: dict[int, Place] = {}  # by `id`

    def remove(self, place: Place) -> None:
        self._standing[_same_triple(place)].remove(place)
        self._out.append(place)

    def change(self, change: Change) -> None:
        """A triple has no room for a mark, and a reifier only for its dates."""
        old, statement = change.statement.place, change.statement
        if not old.details:
            return
        new = old if change.said == statement.said else self._new(change.slot, change.said, old)
        if (new := self._dated(new, change.mark)).handle != old.handle:
            self.remove(old)
            statement.handle = self._put(new).handle

    def add(self, addition: Add, kept: Place | None) -> None:
        """kgguard's own reifiers are written anew if what they say has changed."""
        said, mark, place = addition.said, addition.mark, kept
        if not place or (_is_own(place) and self._reader.statement(place).said != said):
            place = self._new(addition.slot, said, place)
        place = self._put(self._dated(place, mark) if place.details else place)
        addition.handle, addition.form = place.handle, "edge" if place.details else "triple"

    def _put(self, place: Place) -> Place:
        """A reifier of kgguard's leaves a plain triple beside it the user's own statement."""
        others = self._standing[_same_triple(place)]
        if _is_own(place):
            place = _asserting(place, all(other.details for other in others))
        elif not place.details:
            for other in [each for each in others if _is_own(each) and each.asserted]:
                self.remove(other)
                self._in.pop(id(other), None)
                others.append(_asserting(other, False))
                self._in[id(others[-1])] = others[-1]
        others.append(place)
        self._in[id(place)] = place
        return place

    def _new(self, slot: Slot, said: Said, old: Place | None) -> Place:
        """The source is its graph. Only a claim with dates needs a reifier, which keeps what others
        have added to the `old` one."""
        graph = said.source and iri_for(said.source)
        graph = iri_of(f"<{graph}>") if graph in OWN_GRAPHS else graph
        value = object_of(said, self._config.reading(slot[1]))
        triple = Quad(iri_for(slot[0]), iri_for(slot[1]), *value, graph)
        if not (said.valid_from or said.valid_to or old):
            return Place(triple)
        name = old.details[0].subject if old else _REIFIER + uuid4().hex
        details = [
            Quad(name, SUBJECT, triple.subject, graph=graph),
            Quad(name, PREDICATE, triple.predicate, graph=graph),
            Quad(name, OBJECT, *value, graph),
        ]
        for column, time in (("valid_from", said.valid_from), ("valid_to", said.valid_to)):
            if time:
                iri = reifiers.bound_property(column, self._reader.columns(()), self._config)
                details.append(Quad(name, iri, time, time_type(time), None, graph))
        if old:
            columns = self._reader.columns(old.details)
            written = {SUBJECT, PREDICATE, OBJECT, *columns["source"]}
            written.update(
                iri for name, flags in BOUNDS.items() for iri in (*columns[name], *flags)
            )
            details += [q._replace(graph=graph) for q in old.details if q.predicate not in written]
        return Place(triple, tuple(details))

    def _dated(self, place: Place, mark: Mark | None) -> Place:
        """With the mark's dates in the place of the stated ones, or with those put back."""
        details, shown = place.details, mark or Mark("")
        columns = self._reader.columns(details)
        for column, time in (("valid_from", shown.start), ("valid_to", shown.end)):
            iri = reifiers.bound_property(column, columns, self._config)
            flag, former = BOUNDS[column]
            now, flags, stated = (
                [q for q in details if q.predicate == p] for p in (iri, flag, former)
            )
            ours = bool(flags) and [q[2:] for q in now] == [q[2:] for q in flags]
            stated = stated if ours else now
            details = tuple(q for q in details if q.predicate not in (iri, flag, former))
            details += tuple(q._replace(predicate=former if time else iri) for q in stated)
            if time:
                date = Quad(
                    details[0].subject, iri, time, time_type(time), None, place.triple.graph
                )
                details += (date, date._replace(predicate=flag))
        return place._replace(details=details)

    def _twins(self, deleting: Container[str]) -> Iterator[Place]:
        """The blank reifiers that should stay, but that a deletion cannot tell from its own."""
        for key in {_same_triple(place) for place in self._out if _is_blank(place)}:
            for place in self._standing[key]:
                if _is_blank(place) and id(place) not in self._in:
                    yield from [place] * (_deleting_blank(place) in deleting)

    def operations(self) -> list[str]:
        """Deletions go first. A triple stays asserted while any statement has it so."""
        old, new, blank = dict[Quad, None](), dict[Quad, None](), dict[str, None]()
        staying = {p.triple for own in self._standing.values() for p in own if p.asserted}
        for place in self._out:
            if _is_blank(place):
                blank[_deleting_blank(place)] = None
            else:
                old |= dict.fromkeys(place.details)
            if place.asserted and place.triple not in staying:
                old[place.triple] = None
        labels = {}
        for number, place in enumerate([*self._in.values(), *self._twins(blank)]):
            if _is_blank(place):
                labels[name := f"{BLANK}{number}"] = f"_:r{number}"
                place = place._replace(
                    details=tuple(q._replace(subject=name) for q in place.details)
                )
            new |= dict.fromkeys([*place.details, *[place.triple] * place.asserted])
        deleting = [f"DELETE DATA {{ {_data(old, {})} }}"] if old else []
        return [*blank, *deleting, *([f"INSERT DATA {{ {_data(new, labels)} }}"] if new else [])]


def _same_triple(place: Place) -> tuple[str, str]:
    return place.triple.subject, digest([place.triple])


def _is_own(place: Place) -> bool:
    return bool(place.details) and place.details[0].subject.startswith(_REIFIER)


def _is_blank(place: Place) -> bool:
    return bool(place.details) and place.details[0].subject.startswith(BLANK)


def _asserting(place: Place, asserts: bool) -> Place:
    name, graph = place.details[0].subject, place.triple.graph
    flag = Quad(name, ASSERTS, str(asserts).lower(), XSD + "boolean", None, graph)
    return Place(
        place.triple, (*(q for q in place.details if q.predicate != ASSERTS), flag), asserts
    )


def _data(quads: Iterable[Quad], labels: Mapping[str, str]) -> str:
    by_graph = defaultdict(list)
    for quad in quads:
        subject = labels.get(quad.subject) or node(quad.subject)
        by_graph[quad.graph].append(f"{subject} {node(quad.predicate)} {term(*quad[2:5])} .")
    return "\n".join(in_graph(graph, "\n".join(triples)) for graph, triples in by_graph.items())


def _deleting_blank(place: Place) -> str:
    """A blank reifier has no name to delete it by, so it is found by all that is said of it."""
    details = sorted(
        place.details, key=lambda q: (q.predicate not in (SUBJECT, REIFIES), repr(q[1:]))
    )
    pairs = [(node(quad.predicate), term(*quad[2:5])) for quad in details]
    known = " || ".join(f"(?x = {key} && sameTerm(?y, {value}))" for key, value in pairs)
    pattern = (
        f"?r {' ; '.join(' '.join(pair) for pair in pairs)} ; ?k ?v FILTER(isBlank(?r)) "
        f"FILTER NOT EXISTS {{ ?r ?x ?y FILTER(!({known})) }}"
    )
    graph = place.triple.graph
    return f"DELETE {{ {in_graph(graph, '?r ?k ?v')} }} WHERE {{ {in_graph(graph, pattern)} }}"

"""From quads to statements: a triple that has no reifier, or one reifier of a triple."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from kgguard.claims import NODE
from kgguard.config import Config
from kgguard.formats.rdf import reifiers
from kgguard.formats.rdf.quads import QUAD, TRIPLE_TERM
from kgguard.formats.rdf.reifiers import INFERRED_END, KGGUARD, REIFIES, STATED_END
from kgguard.names import NAMELIKE, XSD
from kgguard.statements import Slot, Statement
from kgguard.stores.cells import CellReader, Cells
from kgguard.stores.sparql.terms import BLANK, Quad, digest, is_nameable, name_for

ASSERTS = KGGUARD + "asserts"
"""On a reifier that kgguard wrote: whether the triple is asserted only for its sake."""

BOUNDS = {
    "valid_from": (KGGUARD + "inferredStart", KGGUARD + "statedStart"),
    "valid_to": (INFERRED_END, STATED_END),
}
"""Beside a date that kgguard wrote: the same date again, and the one that it replaced."""


class Place(NamedTuple):
    """`Statement.place`: all the quads of a statement. It is also how one is kept."""

    triple: Quad
    details: tuple[Quad, ...] = ()  # of its reifier
    asserted: bool = True  # the triple is in the graph on this statement's account

    @property
    def handle(self) -> str:
        return digest([self.triple, *(q for q in self.details if q.predicate != ASSERTS)])


def split(quads: pl.DataFrame) -> tuple[pl.DataFrame, list[tuple[Place, bool]]]:
    """The plain triples, and each reified statement with whether it can be edited."""
    quads = quads.select(QUAD)
    if not quads["predicate"].is_in([REIFIES, reifiers.SUBJECT]).any():
        return quads, []
    quads = quads.unique(maintain_order=True).with_row_index("row")
    stated, key = reifiers.statements(quads), ["subject", "graph"]
    about = reifiers.about(stated)
    stated = stated.join(about, on=key, how="anti", nulls_equal=True)
    details = defaultdict(list)
    for row in quads.join(about, on=key, how="semi", nulls_equal=True).select(QUAD).iter_rows():
        details[row[0], row[-1]].append(Quad._make(row))
    plain = quads.join(about, on=key, how="anti", nulls_equal=True).select(QUAD)
    asserted = set(plain.join(stated, on=QUAD, how="semi", nulls_equal=True).iter_rows())
    pointed_at = set(quads.filter(pl.col("object").str.starts_with(BLANK))["object"])
    shares = Counter(stated["reifier", "graph"].iter_rows())
    found, covered = [], set()
    for reifier, *terms in stated.select("reifier", *QUAD).iter_rows():
        triple = Quad._make(terms)
        own = tuple(sorted(details[reifier, triple.graph], key=repr))
        asserts = next((q.object == "true" for q in own if q.predicate == ASSERTS), None)
        if asserts and triple not in asserted:
            continue  # the user has deleted what kgguard wrote
        covers = triple in asserted and asserts is not False
        covered.update([triple] * covers)
        alone = shares[reifier, triple.graph] == 1 and reifier not in pointed_at
        found.append((Place(triple, own, covers), alone and all(map(is_nameable, own))))
    gone = pl.DataFrame(list(covered), plain.schema, orient="row")
    return plain.join(gone, on=QUAD, how="anti", nulls_equal=True), found


class QuadReader:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.cells = CellReader(config, lambda text, _: text)
        self._columns: dict[frozenset[str], dict[str, list[str]]] = {}

    def statements(self, quads: pl.DataFrame) -> dict[Slot, list[Statement]]:
        plain, reified = split(quads)
        triples = ((Place(Quad._make(row)), True) for row in plain.iter_rows())
        return self.of_places([*triples, *reified])

    def of_places(self, places: Iterable[tuple[Place, bool]]) -> dict[Slot, list[Statement]]:
        found = defaultdict(list)
        for place, editable in places:
            triple, statement = place.triple, self.statement(place)
            statement.frozen = not (editable and is_nameable(triple))
            found[name_for(triple.subject), name_for(triple.predicate)].append(statement)
        return dict(found)

    def statement(self, place: Place) -> Statement:
        triple = place.triple
        is_node = triple.datatype in (NODE, TRIPLE_TERM)
        datatype = NODE if is_node else triple.datatype
        if not (datatype or triple.language) and re.match(NAMELIKE, triple.object):
            datatype = XSD + "string"  # so that it is never written as an IRI
        cells = self._cells(place)._replace(datatype=datatype, language=triple.language)
        value = name_for(triple.object) if is_node else triple.object
        statement = self.cells.statement(place.handle, value, cells, place)
        statement.form, statement.unmarked = "edge" if place.details else "triple", True
        return statement

    def columns(self, details: Iterable[Quad]) -> dict[str, list[str]]:
        """For each claim column, the properties of a reifier that give it, best first."""
        used = frozenset(quad.predicate for quad in details)
        if used not in self._columns:
            self._columns[used] = reifiers.column_properties(used, self._config)
        return self._columns[used]

    def _cells(self, place: Place) -> Cells:
        graph = place.triple.graph and name_for(place.triple.graph)
        if not place.details:
            return Cells(graph)
        said = defaultdict(list)
        for quad in place.details:
            said[quad.predicate].append(
                name_for(quad.object) if quad.datatype == NODE else quad.object
            )
        found = {name: said[iris[0]] for name, iris in self.columns(place.details).items() if iris}

        def joined(texts: list[str] | None, between: str = " and ") -> str | None:
            """Two starts or ends make a date that cannot be read, which is disputed."""
            return between.join(sorted(texts)) if texts else None

        (inferred_start, stated_start), (inferred_end, stated_end) = BOUNDS.values()
        return Cells(
            min(found["source"]) if "source" in found else graph,
            joined(found.get("valid_from")),
            joined(found.get("valid_to")),
            joined(found.get("confidence")),
            max(found["observed_at"]) if "observed_at" in found else None,
            joined(found.get("evidence"), "\n"),
            kgguard_inferred_start=joined(said.get(inferred_start)),
            kgguard_inferred_end=joined(said.get(inferred_end)),
            kgguard_stated_from=joined(said.get(stated_start)),
            kgguard_stated_to=joined(said.get(stated_end)),
        )

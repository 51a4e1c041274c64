"""Graph patterns that find the user's statements, in the default graph and in the named ones."""

from collections.abc import Collection
from dataclasses import dataclass

from kgguard.formats.rdf.reifiers import LEDGER, OBJECT, PREDICATE, REIFIES, SUBJECT
from kgguard.statements import Slot
from kgguard.stores.sparql.endpoint import Endpoint
from kgguard.stores.sparql.terms import OWN_GRAPHS, iri_for

_USERS = f"FILTER(?g NOT IN ({', '.join(f'<{graph}>' for graph in OWN_GRAPHS)}))"
PLAIN = (
    f"?s ?p ?o FILTER NOT EXISTS {{ ?s <{SUBJECT}> [] ; <{PREDICATE}> [] ; <{OBJECT}> [] }} "
    f"FILTER NOT EXISTS {{ ?s <{REIFIES}> [] }}"
)
"""A triple that describes no reifier."""


@dataclass(frozen=True)
class Patterns:
    union: bool  # the default graph shows the named ones too
    named: bool  # the user has named graphs
    classic: bool  # some reifiers are of each kind; a SPARQL 1.1 server cannot parse the second
    annotated: bool

    @classmethod
    def of(cls, endpoint: Endpoint) -> "Patterns":
        def exists(pattern: str) -> str:
            return f"EXISTS {{ {{ {pattern} }} UNION {{ GRAPH ?g {{ {pattern} }} {_USERS} }} }}"

        # With no ledger to tell by, a default graph that shows a sample of the others is a union.
        sample = "{ SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } } LIMIT 20 }"
        own = f"{{ SELECT ?s ?p ?o {{ GRAPH <{LEDGER}> {{ ?s ?p ?o }} }} LIMIT 1 }}"
        hidden = f"EXISTS {{ {{ {sample} UNION {own} }} FILTER NOT EXISTS {{ ?s ?p ?o }} }}"
        tests = {
            "union": f"EXISTS {{ {sample} }} && !{hidden}",
            "named": f"EXISTS {{ GRAPH ?g {{ }} {_USERS} }}",
            "classic": exists(f"?r <{SUBJECT}> ?x"),
            "annotated": exists(f"?r <{REIFIES}> ?x"),
        }
        variables = " ".join(f"?{name}" for name in tests)
        binds = " ".join(f"BIND({test} AS ?{name})" for name, test in tests.items())
        [row] = endpoint.select(variables, binds)
        return cls(*(value in ("true", "1") for value in row))

    def anywhere(self, pattern: str, first: str = "") -> str:
        """`?g` is unbound for the default graph. `first` gives the values to start from."""
        alone = " FILTER NOT EXISTS { GRAPH ?elsewhere { ?s ?p ?o } }" * self.union
        if not self.named:
            return f"{{ {first} {pattern}{alone} }}"
        return (
            f"{{ {first} {pattern}{alone} }} UNION {{ {first} GRAPH ?g {{ {pattern} }} {_USERS} }}"
        )

    def links(self) -> list[str]:
        """Each binds the reifier `?r` to its statement's `?rs ?rp ?ro`."""
        classic = f"?r <{SUBJECT}> ?rs ; <{PREDICATE}> ?rp ; <{OBJECT}> ?ro ."
        parts = (
            f"BIND({part}(?t) AS ?r{part[0].lower()})"
            for part in ("SUBJECT", "PREDICATE", "OBJECT")
        )
        annotated = f"{{ ?r <{REIFIES}> ?t FILTER(isTRIPLE(?t)) {' '.join(parts)} }}"
        return [classic] * self.classic + [annotated] * self.annotated

    def _plain(self) -> str:
        return PLAIN if self.links() else "?s ?p ?o"

    def claims(self, first: str = "") -> str:
        """Binds `?s ?p ?o` to each statement, asserted or only reified."""
        renamed = (
            link.replace("?rs", "?s").replace("?rp", "?p").replace("?ro", "?o")
            for link in self.links()
        )
        return " UNION ".join(self.anywhere(each, first) for each in (self._plain(), *renamed))

    def reifiers(self, first: str = "") -> list[str]:
        """Bind `?s ?p ?o ?g` to what is said of reifiers, and to what points at a blank one."""
        about = "?r ?p ?o BIND(?r AS ?s)", "FILTER(isBlank(?r)) ?s ?p ?r BIND(?r AS ?o)"
        return [self.anywhere(f"{link} {each}", first) for link in self.links() for each in about]

    def slots(self, slots: Collection[Slot]) -> str:
        """Binds `?s ?p ?o ?g` to every quad of the slots' statements."""
        pairs = " ".join(f"(<{iri_for(s)}> <{iri_for(p)}>)" for s, p in slots)
        plain = self.anywhere(self._plain(), f"VALUES (?s ?p) {{ {pairs} }}")
        return " UNION ".join([plain, *self.reifiers(f"VALUES (?rs ?rp) {{ {pairs} }}")])

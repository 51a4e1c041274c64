"""Another client of a SPARQL endpoint, which writes and reads the graph without kgguard."""

import json
import re
from uuid import uuid4

import pyoxigraph as ox
import urllib3

from kgguard.names import RDF, iri_of, local_name, name_of
from tests.stores.writers import CELLS

EX = "http://example.org/"
PREFIXES = f"""PREFIX : <{EX}> PREFIX rdf: <{RDF}> PREFIX kg: <urn:kgguard:>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX schema: <https://schema.org/>
PREFIX prov: <http://www.w3.org/ns/prov#>
"""
_TRIPLE = ("subject", "predicate", "object")
_COLUMNS = {"startDate": "valid_from", "endDate": "valid_to"}


class SparqlWriter:
    """`add` writes each claim in its source's graph, with a blank reifier if it has more to say."""

    def __init__(self, url, update_url=None, headers=None):
        self.address, self._headers = url, headers or {}
        self._update_url = update_url or re.sub("/query$", "/update", url)

    def _post(self, url, kind, text, accept="*/*"):
        headers = {"Content-Type": f"application/{kind}", "Accept": accept, **self._headers}
        reply = urllib3.request("POST", url, body=(PREFIXES + text).encode(), headers=headers)
        assert reply.status < 300, reply.data
        return reply.data

    def update(self, text):
        self._post(self._update_url, "sparql-update", text)

    def select(self, query):
        """Rows of values, with None for one that is unbound."""
        data = self._post(self.address, "sparql-query", query, "application/sparql-results+json")
        answer = json.loads(data)
        return [
            tuple(row[name]["value"] if name in row else None for name in answer["head"]["vars"])
            for row in answer["results"]["bindings"]
        ]

    def quads(self):
        query = "SELECT ?s ?p ?o ?g { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
        data = self._post(self.address, "sparql-query", query, "application/sparql-results+json")
        rows = ox.parse_query_results(data, ox.QueryResultsFormat.JSON)
        return [ox.Quad(*(row[name] for name in "spo"), row["g"]) for row in rows]

    def reset(self):
        self.update("DROP ALL")

    def add(self, *claims):
        for claim in claims:
            s, p = (ox.NamedNode(iri_of(claim[name])) for name in ("subject", "predicate"))
            value = ox.Literal(claim["object"])
            text = f"{s} {p} {value} ."
            cells = [(name, claim[name]) for name in CELLS[1:] if claim.get(name) not in (None, "")]
            graph = f"<{iri_of(claim['source'])}>" if claim.get("source") else None
            said = " ".join(f"; :{name} {ox.Literal(str(cell))}" for name, cell in cells)
            reifier = f"_:r{uuid4().hex} rdf:subject {s} ; rdf:predicate {p} ; rdf:object {value}"
            text += f" {reifier} {said} ." if cells else ""
            self.update(f"INSERT DATA {{ {f'GRAPH {graph} {{ {text} }}' if graph else text} }}")

    def _everywhere(self, template, subject, predicate, value):
        """An update of each graph. `?o` is the value, as a literal of any type or as an IRI."""
        s, p = f"<{iri_of(subject)}>", f"<{iri_of(predicate)}>"
        only = f"FILTER(STR(?o) = {ox.Literal(value)} || ?o = <{iri_of(value)}>)"
        reified = f"?r rdf:subject {s} ; rdf:predicate {p} ; rdf:object ?o"
        for graph in ("", "GRAPH ?g"):
            start, end = (f"{graph} {{", "}") if graph else ("", "")
            text = template.replace("[[", start).replace("]]", end).replace("ONLY", only)
            self.update(text.replace("REIFIED", reified).replace("TRIPLE", f"{s} {p} ?o"))

    def delete(self, *triple):
        self._everywhere(
            """DELETE { [[ ?r ?k ?v ]] } WHERE { [[ REIFIED ; ?k ?v ONLY ]] } ;
            DELETE { [[ TRIPLE ]] } WHERE { [[ TRIPLE ONLY ]] }""",
            *triple,
        )

    def amend(self, *triple, **cells):
        """Set cells on a triple's reifiers, which it is given where it has none."""
        self._everywhere(
            """INSERT { [[ REIFIED ]] }
            WHERE { [[ TRIPLE ONLY FILTER NOT EXISTS { REIFIED } ]] BIND(BNODE() AS ?r) }""",
            *triple,
        )
        for name, cell in cells.items():
            names = [f":{name}", *(f"schema:{k}" for k, v in _COLUMNS.items() if v == name)]
            old = " ; ".join(f"{each} ?v" for each in names)
            self._everywhere(
                f"""DELETE {{ [[ ?r {old} ]] }} INSERT {{ [[ ?r :{name} "{cell}" ]] }}
                WHERE {{ [[ REIFIED ONLY OPTIONAL {{ ?r {"|".join(names)} ?v }} ]] }}""",
                *triple,
            )

    def statements(self):
        """Each classic reifier and each triple that has none, as a mapping with no empty cells."""
        about = {}
        for quad in self._users():
            about.setdefault((quad.subject, quad.graph_name), []).append(quad)
        reified, plain, covered = [], [], []
        for (_, graph), quads in about.items():
            source = {} if graph == ox.DefaultGraph() else {"source": name_of(graph.value)}
            if any(quad.predicate.value == RDF + "subject" for quad in quads):
                names = (local_name(quad.predicate.value) for quad in quads)
                cells = zip(names, (_text(quad.object) for quad in quads), strict=True)
                reified.append(source | {_COLUMNS.get(name, name): cell for name, cell in cells})
                if reified[-1].get("asserts") != "false":
                    covered.append(source | {key: reified[-1][key] for key in _TRIPLE})
            else:
                plain += [
                    source | dict(zip(_TRIPLE, map(_text, q.triple), strict=True)) for q in quads
                ]
        return reified + [p for p in plain if p not in covered]

    def _users(self):
        return [quad for quad in self.quads() if str(quad.graph_name) != "<urn:kgguard:ledger>"]

    def graph(self):
        """The user's dataset, the same for isomorphic ones."""
        dataset = ox.Dataset(self._users())
        dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
        return sorted(map(str, dataset))

    def ledger(self):
        return sorted(str(q) for q in self.quads() if str(q.graph_name) == "<urn:kgguard:ledger>")


def _text(term):
    return name_of(term.value) if isinstance(term, ox.NamedNode) else term.value

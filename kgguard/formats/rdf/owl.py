"""OWL axioms as rules. Those that constrain a graph in other ways are listed as skipped."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from kgguard.formats.rdf.index import Index, descendants, is_blank, short
from kgguard.names import OWL, RDFS, SUBCLASS_OF, TYPE
from kgguard.rules import DisjointClasses, DisjointProperties, Limit, Rule, Side, Skipped

_FUNCTIONAL: dict[str, Side] = {
    OWL + "FunctionalProperty": "values",
    OWL + "InverseFunctionalProperty": "subjects",
}

_UNCHECKED = "kgguard does not check this kind of axiom"
_UNNAMED = "it is about an expression, and not a named class or property"
_RESTRICTIONS = (
    *("cardinality", "minCardinality", "maxCardinality"),
    *("qualifiedCardinality", "minQualifiedCardinality", "maxQualifiedCardinality"),
    *("allValuesFrom", "someValuesFrom", "hasValue", "hasSelf"),
)
_OTHER_AXIOMS = ("hasKey", "complementOf", "oneOf", "differentFrom", "withRestrictions")
_SKIPPED_PREDICATES = {
    **{OWL + name: _UNCHECKED for name in (*_RESTRICTIONS, *_OTHER_AXIOMS)},
    **{RDFS + name: "it infers types, and forbids none" for name in ("domain", "range")},
    OWL + "imports": "kgguard fetches nothing; pass the imported file as rules too",
}
_SKIPPED_TYPES = (
    *("AsymmetricProperty", "IrreflexiveProperty", "NegativePropertyAssertion", "AllDifferent"),
)
_LISTED = 5  # axioms of one kind; more are counted


def owl_rules(graph: Index) -> Iterator[Rule | Skipped]:
    """A rule or a reason for each axiom that constrains, perhaps with repeats."""
    for kind, side in _FUNCTIONAL.items():
        for name in graph.instances(kind):
            yield Skipped(short(kind), _UNNAMED) if is_blank(name) else Limit(name, side)
    for pair in _disjoint_pairs(graph, "propertyDisjointWith", "AllDisjointProperties"):
        if any(map(is_blank, pair)):
            yield Skipped("{} owl:propertyDisjointWith {}".format(*map(short, pair)), _UNNAMED)
        else:
            yield DisjointProperties(*pair)
    yield from _disjoint_classes(graph)
    yield from _unchecked(graph)


def _disjoint_pairs(graph: Index, predicate: str, group: str) -> list[tuple[str, str]]:
    groups = [[name, other.text] for name, other in graph.pairs(OWL + predicate)]
    for axiom in graph.instances(OWL + group):
        for head in graph.values(axiom, OWL + "members"):
            groups.append([member.text for member in graph.members(head)])
    return [pair for names in groups for pair in combinations(sorted(set(names)), 2)]


def _disjoint_classes(graph: Index) -> Iterator[Rule | Skipped]:
    pairs = _disjoint_pairs(graph, "disjointWith", "AllDisjointClasses")
    subclasses: dict[str, list[str]] = defaultdict(list)
    for name, parent in graph.pairs(SUBCLASS_OF):
        subclasses[parent.text].append(name)
    for name, head in graph.pairs(OWL + "disjointUnionOf"):
        parts = sorted({member.text for member in graph.members(head)})
        subclasses[name] += parts
        pairs += combinations(parts, 2)
    members = {
        name: frozenset(kind for kind in descendants([name], subclasses) if not is_blank(kind))
        for name in {name for pair in pairs for name in pair}
    }
    for one, other in pairs:
        axiom = f"{short(one)} owl:disjointWith {short(other)}"
        if is_blank(one) or is_blank(other):
            yield Skipped(axiom, _UNNAMED)
            continue
        # A class under both is the ontology's own contradiction, and no fault of its instances.
        if both := members[one] & members[other]:
            names = ", ".join(sorted(map(short, both))[:_LISTED])
            yield Skipped(f"{axiom}, for {names}", "the ontology puts that class under both")
        if one not in both and other not in both:
            yield DisjointClasses(TYPE, (one, other), (members[one] - both, members[other] - both))


def _unchecked(graph: Index) -> Iterator[Skipped]:
    for predicate, why in _SKIPPED_PREDICATES.items():
        axioms = []
        for node, value in graph.pairs(predicate):
            subject = min(graph.texts(node, OWL + "onProperty"), default=node)
            shown = value.text if predicate == OWL + "imports" else short(value.text)
            axioms.append(f"{short(subject)} {short(predicate)} {shown}")
        yield from _grouped(short(predicate), axioms, why)
    for kind in _SKIPPED_TYPES:
        axioms = [f"{short(node)} a owl:{kind}" for node in graph.instances(OWL + kind)]
        yield from _grouped(f"owl:{kind}", axioms, _UNCHECKED)


def _grouped(kind: str, axioms: list[str], why: str) -> list[Skipped]:
    if len(axioms) > _LISTED:
        return [Skipped(f"{kind} ({len(axioms):,} axioms)", why)]
    return [Skipped(axiom, why) for axiom in axioms]

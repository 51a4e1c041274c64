"""SHACL shapes as rules. Every constraint becomes a rule or is listed as skipped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from kgguard.claims import NODE
from kgguard.dates import iso_readings
from kgguard.formats.rdf.index import SH, Index, Value, is_blank, short
from kgguard.names import OWL, RDF, RDFS, TYPE, XSD
from kgguard.rules import Before, DisjointProperties, Limit, Range, Rule, Skipped, Targets
from kgguard.time import bound

_TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf")
_CHOICES = ("or", "xone", "not", "qualifiedValueShape")
_NESTING = ("property", "node", "and", *_CHOICES)
_LISTS = ("and", "or", "xone")
_PAIRS = ("lessThan", "lessThanOrEquals", "disjoint")
_ENDS = ("minInclusive", "maxInclusive")
_NOT_CONSTRAINTS = {
    *_TARGETS,
    *_NESTING,
    *("path", "deactivated", "severity", "message", "name", "description", "order", "group"),
    *("defaultValue", "prefixes", "flags", "ignoredProperties", "qualifiedValueShapesDisjoint"),
}
_DASH = "http://datashapes.org/dash#"

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?", re.ASCII)
_NUMBER_TYPE = re.compile(r"(?i).*#(?:decimal|double|float|.*(?:integer|long|int|short|byte))")
_DATE_TYPES = {XSD + name for name in ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")}
_QUOTED_LENGTH = 40


@dataclass(frozen=True)
class _Use:
    """A shape, as one of the top shapes comes to apply it."""

    shape: str
    owner: str  # the top shape, in words
    targets: Targets
    obstacle: str | None = None  # why nothing here is imported
    path: str = ""  # in words: its own, or that of the nearest shape above it with one


def shacl_rules(graph: Index) -> Iterator[Rule | Skipped]:
    """A rule or a reason for each constraint of each shape, perhaps with repeats."""
    for use in _uses(graph):
        yield from _constraints(graph, use)
    for component in graph.instances(SH + "ConstraintComponent"):
        yield Skipped(f"constraint component {short(component)}", "kgguard runs no SPARQL rules")


def named_shapes(graph: Index) -> Iterator[tuple[Rule, str]]:
    """Each rule that comes from a shape with an IRI, and that IRI."""
    for use in _uses(graph):
        if not is_blank(use.shape):
            rules = (each for each in _constraints(graph, use) if isinstance(each, Rule))
            yield from ((rule, use.shape) for rule in rules)


def _uses(graph: Index) -> Iterator[_Use]:
    shapes = {*graph.instances(SH + "NodeShape", SH + "PropertyShape", SH + "ShapeClass")}
    shapes |= {
        node for name in (*_TARGETS, *_NESTING, "path") for node, _ in graph.pairs(SH + name)
    }
    shapes -= {parameter.text for _, parameter in graph.pairs(SH + "parameter")}
    nested = {child for shape in shapes for _, child in _children(graph, shape)}
    reached: set[str] = set()
    # Shapes with targets first, then the other top shapes, and last any that only cycles reach.
    tops = [(shape, _targets(graph, shape)) for shape in sorted(shapes)]
    for shape, targets in sorted(tops, key=lambda top: (top[1] == Targets(), top[0] in nested)):
        if targets == Targets() and shape in reached:
            continue
        names = map(short, sorted(targets.classes)) if is_blank(shape) else [short(shape)]
        obstacle = None if targets != Targets() else "its shape has no target that kgguard reads"
        for use in _walk(graph, _Use(shape, ", ".join(names) or "a shape", targets, obstacle)):
            reached.add(use.shape)
            yield use


def _targets(graph: Index, shape: str) -> Targets:
    classes, nodes, subjects_of, objects_of = (
        frozenset(graph.texts(shape, SH + name)) for name in _TARGETS
    )
    if {RDFS + "Class", OWL + "Class", SH + "ShapeClass"} & {*graph.texts(shape, TYPE)}:
        classes |= {shape}
    return Targets(classes, nodes, subjects_of, objects_of)


def _children(graph: Index, shape: str) -> Iterator[tuple[str, str]]:
    for link in _NESTING:
        for value in graph.values(shape, SH + link):
            yield from (
                (link, v.text) for v in (graph.members(value) if link in _LISTS else [value])
            )


def _walk(graph: Index, top: _Use) -> Iterator[_Use]:
    waiting, seen = [top], set()
    while waiting:
        use = waiting.pop()
        if {"true", "1"} & {*graph.texts(use.shape, SH + "deactivated")}:
            use = replace(use, obstacle="its shape is deactivated")
        use = replace(use, path=_shown_path(graph, use.shape) or use.path)
        if use in seen:
            continue
        seen.add(use)
        yield replace(use, obstacle=use.obstacle or _mild(graph, use.shape))
        for link, child in _children(graph, use.shape):
            obstacle = use.obstacle or _obstacle(graph, use.shape, link)
            waiting.append(replace(use, shape=child, obstacle=obstacle))


def _obstacle(graph: Index, shape: str, link: str) -> str | None:
    """Why the constraints that a shape links to do not simply hold for its own targets."""
    if link in _CHOICES:
        return f"it is under sh:{link}, so it need not hold"
    if graph.values(shape, SH + "path"):
        return "it applies to the values of another property"
    # A property shape reports with its own severity; any other with its parent's.
    return None if link == "property" else _mild(graph, shape)


def _mild(graph: Index, shape: str) -> str | None:
    mild = {SH + "Warning", SH + "Info"} & {*graph.texts(shape, SH + "severity")}
    return f"its severity is only {short(min(mild))}" if mild else None


def _constraints(graph: Index, use: _Use) -> Iterator[Rule | Skipped]:
    predicate, inverse = _path(graph, use.shape)
    ends: list[Range] = []
    for parameter in graph.predicates(use.shape):
        name = parameter.removeprefix(SH)
        if name in _NOT_CONSTRAINTS or not parameter.startswith((SH, _DASH)):
            continue
        for value in graph.values(use.shape, parameter):
            rule = use.obstacle or _rule(graph, name, value, predicate, inverse)
            if isinstance(rule, str):
                words = [f"{use.owner}:", use.path, short(parameter), _shown(graph, value)]
                words += _qualifiers(graph, use.shape) if name.startswith("qualified") else []
                yield Skipped(" ".join(filter(None, words)), rule)
            elif isinstance(rule, Range):
                ends.append(replace(rule, targets=use.targets))
            else:
                yield replace(rule, targets=use.targets)
    yield from _merged(ends)


def _path(graph: Index, shape: str) -> tuple[str | None, bool]:
    """The one predicate that a shape's path is, if any, and whether it is followed backwards."""
    paths = graph.values(shape, SH + "path")
    if len(paths) > 1:
        raise graph.error(paths[1], "a shape has only one sh:path")
    inverses = [iri for path in paths for iri in graph.values(path.text, SH + "inversePath")]
    steps = inverses or paths
    return (steps[0].text if len(steps) == 1 and steps[0].is_iri else None), bool(inverses)


def _rule(
    graph: Index, name: str, value: Value, predicate: str | None, inverse: bool
) -> Rule | str:
    """The rule for one constraint, or why there is none."""
    if name not in ("maxCount", *_PAIRS, *_ENDS):
        return "kgguard does not check this kind of constraint"
    if predicate is None:
        return "it is not on a path of one predicate"
    if name == "maxCount":
        if not re.fullmatch(r"\+?[0-9]{1,18}", value.text):
            raise graph.error(value, f"sh:maxCount must be a whole number, not {value.text!r}")
        return Limit(predicate, "subjects" if inverse else "values", int(value.text))
    if inverse:
        return "only sh:maxCount is checked on an inverse path"
    if name in _ENDS:
        if (end := _end(value)) is None:
            return "its bound is neither a number nor a date"
        return Range(predicate, least=end) if name == "minInclusive" else Range(predicate, most=end)
    if not value.is_iri:
        raise graph.error(value, f"sh:{name} must be the IRI of a property")
    if name == "disjoint":
        return DisjointProperties(predicate, value.text)
    return Before(predicate, value.text, strict=name == "lessThan")


def _end(value: Value) -> Decimal | str | None:
    if value.datatype in _DATE_TYPES:
        return next(filter(bound, iso_readings(value.text)), None)
    is_number = _NUMBER_TYPE.fullmatch(value.datatype or "") and _NUMBER.fullmatch(value.text)
    return Decimal(value.text) if is_number else None


def _merged(ends: list[Range]) -> list[Range]:
    """A lower and an upper end of the same kind are one rule."""
    if len(ends) == 2:
        low, high = sorted(ends, key=lambda end: end.least is None)
        if low.least is not None and type(low.least) is type(high.most):
            return [replace(low, most=high.most)]
    return ends


def _shown_path(graph: Index, shape: str) -> str:
    predicate, inverse = _path(graph, shape)
    if predicate and inverse:
        return f"^{short(predicate)}"
    return "".join(map(short, graph.texts(shape, SH + "path")))


def _qualifiers(graph: Index, shape: str) -> Iterator[str]:
    """Which values a qualified count is of. One path often has several such counts."""
    for node in graph.texts(shape, SH + "qualifiedValueShape"):
        parts = (
            f"{short(parameter)} {_shown(graph, value)}"
            for parameter in graph.predicates(node)
            for value in graph.values(node, parameter)
        )
        yield f"of [{'; '.join(parts)}]" if is_blank(node) else f"of {short(node)}"


def _shown(graph: Index, value: Value) -> str:
    if value.datatype == NODE:
        return "(...)" if graph.values(value.text, RDF + "first") else short(value.text)
    text = value.text if len(value.text) <= _QUOTED_LENGTH else value.text[:_QUOTED_LENGTH] + "..."
    return text if value.datatype else repr(text)

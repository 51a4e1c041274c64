"""Conflicts as a SHACL validation report, in Turtle."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyoxigraph as ox

from kgguard.claims import NODE
from kgguard.conflicts import Conflict
from kgguard.detect.order import out_of_range
from kgguard.facts import Fact
from kgguard.formats.input import Kind
from kgguard.formats.rdf.index import SH, Index
from kgguard.formats.rdf.parse import parse_file
from kgguard.formats.rdf.quads import DIRECTED_LANGUAGE
from kgguard.formats.rdf.reifiers import KGGUARD
from kgguard.formats.rdf.shacl import named_shapes
from kgguard.names import RDFS, iri_of, local_name
from kgguard.rules import Before, DisjointProperties, Limit, Range, Rule, WellFormed

_PREFIXES = {"sh": SH, "rdfs": RDFS, "kgguard": KGGUARD}
_MOST_NAMED = 10  # facts in one message
_BLANK = re.compile(r"_:\w[\w-]*", re.ASCII)
# What would end a string, and what a terminal would obey.
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]')
_SHORT_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def source_shapes(paths: Iterable[Path]) -> dict[Rule, str]:
    """The IRI of the shape that states each rule of these files, or of the first of several."""
    shapes: dict[Rule, str] = {}
    for path in paths:
        for rule, shape in named_shapes(Index(parse_file(path, scope="rules_"))):
            shapes.setdefault(rule, shape)
    return shapes


@dataclass(frozen=True)
class Report:
    """One result for each conflict, as all the facts of a conflict have one focus node."""

    conflicts: Sequence[Conflict] = field(repr=False)
    shapes: Mapping[Rule, str]
    kinds: Collection[Kind]  # of the inputs

    def turtle(self, comments: Iterable[str]) -> str:
        rules = dict.fromkeys(conflict.rule for conflict in self.conflicts)
        unnamed = [rule for rule in rules if rule not in self.shapes]
        shapes = {rule: f"_:rule{number}" for number, rule in enumerate(unnamed, 1)}
        shapes |= {rule: _iri(shape) for rule, shape in self.shapes.items()}
        results = (" ;\n        ".join(self._result(c, shapes[c.rule])) for c in self.conflicts)
        report = [
            "[] a sh:ValidationReport",
            f"sh:conforms {'false' if self.conflicts else 'true'}",
            *(f"rdfs:comment {_string(comment)}" for comment in comments),
            *(f"sh:result [\n        {result}\n    ]" for result in results),
        ]
        lines = [
            *(f"@prefix {prefix}: <{iri}> ." for prefix, iri in _PREFIXES.items()),
            "",
            " ;\n    ".join(report) + " .",
            *(f"{shapes[rule]} rdfs:label {_string(rule.text)} ." for rule in unnamed),
        ]
        return "\n".join(lines) + "\n"

    def _result(self, conflict: Conflict, shape: str) -> Iterator[str]:
        rule, facts = conflict.rule, conflict.facts
        fact = next((each for each in facts if each.predicate == rule.predicate), facts[0])
        path = self._node(fact.predicate)
        yield "a sh:ValidationResult"
        if getattr(rule, "side", None) == "subjects":
            yield f"sh:focusNode {self._object(fact, is_focus=True)}"
            yield f"sh:resultPath [ sh:inversePath {path} ]"
        else:
            yield f"sh:focusNode {self._node(fact.subject)}"
            yield f"sh:resultPath {path}"
        if isinstance(rule, Before | Range | DisjointProperties | WellFormed):
            yield f"sh:value {self._object(fact, is_focus=False)}"
        yield f"sh:resultSeverity {'sh:Warning' if rule.suggested else 'sh:Violation'}"
        yield f"sh:resultMessage {_string(_message(conflict))}"
        yield f"sh:sourceConstraintComponent {_component(rule, fact)}ConstraintComponent"
        yield f"sh:sourceShape {shape}"

    def _node(self, name: str) -> str:
        if "table" not in self.kinds and _BLANK.fullmatch(name):
            # A label of the data's own must not meet those of the rules.
            return name.replace("_:", "_:_") if name.startswith(("_:rule", "_:_")) else name
        return _iri(name) if set(self.kinds) == {"rdf"} else f"<{iri_of(name)}>"

    def _object(self, fact: Fact, *, is_focus: bool) -> str:
        claim, value = next((m for m in fact.mentions if m[1] is fact.value), fact.mentions[0])
        # One cell may list several values.
        text = claim.object if claim.object.strip() == value.written.strip() else value.written
        if claim.language and DIRECTED_LANGUAGE.fullmatch(claim.language):
            return f"{_string(text)}@{claim.language}"
        if claim.datatype not in (None, NODE):
            return f"{_string(text)}^^{_iri(claim.datatype)}"
        is_name = "table" in self.kinds and (is_focus or value.kind == "entity")
        return self._node(text) if claim.datatype == NODE or is_name else _string(text)


def _component(rule: Rule, fact: Fact) -> str:
    match rule:
        case Limit():
            return "sh:MaxCount"
        case Before():
            return "sh:LessThan" if rule.strict else "sh:LessThanOrEquals"
        case Range():
            is_low = out_of_range(replace(rule, most=None), fact.value)
            return "sh:MinInclusive" if is_low else "sh:MaxInclusive"
        case DisjointProperties():
            return "sh:Disjoint"
    return f"kgguard:{type(rule).__name__}"


def _message(conflict: Conflict) -> str:
    facts = [_in_words(fact) for fact in conflict.facts[:_MOST_NAMED]]
    if more := len(conflict.facts) - len(facts):
        facts.append(f"and {more:,} more")
    return f"{conflict.rule.text}. Broken by: {'; '.join(facts)}"


def _in_words(fact: Fact) -> str:
    names = map(local_name, (fact.subject, fact.predicate, fact.value.written))
    bounds = zip(("from", "until"), fact.stated, strict=True)
    return " ".join([*names, *(f"{word} {bound}" for word, bound in bounds if bound)])


def _iri(name: str) -> str:
    """An IRI of any scheme stays as it is. A relative or broken one is named as a table's is."""
    try:
        return str(ox.NamedNode(name))
    except ValueError:
        return f"<{iri_of(name)}>"


def _string(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}")

    return f'"{_ESCAPED.sub(escape, text)}"'

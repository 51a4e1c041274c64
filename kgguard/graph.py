"""A graph read whole: its claims, the rules that apply to them, and their background."""

import json
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from kgguard.answers import Answer, renamed
from kgguard.background import read_background
from kgguard.claims import Claim
from kgguard.config import Config
from kgguard.errors import InputError
from kgguard.formats.files import Readable, read_input
from kgguard.formats.input import Input
from kgguard.opinions import Opinion
from kgguard.rulebook import match_rules
from kgguard.suggest import Suggestion, suggest_rules
from kgguard.values.reader import Readers


@dataclass(frozen=True)
class Graph:
    inputs: list[Input]
    claims: pl.DataFrame  # `claims.SCHEMA`, with `id` (the row's place), `input` and `entity`
    readers: Readers
    suggestions: list[Suggestion]
    predicates: list[str]  # with those of a store's claims that were not read

    @property
    def prefixes(self) -> dict[str, str]:
        """Those that a question or an answer may use: the files' own, and the config's."""
        declared = (json.loads(each.layout.get("prefixes", "{}")) for each in self.inputs)
        return dict(ChainMap(dict(self.readers.rulebook.config.prefixes), *declared))

    @property
    def answers(self) -> list[Answer]:
        recorded = (answer for each in self.inputs for answer in each.answers)
        return renamed(recorded, self.readers.background.same)

    @property
    def opinions(self) -> list[Opinion]:
        return [opinion for each in self.inputs for opinion in each.opinions]


def read_graph(readables: Sequence["Readable | Input"], config: Config) -> Graph:
    """Read the inputs as one graph. With no rules at all, some are suggested."""
    if not readables:
        raise InputError("give at least one input")
    inputs = [read_input(each, config, number) for number, each in enumerate(readables, 1)]
    claims = pl.concat(
        each.claims.with_columns(input=pl.lit(number, pl.UInt32))
        for number, each in enumerate(inputs)
    ).with_row_index("id")
    suggestions = [] if config.rules or config.skipped else suggest_rules(claims, config)
    suggestions = [each for each in suggestions if not config.reading(each.rule.predicate)]
    rules = config.rules + tuple(each.rule for each in suggestions)
    config = replace(config, rules=rules, aliases=_with_spellings(config.aliases, inputs))
    predicates = list({*claims["predicate"].unique(), *(p for i in inputs for p in i.predicates)})
    rulebook = match_rules(config, predicates)
    background = read_background(claims, rulebook)
    entity = pl.col("subject")
    if background.same:
        naming = pl.col("predicate").is_in(list(rulebook.same_as))
        entity = pl.when(naming).then(entity).otherwise(entity.replace(background.same))
    readers = Readers(rulebook, background)
    return Graph(inputs, claims.with_columns(entity=entity), readers, suggestions, predicates)


def _with_spellings(aliases: Mapping[str, str], inputs: list[Input]) -> Mapping[str, str]:
    """Add an alias for each subject that tables spell in several Unicode forms.

    An alias, unlike a changed cell, also renames the objects that point to the subject. RDF is left
    alone, as it compares IRIs code point by code point.
    """
    columns = [each.claims["subject"] for each in inputs if each.kind == "table"]
    if not columns:
        return aliases
    subjects = pl.concat(columns)
    names = subjects.filter(subjects.str.len_bytes() != subjects.str.len_chars()).unique()
    forms = pl.DataFrame({"name": names, "composed": names.str.normalize("NFC")})
    others = forms.filter(pl.col("composed").is_duplicated(), pl.col("name") != pl.col("composed"))
    more = dict(aliases)
    for name, composed in others.sort("name").iter_rows():
        if name in more:
            more.setdefault(composed, name)
        else:
            more[name] = composed
    return more


def as_claims(claims: pl.DataFrame) -> list[Claim]:
    """Rows of `Graph.claims` as tuples."""
    columns = ("entity" if name == "subject" else name for name in Claim._fields)
    return list(map(Claim._make, zip(*(claims[name].to_list() for name in columns), strict=True)))

"""A model that `learn` made, as a file, and `score`, which applies one to any claims."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

import msgspec
import numpy as np
import polars as pl

from kgguard.audits.lone import lone_signals
from kgguard.background import Background
from kgguard.config import Config
from kgguard.configuring import FilePath
from kgguard.detect.columns import with_values
from kgguard.errors import InputError
from kgguard.evidence.arrays import expit
from kgguard.evidence.model import Model
from kgguard.formats import tables
from kgguard.formats.files import Readable, kind_of, read_input, staged
from kgguard.formats.input import Input
from kgguard.formats.paths import paths_among
from kgguard.ledger.pins import decode_config, encode_config
from kgguard.rulebook import match_rules
from kgguard.values.reader import Readers

FORMAT = 1
"""The version of the file's layout."""

_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, RuntimeError),  # the last for a ZIP's flags and methods
    *(msgspec.MsgspecError, KeyError, TypeError, ValueError),
)


class LearnedSummary(TypedDict):
    format: int
    model: str  # its version
    claims: int
    signals: list[str]  # of the context; those that the graph gave nothing for are left out
    checked: list[str]  # the predicates on which labels have checked them
    notes: list[str]


@dataclass(frozen=True)
class Learned:
    """`kgguard.learn` makes one, and `Learned.open` reads a saved one."""

    summary: LearnedSummary
    config: Config  # its `aliases` have the graph's other names too
    model: Model

    def save(self, path: FilePath) -> None:
        """Write a ZIP file of JSON and arrays, with no pickles. It holds the graph's edges."""
        path = Path(path)
        with staged(path.parent) as scratch, zipfile.ZipFile(scratch / path.name, "w") as file:
            file.writestr("summary.json", msgspec.json.encode(self.summary))
            file.writestr("config.json", encode_config(self.config))
            file.writestr("model.npz", self.model.to_bytes())

    @classmethod
    def open(cls, path: FilePath) -> "Learned":
        try:
            with zipfile.ZipFile(path) as file:
                summary = msgspec.json.decode(file.read("summary.json"))
                if summary["format"] > FORMAT:
                    raise InputError(f"{path} was written by a newer kgguard; upgrade to open it")
                config = decode_config(file.read("config.json"))
                return cls(summary, config, Model.from_bytes(file.read("model.npz")))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except _DAMAGE as error:
            raise InputError(
                f"{path} is no model, or is damaged; make one with kgguard learn"
            ) from error


def require_own_file(out: FilePath | None, inputs: Iterable[object]) -> None:
    """Refuse to write over a folder, or over any of the inputs that are files."""
    if out is not None and (Path(out).is_dir() or Path(out).resolve() in paths_among(inputs)):
        raise InputError(f"{out} is a folder or an input; write to a file of its own")


def as_learned(model: "Learned | FilePath") -> Learned:
    return model if isinstance(model, Learned) else Learned.open(model)


def score(
    claims: Readable,
    *,
    model: "Learned | FilePath",
    out: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
) -> pl.DataFrame:
    """The input's rows, with the `confidence` that each is true, taken by itself.

    A confidence that the input states counts too, and is kept as `stated_confidence`. A placeholder
    has none. RDF gives a table of its claims. With `out`, the table is also written there.
    """
    if out is not None and kind_of(Path(out)) != "table":
        raise InputError(f"{out}: scores come in a table, such as a .csv file")
    require_own_file(out, [claims, model])
    learned = as_learned(model)
    config = replace(learned.config, columns=columns or learned.config.columns)
    try:
        read = read_input(claims, config, 1)
    except InputError:
        if columns or not config.columns:
            raise
        read = read_input(claims, replace(config, columns={}), 1)  # not headed as the graph was
    scored = _rows(read).with_columns(confidence=_confidence(read.claims, config, learned.model))
    if out is not None:
        with staged(Path(out).parent) as scratch:
            tables.write_like(scored, scratch / Path(out).name, read.layout, headed=True)
    return scored


def _rows(read: Input) -> pl.DataFrame:
    rows = read.original
    if read.kind != "table":
        claims = read.claims.drop("row", "spelled", "cleaned")
        rows = claims.select(each for each in claims if each.count() or claims.is_empty())
    stated = [name for name in rows.columns if name.strip().casefold() == "confidence"]
    if stated and "stated_confidence" in rows.columns:
        raise InputError(f"{read.name} has been scored already; score the claims that it came from")
    return rows.rename(dict.fromkeys(stated[:1], "stated_confidence"))


def _confidence(claims: pl.DataFrame, config: Config, model: Model) -> pl.Series:
    rulebook = match_rules(config, claims["predicate"].unique())
    readers = Readers(rulebook, Background(config.aliases))
    claims = with_values(claims.with_row_index("id"), readers, rulebook.readings)
    total = np.sum(lone_signals(claims, model.sources, config.trust), axis=0)
    if context := model.context:
        facts = _members(claims, readers).with_columns(
            pl.col("subject").replace(config.aliases), pl.col("value").fill_null("")
        )
        said = sum(context.signals(context.questions(facts)).values(), np.zeros(facts.height))
        least = np.full(claims.height, np.inf)  # a list is as plausible as its weakest member
        np.minimum.at(least, facts["id"].to_numpy(), said)
        total += least
    return pl.Series(expit(total)).set(claims["value"].is_null(), None)


def _members(claims: pl.DataFrame, readers: Readers) -> pl.DataFrame:
    """With a row for each value of a list."""
    lists = claims.filter("odd")
    values = [
        [value.text for value in readers[predicate].read(*said)]
        for predicate, *said in lists.select("predicate", "object", "spelled", "datatype").rows()
    ]
    members = lists.with_columns(value=pl.Series(values, dtype=pl.List(pl.String)))
    return pl.concat([claims.filter(~pl.col("odd")), members.explode("value")])

"""Edits to claims, made to the triples that state them."""

import json
import re

import polars as pl

from kgguard.formats.input import Cleaning
from kgguard.formats.rdf import reifiers
from kgguard.formats.rdf.quads import QUAD, TRIPLE_TERM, triple_text
from kgguard.names import XSD

_KEY = ["subject", "graph"]
_COLUMNS = ["row", *QUAD]

# XSD has no type for a time to the hour or minute. Plain text keeps that precision.
_TIME_TYPES = {
    "gYear": r"-?\d{4,}",
    "gYearMonth": r"-?\d{4,}-\d\d",
    "date": r"-?\d{4,}-\d\d-\d\d",
    "dateTime": r"-?\d{4,}-\d\d-\d\dT\d\d:\d\d:\d\d.*",
    "gMonth": r"--\d\d",
    "gMonthDay": r"--\d\d-\d\d",
}


def edited_quads(cleaning: Cleaning) -> pl.DataFrame:
    """The `QUAD` columns of an input after its edits, in the order written.

    What an earlier export added, its mark and its inferred ends, is gone. The graphs that only
    kgguard writes come last, as they are.
    """
    quads, own = cleaning.original, reifiers.in_own_graph()
    return pl.concat([_edited(quads.filter(~own), cleaning), quads.filter(own).select(QUAD)])


def _edited(quads: pl.DataFrame, cleaning: Cleaning) -> pl.DataFrame:
    properties: dict[str, list[str]] = json.loads(cleaning.layout["properties"])
    edits = cleaning.edits
    stale = reifiers.own_writes(quads, properties["valid_to"])
    quads = _without(quads, stale).filter(~reifiers.is_mark())
    stated = reifiers.statements(quads)
    reified = edits.join(stated, on="row", how="semi")
    quads = _edit_plain(quads, _without(edits, reified["row"]))
    if reified.is_empty():
        return quads.select(QUAD)

    kept = _without(stated, reified.filter("drop")["row"])
    quads = _drop(quads, stated, kept)
    quads, kept = _respell(quads, kept, reified)
    redated = reified.filter(pl.any_horizontal(pl.col("valid_from", "valid_to").is_not_null()))
    quads, kept = _unshare(quads, kept, redated["row"])
    for column in ("valid_from", "valid_to"):
        bounds = kept.select("row", subject="reifier", graph="graph").join(
            reified.select("row", "closed", object=column).drop_nulls("object"), on="row"
        )
        quads = _set_bound(quads, bounds, properties[column], cleaning.layout[column])
        if column == "valid_to":
            flags = _bound_quads(bounds.filter("closed"), reifiers.INFERRED_END)
            quads = pl.concat([quads, flags])
    unstated = stated.join(kept, on=QUAD, how="anti", nulls_equal=True)
    quads = quads.join(unstated, on=QUAD, how="anti", nulls_equal=True, maintain_order="left")
    return quads.sort("row", maintain_order=True).select(QUAD)


def _without(frame: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return frame.filter(~pl.col("row").is_in(rows.implode()))


def _described_by(quads: pl.DataFrame, stated: pl.DataFrame) -> pl.DataFrame:
    return quads.join(reifiers.about(stated), on=_KEY, how="semi", nulls_equal=True)


def _new_objects(frame: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    new = edits.drop_nulls("object")
    if new.is_empty():
        return frame
    objects = pl.col("row").replace_strict(new["row"], new["object"], default=pl.col("object"))
    return frame.with_columns(object=objects)


def _edit_plain(quads: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    """A triple with no reifier has no place for an end, so it goes once superseded."""
    gone = edits.filter(pl.col("drop") | (pl.col("status") == "superseded"))
    return _new_objects(_without(quads, gone["row"]), edits)


def _drop(quads: pl.DataFrame, stated: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    """Without the dropped statements, and the reifiers that this leaves with nothing to state."""
    dropped = _without(stated, kept["row"])
    links = quads.join(dropped, on="row", how="semi")
    rows = [quads.join(links, on=QUAD, how="semi", nulls_equal=True)["row"]]  # with any repeats
    idle = dropped.join(kept, on=["reifier", "graph"], how="anti", nulls_equal=True)
    while idle.height:
        rows.append(_described_by(quads, idle)["row"])
        kept = _without(kept, rows[-1])
        idle = _described_by(kept, idle)  # the annotations of those annotations
    return _without(quads, pl.concat(rows))


def _unshare(
    quads: pl.DataFrame, stated: pl.DataFrame, rows: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each of these statements a copy of its reifier, if other statements have it too."""
    is_shared = (pl.len().over("reifier", "graph") > 1) & pl.col("row").is_in(rows.implode())
    links = quads.filter(predicate=reifiers.REIFIES)
    moved = stated.filter(is_shared).join(links, on="row", how="semi")
    if moved.is_empty():
        return quads, stated
    # The hash keeps the labels of several inputs apart.
    label = pl.format("_:r{}-{}", "row", pl.col("reifier").hash())
    moved = moved.with_columns(copy=label)
    details = _described_by(quads, moved).filter(pl.col("predicate") != reifiers.REIFIES)
    keys = moved.select("row", "copy", subject="reifier", graph="graph")
    links = links.join(keys.select("row", "copy"), on="row")
    copies = pl.concat(
        [links, keys.join(details.drop("row"), on=_KEY, nulls_equal=True)], how="diagonal"
    )
    quads = quads.join(links, on=QUAD, how="anti", nulls_equal=True, maintain_order="left")
    unshared = moved.with_columns(reifier="copy").drop("copy")
    stated = pl.concat([_without(stated, moved["row"]), unshared])
    # A reifier that all its statements have left.
    idle = moved.join(stated, on=["reifier", "graph"], how="anti", nulls_equal=True)
    quads = _without(quads, _described_by(quads, idle)["row"])
    return pl.concat([quads, copies.with_columns(subject="copy").select(_COLUMNS)]), stated


def _set_bound(
    quads: pl.DataFrame, bounds: pl.DataFrame, known: list[str], usual: str
) -> pl.DataFrame:
    """Replace a bound of these reifiers, each with the property that it had, or the usual one."""
    old = quads.filter(pl.col("predicate").is_in(known))
    old = old.join(bounds, on=_KEY, how="semi", nulls_equal=True)
    had = old.group_by(_KEY).agg(had=pl.col("predicate").min())
    bounds = bounds.join(had, on=_KEY, how="left", nulls_equal=True)
    new = _bound_quads(bounds, usual).with_columns(predicate=bounds["had"].fill_null(usual))
    return pl.concat([quads.join(old, on=QUAD, how="anti", nulls_equal=True), new])


def _bound_quads(bounds: pl.DataFrame, predicate: str) -> pl.DataFrame:
    datatypes = pl.Series([time_type(text) for text in bounds["object"]], dtype=pl.String)
    return bounds.with_columns(
        predicate=pl.lit(predicate), datatype=datatypes, language=pl.lit(None, pl.String)
    ).select(_COLUMNS)


def time_type(text: str) -> str | None:
    """The XSD datatype of a time in ISO 8601, if there is one."""
    return next(
        (XSD + name for name, form in _TIME_TYPES.items() if re.fullmatch(form, text)), None
    )


def _respell(
    quads: pl.DataFrame, stated: pl.DataFrame, edits: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Change the objects of these statements, and assert each new triple if the old one was."""
    before = stated.join(edits.drop_nulls("object"), on="row", how="semi")
    if before.is_empty():
        return quads, stated
    after = _new_objects(before, edits)
    asserted = before.join(quads, on=QUAD, how="semi", nulls_equal=True)
    triples = after.join(asserted, on="row", how="semi").unique(QUAD, keep="first")
    triples = triples.join(quads, on=QUAD, how="anti", nulls_equal=True)
    links = quads.join(before, on="row", how="semi")
    terms = after.select("row", value="object", term="<<( " + triple_text() + " )>>")
    is_term = (pl.col("predicate") == reifiers.REIFIES) & (pl.col("datatype") == TRIPLE_TERM)
    new_links = links.join(terms, on="row").with_columns(
        object=pl.when(is_term).then("term").otherwise("value")
    )
    quads = quads.join(links, on=QUAD, how="anti", nulls_equal=True)
    quads = pl.concat([quads, triples.select(_COLUMNS), new_links.select(_COLUMNS)])
    return quads, _new_objects(stated, edits)

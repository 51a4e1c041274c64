"""`export`: the audited input with the decisions carried out, and the rest untouched."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kgguard import claims as claim_columns
from kgguard.audits.folder import is_audit_file
from kgguard.audits.summary import AuditSummary
from kgguard.errors import InputError
from kgguard.formats import rdf
from kgguard.formats import tables as table_files
from kgguard.formats.files import kind_of, staged
from kgguard.formats.input import EDITS, Cleaning
from kgguard.formats.paths import is_at

if TYPE_CHECKING:
    import rdflib

Tables = Mapping[str, pl.LazyFrame]

_SEPARATOR = "; "


def export(tables: Tables, summary: AuditSummary, out: Path, *, best: bool, wide: bool) -> None:
    """Write the cleaned graph. If anything fails, `out` stays as it was."""
    _require_free(out, summary)
    kind, kinds = kind_of(out), {each["kind"] for each in summary["inputs"]}
    if kind == "rdf" and not wide and kinds & {"store", "query"}:
        raise InputError(
            f"{out}: the audit of a store keeps its claims and no copy of its graph, so export to "
            "a table format such as .csv, or audit an RDF dump of the store"
        )
    if kind == "rdf" and (wide or kinds != {"rdf"}):
        what = "--wide gives a table" if wide else "only RDF has IRIs for names"
        raise InputError(f"{out}: {what}, so export to a table format such as .csv")
    kept = _kept(best)
    with staged(out.parent) as scratch:
        path = scratch / out.name
        if wide:
            table_files.write_frame(_wide(tables["facts"].filter(kept)), path)
        elif kinds != {kind}:
            table_files.write_frame(_as_claims(tables, _edits(tables, kept)), path)
        elif kind == "table":
            table_files.write_table(_cleanings(tables, summary, _edits(tables, kept)), path)
        else:
            cleanings = _cleanings(tables, summary, _edits(tables, kept))
            rdf.write_rdf(cleanings, path, mark=_would_mislead(tables, summary))


def to_rdflib(tables: Tables, summary: AuditSummary, *, best: bool) -> "rdflib.Graph":
    """The cleaned graph that `export` would write as RDF."""
    for each in summary["inputs"]:
        if each["kind"] != "rdf":
            raise InputError(
                f"{each['name']}: only RDF files and rdflib graphs can become an rdflib graph; "
                "export to a table format such as .csv"
            )
    cleanings = _cleanings(tables, summary, _edits(tables, _kept(best)))
    return rdf.cleaned_graph(cleanings, mark=_would_mislead(tables, summary))


def _kept(best: bool) -> pl.Expr:
    return pl.col("best") if best else pl.col("status") != "rejected"


def _require_free(out: Path, summary: AuditSummary) -> None:
    """Refuse to replace an audited input or a file of a saved audit."""
    if any(each["location"] and is_at(out, each["location"]) for each in summary["inputs"]):
        raise InputError(f"{out} is an input of this audit; export to another file")
    if is_audit_file(out):
        raise InputError(f"{out} is one of an audit's own files; export to another file")


def _edits(tables: Tables, kept: pl.Expr) -> pl.DataFrame:
    """`EDITS`, with `claim`, its place in the claims table, for `row`."""
    facts = tables["facts"].with_columns(kept=kept)
    status, is_kept = pl.col("status"), pl.col("kept")

    def moved(name: str, stated: str) -> pl.Expr:
        changed = (status == "superseded") & pl.col(name).ne_missing(pl.col(stated))
        # A claim that supports several facts takes the dates of none.
        return pl.when(is_kept.sum() == 1).then(pl.col(name).filter(is_kept & changed).first())

    members = (
        tables["support"]
        .join(facts, on="fact")
        .group_by("claim", "written")
        .agg(
            valid_from=moved("valid_from", "stated_from"),
            valid_to=moved("valid_to", "stated_to"),
            kept=is_kept.any(),
            disputed=(is_kept & (status == "disputed")).any(),
        )
    )
    claims = tables["claims"].select(whole="object", stated_to="valid_to").with_row_index("claim")
    in_order = (
        pl.col("written").sort_by("place", "written").filter(is_kept.sort_by("place", "written"))
    )
    edits = (
        members.join(claims, on="claim")
        .with_columns(place=pl.col("whole").str.find(pl.col("written"), literal=True))
        .group_by("claim")
        .agg(
            pl.when(pl.len() == 1).then(pl.col("valid_from", "valid_to").first()),
            drop=~is_kept.any(),
            object=pl.when(is_kept.any() & ~is_kept.all()).then(in_order.str.join(_SEPARATOR)),
            disputed=pl.col("disputed").any(),
            open=pl.col("stated_to").first().is_null(),
        )
        .with_columns(
            closed=pl.col("open") & pl.col("valid_to").is_not_null(),
            status=pl.when("disputed")
            .then(pl.lit("disputed"))
            .when(pl.any_horizontal(pl.col("valid_from", "valid_to").is_not_null()))
            .then(pl.lit("superseded")),
        )
    )
    changed = pl.col("drop") | pl.col("status").is_not_null() | pl.col("object").is_not_null()
    return edits.filter(changed).sort("claim").select("claim", *EDITS.names()[1:]).collect()


def _cleanings(tables: Tables, summary: AuditSummary, edits: pl.DataFrame) -> list[Cleaning]:
    rows = tables["claims"].select("row").collect().to_series()
    edits = edits.with_columns(row=rows.gather(edits["claim"]))
    cleanings, first = [], 0
    for number, each in enumerate(summary["inputs"], 1):
        own = edits.filter(pl.col("claim").is_between(first, first + each["claims"], closed="left"))
        original = tables[f"input-{number}"].collect()
        cleanings.append(Cleaning(original, each["layout"], own.select(EDITS.names())))
        first += each["claims"]
    return cleanings


def _would_mislead(tables: Tables, summary: AuditSummary) -> bool:
    """Whether trust learned from the cleaned graph could settle what this audit left open."""
    stated = tables["claims"].select(pl.col("stated_confidence").count()).collect().item()
    weighed = len(summary["sources"]) > 1 or stated > 0
    return weighed and "rejected" in summary["facts"] and "disputed" in summary["facts"]


def _as_claims(tables: Tables, edits: pl.DataFrame) -> pl.DataFrame:
    """The cleaned claims in the standard columns, for inputs that were not all tables."""
    claims = (
        tables["claims"].drop("confidence", "status").rename({"stated_confidence": "confidence"})
    )
    edited = ("object", "valid_from", "valid_to")
    frame = (
        claims.with_row_index("claim")
        .join(edits.lazy(), on="claim", how="left", suffix="_new", maintain_order="left")
        .filter(~pl.col("drop").fill_null(False))
        .with_columns(pl.coalesce(f"{name}_new", name).alias(name) for name in edited)
        .select(
            *claim_columns.REQUIRED,
            *claim_columns.OPTIONAL,
            "language",
            "datatype",
            kgguard_status="status",
            kgguard_inferred_end=pl.when("closed").then("valid_to"),
        )
        .collect()
    )
    return frame.select(c for c in frame if c.count() or c.name in claim_columns.REQUIRED)


def _wide(facts: pl.LazyFrame) -> pl.DataFrame:
    """A row for each subject. Superseded facts are left out, as a cell has no room for dates."""
    cells = (
        facts.filter(pl.col("status") != "superseded")
        .group_by("subject", "predicate", maintain_order=True)
        .agg(pl.col("object").str.strip_chars().unique(maintain_order=True).str.join(_SEPARATOR))
        .with_columns(pl.col("predicate").replace("subject", "subject (predicate)"))
        .collect()
    )
    return cells.pivot("predicate", index="subject", values="object", sort_columns=True)

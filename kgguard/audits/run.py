"""`audit`: the whole pipeline over a graph that is only read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kgguard.audits.decided import Brief, Decided, Workers, in_this_process
from kgguard.audits.deciding import ContextMaker, decide_graph, quick_context
from kgguard.audits.folder import FORMAT, require_free
from kgguard.audits.inputs import read_inputs
from kgguard.audits.labels import Labels, match_labels
from kgguard.audits.learned import Learned, as_learned
from kgguard.audits.plan import PINS, pins_table
from kgguard.audits.result import Audit
from kgguard.audits.sources import summarise_sources
from kgguard.audits.summary import AuditSummary, is_of_one_store, summarise
from kgguard.audits.tables import build_tables
from kgguard.collector import release_memory
from kgguard.configuring import Configurable, FilePath, RuleFiles
from kgguard.errors import ConfigError
from kgguard.formats.files import Readable
from kgguard.graph import Graph
from kgguard.outcomes import IGNORED
from kgguard.progress import Progress, silent

if TYPE_CHECKING:
    from kgguard.audits.judging import Consultation
    from kgguard.judge.hearing import Preview
    from kgguard.judge.judge import Judge

STAGES = 5


def audit(
    *inputs: Readable,
    config: Configurable = None,
    rules: RuleFiles = (),
    labels: "Readable | None" = None,
    model: "Learned | FilePath | None" = None,
    judge: "Judge | str | None" = None,
    workers: Workers = in_this_process,
    out: FilePath | None = None,
    progress: Progress = silent,
) -> Audit:
    """Find, score, resolve and explain the conflicts in a graph.

    An input is a path, a store's address, a Polars or pandas frame, a list of mappings or an rdflib
    graph. `config` is a TOML file or a mapping of the same shape, and `rules` are SHACL or OWL
    files. With neither, a store's pinned rules apply, or else rules are suggested and nothing is
    rejected. `labels` is a table of people's answers, which also correct the sources' trust.
    `model` is what `learn` made, to judge facts by their context with. `judge` is a language model
    to put the disputes to. `workers` decide a large graph's shards. With `out`, the audit is saved
    in that folder.
    """
    if judge is not None and workers is not in_this_process:
        raise ConfigError("an audit with a judge is not split; leave out the judge or the shards")
    if out is not None:
        require_free(Path(out), [*inputs, labels])
    consultation = None if judge is None else _consultation(judge, progress)
    progress("reading")
    result = _audit(*_read(inputs, config, rules, labels, model), progress, consultation, workers)
    if out is not None:
        result.save(out)
    return result


def preview(
    *inputs: Readable,
    judge: "Judge | str",
    config: Configurable = None,
    rules: RuleFiles = (),
    labels: "Readable | None" = None,
    model: "Learned | FilePath | None" = None,
) -> "Preview":
    """The prompts that `audit` may send to the judge, and their size. Nothing is sent."""
    consultation = _consultation(judge, silent)
    graph, matched, make_context = _read(inputs, config, rules, labels, model)
    decide_graph(graph, matched, make_context, silent, partial(consultation.rehearse, graph))
    return consultation.preview


def _consultation(judge: "Judge | str", progress: Progress) -> "Consultation":
    from kgguard.audits.judging import Consultation  # most audits have no use for its imports

    return Consultation(judge, progress)


def _read(
    inputs: Sequence[Readable],
    config: Configurable,
    rules: RuleFiles,
    labels: "Readable | None",
    model: "Learned | FilePath | None",
) -> tuple[Graph, Labels, ContextMaker]:
    given = None if model is None else as_learned(model).model
    graph = read_inputs(inputs, config, rules, as_shown=False)
    matched = Labels() if labels is None else match_labels(labels, graph)
    return graph, matched, quick_context if given is None else lambda *_: given.context


def _audit(
    graph: Graph,
    labels: Labels,
    make_context: ContextMaker,
    progress: Progress,
    consultation: "Consultation | None",
    workers: Workers,
) -> Audit:
    config = graph.readers.rulebook.config
    consult = partial(consultation.consult, graph) if consultation else None
    claims, suspect, first, shards, now = decide_graph(
        graph, labels, make_context, progress, consult
    )
    brief = Brief(graph.readers, graph.predicates, first.model, now, graph.opinions)
    decided = Decided.of(first, config)
    del first  # its objects are several times the size of its rows
    if shards:
        decided = Decided.joined([decided, *workers(brief, claims, shards)])
    progress("writing")
    found = summarise(graph, decided.conflicts)
    version, learned = brief.model.version, brief.model.sources
    tables = {PINS: pins_table(config, brief.model)} if is_of_one_store(found) else {}
    del brief  # the model has a copy of the graph's edges
    release_memory()
    sources = summarise_sources(claims, learned, decided.listed, config)
    names = [each.name for each in graph.inputs]
    tables |= build_tables(claims, suspect, decided, learned, names, config)
    summary = AuditSummary(
        **found,
        format=FORMAT,
        model=version,
        threshold=config.threshold,
        facts=dict(tables["facts"]["status"].value_counts().sort("status").iter_rows()),
        ignored=int((tables["claims"]["status"] == IGNORED).sum()),
        sources=sources,
        aliases=dict(
            claims.filter(pl.col("subject") != pl.col("entity"))["subject", "entity"].rows()
        ),
        prefixes=graph.prefixes,
        labels=len(labels.answers),
        judge=consultation.hearing.summary() if consultation else None,
    )
    summary["notes"] += labels.notes
    if shards:
        summary["notes"].append(
            f"trust was learned from {suspect.sum() - sum(map(len, shards)):,} of the "
            f"{suspect.sum():,} claims in question, drawn by their entities."
        )
    tables |= {f"input-{number}": each.original for number, each in enumerate(graph.inputs, 1)}
    return Audit(summary, {name: table.lazy() for name, table in tables.items()})

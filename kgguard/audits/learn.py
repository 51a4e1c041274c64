"""`learn`: a thorough model of a graph, for `score` and `audit`."""

import os
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import polars as pl

from kgguard.answers import Answer
from kgguard.audits.deciding import decide_graph
from kgguard.audits.inputs import read_inputs
from kgguard.audits.labels import Labels, match_labels
from kgguard.audits.learned import FORMAT, Learned, LearnedSummary, require_own_file
from kgguard.audits.lesson import make_lesson
from kgguard.configuring import Configurable, FilePath, RuleFiles, rule_files
from kgguard.detect.exact import Findings
from kgguard.errors import ConfigError
from kgguard.evidence.context.calibration import FEWEST_FACTS
from kgguard.evidence.context.context import CONTEXT_SIGNALS, Context
from kgguard.evidence.context.learning import Effort, learn_context
from kgguard.evidence.context.questions import NAMED
from kgguard.evidence.embeddings import transe
from kgguard.evidence.embeddings.protocol import Trainer, module_for
from kgguard.evidence.network import Network
from kgguard.formats.files import Readable
from kgguard.graph import Graph
from kgguard.progress import Progress, silent
from kgguard.rulebook import Rulebook
from kgguard.values.reader import Readers

STAGES = 4

_MOST_UPDATES = 200_000_000


def learn(
    *inputs: Readable,
    config: Configurable = None,
    rules: RuleFiles = (),
    labels: "Readable | None" = None,
    embedding: str = "transe",
    encoder: str | None = None,
    out: FilePath | None = None,
    progress: Progress = silent,
) -> Learned:
    """Learn about a graph's sources, and what is plausible in it. The inputs are those of `audit`.

    `labels` may be about any facts, whether the graph has them or not. `embedding` is `transe`,
    `kgedl`, or `pykeen:` and a model's name or folder. `encoder` names a Hugging Face text encoder,
    with which TransE places entities by their labels. With `out`, the model is saved in that file.
    """
    effort = thorough(embedding, encoder)
    require_own_file(out, [*inputs, labels, config, *rule_files(rules)])
    progress("reading")
    learned = learn_graph(
        read_inputs(inputs, config, rules, as_shown=False), labels, effort, progress
    )
    if out is not None:
        learned.save(out)
    return learned


def thorough(embedding: str, encoder: str | None = None) -> Effort:
    """The effort that `learn` makes."""
    return Effort(trainer_for(embedding, encoder), sample=20_000, corruptions=140_000)


def trainer_for(embedding: str, encoder: str | None = None) -> Trainer:
    """It fails at once for an unknown name, or if the extra that it needs is missing."""
    kind, _, name = embedding.partition(":")
    if embedding == "transe":
        return partial(_transe, encoder=encoder)
    if encoder:
        raise ConfigError("an encoder gives starting vectors only to the embedding transe")
    if embedding != "kgedl" and not (kind == "pykeen" and name):
        raise ConfigError(f"{embedding!r} is no embedding; use transe, kgedl or pykeen:MODEL")
    module = module_for(kind)
    trainer: Trainer = module.trainer(name) if name else module.train
    return trainer


def _transe(network: Network, encoder: str | None) -> transe.TransE:
    """A sparse graph needs about 60 updates an entity. A large one pays in dimensions."""
    needed = 60 * len(network.entities)
    return transe.train(
        network,
        updates=min(max(needed, transe.UPDATES), _MOST_UPDATES),
        dimensions=transe.DIMENSIONS if needed <= transe.UPDATES else 32,
        threads=os.cpu_count() or 1,
        encoder=encoder,
    )


def learn_graph(
    graph: Graph, labels: "Readable | None", effort: Effort, progress: Progress
) -> Learned:
    matched = Labels() if labels is None else match_labels(labels, graph, any_fact=True)
    others = _as_facts(matched.others, graph.readers)

    def make_context(
        claims: pl.DataFrame, findings: Findings, rulebook: Rulebook
    ) -> Context | None:
        return learn_context(make_lesson(claims, findings, rulebook, others, any_edge=True), effort)

    model = decide_graph(graph, matched, make_context, progress).resolution.model
    context, notes = model.context, [note for each in graph.inputs for note in each.notes]
    if context:
        # Blank nodes are scoped to their file, so no later input may name these.
        names = context.entities.str.replace("^_:", "_: ")
        model = replace(model, context=context.changed(entities=names))
    if not context:
        notes.append("the graph is too small, or shows too little pattern, to judge a fact by.")
    elif labels is not None and not context.labelled:
        notes.append(
            f"the labels are too few to calibrate with: that takes {FEWEST_FACTS}, "
            "with five true and five false on one predicate."
        )
    elif labels is not None and not context.checked:
        notes.append(
            "the labels bear out the context's doubts on no predicate, so it rejects none."
        )
    summary = LearnedSummary(
        format=FORMAT,
        model=model.version,
        claims=graph.claims.height,
        signals=[name for name in CONTEXT_SIGNALS if context and name in context.names],
        checked=sorted(context.checked) if context else [],
        notes=notes + matched.notes,
    )
    config = graph.readers.rulebook.config
    return Learned(summary, replace(config, aliases=dict(graph.readers.background.same)), model)


def _as_facts(answers: Collection[Answer], readers: Readers) -> pl.DataFrame:
    """Of two answers on a fact, the later one holds."""
    latest = {
        (each.subject, each.predicate, value.text, each.valid_from, each.valid_to): each.true
        for each in answers
        for value in readers[each.predicate].read(each.object, each.spelled, None)
    }
    rows = [(*fact, true) for fact, true in latest.items()]
    return pl.DataFrame(rows, NAMED | {"true": pl.Boolean}, orient="row").sort(NAMED.names())

"""Decides a whole graph, with a model that is learned from it on the way."""

import time
from collections.abc import Callable
from functools import partial

import polars as pl

from kgguard.audits.labels import Labels
from kgguard.audits.lesson import make_lesson
from kgguard.detect.columns import with_values
from kgguard.detect.exact import Findings
from kgguard.detect.screen import screen
from kgguard.evidence.context.context import Context
from kgguard.evidence.context.learning import Effort, learn_context
from kgguard.evidence.embeddings import transe
from kgguard.evidence.model import Model
from kgguard.evidence.signals import answer_signal
from kgguard.evidence.trust import learn_sources
from kgguard.evidence.votes import Poll
from kgguard.graph import Graph, as_claims
from kgguard.pipeline import Consultant, Resolution, resolve
from kgguard.progress import Progress
from kgguard.rulebook import Rulebook

ContextMaker = Callable[[pl.DataFrame, Findings, Rulebook], Context | None]
"""It is given the claims, with `entity` and `value`."""

QUICK = Effort(
    partial(transe.train, updates=1_000_000, dimensions=32),
    sample=4_000,
    corruptions=12_000,
    most_embedded=20_000,
)
"""An audit's: about a second, whatever the graph's size."""


def quick_context(claims: pl.DataFrame, findings: Findings, rulebook: Rulebook) -> Context | None:
    """None where nothing would ask it."""
    verified = any(reading.verify for reading in rulebook.readings.values())
    if not (verified or findings.conflicts):
        return None
    return learn_context(make_lesson(claims, findings, rulebook, None, any_edge=verified), QUICK)


def decide_graph(
    graph: Graph,
    labels: Labels,
    make_context: ContextMaker,
    progress: Progress,
    consult: Consultant | None = None,
) -> tuple[pl.DataFrame, pl.Series, Resolution]:
    """The claims with their `value`, which of them the screen passed, and their decisions."""
    now, rulebook = time.time(), graph.readers.rulebook
    progress("finding conflicts")
    claims = with_values(graph.claims, graph.readers, rulebook.readings)
    suspect = screen(claims, rulebook, now, agreeing=True)
    claims = claims.select(*graph.claims.columns, "value")
    # An answer decides even a fact in no conflict, and so may `verify`.
    answers = graph.answers + labels.answers
    verified = [name for name, reading in rulebook.readings.items() if reading.verify]
    if answers or verified:
        asked = claims["entity"].is_in([answer.subject for answer in answers])
        suspect |= (asked | claims["predicate"].is_in(verified)) & claims["value"].is_not_null()

    def learn(poll: Poll, findings: Findings) -> Model:
        progress("learning")
        said = answer_signal(len(poll.member), findings)
        sources = learn_sources(poll, rulebook.config.trust, said)
        model = Model(sources, make_context(claims, findings, rulebook))
        progress("deciding")
        return model

    suspects = as_claims(claims.filter(suspect)) + labels.claims
    opinions = consult or graph.opinions
    return claims, suspect, resolve(suspects, graph.readers, now, learn, answers, opinions)

"""`tune`: teaches a small local judge a graph, and keeps the adapter only if it is better."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from kgguard.audits.deciding import QUICK, decide_graph
from kgguard.audits.inputs import read_inputs
from kgguard.audits.judging import material_of
from kgguard.audits.labels import Labels, match_labels
from kgguard.audits.lesson import make_lesson
from kgguard.configuring import Configurable, FilePath, RuleFiles
from kgguard.detect.exact import Findings
from kgguard.errors import ConfigError, InputError
from kgguard.evidence.context.context import Context
from kgguard.evidence.context.learning import learn_context
from kgguard.formats.files import Readable, staged
from kgguard.formats.spelling import quoted
from kgguard.graph import Graph
from kgguard.judge.backends.protocol import open_backend
from kgguard.judge.drills import BEYOND_CHANCE, Drill, in_steps, measure, rule_on
from kgguard.judge.prompts import Style
from kgguard.judge.questions import Candidate
from kgguard.judge.syllabus import Syllabus, make_syllabus
from kgguard.judge.tuning import FILE, Quality, Tuning, read_tuning
from kgguard.progress import Progress, silent
from kgguard.rulebook import Rulebook

QUESTIONS = 4000

_FEWEST_HELD_OUT = 20
_CHECKPOINT = "unfinished/checkpoint.safetensors"


class Tuned(NamedTuple):
    saved: bool  # whether the new adapter was better, and so is now in the folder
    questions: int  # trained on
    before: dict[str, Quality]  # of the folder's earlier adapter or the bare model, the better one
    after: dict[str, Quality]
    notes: list[str]


def tune(
    *inputs: Readable,
    judge: str,
    out: FilePath,
    config: Configurable = None,
    rules: RuleFiles = (),
    labels: "Readable | None" = None,
    questions: int = QUESTIONS,
    progress: Progress = silent,
    on_step: Callable[[int, int, float], object] = lambda *_: None,
) -> Tuned:
    """Train a LoRA adapter for `hf:MODEL` on so many questions about a graph. The inputs are
    those of `audit`. `hf:` and the folder `out` then name the tuned judge.

    `labels` may be about any facts. `on_step` is told the steps done, their number, and the loss.
    After an interruption, the same call goes on from the last checkpoint.
    """
    folder, base = Path(out), _base_of(judge)
    _require_own_folder(folder)
    if questions < 1:
        raise ConfigError("tuning needs at least one question")
    backend, earlier = open_backend(f"hf:{base}"), read_tuning(folder)
    from kgguard.judge.backends import local, lora  # the line above has found their extra

    assert isinstance(backend, local.Local)
    progress("making questions")
    graph = read_inputs(inputs, config, rules, as_shown=False)
    matched = Labels() if labels is None else match_labels(labels, graph, any_fact=True)
    syllabus = _syllabus(graph, matched, questions)
    notes = [*matched.notes, *_unused(matched, syllabus)]
    _require_enough(syllabus.training, syllabus.held_out)
    progress("measuring")
    bare = before = measure(list(rule_on(backend, syllabus.held_out, Style())))
    if not bare.quality:
        raise ConfigError(f"{base} cannot answer the questions; they may be too long for it")
    if earlier.base:
        before = measure(list(rule_on(local.Local(str(folder)), syllabus.held_out)))
        before = before if before.lead(bare) > 0 else bare
    progress("training")
    lora.train(backend, in_steps(syllabus.training), folder / _CHECKPOINT, on_step)
    progress("measuring")
    after = measure(list(rule_on(backend, syllabus.held_out)))
    qualities = before.quality, after.quality
    if better := after.lead(bare) > BEYOND_CHANCE and after.lead(before) > 0:
        relations = syllabus.relations if _can_repair(after.quality) else ()
        with staged(folder) as scratch:
            backend.model.save_pretrained(scratch, save_embedding_layers=False)
            (scratch / "README.md").unlink(missing_ok=True)  # an empty model card
            Tuning(base, after.temperature, *qualities, relations, syllabus.taught).save(scratch)
    (folder / _CHECKPOINT).unlink()
    with suppress(OSError):  # anything else in there is not ours
        (folder / _CHECKPOINT).parent.rmdir()
    return Tuned(better, len(syllabus.training), *qualities, notes)


def _base_of(judge: str) -> str:
    kind, _, name = judge.partition(":")
    if kind != "hf" or not name:
        raise ConfigError(f"{judge!r} cannot be tuned; name a local model, as hf:MODEL")
    if base := read_tuning(Path(name)).base:
        raise ConfigError(f"{name} is tuned already; name its base, hf:{base}")
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _require_own_folder(folder: Path) -> None:
    others = {each.name for each in folder.glob("[!.]*")} - {"unfinished"}
    if folder.is_file() or (others and not (folder / FILE).is_file()):
        raise InputError(f"{folder} holds something else; give the adapter a folder of its own")


def _syllabus(graph: Graph, matched: Labels, questions: int) -> Syllabus:
    def make_context(
        claims: pl.DataFrame, findings: Findings, rulebook: Rulebook
    ) -> Context | None:
        return learn_context(make_lesson(claims, findings, rulebook, None, any_edge=True), QUICK)

    resolution = decide_graph(
        graph, matched, make_context, silent, lambda _: graph.opinions
    ).resolution
    predicates = graph.claims["predicate"].unique().to_list()
    others = {
        Candidate(*each[:2], value.written.strip(), value.text, *each[4:6]): each.true
        for each in matched.others
        for value in graph.readers[each.predicate].read(each.object, each.spelled, None)
    }
    material = material_of(graph, resolution, predicates, questions)._replace(others=others)
    return make_syllabus(material, graph.readers.rulebook, questions)


def _unused(labels: Labels, syllabus: Syllabus) -> list[str]:
    """A note on labels that teach nothing. If none teaches anything, that is an error."""
    labelled = {each.predicate for each in labels.answers + labels.others}
    if not (unused := sorted(labelled - syllabus.predicates)):
        return []
    note = (
        f"the labels of {', '.join(map(quoted, unused[:5]))} are not used: a judge is asked only "
        "about predicates of the graph that have a rule or verify"
    )
    if len(unused) == len(labelled):
        raise InputError(note)
    return [note]


def _require_enough(training: list[Drill], held_out: list[Drill]) -> None:
    if not in_steps(training[:100]) or len(held_out) < _FEWEST_HELD_OUT:
        raise InputError(
            f"the graph is too small to tune on: it gives {len(held_out)} questions to measure by, "
            f"and {_FEWEST_HELD_OUT} are needed; that takes some 100 facts under rules"
        )


def _can_repair(quality: Mapping[str, Quality]) -> bool:
    return "relation" in quality and quality["relation"].right >= 0.8

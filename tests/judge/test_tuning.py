"""`tune` trains a real adapter."""

import json
import shutil

import pytest

import kgguard
from kgguard import ConfigError, InputError, Judge
from kgguard.audits import tune as tuning
from kgguard.audits.inputs import read_inputs
from kgguard.audits.labels import Labels, match_labels
from kgguard.judge import syllabus
from kgguard.judge.backends import lora
from kgguard.judge.backends.protocol import Reply
from kgguard.judge.drills import BEYOND_CHANCE, Marks, measure, rule_on
from kgguard.judge.questions import Relation
from kgguard.judge.tuning import Tuning, read_tuning
from tests.contexts import claim, towns
from tests.firms import SMALL
from tests.judge.scripted import NAME
from tests.services.commands import command

pytestmark = pytest.mark.xdist_group("tuning")

CONFIG = {"predicates": {"colour": {"verify": True}}}
GRAPH = [claim(f"car {n}", "colour", "red") for n in range(3)]
LABELS = [
    claim(f"car {n}", "colour", ("red", "seven")[n % 2]) | {"label": 1 - n % 2}
    for n in range(3, 200)
]


@pytest.fixture(scope="module", autouse=True)
def _small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(syllabus, "MOST_HELD_OUT", 24)
        patch.setattr(syllabus, "_REAL_SHARE", 1)
        patch.setattr("kgguard.judge.drills.STEP", 4)
        yield


def tune(out, questions=192, **options):
    given = {"config": CONFIG, "labels": LABELS, "judge": SMALL, "questions": questions}
    return kgguard.tune(GRAPH, out=out, **given | options)


def syllabus_of(claims, config, labels=None, questions=192):
    graph = read_inputs([claims], config, (), as_shown=False)
    matched = match_labels(labels, graph, any_fact=True) if labels else Labels()
    return tuning._syllabus(graph, matched, questions)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, _small):
    folder, losses = tmp_path_factory.mktemp("adapter"), []
    return folder, tune(folder, on_step=lambda *each: losses.append(each[2])), losses


def test_the_loss_falls_and_the_reloaded_adapter_gives_the_same_answers(tuned):
    folder, result, losses = tuned
    assert sum(losses[-4:]) < sum(losses[:4]) / 2
    assert result.saved
    assert result.after["verdict"].right == 1
    held_out = syllabus_of(GRAPH, CONFIG, LABELS).held_out
    judge = Judge(f"hf:{folder}")
    assert judge.asker == f"hf:{folder} 1+brief+{read_tuning(folder).version}"
    backend = judge.backend
    backend.tuning = Tuning(backend.tuning.base)  # with no temperature, as it was measured
    temperature, _, again = measure(list(rule_on(backend, held_out)))
    assert (again, temperature) == (result.after, read_tuning(folder).temperature)
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_an_interrupted_run_goes_on_and_ends_the_same(tmp_path, monkeypatch):
    def interrupt(done, *_):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(lora, "_SAVE_EVERY", 0)
    whole, resumed = [], []
    with pytest.raises(KeyboardInterrupt):
        tune(tmp_path / "a", 16, on_step=interrupt)
    tune(tmp_path / "a", 16, on_step=lambda *each: resumed.append(each))
    tune(tmp_path / "b", 16, on_step=lambda *each: whole.append(each))
    assert resumed == whole[2:]


def test_a_worse_adapter_does_not_replace_a_better_one(tuned, tmp_path):
    folder = shutil.copytree(tuned[0], tmp_path / "adapter")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    files = {"claims.jsonl": GRAPH, "labels.jsonl": LABELS}
    for name, rows in files.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "rules.toml").write_text("[predicates.colour]\nverify = true")
    ended = command(
        *("tune", tmp_path / "claims.jsonl", "--labels", tmp_path / "labels.jsonl"),
        *("--config", tmp_path / "rules.toml", "--judge", SMALL, "--out", folder, "--questions", 1),
    )
    assert (ended.code, "was not saved" in ended.out, "step 1 of 1" in ended.err) == (1, True, True)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_only_a_clear_gain_in_judging_counts():
    def marks(**kinds):
        return Marks(1, {kind: dict(enumerate(own)) for kind, own in kinds.items()}, {})

    even, better, mixed, worse = [0.7] * 4, [0.2, 0.3, 0.1, 0.2], [0.2, 1.1] * 2, [0.8, 0.9] * 2
    bare = marks(verdict=even, choice=even, relation=[2.5] * 4)
    assert marks(verdict=better, choice=mixed, relation=even).lead(bare) > BEYOND_CHANCE
    assert 0 < marks(verdict=mixed, choice=mixed, relation=better).lead(bare) < BEYOND_CHANCE
    assert marks(verdict=better, choice=worse, relation=better).lead(bare) < 0
    assert marks(verdict=better).lead(bare) < 0


def test_a_label_that_corrects_the_graph_is_taught_and_each_kind_is_held_out():
    config = {"predicates": {"bornIn": {"values": "one"}, "livesIn": {"verify": True}}}
    born = [each for each in towns() if each["predicate"] == "bornIn"][:40]
    labels = [each | {"object": "Quito", "label": 1} for each in born]
    labels += [claim(f"guest {n}", "livesIn", "Quito") | {"label": n % 2} for n in range(300)]
    made = syllabus_of(towns(), config, labels, questions=2000)
    choices = (d for d in made.training + made.held_out if d.question.kind == "choice")
    right = (drill.question.candidates[drill.right] for drill in choices)
    assert {c.object for c in right if c.subject in {each["subject"] for each in born}} == {"Quito"}
    assert {each.question.kind for each in made.held_out} == {"choice", "verdict", "relation"}


def test_only_the_checkpoint_is_deleted(tmp_path):
    notes = tmp_path / "unfinished" / "notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    (tmp_path / ".gitkeep").touch()
    tune(tmp_path, 1)
    assert list(notes.parent.iterdir()) == [notes]


def test_held_out_subjects_are_never_trained_on():
    config = {"predicates": {"bornIn": {"values": "one"}, "livesIn": {"verify": True}}}
    made = syllabus_of(towns(), config, questions=600)
    training, held_out = (
        {each.question.candidates[0].subject for each in part}
        for part in (made.training, made.held_out)
    )
    assert training.isdisjoint(held_out)
    assert {each.question.kind for each in made.training} == {"choice", "verdict", "relation"}
    assert [each.words for each in made.relations] == ["born in", "lives in", "seat", "works for"]


def test_a_tuned_judge_is_neither_examined_nor_asked_on_what_it_was_taught():
    config = {"predicates": {"bornIn": {"values": "one"}}}
    made = syllabus_of(towns(), config, questions=600)
    judge = Judge(NAME)
    judge.backend.tuning = Tuning(taught=made.taught)
    seen, fresh = (
        each[0].question.candidates[0].subject for each in (made.training, made.held_out)
    )
    rivals = [claim(name, "bornIn", "Quito") for name in (seen, fresh)]
    preview = kgguard.preview(towns() + rivals, config=config, judge=judge)
    trained = {f'of "{each.question.candidates[0].subject}"?' for each in made.training}
    assert len(preview.exam) > 32
    assert not any(name in each.text for each in preview.exam + preview.cases for name in trained)
    assert len(preview.cases) == 2


def test_a_repair_is_offered_and_not_made(tmp_path, monkeypatch):
    """The model stands aside here: the replies are those of a judge that knows the graph."""
    monkeypatch.setenv("KGGUARD_CACHE", str(tmp_path))
    claims = [*towns(), claim("person 3", "bornIn", "firm 3")]
    labels = [each | {"label": 1} for each in towns() if each["predicate"] == "bornIn"][:40]
    wrong = [each | {"subject": each["subject"] + "x"} for each in labels]
    labels += [each | {"subject": each["subject"] + "y"} for each in labels]
    labels += [each | {"label": 0} for each in wrong]

    def ask(prompts):
        for prompt in prompts:
            if "Which holds" in prompt.text:
                first = prompt.text.startswith('A. "works for"')
                yield prompt, Reply((0.99, 0.01) if first else (0.01, 0.99), 1)
            else:
                false = 'x", "born' in prompt.text or '"born in": "firm' in prompt.text
                yield prompt, Reply((0.01, 0.99) if false else (0.99, 0.01), 1)

    judge, names = Judge(NAME), {"bornIn": "born in", "worksFor": "works for"}
    judge.backend.ask = ask
    judge.backend.tuning = Tuning(relations=tuple(Relation(*each, ()) for each in names.items()))
    claims += [{k: v for k, v in each.items() if k != "label"} for each in labels[40:]]
    config = {"predicates": {"bornIn": {"verify": True}}, "threshold": 0.999999}
    audit = kgguard.audit(claims, config=config, labels=labels, judge=judge)
    [fact] = audit.why("person 3", "bornIn", "firm 3")
    assert fact["opinions"][0]["repair"] == "worksFor"
    assert fact["grounds"][-1].endswith("It suggests the predicate worksFor instead.")


def test_mistakes_are_named_before_any_training(tuned, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds something else"):
        tune(tmp_path)
    with pytest.raises(InputError, match="too small to tune on"):
        tune(tmp_path / "new", labels=None)
    with pytest.raises(InputError, match="labels of 'color' are not used"):
        tune(tmp_path / "new", labels=[each | {"predicate": "color"} for each in LABELS])
    with pytest.raises(ConfigError, match="asked as it was taught"):
        Judge(f"hf:{tuned[0]}", style="general")
    with pytest.raises(ConfigError, match="cannot be tuned"):
        tune(tmp_path / "new", judge=NAME)
    with pytest.raises(ConfigError, match="is tuned already"):
        tune(tmp_path / "new", judge=f"hf:{tuned[0]}")


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "newer kgguard"), ("{", "damaged")]
)
def test_a_folder_that_cannot_be_read_is_refused(tmp_path, text, message):
    (tmp_path / "tuning.json").write_text(text)
    with pytest.raises(ConfigError, match=message):
        Judge(f"hf:{tmp_path}")

"""PyKEEN's models as embeddings: trained by kgguard, and from a user's folder."""

import copy
import os
import sys

import numpy as np
import polars as pl
import pytest
import torch

import kgguard
from kgguard import ConfigError
from kgguard.evidence.embeddings import pykeen, pykeen_training
from kgguard.evidence.embeddings.pykeen_folder import matched
from kgguard.evidence.embeddings.pykeen_library import _scratch_home, models
from tests.leagues import as_edges, as_network, league, one_thread, ranked_above, wrong_town

pytestmark = [
    pytest.mark.usefixtures(one_thread.__name__),
    pytest.mark.filterwarnings("ignore:Training instances are always shuffled:DeprecationWarning"),
    pytest.mark.filterwarnings("ignore:'pin_memory' argument is set:UserWarning"),
]

KNOWN, HIDDEN = league()
NETWORK = as_network(KNOWN)
TRUE, FALSE = as_edges(HIDDEN, NETWORK), as_edges(wrong_town(HIDDEN), NETWORK)
THEIRS = KNOWN.filter(pl.col("subject") != "person7").sample(fraction=0.7, seed=0)
USABLE = sorted(
    each.__name__
    for each in models.model_resolver.lookup_dict.values()
    if not pykeen_training.why_unusable(each)
)


def triples(claims):
    return claims.select("subject", "predicate", "object").to_numpy().astype(str)


@pytest.fixture(scope="module")
def result():
    """A user's run, with settings of their own and an entity that the graph lacks."""
    from pykeen.pipeline import pipeline
    from pykeen.triples import TriplesFactory

    rows = np.vstack([triples(THEIRS), [["007", "bornIn", "town0"]]])
    training = TriplesFactory.from_labeled_triples(rows, create_inverse_triples=True)
    return pipeline(
        training=training,
        testing=training.clone_and_exchange_triples(training.mapped_triples[:4]),
        model="TransE",
        model_kwargs={"embedding_dim": 12, "scoring_fct_norm": 2},
        optimizer_kwargs={"lr": 0.05},
        training_kwargs={"num_epochs": 8, "batch_size": 32},
        evaluation_kwargs={"batch_size": 4},
        device="cpu",
        random_seed=0,
        use_tqdm=False,
    )


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("run")
    result.save_to_directory(path)
    return path


@pytest.fixture(scope="module")
def model():
    return pykeen.trainer("distmult")(NETWORK)


@pytest.mark.parametrize("given", [False, True])
def test_a_saved_model_scores_true_claims_above_false_ones(given, folder, tmp_path):
    embedding = f"pykeen:{folder if given else 'ComplEx'}"
    learned = kgguard.learn(KNOWN, embedding=embedding, out=tmp_path / "model")
    opened = kgguard.Learned.open(tmp_path / "model")
    assert opened.model.version == learned.model.version
    true, false = (kgguard.score(each, model=opened) for each in (HIDDEN, wrong_town(HIDDEN)))
    assert true.equals(kgguard.score(HIDDEN, model=learned))
    assert ranked_above(true["confidence"], false["confidence"]) > 0.9
    context = opened.model.context
    asked = (context.questions(c.rename({"object": "value"})) for c in (HIDDEN, wrong_town(HIDDEN)))
    true, false = (context.embedding.scores(each.as_edges()) for each in asked)
    assert ranked_above(true[~np.isnan(true)], false[~np.isnan(false)]) > 0.9
    asked = (context.questions(c.rename({"object": "value"})) for c in (HIDDEN, wrong_town(HIDDEN)))
    true, false = (context.signals(each)["embedding"] for each in asked)
    assert true.mean() > false.mean()


@pytest.mark.parametrize("name", USABLE)
def test_every_usable_model_trains_and_is_saved(name, monkeypatch, capfd):
    monkeypatch.setattr(pykeen_training, "_MOST_STEPS", 2)
    trained = pykeen.trainer(name)(NETWORK)
    scores, saved = trained.scores(TRUE), trained.saved()
    assert np.isfinite(scores).all()
    assert pykeen.load(saved).scores(TRUE).tolist() == scores.tolist()
    assert trained.scores(TRUE.take(slice(3, 4))) == scores[3]
    rows = {len(each) for key, each in saved.arrays.items() if key.startswith("entity")}
    assert rows == {len(NETWORK.entities)}
    assert capfd.readouterr() == ("", "")


def test_training_repeats_and_leaves_the_callers_random_state(model):
    state = torch.manual_seed(5).get_state()
    assert pykeen.trainer("DistMult")(NETWORK).scores(TRUE).tolist() == model.scores(TRUE).tolist()
    assert torch.equal(torch.get_rng_state(), state)
    assert ranked_above(model.scores(TRUE), model.scores(FALSE)) > 0.9


def test_a_users_model_keeps_its_scores_except_on_what_it_saw_or_lacks(result, folder):
    given = pykeen.trainer(str(folder))(NETWORK)
    assert np.isnan(given.scores(as_edges(THEIRS, NETWORK))).all()
    assert np.isnan(given.scores(as_edges(KNOWN.filter(subject="person7"), NETWORK))).all()
    fresh = HIDDEN.filter(pl.col("subject").is_in(THEIRS["subject"].to_list()))
    own = [
        [
            result.training.entity_to_id[s],
            result.training.relation_to_id[p],
            result.training.entity_to_id[o],
        ]
        for s, p, o in triples(fresh)
    ]
    expected = result.model.predict_hrt(torch.tensor(own)).detach().ravel()
    np.testing.assert_allclose(given.scores(as_edges(fresh, NETWORK)), expected, rtol=1e-5)


def test_an_erased_entity_leaves_no_vector_or_edge(folder):
    name = THEIRS["subject"][0]
    model = kgguard.learn(KNOWN, embedding=f"pykeen:{folder}").model
    place = model.context.entities.index_of(name)
    for each, present in ((model, True), (model.without(name), False)):
        arrays = each.context.embedding.saved().arrays
        assert arrays["entity_0"][place].any() == arrays["entity_known"][place] == present
        assert (arrays["triples"][:, ::2] == place).any() == present


def test_names_match_exactly_or_else_by_a_sole_local_name_or_label():
    names = pl.Series(["007", "http://a/Ada_King", "http://a/Twin", "http://b/Twin", "Q1", "x"])
    labels = pl.Series([None, None, None, None, "Oslo", "007"])
    theirs = {"Twin": 0, "Oslo": 1, "Ada_King": 2, "007": 3}
    assert matched(names, labels, theirs).tolist() == [3, 2, -1, -1, 1, -1]


def test_a_model_of_another_graph_is_refused(folder):
    other = KNOWN.with_columns(subject="other " + pl.col("subject"))
    with pytest.raises(ConfigError, match="knows the names in only 0 of"):
        kgguard.learn(other, embedding=f"pykeen:{folder}")


def test_a_model_that_saw_every_edge_is_refused(folder):
    with pytest.raises(ConfigError, match="trained on all but 0 of the edges"):
        kgguard.learn(THEIRS, embedding=f"pykeen:{folder}")


def test_an_incomplete_or_damaged_folder_is_refused(result, tmp_path):
    result.save_to_directory(tmp_path, save_training=False)
    with pytest.raises(ConfigError, match="has no training_triples"):
        pykeen.trainer(str(tmp_path))
    result.save_to_directory(tmp_path)
    (tmp_path / "trained_model.pkl").write_text("no pickle")
    with pytest.raises(ConfigError, match="cannot read the PyKEEN model"):
        pykeen.trainer(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("TransX", "no folder and no PyKEEN model; use .*ComplEx"),
        ("DistMultLiteral", "needs literals"),
        ("InductiveNodePiece", "inductive"),
        ("FixedModel", "no vectors"),
    ],
)
def test_a_model_that_cannot_work_is_refused_at_once(name, cause):
    with pytest.raises(ConfigError, match=cause) as caught:
        pykeen.trainer(name)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "change",
    [{"class": "this.s"}, {"class": "Path"}, {"class": "Tanh"}, {"settings": {"forward": "x"}}],
)
def test_a_saved_model_can_name_only_known_layers(model, change):
    settings = copy.deepcopy(model.saved().settings)
    settings["interaction"] |= change
    with pytest.raises((KeyError, ValueError)):
        pykeen.load(model.saved()._replace(settings=settings))
    assert "this" not in sys.modules


def test_pykeens_cache_folders_are_kept_out_of_the_home_folder(tmp_path, monkeypatch):
    import pystow

    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [each for each in os.environ if each.startswith(("PYSTOW_", "PYKEEN_"))]:
        monkeypatch.delenv(name)
    with _scratch_home():
        assert pystow.module("pykeen").base.is_dir()
    assert not list(tmp_path.iterdir())
    assert "PYSTOW_HOME" not in os.environ

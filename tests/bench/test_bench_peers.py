import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss, roc_auc_score

from bench.case import Settings
from bench.datasets import mixed, streams
from bench.datasets.split import Split
from bench.measure.thesis import chance_with_random_ties, correct_rows
from bench.peers import boosted, fitted, kept, network, online, today
from bench.peers.thesis import Bayes, NearForest, gaussian


@pytest.fixture(scope="module")
def wine():
    return Split.at_random(*load_wine(return_X_y=True))


def test_near_forest_weights_equal_a_plain_loop(wine):
    model = NearForest()
    model.NEIGHBOURS = len(wine.y_train)  # Every row that shares a leaf, so no tie is cut.
    forest = model.fit(wine.X_train, wine.y_train).forest_
    row = wine.X_test[:1]
    near = np.flatnonzero((forest.apply(wine.X_train) == forest.apply(row)).any(axis=1))
    expected = []
    for tree, bag in zip(forest, forest.estimators_samples_, strict=True):
        unseen = np.setdiff1d(near, bag)
        # An unpruned tree's leaves are pure, so a margin is 1 or -1.
        margins = np.where(tree.predict(wine.X_train[unseen]) == wine.y_train[unseen], 1, -1)
        expected.append(max(margins.mean(), 0))
    assert model.tree_weights(row)[0] == pytest.approx(expected)
    assert fitted.accuracy(model, wine) > 0.9


@pytest.mark.filterwarnings("ignore:Bins whose width")
def test_bayes_uses_laplace_priors_and_m_estimates():
    X, y = np.repeat([[0.0], [1.0]], [3, 3], axis=0), np.array(list("aaaabb"))
    model = Bayes()
    model.BINS = 2
    model.fit(X, y)
    prior = np.array([5, 3]) / 8
    assert np.exp(model.log_prior_) == pytest.approx(prior)
    assert np.exp(model.evidence_[1]) * prior == pytest.approx(([1, 2] + 2 * prior) / 5)
    assert model.predict(np.array([[0.0], [1.0]])).tolist() == ["a", "b"]


def test_gaussian_weights_fall_with_distance_and_survive_duplicates():
    weights = gaussian(np.array([[1.0, 3.0], [0.0, 0.0]]))
    assert weights == pytest.approx(np.array([[np.exp(-0.5), np.exp(-4.5)], [1, 1]]))


def test_random_ties_share_the_credit():
    scores = np.array([[2, 2, 0], [0, 0, 0], [1, 0, 0], [1, 0, 0]])
    chance = chance_with_random_ties(scores, np.array(list("abc")), np.array(list("bcbz")))
    assert chance == pytest.approx([1 / 2, 1 / 3, 0, 0])


def test_iris_by_leave_one_out_has_the_known_counts(tmp_path):
    correct = correct_rows(Settings(tmp_path), "Iris", "LOO", "dr")["correct"]
    assert sum(correct["DR"]) == sum(correct["DR-W"]) == 100
    assert correct["DR, random ties"] == [50, 25, 25]


def test_quality_agrees_with_scikit_learn(wine):
    model = today.make("Forest").fit(wine.X_train, wine.y_train)
    probabilities = model.predict_proba(wine.X_test)
    assert fitted.quality(model, wine.X_test, wine.y_test) == pytest.approx(
        {
            "accuracy": model.score(wine.X_test, wine.y_test),
            "log_loss": log_loss(wine.y_test, probabilities),
            "auc": roc_auc_score(wine.y_test, probabilities, multi_class="ovr"),
        }
    )


def test_a_kept_peer_serves_the_same_parameters_and_data_only(tmp_path):
    made = []

    def fit(depth, rows):
        path = kept.place(Settings(tmp_path), "numpy", {"depth": depth}, *mixed.customers(rows))
        return kept.result(path, lambda: made.append(path) or len(made))

    assert [fit(3, 50), fit(4, 50), fit(3, 60), fit(3, 50)] == [1, 2, 3, 1]


def test_a_streams_row_is_predicted_before_it_is_learnt():
    rng = np.random.default_rng(0)
    assert online.ensemble(rng.random((400, 6)), rng.integers(2, size=400), 0)[0] < 0.6
    assert online.ensemble(*(part[:400] for part in streams.drifting("shift", 800)), 0)[0] > 0.65


@pytest.mark.skipif(not network.is_installed(), reason="needs ONNX Runtime")
@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("classes", [2, 3])
def test_onnx_gives_the_mlps_probabilities(wine, classes):
    plain = today.make("MLP").set_params(mlpclassifier__max_iter=20)
    plain.fit(wine.X_train, wine.y_train % classes)
    converted = network.OnnxMlp(plain).predict_proba(wine.X_test)
    assert converted == pytest.approx(plain.predict_proba(wine.X_test), abs=1e-4)


@pytest.mark.skipif(not boosted.is_installed(), reason="needs CatBoost")
def test_a_cached_catboost_has_the_trees_that_were_asked_for(tmp_path, wine):
    asked = [3, 5, 3]
    train = Settings(tmp_path), wine.X_train, wine.y_train
    assert [boosted.fitted(*train, iterations=count).tree_count_ for count in asked] == asked
    assert len(list(tmp_path.glob("bench-cache/*"))) == 2

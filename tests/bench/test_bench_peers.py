import numpy as np
import pytest
from sklearn.datasets import load_wine

from bench.case import Settings
from bench.datasets.split import Split
from bench.measure.thesis import chance_with_random_ties, correct_rows
from bench.peers import fitted, today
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


def test_a_kept_peer_is_reused_for_the_same_data_only(tmp_path, wine):
    first, again, other = (
        fitted.contenders(Settings(tmp_path), data, "kNN")["kNN"]
        for data in (wine, wine, wine.first(50))
    )
    assert again.learning == first.learning
    assert other.model.n_samples_fit_ == 50


def test_a_peer_fitted_under_memray_is_not_kept(tmp_path, wine):
    settings = Settings(tmp_path, traced=True)
    fitted.contenders(settings, wine, "kNN")
    assert not list(settings.cache.iterdir())


@pytest.mark.skipif(not today.installed(today.COMPILED), reason="needs lleaves")
@pytest.mark.parametrize("classes", [2, 3])
def test_compiled_lightgbm_predicts_as_the_plain_one(tmp_path, wine, classes):
    labels = np.array(list("xyz"))[wine.y_train % classes]
    plain = today.make("LightGBM").set_params(n_estimators=5).fit(wine.X_train, labels)
    for _ in "compiled", "read back":
        compiled = today.CompiledLightGbm(plain, tmp_path)
        assert np.array_equal(compiled.predict(wine.X_test), plain.predict(wine.X_test))
        assert len(list(tmp_path.glob("*.o"))) == 1

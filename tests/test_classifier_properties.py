"""The fast classifier against the naive ones, on both sides of every width boundary."""

import pickle

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pydr import DRClassifier
from pydr.reference import BitvectorClassifier

widths = pytest.mark.parametrize("features", [2, 5, 20, 64, 65, 67, 68, 128, 129, 131, 132])
seeds = st.integers(0, 2**32)
class_counts = st.sampled_from([1, 2, 3, 11, 40])
few = settings(max_examples=6)


def sample(seed, rows, features, classes):
    rng = np.random.default_rng(seed)
    return naive.related_rows(rng, rows, features), rng.integers(0, classes, rows) * 7 - 10


def assert_agrees(model, plain, X):
    assert model.classes_.tolist() == plain.classes
    for model.weighting in naive.WEIGHTINGS:
        scores = [[float(score) for score in plain.scores(row, model.weighting)] for row in X]
        assert model.class_scores(X).tolist() == scores
        predicted = [plain.predict(row, model.weighting) for row in X]
        assert model.predict(X).tolist() == predicted
        proba = model.predict_proba(X)
        assert model.classes_[proba.argmax(axis=1)].tolist() == predicted
        assert proba.sum(axis=1) == pytest.approx(1)


@widths
@few
@given(seed=seeds, classes=class_counts)
def test_scores_and_decisions_equal_the_plain_model(features, seed, classes):
    X, y = sample(seed, 90, features, classes)
    model = pickle.loads(pickle.dumps(DRClassifier().fit(X[:80], y[:80])))
    plain = naive.Model(X[:80], y[:80])
    assert_agrees(model, plain, np.vstack([X[75:], -X[:2]]))
    assert model.n_entries_ == sum(map(len, plain.counts.values()))
    assert model.n_sets_.sum() == len(plain.counts)


@widths
def test_class_indices_equal_the_plain_model(features):
    X, y = sample(0, 12, features, 2)
    expected = naive.Model(X, y).class_indices(y[0], features - 1)
    assert DRClassifier().fit(X, y).class_indices(y[0]) == expected


@given(seed=seeds, features=st.integers(2, 16), classes=class_counts)
def test_the_bit_vector_reference_gives_the_same_answers(seed, features, classes):
    X, y = sample(seed, 120, features, classes)
    model, reference = (kind().fit(X[:60], y[:60]) for kind in (DRClassifier, BitvectorClassifier))
    assert np.array_equal(model.class_scores(X), reference.class_scores(X))
    assert np.array_equal(model.predict(X), reference.predict(X))


@pytest.mark.parametrize("features", [48, 64, 132, 5000])
def test_the_reference_refuses_vectors_that_do_not_fit(features):
    with pytest.raises(MemoryError, match=r"need \d[.\d]*e\d+ bytes"):
        BitvectorClassifier().fit(np.eye(2, features), [0, 1])


@widths
@few
@given(seed=seeds, classes=class_counts)
def test_leave_one_out_equals_refitting(features, seed, classes):
    X, y = sample(seed, 25, features, classes)
    model = DRClassifier().fit(X, y)
    others = [DRClassifier().fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(len(y))]
    for model.weighting in naive.WEIGHTINGS:
        expected = [
            other.set_params(weighting=model.weighting).predict([row])[0]
            for other, row in zip(others, X, strict=True)
        ]
        assert model.leave_one_out(X, y).tolist() == expected


@widths
@few
@given(seed=seeds, classes=class_counts, cut=st.integers(1, 99))
def test_streaming_merging_and_forgetting_equal_one_fit(features, seed, classes, cut):
    X, y = sample(seed, 100, features, classes)
    whole = DRClassifier().fit(X, y)
    streamed = DRClassifier()
    for row in reversed(range(len(y))):
        streamed.partial_fit(X[row : row + 1], y[row : row + 1])
    first = DRClassifier().fit(X[:cut], y[:cut])
    merged = DRClassifier().fit(X[cut:], y[cut:]).merge(first)
    for model in (streamed, merged):
        assert pickle.dumps(model) == pickle.dumps(whole)
        assert np.array_equal(model.class_scores(X), whole.class_scores(X))
        model.forget(X[cut:], y[cut:])
        assert pickle.dumps(model) == pickle.dumps(first)
        assert np.array_equal(model.predict_proba(X), first.predict_proba(X))
        assert np.array_equal(model.n_sets_, first.n_sets_)
        model.partial_fit(X[cut:], y[cut:])
        assert np.array_equal(model.class_scores(X), whole.class_scores(X))


def test_ten_thousand_features_are_exact():
    X, y = sample(1, 12, 10_000, 3)
    assert_agrees(DRClassifier().fit(X[:10], y[:10]), naive.Model(X[:10], y[:10]), X[9:])


def test_wide_sets_whose_hashes_collide_stay_apart():
    # A level of 150,000 sets has some pairs with one 32-bit hash; so do it and as many queries.
    rng = np.random.default_rng(0)
    X = rng.random((300_000, 66), dtype=np.float32)
    model = DRClassifier("count", n_jobs=2).fit(X[:150_000], np.zeros(150_000, int))
    order = np.argsort(X, axis=1, kind="stable")[:, ::-1]
    low = np.cumsum(np.where(order < 62, 1 << order % 62, 0), axis=1)
    high = np.cumsum(np.where(order < 62, 0, 1 << order % 62), axis=1)
    expected = np.zeros(150_000)
    for level in range(65):
        codes = np.unique(low[:, level], return_inverse=True)[1] * 16 + high[:, level]
        counts = np.bincount(codes[:150_000], minlength=codes.max() + 1)
        assert model.n_sets_[level] == np.count_nonzero(counts)
        expected += counts[codes[150_000:]]
    assert np.array_equal(model.class_scores(X[150_000:])[:, 0], expected)


@pytest.mark.parametrize("features", [3, 70])
def test_counts_are_exact_up_to_the_limit_and_refused_past_it(features):
    row = np.arange(features)[None]
    model = DRClassifier("count").fit(row, [0])
    for doublings in range(1, 32):
        assert model.merge(model).class_scores(row)[0, 0] == (features - 1) * 2**doublings
    with pytest.raises(ValueError, match="limit of 4294967295 rows"):
        model.merge(model)
    assert model.n_samples_seen_ == 2**31


@pytest.mark.filterwarnings("ignore:y has")
def test_classes_past_sixteen_bits_are_exact():
    X = np.random.default_rng(0).random((70_000, 30))
    model = DRClassifier().fit(X, np.arange(70_000))
    rows = [0, 65_535, 65_536, 69_999]
    assert model.predict(X[rows]).tolist() == rows

"""The ensemble on sparse matrices."""

import json
import tracemalloc

import numpy as np
import pytest
from mixed_data import customers
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pydr import DREnsembleClassifier


def documents(rows, seed, words=5000, classes=3, length=40):
    """Each row's words, by Zipf's law, with each class's own leaning."""
    leanings = np.random.default_rng(0).lognormal(0, 0.6, (classes, words))
    shares = np.cumsum(leanings / np.arange(10, words + 10), axis=1)
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    return np.array([np.searchsorted(shares[c], rng.random(length) * shares[c, -1]) for c in y]), y


def counts(rows, seed, width=5000, **options):
    """With an entry for each word, so that a cell may have several."""
    words, y = documents(rows, seed, **options)
    places = np.indices(words.shape)[0].ravel(), words.ravel()
    return sparse.coo_array((np.ones(words.size, np.int64), places), (rows, width)), y


def ensemble(**parameters):
    return DREnsembleClassifier(random_state=0, **parameters)


@pytest.fixture(scope="module")
def model():
    return ensemble().fit(*counts(3000, 1))


def test_word_counts_are_within_two_points_of_logistic_regression(model):
    peer = LogisticRegression(max_iter=1000).fit(*counts(3000, 1))
    assert model.score(*counts(3000, 2)) > peer.score(*counts(3000, 2)) - 0.02


def with_repeated_entries(matrix):
    starts = np.arange(matrix.shape[0] + 1) * 40
    return sparse.csr_matrix((matrix.data, matrix.col, starts), matrix.shape)


@pytest.mark.parametrize(
    "form",
    [
        *(sparse.csr_array, sparse.csc_matrix, sparse.lil_array, sparse.dok_array),
        *(sparse.bsr_array, with_repeated_entries),
        lambda matrix: matrix.astype(np.float32),
        lambda matrix: matrix.toarray(),
    ],
)
def test_every_format_gets_the_same_answers_and_is_left_as_it_was(model, form):
    X, _ = counts(30, 3)
    given = form(X.copy())
    entries = given.size
    np.testing.assert_allclose(model.predict_proba(given), model.predict_proba(X), atol=1e-5)
    assert given.size == entries


def test_a_model_of_dense_rows_takes_sparse_ones():
    X, y = counts(300, 1, width=20, words=20)
    model = ensemble(n_views=8).fit(X.toarray(), y)
    np.testing.assert_array_equal(model.predict_proba(X), model.predict_proba(X.toarray()))
    assert model.partial_fit(X, y).n_samples_seen_ == 600


def test_encoders_and_vectorizers_work_in_front():
    def levels(seed):
        X, y = customers(seed=seed)
        return X[["city", "member"]].assign(day=X["joined"].dt.day_name()), y

    def texts(seed):
        words, y = documents(1000, seed, words=500)
        return [" ".join(f"w{word}" for word in row) for row in words], y

    for encoder, data in ((OneHotEncoder(), levels), (TfidfVectorizer(), texts)):
        ours, peer = (
            make_pipeline(encoder, learner).fit(*data(1)).score(*data(2))
            for learner in (ensemble(), LogisticRegression())
        )
        assert ours > peer - 0.03


def test_work_follows_the_entries_and_explanations_list_only_what_counts():
    # As dense rows, these would take 100 GB, and their explanations 6 GB.
    X, y = counts(3000, 1, width=2**22)
    model = ensemble().fit(X, y)
    rows = counts(200, 2, width=2**22)[0].tocsr()
    tracemalloc.start()
    reports = model.explain(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    scores = model.decision_function(rows).max(axis=1)
    np.testing.assert_allclose([report["score"] for report in reports], scores, atol=1e-3)
    parts = json.loads(json.dumps(reports[0]["contributions"]))
    assert 10 < len(parts) < 500
    for part in parts:
        assert part["points"] != 0
        assert part["value"] == rows[0, int(part["feature"][1:])]


def test_bad_sparse_input_is_named(model):
    X, y = counts(30, 1)
    with pytest.raises(ValueError, match="4999 features"):
        model.predict(X.tocsr()[:, 1:])
    with pytest.raises(ValueError, match="cannot have categories"):
        ensemble(categorical_features=[0]).fit(X, y)
    with pytest.raises(ValueError, match="limit"):
        ensemble().fit(*counts(30, 1, width=2**33))


def test_a_table_too_large_for_its_lines_is_refused():
    rows = 40_000
    words = np.random.default_rng(0).integers(2000, size=5 * rows)
    table = sparse.csr_array((np.ones(5 * rows), words, 5 * np.arange(rows + 1)))
    with pytest.raises(MemoryError, match="Merge rare classes"):
        DREnsembleClassifier().fit(table, np.arange(rows) % 5000)

"""DRClassifier stays within the thesis's bound on rows that share the least."""

import numpy as np
import pytest

import pydr
from pydr import DRClassifier

ROWS = 10_000


def bound(features, rows=ROWS):
    return (features - 1) * rows * 8


def random_rows(features, classes, copies=1, rows=ROWS):
    """Each distinct row comes `copies` times, with labels by chance."""
    rng = np.random.default_rng(0)
    X = np.repeat(rng.random((rows // copies, features)), copies, axis=0)
    return X, rng.integers(classes, size=len(X))


@pytest.mark.parametrize("features", [3, 15, 30, 48])
@pytest.mark.parametrize(("classes", "copies"), [(2, 1), (10, 1), (1000, 1), (10, 2), (10, 4)])
def test_memory_is_within_the_bound_up_to_48_features(features, classes, copies):
    model = DRClassifier().fit(*random_rows(features, classes, copies))
    assert model.nbytes_ <= bound(features)


@pytest.mark.parametrize("features", [49, 64, 65, 200])
@pytest.mark.parametrize(("classes", "copies"), [(10, 1), (1000, 1), (1000, 2)])
def test_longer_keys_take_half_as_much_again_at_most(features, classes, copies):
    model = DRClassifier().fit(*random_rows(features, classes, copies))
    assert model.nbytes_ <= 1.5 * bound(features)


def test_the_bound_holds_however_the_model_was_made(tmp_path):
    X, y = random_rows(48, 10, rows=2 * ROWS)
    streamed = DRClassifier().fit(X[:ROWS], y[:ROWS])
    for end in range(ROWS + 200, 2 * ROWS + 1, 200):
        streamed.partial_fit(X[end - 200 : end], y[end - 200 : end])
        assert streamed.nbytes_ <= bound(48, end)

    merged = DRClassifier().fit(X[:ROWS], y[:ROWS])
    merged.merge(DRClassifier().fit(X[ROWS:], y[ROWS:]))
    assert merged.nbytes_ <= bound(48, 2 * ROWS)

    merged.save(tmp_path / "model.pydr")
    assert pydr.load(tmp_path / "model.pydr").nbytes_ <= bound(48, 2 * ROWS)

    assert merged.forget(X[ROWS:], y[ROWS:]).nbytes_ <= bound(48)

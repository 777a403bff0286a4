"""DRClassifier's explanations, statistics and importances against the naive model."""

import json
import math
import tracemalloc
from collections import Counter

import naive
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError

import pydr
from pydr import DRClassifier

WIDTHS = [2, 5, 64, 65, 150]


def learnt(features, weighting="presence"):
    """Classes arrive out of label order and one is forgotten, so their ids are not columns."""
    rng = np.random.default_rng(features)
    X = naive.related_rows(rng, 90, features)
    y = rng.choice(["d", "b", "a", "c"], 60, p=[0.4, 0.3, 0.2, 0.1])
    model = DRClassifier(weighting).fit(X[60:70], ["gone"] * 10)
    for label in "dbac":
        model.partial_fit(X[:60][y == label], y[y == label])
    return model.forget(X[60:70], ["gone"] * 10), X[:60], y, X[50:]


@pytest.mark.parametrize("weighting", naive.WEIGHTINGS)
@pytest.mark.parametrize("features", WIDTHS)
def test_explanations_list_the_sets_and_add_up(features, weighting):
    model, X, y, queries = learnt(features, weighting)
    reference = naive.Model(X, y)
    explanations = model.explain(queries)
    assert json.loads(json.dumps(explanations, allow_nan=False)) == explanations
    assert [e["prediction"] for e in explanations] == model.predict(queries).tolist()
    for row, scores, found in zip(queries, model.class_scores(queries), explanations, strict=True):
        assert found["order"] == [f"x{feature}" for feature in naive.order(row)]
        assert found["scores"] == dict(zip("abcd", scores, strict=True))
        keys = [key for key in enumerate(naive.masks(row)) if key in reference.counts]
        assert [(s["level"], list(s["seen"].items())) for s in found["sets"]] == [
            (key[0] + 1, sorted(reference.counts[key].items())) for key in keys
        ]
        assert [found["score"], found["runner_up_score"]] == sorted(scores)[:-3:-1]
        for part, whole in ("points", "score"), ("runner_up_points", "runner_up_score"):
            assert math.fsum(s[part] for s in found["sets"]) == pytest.approx(found[whole], 1e-12)


def test_reasons_name_features_and_classes():
    hill, valley = [9, 1, 8, 2, 7, 3], [1, 9, 2, 8, 3, 7]
    frame = pd.DataFrame([hill] * 41 + [valley] * 2, columns=list("abfgkm"))
    model = DRClassifier().fit(frame, ["hill"] * 41 + ["valley"] * 2)
    (found,) = model.explain(pd.DataFrame([[7, 3, 8, 1, 9, 2]], columns=frame.columns))
    assert found["reasons"] == [
        "the 3 largest are k, f and a: seen in 41 rows of hill, none of valley"
    ]
    assert model.explain(frame[:1])[0]["reasons"][-1].startswith("the smallest is b: seen in 41")


@pytest.mark.parametrize(
    ("X", "y", "row", "prediction", "runner_up", "rule"),
    [
        ([[3, 2, 1], [1, 2, 3]], "ab", [1, 2, 3], "b", "a", "score"),
        ([[3, 2, 1], [1, 2, 3], [1, 2, 3]], "aab", [1, 2, 3], "b", "a", "frequency"),
        ([[1, 2, 3], [1, 2, 3]], "ba", [1, 2, 3], "a", "b", "label order"),
        ([[3, 2, 1]] * 6, "abbccc", [1, 2, 3], "c", "b", "largest class"),
        ([[1, 2, 3]], "a", [1, 2, 3], "a", None, "score"),
    ],
)
def test_the_deciding_rule(X, y, row, prediction, runner_up, rule):
    (found,) = DRClassifier().fit(X, list(y)).explain([row])
    assert (found["prediction"], found["runner_up"]) == (prediction, runner_up)
    assert found["decided_by"] == rule
    assert bool(found["reasons"]) == (rule in ("score", "frequency"))


@pytest.mark.parametrize("features", WIDTHS)
def test_levels_are_what_leaving_each_row_out_finds(features):
    model, X, y, _ = learnt(features)
    counts, summary = naive.Model(X, y).counts, model.summary()
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    assert (summary["bytes"], summary["entries"]) == (model.nbytes_, model.n_entries_)
    assert summary["thesis_bound_bytes"] == (features - 1) * 60 * 8
    assert {entry["label"]: entry["rows"] for entry in summary["classes"]} == Counter(y)
    masks = list(map(naive.masks, X))
    hits, overlap = np.zeros((4, 4)), np.ones((4, 4))
    assert len(summary["levels"]) == features - 1
    for k, level in enumerate(summary["levels"]):
        sets = Counter(row[k] for row in masks)
        others = [counts[k, row[k]] - Counter(own) for row, own in zip(masks, y, strict=True)]
        assert level["sets"] == len(sets)
        assert level["commonest"] == max(sets.values()) / 60
        assert level["unseen"] == others.count(Counter()) / 60
        assert level["own_class"] == np.mean(
            [list(seen) == [own] for seen, own in zip(others, y, strict=True)]
        )
        assert level["every_class"] == np.mean([len(seen) == 4 for seen in others])
        seen = np.array([[label in other for label in "abcd"] for other in others])
        hits += [seen[y == label].mean(axis=0) for label in "abcd"]
        shares = np.array([[counts[k, s][c] for c in "abcd"] for s in sets]) / model.class_count_
        overlap = np.minimum(overlap, np.minimum(shares[:, None], shares[..., None]).sum(axis=0))
    statistics = model._model.statistics(1)
    np.testing.assert_allclose(statistics.hits, hits.ravel())
    np.testing.assert_allclose(statistics.overlap, overlap.ravel())


@pytest.mark.parametrize("features", [*WIDTHS, 300])
def test_importances_are_the_variance_of_mean_ranks(features):
    model, X, y, _ = learnt(features)
    ranks = pd.DataFrame(map(naive.rank, X))
    variance = ranks.groupby(y).transform("mean").var().to_numpy()
    np.testing.assert_allclose(model.feature_importances_, variance / variance.sum(), atol=1e-12)


@pytest.mark.parametrize("repeats", [1, 2])
def test_threads_change_nothing(repeats):
    X, y = load_digits(return_X_y=True)
    model = DRClassifier("frequency").fit(X := np.tile(X, repeats), y)
    alone = model.summary(), model.explain(X[:300])
    model.set_params(n_jobs=2)
    assert (model.summary(), model.explain(X[:300])) == alone


def test_an_explanation_grows_linearly_with_the_features():
    def peak(features):
        X = np.random.default_rng(0).normal(size=(2, features))
        model = DRClassifier().fit(X, [0, 1])
        tracemalloc.start()
        try:
            assert len(model.explain(X[:1])[0]["sets"]) == features - 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(8000) < 12 * peak(1000)


def test_models_with_little_in_them():
    with pytest.raises(NotFittedError):
        DRClassifier().summary()
    assert not hasattr(DRClassifier(), "feature_importances_")
    model = DRClassifier().partial_fit([[1, 2, 3]], [True], classes=[False, True])
    assert model.feature_importances_.tolist() == [0, 0, 0]
    assert model.explain(np.empty((0, 3))) == []
    assert model.explain([[1, 2, 3]])[0]["prediction"] is True
    with pytest.raises(ValueError, match="3 features"):
        model.explain([[1, 2]])
    summary = model.forget([[1, 2, 3]], [True]).summary()
    assert (summary["rows"], summary["sets"], summary["diagnoses"]) == (0, 0, [])
    with pytest.raises(pydr.Error, match="holds no rows"):
        model.explain([[1, 2, 3]])

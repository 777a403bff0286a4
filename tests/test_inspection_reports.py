"""The ensemble's reports, and every kind of report as text and as a plot."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from pydr import DRClassifier, DREnsembleClassifier
from pydr.inspection.plots import explanation_figure, summary_figure
from pydr.inspection.text import explanation_text, summary_text


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    return DREnsembleClassifier(n_views=16, random_state=0).fit(X, y), X


def test_the_ensembles_summary(wine):
    model, X = wine
    summary = model.summary()
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    assert [entry["rows"] for entry in summary["classes"]] == [59, 71, 48]
    assert {entry["name"]: entry["importance"] for entry in summary["features"]} == dict(
        zip(X.columns, model.feature_importances_, strict=True)
    )
    assert [level["sets"] for level in summary["levels"]] == list(model.n_sets_)
    assert (summary["bytes"], summary["thesis_bound_bytes"]) == (model.nbytes_, 12 * 178 * 8)
    assert "16 views" in summary_text(summary)


def test_the_ensembles_contributions_add_up_to_its_logits(wine):
    model, X = wine[0], wine[1].copy()
    X.loc[0, ["ash", "hue"]] = np.nan, -np.inf
    explanations = model.explain(X)
    assert json.loads(json.dumps(explanations, allow_nan=False)) == explanations
    assert [found["prediction"] for found in explanations] == model.predict(X).tolist()
    assert [found["probability"] for found in explanations] == list(model.predict_proba(X).max(1))
    for found, logits in zip(explanations, model.decision_function(X), strict=True):
        points = [entry["points"] for entry in found["contributions"]]
        assert points == sorted(points, key=abs, reverse=True)
        assert found["base"] + math.fsum(points) == pytest.approx(found["score"])
        assert found["score"] == pytest.approx(logits.max() - logits.mean(), abs=1e-4)
    values = {entry["feature"]: entry["value"] for entry in explanations[0]["contributions"]}
    assert values == X.loc[0].to_dict() | {"ash": None, "hue": "-inf"}
    assert model.explain(X[:0]) == []


def test_the_ensembles_text_and_plot_add_up(wine):
    (found,) = wine[0].explain(wine[1][:1])
    *parts, score = (float(line.split()[-1]) for line in explanation_text(found).split("\n")[3:])
    bars = [bar.get_width() for bar in explanation_figure(found).axes[0].patches]
    assert [sum(parts), score, sum(bars)] == pytest.approx([found["score"]] * 3, abs=0.01)


def test_iris_as_text():
    iris = load_iris()
    model = DRClassifier().fit(iris.data, iris.target_names[iris.target])
    summary = " ".join(summary_text(model.summary()).split())
    assert "Sets 4 in 3 levels" in summary
    assert "is 3.6 kB" in summary
    assert "Shared orders." in summary
    assert "What to do: Use DREnsembleClassifier" in summary
    explanation = explanation_text(model.explain(iris.data[-1:])[0])
    assert "versicolor, which ties with virginica at 3 and comes first" in explanation
    assert explanation.split("\n")[-1].split() == ["score", "3", "3"]


def test_large_models_give_short_text_that_adds_up():
    X = np.random.default_rng(0).normal(size=(300, 500))
    model = DRClassifier().fit(X, np.arange(300) // 2)
    summary = summary_text(model.summary())
    assert summary.count("\n") < 100
    assert "(30 of 150; the JSON has all)" in summary
    table = explanation_text(model.explain(X[:1])[0]).split("\n\n")[-1].split("\n")[1:]
    *parts, score = (int(line.split()[-2]) for line in table)
    assert len(parts) < 20
    assert sum(parts) == score == 499


@pytest.mark.parametrize(
    ("estimator", "labels"),
    [
        (DRClassifier("frequency"), ["$\\wrong{$", "\x1b[2J"]),
        (DRClassifier(), ["$\\wrong{$"] * 2),
        (DREnsembleClassifier(n_views=4, random_state=0), ["$\\wrong{$", "\x1b[2J"]),
    ],
    ids=["dr", "one class", "ensemble"],
)
def test_names_stay_text(estimator, labels):
    columns = ["$\\bad$", "\x1b[31m", "long" * 99]
    X = pd.DataFrame([[3, 2, 1], [3, 1, 2], [1, 2, 3]], columns=columns)
    model = estimator.fit(X[:2], labels)
    summary, (hit, _, miss) = model.summary(), model.explain(X)
    for text in summary_text(summary), explanation_text(hit), explanation_text(miss):
        assert "$\\bad$" in text
        assert "\x1b" not in text
    for figure in summary_figure(summary), explanation_figure(hit), explanation_figure(miss):
        figure.savefig(picture := io.BytesIO(), format="png", dpi=30)
        assert picture.getvalue().startswith(b"\x89PNG")

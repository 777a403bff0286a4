import json
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, TimeSeriesSplit, cross_val_predict

import pydr
from pydr.cli.evaluation import protocols, sample

THESIS = Path(__file__).resolve().parents[3] / "shared" / "data" / "thesis"


@pytest.fixture
def evaluate(run):
    return lambda line, *more: json.loads(run(f"evaluate {line} --json", *more).stdout)


def test_figures_agree_with_scikit_learn(run, evaluate, save, wine):
    save("a.csv", wine.header, *wine.rows[::2])
    save("b.csv", wine.header, *wine.rows[1::2])
    truth = wine.target[1::2]
    guess = pydr.DRClassifier().fit(wine.data[::2], wine.target[::2]).predict(wine.data[1::2])
    correct = int((truth == guess).sum())
    run("train a.csv -o m --method dr")
    for report in (evaluate("a.csv --test b.csv --method dr"), evaluate("b.csv --model m")):
        assert (report["correct"], report["total"]) == (correct, 89)
        assert report["accuracy"] == correct / 89
        interval = binomtest(correct, 89).proportion_ci(method="wilson")
        assert report["interval"] == pytest.approx(list(interval))
        assert report["baseline"] == {"label": 1, "accuracy": np.mean(truth == 1)}
        assert report["confusion_matrix"] == metrics.confusion_matrix(truth, guess).tolist()
        expected = metrics.precision_recall_fscore_support(truth, guess)
        for name, values in zip(("precision", "recall", "f1", "rows"), expected, strict=True):
            assert [figures[name] for figures in report["classes"]] == pytest.approx(values)
    text = run("evaluate b.csv --model m").stdout
    for part in (f"({correct} of 89)", "95% interval", "majority", "recall", "Confusion", "a row"):
        assert part in text


@pytest.mark.parametrize("method", ["dr", "ensemble"])
def test_leave_one_out_equals_refitting(evaluate, save, wine, method):
    save("few.csv", wine.header, *wine.rows[::9])
    X, y = wine.data[::9], wine.target[::9]
    model = pydr.DRClassifier() if method == "dr" else pydr.DREnsembleClassifier(random_state=0)
    expected = metrics.confusion_matrix(y, cross_val_predict(model, X, y, cv=LeaveOneOut()))
    assert evaluate(f"few.csv --loo --method {method}")["confusion_matrix"] == expected.tolist()


def test_cross_validation_tests_each_row_unseen(evaluate, save, wine):
    report = evaluate("wine.csv --cv 5")
    assert report["total"] == 178
    assert report["accuracy"] > 0.9
    rng = np.random.default_rng(0)
    save("noise.csv", *([*rng.random(20), row % 2] for row in range(300)))
    assert evaluate("noise.csv --cv 3 --method dr")["accuracy"] < 0.6


def test_class_that_the_model_lacks_counts_as_wrong(run, evaluate, save):
    save("a.csv", [1, 2, 3, 0], [3, 2, 1, 1])
    save("b.csv", [1, 2, 3, 0], [3, 2, 1, "new"])
    report = evaluate("a.csv --test b.csv --method dr")
    assert (report["correct"], report["total"]) == (1, 2)
    assert report["confusions"] == [{"actual": "new", "predicted": 1, "rows": 1}]


def test_thousands_of_classes_give_a_short_report(run, save):
    rng = np.random.default_rng(0)
    save("many.csv", *([*rng.random(12), f"c{row // 2}"] for row in range(4000)))
    text = run("evaluate many.csv --loo --method dr --plot many.svg").stdout
    assert "100 weakest of 2,000 classes" in text
    assert len(text.splitlines()) < 150
    assert "<svg" in Path("many.svg").read_text()


@pytest.mark.filterwarnings("error")
def test_a_class_a_row_gets_one_warning(run, save):
    save("names.csv", *([row % 7, row % 5, f"n{row}"] for row in range(200)))
    assert run("evaluate names.csv --loo --method dr").stderr.count("Warning") == 1


def test_refusals(refusal, wine, monkeypatch):
    assert "exactly one" in refusal("evaluate wine.csv", status=2)
    assert "exactly one" in refusal("evaluate wine.csv --cv 2 --loo", status=2)
    assert "smaller --cv" in refusal("evaluate wine.csv --cv 179")
    assert ".png" in refusal("evaluate wine.csv --cv 2 --plot plot.txt")
    monkeypatch.setattr(protocols, "MOST_REFITS", 100)
    assert "--method dr" in refusal("evaluate wine.csv --loo")
    monkeypatch.setattr(protocols, "MOST_BYTES_IN_MEMORY", 1000)
    assert "--test" in refusal("evaluate wine.csv --cv 2")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "[plot]" in refusal("evaluate wine.csv --cv 2 --plot plot.png")


@pytest.mark.skipif(not THESIS.is_dir(), reason="the thesis's files are not here")
@pytest.mark.parametrize(
    ("line", "dr", "dr_w", "total"),
    [
        (
            "Hill_Valley_with_noise_Training.data --test Hill_Valley_with_noise_Testing.data",
            595,
            563,
            606,
        ),
        ("segmentation.data --test segmentation.test --target 1", 1602, 1381, 2100),
        ("wdbc.data --loo --target 2 --drop 1", 502, 485, 569),
        ("iris.data --loo", 100, 100, 150),
        ("glass.data --loo --drop 1", 105, 99, 214),
        ("ecoli.data --loo --drop 1", 271, 236, 336),
    ],
)
def test_thesis_files_as_they_are(evaluate, monkeypatch, line, dr, dr_w, total):
    monkeypatch.chdir(THESIS)
    for method, correct in (("dr", dr), ("dr-w", dr_w)):
        report = evaluate(f"{line} --method {method}")
        assert (report["correct"], report["total"]) == (correct, total)


@pytest.mark.parametrize(
    ("option", "splitter"),
    [
        ("--cv 3 --seed 4", StratifiedKFold(3, shuffle=True, random_state=4)),
        ("--cv 3 --seed 4 --ordered", TimeSeriesSplit(3)),
    ],
)
def test_probabilities_are_judged_as_scikit_learn_does(evaluate, customers, option, splitter):
    X, y = customers.drop(columns="churn"), customers.churn
    model, truth, chances = pydr.DREnsembleClassifier(random_state=4), [], []
    for learnt, tested in splitter.split(X, y):
        model.fit(X.iloc[learnt], y.iloc[learnt])
        truth.extend(y.iloc[tested] == "yes")
        chances.extend(model.predict_proba(X.iloc[tested])[:, 1])
    report = evaluate(f"customers.csv {option}")
    assert (report["total"], report["positive_class"]) == (len(truth), "yes")
    assert report["log_loss"] == pytest.approx(metrics.log_loss(truth, chances))
    assert report["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert report["average_precision"] == pytest.approx(
        metrics.average_precision_score(truth, chances)
    )


def test_many_classes_take_the_mean(run, evaluate, wine):
    pydr.DRClassifier().fit(wine.data[::9], wine.target[::9]).save("m")
    chances, report = pydr.load("m").predict_proba(wine.data), evaluate("wine.csv --model m")
    assert report["log_loss"] == pytest.approx(metrics.log_loss(wine.target, chances))
    assert report["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(wine.target, chances, multi_class="ovr")
    )
    assert report["average_precision"] == pytest.approx(
        metrics.average_precision_score(wine.target, chances)
    )
    text = run("evaluate wine.csv --model m --plot p.svg").stdout
    assert f"Log loss    {report['log_loss']:.4f}\nROC AUC     {report['roc_auc']:.4f}" in text
    for title in ("Precision against recall", "Calibration"):
        assert title in Path("p.svg").read_text()


def test_a_full_sample_keeps_the_rare_class_and_its_precision(monkeypatch):
    monkeypatch.setattr(sample, "MOST_CELLS", 40_000)
    rng = np.random.default_rng(0)
    actual = (rng.random(200_000) < 0.01).astype(np.int32)
    chances = rng.normal(2 * actual)[:, None]
    held = sample.ProbabilitySample()
    for rows in np.array_split(np.argsort(actual), 20):
        held.add(actual[rows], chances[rows])
    kept = held.scored()
    assert len(kept.actual) <= 40_000
    assert kept.actual.sum() == actual.sum()
    estimate = metrics.average_precision_score(
        kept.actual, kept.probabilities, sample_weight=kept.weights
    )
    assert estimate == pytest.approx(metrics.average_precision_score(actual, chances), abs=0.02)


def test_a_group_stays_in_one_fold(evaluate, refusal, save):
    """Each patient has one row several times, and a class by chance."""
    rng = np.random.default_rng(0)
    patients = [[f"p{number}", *rng.random(12), number % 2] for number in range(100)]
    save("visits.csv", ["patient", *"abcdefghijkl", "ill"], *patients * 5)
    assert evaluate("visits.csv --cv 5 --drop patient --method dr")["accuracy"] > 0.9
    for protocol in ("", "--cv 4", "--loo"):
        report = evaluate(f"visits.csv {protocol} --group patient --method dr")
        assert report["total"] == 500
        assert report["accuracy"] < 0.65
    assert "100 groups cannot fill" in refusal("evaluate visits.csv --cv 101 --group 1")
    assert "--cv" in refusal("evaluate visits.csv --test visits.csv --group 1", status=2)
    assert "--cv" in refusal("evaluate visits.csv --loo --ordered", status=2)

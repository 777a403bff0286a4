"""Files that earlier code saved still load and predict, on every kernel."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import naive_ensemble
import numpy as np
import pytest
from reliability.support import default_ensemble, dr, ensemble, sample, state

import pydr

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_each_fixture_is_there_with_its_predictions():
    """Without them, the tests below would have no cases."""
    models = {path.stem for path in FIXTURES.glob("*.pydr")}
    assert models == {path.stem for path in FIXTURES.glob("*.json")}
    assert {name[:2] for name in models} == {"v1", "v2"}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("name", [path.stem for path in sorted(FIXTURES.glob("*.json"))])
def test_a_saved_model_predicts_what_it_did(name):
    expected = json.loads((FIXTURES / f"{name}.json").read_text())
    model = pydr.load(FIXTURES / f"{name}.pydr")
    assert type(model).__name__ == expected["kind"]
    assert model.predict(expected["rows"]).tolist() == expected["predictions"]
    # The last digit of an exponential depends on the platform.
    shares = model.predict_proba(expected["rows"])
    assert shares == pytest.approx(np.array(expected["probabilities"]), rel=1e-12)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("path", sorted(FIXTURES.glob("v1-*.pydr")), ids=lambda path: path.stem)
def test_an_old_model_is_saved_anew_without_change(path, tmp_path):
    rows = json.loads(path.with_suffix(".json").read_text())["rows"]
    model = pydr.load(path)
    model.save(tmp_path / "model")
    assert np.array_equal(
        pydr.load(tmp_path / "model").predict_proba(rows), model.predict_proba(rows)
    )


def test_version_1_reads_odd_numbers_as_it_did():
    path = FIXTURES / "v1-ensemble-predict-only.pydr"
    rng = np.random.default_rng(0)
    rows = rng.choice([*range(9), 2.5, -1e300, np.inf, np.nan], (70, 24))
    expected = [np.diff(naive_ensemble.Ensemble(path.read_bytes()).scores(row))[0] for row in rows]
    assert pydr.load(path).decision_function(rows) == pytest.approx(expected, abs=1e-9)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    "name", ["v1-ensemble", "v1-ensemble-stream", "v2-ensemble", "v2-ensemble-stream"]
)
def test_a_saved_ensemble_learns_on(name):
    model = pydr.load(FIXTURES / f"{name}.pydr")
    rng = np.random.default_rng(1)
    X = rng.integers(0, 9, (2500, 5))
    y = model.classes_[X[:, 0] // 3]
    before = model.score(X[2000:], y[2000:])
    for rows in np.split(np.arange(2000), 100):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows])))
    assert model.n_samples_seen_ == 2060
    # Four views of four channels cannot learn the new rule in full.
    assert model.score(X[2000:], y[2000:]) > max(0.75, before + 0.3)


@pytest.mark.parametrize("kernel", pydr.kernels()[1:])
def test_every_kernel_gives_the_same_models_and_probabilities(kernel):
    program = """
import pickle, sys, pydr
jobs = pickle.load(sys.stdin.buffer)
results = [(model.fit(X[::2], y[::2]), model.predict_proba(X)) for model, X, y in jobs]
pickle.dump((pydr.kernel(), results), sys.stdout.buffer)
"""
    jobs = [
        (new(), *sample(301, features, 11)) for new in (dr, ensemble) for features in (5, 30, 70)
    ]
    jobs += [(default_ensemble(), *sample(901, 20, classes)) for classes in (2, 4)]
    for _, X, _ in jobs:
        X[::9, 2], X[1::13, 3] = np.nan, np.inf
    output = subprocess.check_output(
        [sys.executable, "-c", program],
        input=pickle.dumps(jobs),
        env=os.environ | {"PYDR_KERNEL": kernel},
    )
    used, results = pickle.loads(output)
    assert used == kernel
    for (ours, X, y), (theirs, probabilities) in zip(jobs, results, strict=True):
        assert state(ours.fit(X[::2], y[::2])) == state(theirs)
        assert np.array_equal(ours.predict_proba(X), probabilities)

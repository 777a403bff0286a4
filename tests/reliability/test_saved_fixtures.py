"""Files that earlier code saved still load and predict, on every kernel."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from reliability.support import dr, ensemble, sample, state

import pydr

FIXTURES = Path(__file__).parents[1] / "fixtures"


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

"""A table gives one model, whether pandas or the command line reads it."""

import numpy as np
import pandas as pd
import pytest
from mixed_data import customers

import pydr


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%b %d, %Y"])
def test_a_file_with_text_and_dates(run, predictions, spelling):
    X, y = customers()
    X.assign(joined=X["joined"].dt.strftime(spelling), left=y).to_csv("t.csv", index=False)
    run("train t.csv -o m.pydr --seed 0 --views 8")
    frame = pd.read_csv("t.csv").drop(columns="left")
    fitted, loaded = pydr.DREnsembleClassifier(8, random_state=0).fit(frame, y), pydr.load("m.pydr")
    assert loaded.feature_kinds_ == fitted.feature_kinds_
    np.testing.assert_array_equal(loaded.predict_proba(frame), fitted.predict_proba(frame))
    written = [row["prediction"] for row in predictions("m.pydr t.csv")]
    assert written == fitted.predict(frame).astype(str).tolist()

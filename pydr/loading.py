"""Opens a saved model of any kind."""

import os

from pydr import _core
from pydr.classifier import DRClassifier
from pydr.ensemble import DREnsembleClassifier
from pydr.series import DRSeriesClassifier


def load(path: str | os.PathLike[str]) -> DRClassifier | DREnsembleClassifier | DRSeriesClassifier:
    """Reads a file that `save`, the command line or a C++ program wrote. It runs no code."""
    model = _core.load(path, 1)
    if isinstance(model, _core.Ensemble):
        return DREnsembleClassifier._of(model)
    if isinstance(model, _core.SeriesClassifier):
        return DRSeriesClassifier._of(model)
    return DRClassifier._of(model)

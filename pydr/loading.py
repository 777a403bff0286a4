"""Opens a saved model of either kind."""

import os

from pydr import _core
from pydr.classifier import DRClassifier
from pydr.ensemble import DREnsembleClassifier


def load(path: str | os.PathLike[str]) -> DRClassifier | DREnsembleClassifier:
    """Reads a file that `save`, the command line or a C++ program wrote. It runs no code."""
    model = _core.load(path, 1)
    if isinstance(model, _core.Ensemble):
        return DREnsembleClassifier._of(model)
    return DRClassifier._of(model)

"""Opens a saved model of either kind."""

import os

from pydr import _core
from pydr.classifier import DRClassifier


def load(path: str | os.PathLike[str]) -> DRClassifier:
    """Reads a file that `save`, the command line or a C++ program wrote. It runs no code."""
    return DRClassifier._of(_core.load(path, 1))

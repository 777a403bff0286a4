"""Classification by distributed representation."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

# In a checkout this folder shadows the installed package, which is where the extension is.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"

if TYPE_CHECKING:
    from pydr import encoding, reference
    from pydr._core import Error, kernel, kernels
    from pydr.classifier import DRClassifier
    from pydr.ensemble import DREnsembleClassifier
    from pydr.loading import load
    from pydr.series import DRSeriesClassifier

__all__ = [
    "DRClassifier",
    "DREnsembleClassifier",
    "DRSeriesClassifier",
    "Error",
    "encoding",
    "get_include",
    "kernel",
    "kernels",
    "load",
    "reference",
]

# Importing scikit-learn takes a second, which `pydr --help` should not wait for.
_HOMES = {
    "DRClassifier": "classifier",
    "DREnsembleClassifier": "ensemble",
    "DRSeriesClassifier": "series",
    "Error": "_core",
    "kernel": "_core",
    "kernels": "_core",
    "load": "loading",
}
_SUBMODULES = ("dask", "encoding", "reference")


def get_include() -> str:
    """The folder to put on a C++ compiler's include path for `<pydr/pydr.hpp>`."""
    from pathlib import Path

    from pydr import _core

    return str(Path(_core.__file__).with_name("include"))


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return importlib.import_module(f"pydr.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'pydr' has no attribute {name!r}")
    globals()[name] = found = getattr(importlib.import_module(f"pydr.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

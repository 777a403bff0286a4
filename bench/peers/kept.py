"""The cache of what a peer has learnt or scored, which does not depend on pydr."""

import pickle
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import joblib
import pandas as pd

from bench.case import Settings

T = TypeVar("T")


def place(settings: Settings, package: str, parameters: Any, *data: Any) -> Path:
    """A file that belongs to one version of a package, one set of parameters and one data set."""
    # A frame's pickle depends on how its columns lie in memory.
    values = [
        pd.util.hash_pandas_object(part).to_numpy() if isinstance(part, pd.DataFrame) else part
        for part in data
    ]
    key = joblib.hash((metadata.version(package), parameters, values))
    return settings.cache / f"{package}-{key}"


def result(path: Path, compute: Callable[[], T]) -> T:
    """What `path` holds, computed first if need be. No timing belongs in it."""
    if not path.exists():
        partial = path.with_suffix(".part")
        partial.write_bytes(pickle.dumps(compute(), pickle.HIGHEST_PROTOCOL))
        partial.replace(path)
    found: T = pickle.loads(path.read_bytes())
    return found

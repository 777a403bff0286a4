"""CatBoost on one thread. Its fits are long, so the cache keeps them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench.case import SEED, Absent, Json, Settings
from bench.datasets.split import Array
from bench.peers import kept
from bench.timing import call

NAME = "CatBoost"


def is_installed() -> bool:
    return find_spec("catboost") is not None


def _texts(X: Any) -> list[str]:
    return list(X.select_dtypes(exclude=["number", "bool"])) if isinstance(X, pd.DataFrame) else []


def as_input(X: Any, text: Any = object) -> Any:
    """Numbers as it reads them fastest, or a frame without the missing texts that it refuses."""
    if not isinstance(X, pd.DataFrame):
        return np.asfortranarray(X, np.float32)
    return X.fillna(dict.fromkeys(_texts(X), "missing")).astype(dict.fromkeys(_texts(X), text))


def _parameters(settings: Settings, X: Any, changes: Json) -> Json:
    if not is_installed():
        raise Absent(NAME)
    chosen = {"random_seed": SEED, "cat_features": _texts(X) or None, **changes}
    return chosen | settings.pick({}, {"iterations": 20})


def _file(settings: Settings, X: Any, y: Array, changes: Json) -> Path:
    parameters = _parameters(settings, X, changes)
    return kept.place(settings, "catboost", parameters, X, y).with_suffix(".cbm")


def fit(settings: Settings, X: Any, y: Array, **changes: Any) -> tuple[Any, Json]:
    """A model that is fitted now, at its defaults but for `changes`, and the timing of that."""
    parameters, path = _parameters(settings, X, changes), _file(settings, X, y, changes)
    import catboost

    model = catboost.CatBoostClassifier(
        **parameters, thread_count=1, verbose=False, allow_writing_files=False
    )
    rows = as_input(X)
    seconds = call(lambda: model.fit(rows, y), 0).run()
    partial = path.with_suffix(".part")
    model.save_model(str(partial))
    partial.replace(path)
    return model, {"rows": len(y), "seconds": [seconds]}


def model_file(settings: Settings, X: Any, y: Array, **changes: Any) -> Path:
    path = _file(settings, X, y, changes)
    if not path.exists():
        fit(settings, X, y, **changes)
    return path


def fitted(settings: Settings, X: Any, y: Array, **changes: Any) -> Any:
    path = model_file(settings, X, y, **changes)
    import catboost

    return catboost.CatBoostClassifier().load_model(str(path))

"""Rows of two classes in time order: the data folder's, and generated ones that drift."""

import numpy as np
import pandas as pd

from bench.case import SEED, Settings
from bench.datasets.split import Array

KNOWN = ("electricity", "weather")
DRIFTS = ("turning", "reversal", "shift")


def drifting(kind: str, rows: int) -> tuple[Array, Array]:
    """A noisy rule on four of six columns. It turns, or halfway it reverses or its columns move."""
    rng = np.random.default_rng(SEED)
    X, progress = rng.normal(size=(rows, 6)), np.arange(rows) / rows
    angle = np.pi * progress * (kind == "turning")
    score = np.cos(angle) * X[:, 0] + np.sin(angle) * X[:, 1] + X[:, 2] * X[:, 3] / 2
    y, late = score > rng.logistic(scale=0.1, size=rows), progress >= 0.5
    if kind == "reversal":
        y ^= late
    if kind == "shift":
        X[late] += 10
    return X, y.astype(int)


def names(settings: Settings) -> list[str]:
    found = (settings.data_dir / "streams").glob("*.csv.gz") if settings.data_dir else ()
    return [*sorted(path.name.removesuffix(".csv.gz") for path in found), *DRIFTS]


def load(settings: Settings, name: str) -> tuple[Array, Array]:
    if name in DRIFTS or not settings.data_dir:
        return drifting(name, settings.pick(10_000, 300))
    path = settings.data_dir / "streams" / f"{name}.csv.gz"
    table = pd.read_csv(path, nrows=settings.pick(None, 300))
    y, classes = pd.factorize(table.pop(table.columns[-1]), sort=True)
    if len(classes) > 2:
        raise ValueError(f"{path} has {len(classes)} classes, and a stream here may have two")
    return np.ascontiguousarray(table, float), y

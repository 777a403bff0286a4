"""Series as series: those of equal length, the uneven and the multichannel ones."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench.case import SEED, Settings
from bench.datasets import collections
from bench.datasets.split import Array, Split
from pydr.tables import ReadOptions, open_table
from pydr.tables.series import series_batches

_FILES = {"uneven": "*.npz", "multichannel": "*_TRAIN.ts"}


def names(settings: Settings) -> list[str]:
    """Each is a kind and a set, such as equal/Crop."""
    found = [f"equal/{name}" for name in collections.names(settings, "series")]
    for kind, pattern in _FILES.items() if settings.data_dir else ():
        assert settings.data_dir
        paths = sorted((settings.data_dir / "series" / kind).glob(pattern))
        found += [f"{kind}/{path.stem.removesuffix('_TRAIN')}" for path in paths]
    return found


def load(settings: Settings, name: str) -> Split:
    """Floats of series by channels by time, padded with NaN."""
    kind, stem = name.split("/")
    folder = (settings.data_dir or Path()) / "series" / kind
    if kind == "equal":
        data = collections.load(settings, "series", stem)
    elif kind == "uneven":
        data = Split.read(folder / f"{stem}.npz")
    else:
        data = Split(*_read_ts(folder / f"{stem}_TRAIN.ts"), *_read_ts(folder / f"{stem}_TEST.ts"))
    X_train, X_test = (
        X.reshape(len(X), -1, X.shape[-1]).astype(np.float32) for X in (data.X_train, data.X_test)
    )
    return Split(X_train, data.y_train, X_test, data.y_test)


def _read_ts(path: Path) -> tuple[Array, Array]:
    with ExitStack() as scratch:
        batches = list(series_batches(open_table(str(path), ReadOptions(), scratch)))
    listed = [series for batch in batches for series in batch.series]
    X = np.full((len(listed), len(listed[0]), max(s.shape[1] for s in listed)), np.nan)
    for padded, series in zip(X, listed, strict=True):
        padded[:, : series.shape[1]] = series
    return X, np.concatenate([batch.labels.to_pylist() for batch in batches if batch.labels])


def stretched(data: Split) -> Split:
    """Every series at the length of the longest training series, by straight lines."""
    places = np.linspace(0, 1, np.isfinite(data.X_train[:, 0]).sum(axis=1).max())

    def stretch(X: Array) -> Array:
        if X.shape[2] == len(places) and np.isfinite(X).all():
            return X
        channels = (channel[np.isfinite(channel)] for channel in X.reshape(-1, X.shape[2]))
        lines = [np.interp(places, np.linspace(0, 1, len(values)), values) for values in channels]
        return np.array(lines, np.float32).reshape(len(X), X.shape[1], -1)

    return Split(stretch(data.X_train), data.y_train, stretch(data.X_test), data.y_test)


def waves(count: int, channels: int, length: int) -> tuple[Array, Array]:
    """Four classes, each a wave of its own pace in noise."""
    rng = np.random.default_rng(SEED)
    y = np.arange(count) % 4
    phases = np.multiply.outer(0.2 + 0.05 * y, np.arange(length))[:, None]
    X = np.sin(phases + rng.uniform(0, 7, (count, channels, 1)))
    return (X + rng.normal(size=X.shape)).astype(np.float32), y

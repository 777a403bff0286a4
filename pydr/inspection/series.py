"""DRSeriesClassifier's summary and explanations."""

import numpy as np

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Array
from pydr._series_input import Series
from pydr.inspection.common import Json

MODEL = "DRSeriesClassifier"
_MOST_STRETCHES = 10
# A stretch is a run of samples whose points are above this share of the series' highest.
_STRETCH_LEVEL = 0.4


def channel_names(model: _core.SeriesClassifier) -> list[str]:
    names = model.description().feature_names
    return names or [f"channel {i}" for i in range(model.features)]


def summary(model: _core.SeriesClassifier) -> Json:
    labels = label_array(model.classes()).tolist()
    return {
        "model": MODEL,
        "rows": model.rows(),
        "classes": [
            {"label": label, "rows": count}
            for label, count in zip(labels, model.class_rows(), strict=True)
        ],
        "channels": channel_names(model),
        "typical_length": model.typical_length(),
        "views": model.views(),
        "fixed_views": model.fixed_views(),
        "bytes": model.bytes(),
    }


def explain(model: _core.SeriesClassifier, series: Series, threads: int) -> list[Json]:
    columns, probabilities, bases, parts = model.explain(series, threads)
    labels, names = label_array(model.classes()).tolist(), channel_names(model)
    return [
        {
            "model": MODEL,
            "prediction": labels[column],
            "probability": float(shares[column]),
            "score": base + float(points.sum()),
            "base": base,
            "stretches": _stretches(points),
            "channels": [
                {"name": name, "values": _finite(channel[: len(own)]), "points": own.tolist()}
                for name, channel, own in zip(names, values, points, strict=True)
            ],
        }
        for values, column, shares, base, points in zip(
            series, columns.tolist(), probabilities, bases, parts, strict=True
        )
    ]


def _stretches(points: Array) -> list[Json]:
    """The runs that speak most for the prediction, strongest first."""
    is_high = points > _STRETCH_LEVEL * max(points.max(), 0)
    edges = np.argwhere(np.diff(is_high, prepend=False, append=False))
    channels, starts, stops = edges[::2, 0], edges[::2, 1], edges[1::2, 1]
    totals = np.pad(points.cumsum(axis=1), ((0, 0), (1, 0)))
    sums = totals[channels, stops] - totals[channels, starts]
    return [
        {
            "channel": int(channels[i]),
            "start": int(starts[i]),
            "stop": int(stops[i]),
            "points": float(sums[i]),
        }
        for i in np.argsort(-sums, kind="stable")[:_MOST_STRETCHES]
    ]


def _finite(values: Array) -> list[float | None]:
    """JSON has no NaN."""
    numbers = values.astype(np.float64)
    cells = numbers.astype(object)
    cells[~np.isfinite(numbers)] = None
    return list(cells)

"""DREnsembleClassifier's summary and explanations."""

import math

import numpy as np

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Rows
from pydr.inspection.common import Json, feature_names, outline


def summary(model: _core.Ensemble) -> Json:
    sets = model.sets()
    return outline(
        "DREnsembleClassifier",
        model,
        label_array(model.classes()).tolist(),
        model.class_rows(),
        model.importances(),
        model.bytes(),
    ) | {
        "views": model.views(),
        "view_size": model.view_size(),
        "sets": sum(sets),
        "levels": [{"level": k, "sets": count} for k, count in enumerate(sets, 1)],
    }


def explain(model: _core.Ensemble, rows: Rows, threads: int) -> list[Json]:
    # One call, so that all of it comes from one state of the model.
    (classes, columns), chances, base, parts = model.explain(rows, threads)
    labels = label_array(classes).tolist()
    values = np.column_stack(rows) if isinstance(rows, tuple) else rows
    if values.dtype == np.longdouble:
        values = values.astype(np.float64)
    names = feature_names(model)
    parts = np.asarray(parts, np.float64)
    scores = base + parts.sum(axis=1)
    strongest = np.argsort(-np.abs(parts), axis=1, kind="stable")
    return [
        {
            "model": "DREnsembleClassifier",
            "prediction": labels[column],
            "probability": float(chances[row]),
            "score": float(scores[row]),
            "base": float(base[row]),
            "contributions": [
                {
                    "feature": names[feature],
                    "value": value if math.isfinite(value) else _beyond_json(value),
                    "points": points,
                }
                for feature, value, points in zip(
                    order.tolist(),
                    values[row, order].tolist(),
                    parts[row, order].tolist(),
                    strict=True,
                )
            ],
        }
        for row, (column, order) in enumerate(zip(columns.tolist(), strongest, strict=True))
    ]


def _beyond_json(value: float) -> str | None:
    return None if math.isnan(value) else str(value)

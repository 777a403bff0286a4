"""DREnsembleClassifier's summary and explanations."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pydr._rows import as_rows
from pydr.inspection.common import Json, feature_names, outline

if TYPE_CHECKING:
    from pydr.ensemble import DREnsembleClassifier


def summary(estimator: "DREnsembleClassifier") -> Json:
    sets = np.asarray(estimator.n_sets_).tolist()
    return outline(
        "DREnsembleClassifier",
        estimator._fitted(),
        estimator.classes_.tolist(),
        estimator.class_count_.tolist(),
        estimator.feature_importances_.tolist(),
        estimator.nbytes_,
    ) | {
        "views": estimator.n_views_,
        "view_size": estimator.view_size_,
        "sets": sum(sets),
        "levels": [{"level": k, "sets": count} for k, count in enumerate(sets, 1)],
    }


def explain(estimator: "DREnsembleClassifier", X: Any) -> list[Json]:
    columns, base, parts = estimator._contributions(X)
    model, labels = estimator._ready(), estimator.classes_.tolist()
    rows = as_rows(X, estimator)
    chances = model.predict_proba(rows, estimator._threads())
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
            "probability": float(chances[row, column]),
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

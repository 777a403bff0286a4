"""DREnsembleClassifier's summary and explanations."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Array
from pydr._table import CATEGORY, DATE, Dates, Sparse, Table
from pydr.inspection.common import Json, feature_name, outline

_LISTED_LEVELS = 10
# The years that ISO 8601 writes with four digits.
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799

#: A row's features, their values and their points.
_Parts = tuple[list[int], list[Any], list[float]]


def summary(model: _core.Ensemble) -> Json:
    sets = model.sets()
    report = outline(
        "DREnsembleClassifier",
        model,
        label_array(model.classes()).tolist(),
        model.class_rows(),
        model.importances(),
        model.bytes(),
    )
    for position, (feature, kind) in enumerate(zip(report["features"], model.kinds(), strict=True)):
        feature["kind"] = kind
        if kind == CATEGORY:
            levels = model.levels(position)
            named = [level for level in levels if level[0] is not None][:_LISTED_LEVELS]
            feature["levels"] = len(levels)
            feature["commonest"] = [{"value": text, "rows": rows} for text, rows in named]
    return report | {
        "views": model.views(),
        "view_size": model.view_size(),
        "sets": sum(sets),
        "levels": [{"level": k, "sets": count} for k, count in enumerate(sets, 1)],
    }


def explain(model: _core.Ensemble, rows: Table, threads: int) -> list[Json]:
    # One call, so that all of it comes from one state of the model.
    (classes, columns), probabilities, bases, parts = model.explain(rows, threads)
    labels = label_array(classes).tolist()
    names = model.description().feature_names
    if isinstance(rows, Sparse):
        listed = _sparse_parts(rows, parts)
    else:
        listed = _dense_parts(rows, model.kinds(), np.asarray(parts))
    return [
        {
            "model": "DREnsembleClassifier",
            "prediction": labels[column],
            "probability": probability,
            "score": base + math.fsum(found[2]),
            "base": base,
            "contributions": [
                {"feature": feature_name(names, feature), "value": value, "points": points}
                for feature, value, points in sorted(
                    zip(*found, strict=True), key=lambda part: -abs(part[2])
                )
            ],
        }
        for column, probability, base, found in zip(
            columns.tolist(), probabilities.tolist(), bases.tolist(), listed, strict=True
        )
    ]


def _dense_parts(rows: Any, kinds: list[str], parts: Array) -> Iterator[_Parts]:
    columns = rows if isinstance(rows, list) else rows.T
    cells = [_values(column, kind) for column, kind in zip(columns, kinds, strict=True)]
    features = list(range(len(kinds)))
    for values, points in zip(zip(*cells, strict=True), parts.tolist(), strict=True):
        yield features, list(values), points


def _sparse_parts(rows: Sparse, parts: Any) -> Iterator[_Parts]:
    for row, points in enumerate(parts):
        span = slice(*rows.starts[row : row + 2])
        entries = dict(zip(rows.indices[span].tolist(), _numbers(rows.values[span]), strict=True))
        features = [feature for feature, part in points.items() if part != 0]
        yield features, [entries.get(f, 0) for f in features], [points[f] for f in features]


def _values(column: Any, kind: str) -> list[Any]:
    """As JSON holds them, with None for a missing one."""
    if isinstance(column, Dates):
        return _dates(column.seconds)
    if not isinstance(column, np.ndarray) or column.dtype == object:
        return _core.level_texts(column)
    return _dates(column.astype(np.float64)) if kind == DATE else _numbers(column)


def _numbers(column: Array) -> list[Any]:
    values = (column.astype(np.float64) if column.dtype == np.longdouble else column).tolist()
    return [value if math.isfinite(value) else _beyond_json(value) for value in values]


def _dates(seconds: Array) -> list[str | None]:
    """In ISO 8601 and UTC, with as much of the time as each has."""
    is_date = (seconds >= _FIRST_SECOND) & (seconds <= _LAST_SECOND)
    moments = np.round(np.where(is_date, seconds, 0) * 1e6).astype(np.int64).view("M8[us]")
    texts = np.datetime_as_string(moments, unit="auto").tolist()
    return [text if known else None for text, known in zip(texts, is_date, strict=True)]


def _beyond_json(value: float) -> str | None:
    return None if math.isnan(value) else str(value)

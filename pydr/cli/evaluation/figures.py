"""From counts to the figures of a report, ready for JSON."""

from collections import Counter
from math import sqrt
from statistics import NormalDist
from typing import Any

from pydr.cli.evaluation.tally import Tally

Report = dict[str, Any]

#: The matrix grows with the square of the classes. ``confusions`` holds the same at any size.
MOST_CLASSES_IN_MATRIX = 1_000


def report(tally: Tally) -> Report:
    actual: Counter[Any] = Counter()
    predicted: Counter[Any] = Counter()
    for (truth, guess), count in tally.pairs.items():
        actual[truth] += count
        predicted[guess] += count
    labels = sorted({*actual, *predicted}, key=lambda label: (isinstance(label, str), label))
    correct, total = sum(tally.pairs[label, label] for label in labels), actual.total()
    matrix = None
    if len(labels) <= MOST_CLASSES_IN_MATRIX:
        matrix = [[tally.pairs[truth, guess] for guess in labels] for truth in labels]
    return {
        "method": tally.method,
        "protocol": tally.protocol,
        "accuracy": correct / total,
        "correct": correct,
        "total": total,
        "interval": wilson_interval(correct, total),
        "baseline": {"label": tally.majority, "accuracy": actual[tally.majority] / total},
        "seconds_per_row": tally.seconds / total,
        "classes": [
            _class_figures(label, tally.pairs[label, label], actual[label], predicted[label])
            for label in labels
        ],
        "confusion_matrix": matrix,
        "confusions": [
            {"actual": truth, "predicted": guess, "rows": count}
            for (truth, guess), count in tally.pairs.most_common()
            if truth != guess
        ],
    }


def wilson_interval(correct: int, total: int) -> list[float]:
    """At 95%. Unlike the normal interval, it holds up for few rows and near 0 or 1."""
    z = NormalDist().inv_cdf(0.975)
    centre = (correct + z * z / 2) / (total + z * z)
    half = z * sqrt(correct * (total - correct) / total + z * z / 4) / (total + z * z)
    return [centre - half if correct else 0.0, centre + half if correct < total else 1.0]


def _class_figures(label: Any, correct: int, actual: int, predicted: int) -> dict[str, Any]:
    return {
        "label": label,
        "rows": actual,
        "correct": correct,
        "precision": correct / predicted if predicted else None,
        "recall": correct / actual if actual else None,
        "f1": 2 * correct / (actual + predicted),
    }

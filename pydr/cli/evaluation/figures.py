"""From counts to the figures of a report, ready for JSON."""

from collections.abc import Callable
from math import isnan, sqrt
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
from sklearn import metrics

from pydr.cli.evaluation.ranking import OneVsRest
from pydr.cli.evaluation.tally import MOST_CLASSES_COMPARED, Tally

Report = dict[str, Any]


def report(tally: Tally, problems: list[OneVsRest]) -> Report:
    # Each pair of classes is one sample, weighted by its rows.
    actual, predicted = np.array(list(tally.pairs)).T
    rows = np.array(list(tally.pairs.values()))
    codes = tally.in_label_order(np.union1d(actual, predicted).tolist())
    options = {"labels": codes, "sample_weight": rows}
    shares = metrics.precision_recall_fscore_support(
        actual, predicted, zero_division=np.nan, **options
    )
    correct, total = int(rows[actual == predicted].sum()), int(rows.sum())
    matrix = None
    if len(codes) <= MOST_CLASSES_COMPARED:
        matrix = [[tally.pairs[truth, guess] for guess in codes] for truth in codes]
    return {
        "method": tally.method,
        "protocol": tally.protocol,
        "accuracy": correct / total,
        "correct": correct,
        "total": total,
        "interval": wilson_interval(correct, total),
        "baseline": {
            "label": tally.labels[tally.majority],
            "accuracy": int(rows[actual == tally.majority].sum()) / total,
        },
        "log_loss": None if tally.loss is None else tally.loss / total,
        "roc_auc": _mean(metrics.roc_auc_score, problems),
        "average_precision": _mean(metrics.average_precision_score, problems),
        "positive_class": problems[0].label if len(problems) == 1 else None,
        "seconds_per_row": tally.seconds / total,
        "classes": [
            {
                "label": tally.labels[code],
                "rows": int(support),
                "correct": tally.pairs[code, code],
                "precision": None if isnan(precision) else float(precision),
                "recall": None if isnan(recall) else float(recall),
                "f1": float(f1),
            }
            for code, precision, recall, f1, support in zip(codes, *shares, strict=True)
        ],
        "confusion_matrix": matrix,
        "confusions": [
            {"actual": tally.labels[truth], "predicted": tally.labels[guess], "rows": count}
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


def _mean(metric: Callable[..., float], problems: list[OneVsRest]) -> float | None:
    scores = [
        metric(one.is_member, one.probabilities, sample_weight=one.weights) for one in problems
    ]
    return fmean(scores) if scores else None

"""The parts of a report that are worth showing, for both its text and its plot."""

import heapq

from rich.filesize import decimal

from pydr._wording import counted, printable, shortened
from pydr.inspection.common import Json, called

_LONGEST_NAME = 40


def name(label: object) -> str:
    return shortened(str(label), _LONGEST_NAME)


def number(value: float) -> str:
    """
    >>> number(41.0), number(12345.678), number(0.012345), number(-1.5)
    ('41', '12,346', '0.01235', '-1.5')
    """
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def title(summary: Json) -> str:
    if "weighting" in summary:
        return f"{summary['model']}, {summary['weighting']} weighting"
    if not summary["views"]:
        return f"{summary['model']}, without views"
    return (
        f"{summary['model']}, {counted(summary['views'], 'view')} "
        f"of {counted(summary['view_size'], 'channel')}"
    )


def memory(summary: Json) -> str:
    bound = decimal(summary["thesis_bound_bytes"])
    return f"{decimal(summary['bytes'])}; the thesis's bound, (N-1) * rows * 8 bytes, is {bound}"


def largest_classes(summary: Json, count: int) -> list[Json]:
    """In label order, unless some are left out."""
    classes: list[Json] = summary["classes"]
    if len(classes) <= count:
        return classes
    return heapq.nlargest(count, classes, key=lambda entry: entry["rows"])


def leading_features(summary: Json, count: int) -> list[Json]:
    return heapq.nlargest(count, summary["features"], key=lambda entry: entry["importance"])


def has_kinds(summary: Json) -> bool:
    """Whether any column holds other things than numbers."""
    return any(feature.get("kind", "number") != "number" for feature in summary["features"])


def kind(feature: Json) -> str:
    """
    >>> kind({"kind": "date"}), kind({"kind": "category", "levels": 1200})
    ('date', 'category of 1,200')
    """
    return f"category of {feature['levels']:,}" if "levels" in feature else str(feature["kind"])


def verdict(explanation: Json) -> str:
    """The prediction, and the rule that chose it."""
    best, score = printable(called(explanation["prediction"])), number(explanation["score"])
    if "probability" in explanation:
        return f"{best}, with probability {explanation['probability']:.3f}"
    if explanation["decided_by"] == "largest class":
        return f"{best}, the largest class, since no class has seen any of the row's sets"
    if explanation["runner_up"] is None:
        return f"{best}, the only class, with a score of {score}"
    second = printable(called(explanation["runner_up"]))
    if explanation["decided_by"] == "score":
        against = number(explanation["runner_up_score"])
        return f"{best}, with a score of {score} against {against} for {second}"
    why = {"frequency": "has these sets more often", "label order": "comes first in label order"}
    return f"{best}, which ties with {second} at {score} and {why[explanation['decided_by']]}"


def leading_classes(explanation: Json, count: int) -> list[str]:
    """Keys of the scores: the prediction, the runner-up, then the highest."""
    scores = explanation["scores"]
    best, second = str(explanation["prediction"]), str(explanation["runner_up"])
    return heapq.nlargest(count, scores, key=lambda key: (key == best, key == second, scores[key]))


def score_parts(explanation: Json, count: int) -> list[tuple[str, float]]:
    """An ensemble's strongest features, the rest as one and the base, which add up to its score."""
    contributions = explanation["contributions"]
    parts = [
        (f"{name(entry['feature'])} = {_value(entry['value'])}", entry["points"])
        for entry in contributions[:count]
    ]
    if rest := contributions[count:]:
        parts.append((counted(len(rest), "other feature"), sum(e["points"] for e in rest)))
    return [*parts, ("base (random rows)", explanation["base"])]


def _value(value: float | str | None) -> str:
    if value is None:
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) else name(value) or '""'

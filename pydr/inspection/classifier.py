"""DRClassifier's summary and explanations. The library counts; this names and words."""

import heapq

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Rows
from pydr._wording import counted
from pydr.inspection.common import Json, called, feature_names, joined, outline
from pydr.inspection.diagnoses import diagnose

DECISIONS = ("score", "frequency", "label order", "largest class")
_MOST_FEATURES_NAMED = 8
_MOST_CLASSES_NAMED = 2


def summary(model: _core.Classifier, weighting: str, threads: int) -> Json:
    counts = model.statistics(threads)
    labels = label_array(counts.classes).tolist()
    report = outline(
        "DRClassifier", model, labels, counts.class_rows, counts.importances, counts.bytes
    )
    rows = max(report["rows"], 1)
    levels = [
        {
            "level": k,
            "sets": level.sets,
            "entries": level.entries,
            "commonest": level.commonest_rows / rows,
            "unseen": level.unseen_rows / rows,
            "own_class": level.own_class_rows / rows,
            "every_class": level.every_class_rows / rows,
        }
        for k, level in enumerate(counts.levels, 1)
    ]
    report |= {
        "weighting": weighting,
        "sets": sum(level["sets"] for level in levels),
        "entries": sum(level["entries"] for level in levels),
        "levels": levels,
    }
    return report | {"diagnoses": diagnose(report, counts)}


def explain(model: _core.Classifier, weighting: str, rows: Rows, threads: int) -> list[Json]:
    accounts = model.explain(rows, threads)
    labels = label_array(accounts.classes).tolist()
    keys = tuple(map(str, labels))  # JSON's keys are text.
    name = feature_names(model).__getitem__
    explanations = []
    for row in range(len(accounts)):
        best, second, decision, scores, features, sets, reasons = accounts.row(row, keys)
        order = list(map(name, features))
        contested = second != best
        explanations.append(
            {
                "model": "DRClassifier",
                "weighting": weighting,
                "prediction": labels[best],
                "score": scores[best],
                "runner_up": labels[second] if contested else None,
                "runner_up_score": scores[second] if contested else None,
                "decided_by": DECISIONS[decision],
                "reasons": [
                    _reason(order, *sets[place][:2], keys[best], keys[second]) for place in reasons
                ],
                "scores": dict(zip(keys, scores, strict=True)),
                # Naming each set's features would take memory quadratic in their number.
                "order": order,
                "sets": [
                    {"level": k, "seen": seen, "points": points, "runner_up_points": against}
                    for k, seen, points, against in sets
                ],
            }
        )
    return explanations


def set_in_words(order: list[str], level: int) -> str:
    """A set by its members or, where that is shorter, by the features outside it.

    >>> set_in_words(list("afkbcdez"), 3), set_in_words(list("afkbcdez"), 7)
    ('the 3 largest are a, f and k', 'the smallest is z')
    """
    size = min(level, len(order) - level)
    named = min(size, _MOST_FEATURES_NAMED)
    end, names = ("largest", order[:named]) if size == level else ("smallest", order[-named:][::-1])
    subject = f"the {end} is" if size == 1 else f"the {size:,} {end} are"
    return f"{subject} {joined(names, size)}"


def _reason(order: list[str], level: int, seen: dict[str, int], best: str, second: str) -> str:
    parts = [f"seen in {counted(seen[best], 'row')} of {called(best)}"]
    others = [label for label in seen if label not in (best, second)]
    named = heapq.nlargest(_MOST_CLASSES_NAMED, others, key=seen.__getitem__)
    for label in named if second == best else [second, *named]:
        parts.append((f"{seen[label]:,}" if label in seen else "none") + f" of {called(label)}")
    if len(others) > len(named):
        parts.append(f"some of {counted(len(others) - len(named), 'more class')}")
    return f"{set_in_words(order, level)}: {', '.join(parts)}"

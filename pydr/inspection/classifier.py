"""DRClassifier's summary and explanations. The library counts; this names and words."""

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Rows
from pydr._wording import counted
from pydr.inspection.common import Json, called, feature_names, joined, outline
from pydr.inspection.diagnoses import diagnose

#: In the extension's order, as are the decisions.
WEIGHTINGS = ("presence", "count", "frequency", "exclusive")
DECISIONS = ("score", "frequency", "label order", "largest class")
_MOST_FEATURES_NAMED = 8
_MOST_CLASSES_NAMED = 2


def summary(model: _core.Classifier, threads: int) -> Json:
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
        "weighting": WEIGHTINGS[model.weighting],
        "sets": sum(level["sets"] for level in levels),
        "entries": sum(level["entries"] for level in levels),
        "levels": levels,
    }
    return report | {"diagnoses": diagnose(report, counts)}


def explain(model: _core.Classifier, rows: Rows, threads: int) -> list[Json]:
    accounts = model.explain(rows, threads)
    labels = label_array(accounts.classes).tolist()
    keys = tuple(map(str, labels))  # JSON's keys are text.
    names = dict(zip(keys, map(called, keys), strict=True))
    name = feature_names(model).__getitem__
    weighting = WEIGHTINGS[model.weighting]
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
                    f"{set_in_words(order, sets[place][0])}: "
                    + _rows_in_words(sets[place][1], keys[best], keys[second], names)
                    for place in reasons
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


def _rows_in_words(seen: dict[str, int], best: str, second: str, names: dict[str, str]) -> str:
    """`seen` has a set's rows of each class, and `names` each class as a sentence calls it."""
    others = dict(seen)
    text = f"seen in {counted(others.pop(best), 'row')} of {names[best]}"
    if second != best:
        rows = others.pop(second, 0)
        text += f", {rows:,} of {names[second]}" if rows else f", none of {names[second]}"
    for label in sorted(others, key=others.__getitem__, reverse=True)[:_MOST_CLASSES_NAMED]:
        text += f", {others.pop(label):,} of {names[label]}"
    return f"{text}, some of {counted(len(others), 'more class')}" if others else text

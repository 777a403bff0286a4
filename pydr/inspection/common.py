"""The parts of a report that the classifiers of tables share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from pydr import _core

Json: TypeAlias = dict[str, Any]


def feature_name(names: Sequence[str], position: int) -> str:
    """Features without names go by scikit-learn's: x0, x1 and so on."""
    return names[position] if names else f"x{position}"


def feature_names(model: "_core.Model") -> list[str]:
    names = model.description().feature_names
    return [feature_name(names, position) for position in range(model.features)]


def outline(
    kind: str,
    model: "_core.Model",
    labels: Sequence[Any],
    class_rows: Sequence[int],
    importances: Sequence[float],
    n_bytes: int,
) -> Json:
    rows = sum(class_rows)
    return {
        "model": kind,
        "rows": rows,
        "classes": [
            {"label": label, "rows": count} for label, count in zip(labels, class_rows, strict=True)
        ],
        "features": [
            {"name": name, "importance": importance}
            for name, importance in zip(feature_names(model), importances, strict=True)
        ],
        "bytes": n_bytes,
        "thesis_bound_bytes": (model.features - 1) * rows * 8,
    }


def called(label: object) -> str:
    """A class in a sentence, where a bare number would read as a count.

    >>> called("hill"), called(7), called("-1.0")
    ('hill', 'class 7', 'class -1.0')
    """
    text = str(label)
    return text if text[:1].isalpha() else f"class {text}"


def joined(names: Sequence[str], total: int) -> str:
    """The first names of a list of `total`.

    >>> joined(["a"], 1), joined(["a", "f", "k"], 3), joined(["a", "f"], 30)
    ('a', 'a, f and k', 'a, f and 28 more')
    """
    *most, last = [*names, f"{total - len(names):,} more"] if total > len(names) else names
    return f"{', '.join(most)} and {last}" if most else last

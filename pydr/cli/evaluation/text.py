"""A report for the terminal."""

from typing import Any

from pydr._wording import printable
from pydr.cli.console import duration_text, print_table
from pydr.cli.evaluation.figures import Report

_MOST_CLASSES_LISTED = 100
_MOST_CLASSES_IN_MATRIX = 30
_CONFUSIONS_LISTED = 15
_LONGEST_COLUMN_TITLE = 60


def print_report(report: Report) -> None:
    low, high = report["interval"]
    baseline = report["baseline"]
    print(f"Method      {report['method']}, {report['protocol']}")
    print(
        f"Accuracy    {report['accuracy']:.4f} ({report['correct']:,} of {report['total']:,}), "
        f"95% interval {low:.4f} to {high:.4f}"
    )
    print(
        f"Baseline    {baseline['accuracy']:.4f}, always the majority class, "
        + printable(str(baseline["label"]))
    )
    if report["log_loss"] is not None:
        print(f"Log loss    {report['log_loss']:.4f}")
    if report["roc_auc"] is not None:
        positive = report["positive_class"]
        whose = "the mean over classes" if positive is None else f"for the rarer class, {positive}"
        print(
            f"ROC AUC     {report['roc_auc']:.4f}, average precision "
            f"{report['average_precision']:.4f}, {printable(whose)}"
        )
    print(f"Time a row  {duration_text(report['seconds_per_row'])}\n")
    _print_classes(report["classes"])
    if len(report["classes"]) <= _MOST_CLASSES_IN_MATRIX:
        _print_matrix(report)
    elif report["confusions"]:
        print("\nThe most frequent confusions (--json has all):")
        print_table(
            ["true", "predicted", "rows"],
            [
                [str(pair["actual"]), str(pair["predicted"]), f"{pair['rows']:,}"]
                for pair in report["confusions"][:_CONFUSIONS_LISTED]
            ],
        )


def weakest(classes: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """All classes in label order, or if there are too many, those with the lowest F1."""
    return classes if len(classes) <= count else sorted(classes, key=lambda c: c["f1"])[:count]


def _print_classes(classes: list[dict[str, Any]]) -> None:
    listed = weakest(classes, _MOST_CLASSES_LISTED)
    if len(listed) < len(classes):
        print(f"The {len(listed)} weakest of {len(classes):,} classes (--json has all):")
    shares = ("precision", "recall", "f1")
    print_table(
        ["class", "rows", "precision", "recall", "F1"],
        [
            [str(figures["label"]), f"{figures['rows']:,}"]
            + ["-" if figures[share] is None else f"{figures[share]:.3f}" for share in shares]
            for figures in listed
        ],
    )


def _print_matrix(report: Report) -> None:
    names = titles = [str(figures["label"]) for figures in report["classes"]]
    if sum(map(len, names)) > _LONGEST_COLUMN_TITLE:
        titles = [f"#{number}" for number in range(1, len(names) + 1)]
        names = [f"{title} {name}" for title, name in zip(titles, names, strict=True)]
    print("\nConfusion matrix (true classes down, predicted across):")
    print_table(
        ["", *titles],
        [
            [name, *(f"{count:,}" for count in counts)]
            for name, counts in zip(names, report["confusion_matrix"], strict=True)
        ],
    )

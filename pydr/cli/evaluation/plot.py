"""A report as a figure: the confusion matrix, each class's precision and recall, and the curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pydr._wording import shortened
from pydr.cli.evaluation.curves import draw_calibration, draw_precision_recall
from pydr.cli.evaluation.figures import Report
from pydr.cli.evaluation.ranking import OneVsRest
from pydr.cli.evaluation.text import weakest

_MOST_CLASSES = 30
_LONGEST_NAME = 24


def report_figure(report: Report, problems: list[OneVsRest]) -> Figure:
    classes = weakest(report["classes"], _MOST_CLASSES)
    side = 3.6 + 0.3 * len(classes)
    heights = [side + 0.4, *([3.8] if problems else [])]
    figure = Figure(figsize=(side + 4.2, sum(heights)), layout="constrained")
    rows = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]
    matrix_axes, bar_axes = rows[0].subplots(1, 2, width_ratios=[side, 3.8], sharey=True)
    if problems:
        left, right = rows[1].subplots(1, 2)
        draw_precision_recall(left, problems)
        draw_calibration(right, problems)
    _draw_matrix(matrix_axes, report, classes)
    _draw_bars(bar_axes, classes)
    low, high = report["interval"]
    title = (
        f"Accuracy {report['accuracy']:.3f} (95% interval {low:.3f} to {high:.3f}), "
        f"baseline {report['baseline']['accuracy']:.3f}\n{report['method']}, {report['protocol']}"
    )
    if len(classes) < len(report["classes"]):
        title += f"; the {len(classes)} weakest of {len(report['classes']):,} classes"
    figure.suptitle(title)
    return figure


def _draw_matrix(axes: Axes, report: Report, classes: list[dict[str, Any]]) -> None:
    index = {figures["label"]: place for place, figures in enumerate(classes)}
    counts = np.diag([figures["correct"] for figures in classes])
    for pair in report["confusions"]:
        if pair["actual"] in index and pair["predicted"] in index:
            counts[index[pair["actual"]], index[pair["predicted"]]] = pair["rows"]
    shares = counts / np.array([[max(figures["rows"], 1)] for figures in classes])
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    names = [shortened(str(label), _LONGEST_NAME) for label in index]
    slant, anchor = (45, "right") if max(map(len, names)) > 3 else (0, "center")
    axes.set_xticks(
        range(len(names)),
        names,
        parse_math=False,
        rotation=slant,
        ha=anchor,
        rotation_mode="anchor",
    )
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlabel="Predicted class", ylabel="True class")
    axes.set_title("Rows, shaded by share of the true class", fontsize=10)


def _draw_bars(axes: Axes, classes: list[dict[str, Any]]) -> None:
    places = np.arange(len(classes))
    for shift, share, colour in ((-0.18, "precision", "#e69f00"), (0.18, "recall", "#2171b5")):
        widths = [figures[share] or 0 for figures in classes]
        axes.barh(places + shift, widths, height=0.36, color=colour, label=share.capitalize())
    axes.set(xlim=(0, 1), ylim=(len(classes) - 0.5, -0.5))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, borderpad=0)
    axes.spines[["top", "right"]].set_visible(False)

"""The panels that judge probabilities: precision against recall, and calibration."""

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import average_precision_score, precision_recall_curve

from pydr._wording import shortened
from pydr.cli.evaluation.ranking import OneVsRest

_COLOURS = ("#2171b5", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
_CALIBRATION_BINS = 10
_MOST_POINTS = 2000


def draw_precision_recall(axes: Axes, problems: list[OneVsRest]) -> None:
    """Of many classes, it shows those with the lowest average precision."""
    areas = [
        average_precision_score(c.is_member, c.probabilities, sample_weight=c.weights)
        for c in problems
    ]
    shown = sorted(np.argsort(areas)[: len(_COLOURS)])
    lines, names = [], []
    for index, colour in zip(shown, _COLOURS, strict=False):
        label, is_member, probabilities, weights = problems[index]
        precision, recall, _ = precision_recall_curve(
            is_member, probabilities, sample_weight=weights
        )
        points = np.unique(np.linspace(0, len(recall) - 1, _MOST_POINTS).astype(int))
        lines += axes.step(recall[points], precision[points], where="post", color=colour)
        names.append(f"{shortened(str(label), 20)} ({areas[index]:.3f})")
        if len(problems) == 1:
            share = float(np.average(is_member, weights=weights))
            lines.append(axes.axhline(share, color="grey", linestyle=":"))
            names.append(f"chance ({share:.3f})")
    legend = axes.legend(
        lines, names, title="Average precision", loc="best", fontsize=8, title_fontsize=8
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    which = f", {len(shown)} weakest classes" if len(shown) < len(problems) else ""
    _finish(axes, f"Precision against recall{which}", "Recall", "Precision")


def draw_calibration(axes: Axes, problems: list[OneVsRest]) -> None:
    """scikit-learn's curve takes no weights, and so could not show a thinned sample."""
    totals = np.zeros((3, _CALIBRATION_BINS))
    for _, is_member, probabilities, weights in problems:
        bins = np.minimum(probabilities * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        for total, amounts in zip(
            totals, (weights, weights * probabilities, weights * is_member), strict=True
        ):
            total += np.bincount(bins, amounts, _CALIBRATION_BINS)
    rows, expected, found = totals[:, totals[0] > 0]
    # A standard error that a bin of few rows, all right or all wrong, does not make 0.
    smoothed = (found + 1) / (rows + 2)
    errors = np.sqrt(smoothed * (1 - smoothed) / rows)
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    axes.errorbar(
        expected / rows,
        found / rows,
        errors,
        color=_COLOURS[0],
        marker="o",
        markersize=4,
        elinewidth=0.8,
    )
    whose = shortened(str(problems[0].label), 20) if len(problems) == 1 else "all classes"
    _finish(
        axes,
        f"Calibration for {whose}, with standard errors",
        "Predicted probability",
        "Share of rows in the class",
    )


def _finish(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)

"""Summaries and explanations as Matplotlib figures. Needs the `plot` extra."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from pydr._wording import counted, shortened
from pydr.inspection import excerpts
from pydr.inspection.common import Json, called
from pydr.inspection.excerpts import name, number

_MOST_BARS = 12
_FOR, _AGAINST, _NEUTRAL = "#2171b5", "#e69f00", "#999999"


def summary_figure(summary: Json) -> Figure:
    counts_rows = "diagnoses" in summary
    levels = summary["levels"]
    figure = _figure(7.5 if levels else 4.5)
    lower = [["sets", "hits" if counts_rows else "sets"]] if levels else []
    layout: Any = [["classes", "features"], *lower]
    panels = figure.subplot_mosaic(layout)
    classes = excerpts.largest_classes(summary, _MOST_BARS)
    _bars(panels["classes"], [(name(entry["label"]), entry["rows"]) for entry in classes])
    panels["classes"].set_title("Rows of each class" + _part(classes, summary["classes"]))
    features = excerpts.leading_features(summary, _MOST_BARS)
    _bars(panels["features"], [(_feature_label(e), e["importance"]) for e in features])
    panels["features"].set_title("Importance of features" + _part(features, summary["features"]))

    if levels:
        _steps(panels["sets"], [level["sets"] for level in levels], color=_FOR)
        panels["sets"].set(title="Sets at each level", ylim=(0, None))
        panels["sets"].yaxis.set_major_locator(MaxNLocator(integer=True))
    lines = [
        f"{excerpts.title(summary)}, {counted(summary['rows'], 'row')}",
        f"Memory: {excerpts.memory(summary)}",
    ]
    if counts_rows:
        _draw_hits(panels["hits"], levels)
        found = ", ".join(diagnosis["weakness"] for diagnosis in summary["diagnoses"])
        lines.append(f"Weaknesses: {found or 'none found'}")
    return _finished(figure, lines)


def explanation_figure(explanation: Json) -> Figure:
    figure = _figure(5.5)
    lines = [f"Prediction: {excerpts.verdict(explanation)}"]
    if "contributions" in explanation:
        axes = figure.subplots()
        parts = excerpts.score_parts(explanation, _MOST_BARS)
        colours = [_FOR if points >= 0 else _AGAINST for _, points in parts[:-1]]
        _bars(axes, [(part, round(points, 3)) for part, points in parts], [*colours, _NEUTRAL])
        axes.set_title(f"Points, which add up to the score of {explanation['score']:.3f}")
        return _finished(figure, lines)

    score_axes, level_axes = figure.subplots(1, 2, width_ratios=[1, 2])
    scores = explanation["scores"]
    leaders = excerpts.leading_classes(explanation, _MOST_BARS)
    colours = [_FOR, _AGAINST] + [_NEUTRAL] * len(leaders)
    _bars(score_axes, [(name(label), scores[label]) for label in leaders], colours)
    score_axes.set_title(f"Scores, by {explanation['weighting']}" + _part(leaders, scores))
    _draw_points(level_axes, explanation)
    lines += [f"Above all, {reason}" for reason in explanation["reasons"][:1]]
    return _finished(figure, lines)


def _feature_label(feature: Json) -> str:
    is_number = feature.get("kind", "number") == "number"
    return name(feature["name"]) + ("" if is_number else f" ({excerpts.kind(feature)})")


def _draw_hits(axes: Axes, levels: list[Json]) -> None:
    own, every, unseen = (
        np.array([level[share] for level in levels])
        for share in ("own_class", "every_class", "unseen")
    )
    layers = {
        "own class only": (own, _FOR),
        "some classes": (1 - own - every - unseen, "#9ecae1"),
        "every class": (every, _AGAINST),
        "no other row": (unseen, "#dddddd"),
    }
    floor = np.zeros(len(levels))
    for label, (shares, colour) in layers.items():
        _steps(axes, floor + shares, baseline=floor, color=colour, label=label)
        floor = floor + shares
    axes.set(title="Who else has a training row's set", ylim=(0, 1), ylabel="Rows")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)


def _draw_points(axes: Axes, explanation: Json) -> None:
    sides = [("prediction", "points", 1, _FOR), ("runner_up", "runner_up_points", -1, _AGAINST)]
    for side, key, sign, colour in sides:
        if explanation[side] is not None:
            points = np.zeros(len(explanation["order"]) - 1)
            for entry in explanation["sets"]:
                points[entry["level"] - 1] = sign * entry[key]
            # An edge keeps one level among thousands visible.
            label = f"for {name(called(explanation[side]))}"
            _steps(axes, points, color=colour, linewidth=0.6, label=label)
    axes.axhline(0, color="black", linewidth=0.8)
    if explanation["weighting"] != "frequency":
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(lambda points, _: number(abs(points)))
    axes.set_title("Points from the set at each level")
    _legend(axes)


def _figure(height: float) -> Figure:
    return Figure(figsize=(11, height), layout="constrained")


def _finished(figure: Figure, lines: list[str]) -> Figure:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.title.set_fontsize(11)
    title = "\n".join(textwrap.fill(shortened(line, 330), 110) for line in lines)
    figure.suptitle(title, parse_math=False)
    return figure


def _part(shown: Sequence[object], whole: Sequence[object]) -> str:
    return f" (top {len(shown)} of {len(whole):,})" if len(shown) < len(whole) else ""


def _bars(axes: Axes, bars: list[tuple[str, float]], colours: str | list[str] = _FOR) -> None:
    values = [value for _, value in bars]
    drawn = axes.barh(range(len(bars)), values, color=colours)
    axes.bar_label(drawn, list(map(number, values)), padding=3, fontsize=8)
    axes.set_yticks(range(len(bars)), [label for label, _ in bars], parse_math=False)
    axes.margins(x=0.18)
    axes.locator_params(axis="x", nbins=5)
    axes.invert_yaxis()
    if min(values, default=0) >= 0:
        axes.set_xlim(left=0)


def _steps(axes: Axes, values: ArrayLike, baseline: ArrayLike = 0, **style: Any) -> None:
    """One filled outline, since a bar for each of thousands of levels is slow to draw."""
    edges = np.arange(np.size(values) + 1) + 0.5
    low, high = (np.repeat(side, 2) for side in np.broadcast_arrays(baseline, values))
    style.setdefault("linewidth", 0)
    axes.fill_between(np.repeat(edges, 2)[1:-1], low, high, **style)
    axes.set(xlabel="Level", xlim=(edges[0], edges[-1]))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _legend(axes: Axes) -> None:
    legend = axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=4, frameon=False, fontsize=8
    )
    for text in legend.get_texts():
        text.set_parse_math(False)

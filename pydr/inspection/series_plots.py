"""A series model's summaries and explanations as Matplotlib figures. Needs the `plot` extra."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pydr.inspection import excerpts
from pydr.inspection.common import Json
from pydr.inspection.excerpts import name
from pydr.inspection.plots import _AGAINST, _FOR, _MOST_BARS, _bars, _figure, _finished, _part
from pydr.inspection.series_text import title

_MOST_CHANNELS = 8
_SHADES = LinearSegmentedColormap.from_list("points", [_AGAINST, "white", _FOR])


def summary_figure(summary: Json) -> Figure:
    figure = _figure(4.5)
    axes = figure.subplots()
    classes = excerpts.largest_classes(summary, _MOST_BARS)
    _bars(axes, [(name(entry["label"]), entry["rows"]) for entry in classes])
    axes.set_title("Series of each class" + _part(classes, summary["classes"]))
    return _finished(figure, [title(summary)])


def explanation_figure(explanation: Json) -> Figure:
    """Each channel over a background that shows its samples' points. Of many, the weightiest."""
    channels = explanation["channels"]
    points = np.array([channel["points"] for channel in channels])
    shown = np.sort(np.argsort(-np.abs(points).sum(axis=1), kind="stable")[:_MOST_CHANNELS])
    limit = np.abs(points).max() or 1
    length = points.shape[1]
    figure = _figure(2.5 + 1.1 * len(shown))
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for axes, number in zip(panels, shown, strict=True):
        axes.plot(range(1, length + 1), np.array(channels[number]["values"], float), "k", lw=1)
        shading = axes.imshow(
            points[None, number],
            _SHADES,
            aspect="auto",
            alpha=0.75,
            vmin=-limit,
            vmax=limit,
            extent=(0.5, length + 0.5, *axes.get_ylim()),
        )
        axes.set_ylabel(name(channels[number]["name"]), parse_math=False)
    panels[0].set_title("Samples for (blue) and against (orange)" + _part(list(shown), channels))
    panels[-1].set_xlabel("Sample")
    figure.colorbar(shading, ax=panels, label="Points a sample")
    return _finished(figure, [f"Prediction: {excerpts.verdict(explanation)}"])

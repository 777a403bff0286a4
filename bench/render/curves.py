"""Learning curves."""

from collections import defaultdict
from collections.abc import Iterator

from matplotlib.figure import Figure

from bench.render import plots
from bench.render.blocks import Block, Plot, Table
from bench.results import Results

Curves = dict[str, dict[str, dict[int, float]]]  # Set, method, training rows: accuracy.


def _draw(figure: Figure, curves: Curves) -> None:
    for axes, (name, methods) in zip(
        plots.panels(figure, len(curves)), curves.items(), strict=True
    ):
        for method, curve in methods.items():
            colour = plots.COLOURS.get(method, plots.GREY)
            axes.plot(list(curve), list(curve.values()), "o-", color=colour, label=method)
        axes.set_title(name)
        ticks = (25, 100, 400) if max(curve) < 1_000 else ()
        plots.logarithmic(axes.xaxis, "Training rows", ticks=ticks)
    figure.axes[0].set_ylabel("Accuracy")
    plots.legend_below(figure, 4)


def blocks(results: Results) -> Iterator[Block]:
    curves: Curves = defaultdict(dict)
    for cell in results.under("curves").values():
        for method, accuracies in cell["accuracy"].items():
            curves[cell["set"]][method] = dict(zip(cell["rows"], accuracies, strict=True))
    yield (
        "Each model learns a set's first rows. Saturation shows as a curve that falls: with few "
        "features and many rows, every class has seen most sets, and presence tells little."
    )
    yield Plot("learning-curves", "Accuracy against training rows", lambda f: _draw(f, curves), 3.2)
    rows = []
    for name, methods in curves.items():
        for method, curve in methods.items():
            best, last = max(curve, key=curve.__getitem__), max(curve)
            points = [f"{curve[count]:.3f} at {count:,}" for count in (min(curve), best, last)]
            rows.append(
                [name, method, *points, "yes" if curve[best] - curve[last] > 0.01 else "no"]
            )
    header = ["Set", "Method", "Fewest rows", "Best", "Most rows", "Falls by over 0.01"]
    yield Table("Accuracy by training rows", header, rows, (0, 1))

"""The targets for an ensemble where it is deployed."""

import math
from statistics import geometric_mean

from bench import units
from bench.measure.deploying import FLASH
from bench.results import Results
from bench.stats import per_row
from bench.targets.target import Reader, Reading, Target


def _speed_up(ours: str) -> Reader:
    """By geometric means over the tables, and 0 unless the test rows' log loss is no worse."""

    def read(results: Results, cases: str) -> Reading:
        cells = results.every(cases)
        speed = [per_row(cell["time"]["CatBoost"]) / per_row(cell["time"][ours]) for cell in cells]
        loss = [cell["log_loss"]["Ensemble"] / cell["log_loss"]["CatBoost"] for cell in cells]
        source = "; ".join(
            f"{cell['set']}, n_views {cell['views']}: {units.row_time(cell['time'][ours])}, "
            f"{units.times(faster)} at {worse:.3f} of its log loss"
            for cell, faster, worse in zip(cells, speed, loss, strict=True)
        )
        return geometric_mean(speed) if geometric_mean(loss) <= 1 else 0, source

    return read


def _file(results: Results, cases: str) -> Reading:
    cells = results.every(cases)
    ratios = {cell["set"]: cell["file"]["Ensemble"] / cell["file"]["CatBoost"] for cell in cells}
    return geometric_mean(ratios.values()), "; ".join(f"{n}: {r:.3f}" for n, r in ratios.items())


def _flash(results: Results, case: str) -> Reading:
    cell = results[case]
    exported, default = cell["accuracy"]["exported"], cell["accuracy"]["default"]
    source = (
        f"n_views {cell['views']}, the {cell['seeds']['fitting']} of {cell['seeds']['tried']} "
        f"seeds that fit: up to {cell['flash']:,} bytes of flash, with {cell['ram']:,} of RAM; "
        f"mean accuracy {exported:.4f}, and {default:.4f} by default"
    )
    return cell["flash"] / 1000 if exported >= default - 0.01 else math.inf, source


# fmt: off
TARGETS = {
    "Deploying": [
        Target("One row from C++, speed-up over CatBoost's exported C++ at no worse a log loss",
               "deploying/row", _speed_up("C++"), "≥", 4),
        Target("The same for the exported C", "deploying/row", _speed_up("Exported C"), "≥", 2),
        Target("A predict-only file over CatBoost's", "deploying/file", _file, "≤", 0.5),
        Target("kB of a Cortex-M4's flash for wdbc, within a point of the default's accuracy",
               "deploying/flash", _flash, "≤", FLASH / 1000, False),
    ],
}
# fmt: on

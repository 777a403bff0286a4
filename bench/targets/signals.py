"""The series classifier's targets."""

from statistics import fmean, geometric_mean

from bench import units
from bench.case import Json
from bench.comparison import over_sets
from bench.measure.signals import GROWTH, OURS, PEER
from bench.results import Results
from bench.stats import Seeded, per_row
from bench.targets.target import Reader, Reading, Target

_EQUAL = "signals/sets/equal"


def speed_up(cell: Json, operation: str) -> float:
    return per_row(cell[operation][PEER]) / per_row(cell[operation][OURS])


def _lead(results: Results, cases: str) -> Reading:
    cells = results.every(*cases.split())
    ours, peer = (over_sets([cell["accuracy"][m] for cell in cells]) for m in (OURS, PEER))
    leads = Seeded([100 * (a - b) for a, b in zip(ours.by_seed, peer.by_seed, strict=True)])
    return leads, f"{OURS}: {ours:.4f}; {PEER}: {peer:.4f}; {len(cells)} sets"


def _behind_the_ensemble(results: Results, _: str) -> Reading:
    def reading(cell: Json) -> Reading:
        name, ours = cell["set"].removeprefix("equal/"), fmean(cell["accuracy"][OURS])
        theirs = results[f"series/{name}/ensemble"]["accuracy"]["Ensemble"]
        return 100 * (theirs - ours), f"{name}. {OURS}: {ours:.4f}; Ensemble: {theirs:.4f}"

    return max(map(reading, results.every(_EQUAL)))


def _mean_speed_up(operation: str) -> Reader:
    def read(results: Results, cases: str) -> Reading:
        ratios = [speed_up(cell, operation) for cell in results.every(cases)]
        return geometric_mean(ratios), f"{units.times(min(ratios))} to {units.times(max(ratios))}"

    return read


def _growth(results: Results, case: str) -> Reading:
    time = results[case]["time"]
    ratios = {
        operation: per_row(time[f"{operation}/large"]) / per_row(time[f"{operation}/small"])
        for operation in ("learn", "classify")
    }
    return max(ratios.values()), "; ".join(f"{k}: {units.times(v)}" for k, v in ratios.items())


# fmt: off
TARGETS = {
    "DRSeriesClassifier": [
        Target("Points of mean accuracy above MiniRocket", _EQUAL, _lead, "≥", 1, False),
        Target("The same on uneven and multichannel sets",
               "signals/sets/uneven signals/sets/multichannel", _lead, "≥", 0, False),
        Target("Points of accuracy below the ensemble, at worst",
               f"{_EQUAL} series/*/ensemble", _behind_the_ensemble, "≤", 3, False),
        Target("Classifying, speed-up over MiniRocket", _EQUAL, _mean_speed_up("time"), "≥", 10),
        Target("Learning, speed-up over MiniRocket", _EQUAL, _mean_speed_up("learning"), "≥", 3),
        *(Target(f"Time for ten times the {grown.split()[-1]}, from {count:,} series of "
                 f"{channels} \N{MULTIPLICATION SIGN} {length}",
                 f"signals/growth/{grown.replace(' ', '-')}", _growth, "≤", 12)
          for grown, (count, channels, length) in GROWTH.items()),
    ],
}
# fmt: on

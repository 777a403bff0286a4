"""A target, and how its figure is read from the raw results."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from bench import units
from bench.case import Json
from bench.results import Results
from bench.stats import Seeded, per_row

Reading = tuple[float, str]  # The figure, and what it was computed from.
COMPARISONS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt}


@dataclass(frozen=True)
class Target:
    label: str
    cases: str  # A name, or patterns with spaces between, which `read` receives.
    read: Callable[[Results, str], Reading]  # Raises KeyError where something was not measured.
    comparison: str
    goal: float
    is_ratio: bool = True

    def met_by(self, figure: float) -> bool:
        return bool(COMPARISONS[self.comparison](figure, self.goal))

    def is_tied_by(self, figure: float) -> bool:
        """A lead that is smaller than the range over seeds, or a miss that some seed meets."""
        if not isinstance(figure, Seeded):
            return False
        if self.met_by(figure):
            return abs(figure - self.goal) < figure.span
        return any(map(self.met_by, figure.by_seed))


Reader = Callable[[Results, str], Reading]


def time_ratio(time: Json, over: str, under: str) -> Reading:
    above, below = (f"{n.replace('/', ', ')}: {units.row_time(time[n])}" for n in (over, under))
    return per_row(time[over]) / per_row(time[under]), f"{above}; {below}"


def versus(ours: str, *peers: str) -> Reader:
    """The time a row of the fastest of `peers`, over that of `ours`."""

    def read(results: Results, case: str) -> Reading:
        time = results[case]["time"]
        return time_ratio(time, min(peers, key=lambda peer: per_row(time[peer])), ours)

    return read

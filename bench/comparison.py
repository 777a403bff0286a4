"""The ensemble beside its peers on tables: what the report and the targets read from the cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from bench.case import Json
from bench.peers import boosted
from bench.results import Results
from bench.stats import Seeded, per_row

CATBOOST = boosted.NAME
#: Added to each log loss in a ratio, lest a table with next to none decide the mean.
LOSS_FLOOR = 0.01
TWO_CLASS, MANY_CLASS, NUMERIC, MIXED = "Two-class", "Many-class", "Numeric", "Mixed"
_GROUPS: dict[str, tuple[str, Callable[[int], bool]]] = {
    TWO_CLASS: ("tables", lambda classes: classes == 2),
    MANY_CLASS: ("tables", lambda classes: classes > 2),
    NUMERIC: ("tables", lambda _: True),
    MIXED: ("mixed", lambda _: True),
}


@dataclass(frozen=True)
class Standing:
    """One table's results. Reading what was not measured raises KeyError."""

    cell: Json
    race: Json  # Empty if the table was not timed.

    @property
    def peers(self) -> Json:
        """Each peer's quality. CatBoost's is this run's own wherever it has one."""
        return dict(self.cell["recorded"]) | ({CATBOOST: self.race["peer"]} if self.race else {})

    def loss_ratios(self, peer: str) -> list[float]:
        return [loss_ratio(loss, self.peers[peer]["log_loss"]) for loss in self.ours("log_loss")]

    def ours(self, measure: str) -> list[float]:
        return list(self.cell["ours"][measure])


def loss_ratio(ours: float, theirs: float) -> float:
    return (ours + LOSS_FLOOR) / (theirs + LOSS_FLOOR)


def _cells(results: Results, group: str, case: str, whole: bool) -> list[Json]:
    collection, admits = _GROUPS[group]
    pattern = f"{collection}/*/{case}"
    cells = results.every(pattern) if whole else results.under(pattern).values()
    return [cell for cell in cells if admits(cell["classes"])]


def standings(results: Results, group: str, whole: bool = False) -> list[Standing]:
    """With `whole`, raises KeyError unless all of the group's tables are measured."""
    timed = {race["set"]: race for race in _cells(results, group, "speed", False)}
    cells = _cells(results, group, "quality", whole)
    return [Standing(cell, timed.get(cell["set"], {})) for cell in cells]


def races(results: Results, group: str, comparison: str, whole: bool = False) -> list[Json]:
    """The group's timed cases that made this comparison."""
    cells = _cells(results, group, "speed", whole)
    return [cell for cell in cells if f"{comparison}/{CATBOOST}" in cell["time"]]


def speed_up(race: Json, comparison: str, ours: str = "Ensemble") -> float:
    time = race["time"]
    return per_row(time[f"{comparison}/{CATBOOST}"]) / per_row(time[f"{comparison}/{ours}"])


def over_sets(
    by_set: Sequence[Sequence[float]], mean: Callable[[list[float]], float] = fmean
) -> Seeded:
    """The mean over sets, for each seed. A set with fewer seeds repeats its figures."""
    if not by_set:
        raise KeyError("no sets")
    seeds = range(max(map(len, by_set)))
    return Seeded([mean([figures[s % len(figures)] for figures in by_set]) for s in seeds])


def mean_loss_ratio(tables: Sequence[Standing], peer: str) -> Seeded:
    return over_sets([table.loss_ratios(peer) for table in tables], geometric_mean)

"""The statistics of the report."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import Self

import numpy as np
from scipy import stats

from bench.case import Json

Scores = Mapping[str, Sequence[float]]  # For each method, one score a data set.


class Seeded(float):
    """The mean of a figure over seeds."""

    by_seed: Sequence[float]

    def __new__(cls, by_seed: Sequence[float]) -> Self:
        mean = super().__new__(cls, fmean(by_seed))
        mean.by_seed = by_seed
        return mean

    @property
    def span(self) -> float:
        return max(self.by_seed) - min(self.by_seed)


def standing(leads: Sequence[float]) -> str:
    """From our lead on each data set: a tie unless a two-sided t-test has p < 0.05."""
    if len(leads) < 2:
        return "too few sets"
    if not stats.ttest_1samp(leads, 0).pvalue < 0.05:
        return "tie"
    return "ahead" if fmean(leads) > 0 else "behind"


def seconds(timing: Json) -> float:
    return float(median(timing["seconds"]))


def per_row(timing: Json) -> float:
    return seconds(timing) / int(timing["rows"])


def spread(timing: Json) -> float:
    """Half of the distance between the quartiles, as a share of the median."""
    low, high = np.percentile(timing["seconds"], [25, 75])
    return float(high - low) / 2 / seconds(timing)


def exponents(points: Sequence[tuple[float, float, float]]) -> tuple[float, float, float] | None:
    """a, b and R^2 of the least-squares fit of log(value) = a log(N) + b log(N_L) + c.

    The points are (N, N_L, value). None if they do not determine both exponents.
    """
    logs = np.log(np.reshape(points, (-1, 3)))
    terms, values = np.column_stack([logs[:, :2], np.ones(len(logs))]), logs[:, 2]
    if len(logs) < 3 or np.linalg.matrix_rank(terms) < 3:
        return None
    fit = np.linalg.lstsq(terms, values, rcond=None)[0]
    return float(fit[0]), float(fit[1]), float(1 - np.var(values - terms @ fit) / np.var(values))


def mean_ranks(scores: Scores) -> dict[str, float]:
    """1 is the highest score."""
    ranks = stats.rankdata(-np.array(list(scores.values())), axis=0).mean(axis=1)
    return dict(zip(scores, ranks.tolist(), strict=True))


def friedman(scores: Scores) -> tuple[dict[str, float], float, float]:
    """Mean ranks, the test's statistic and its p-value."""
    test = stats.friedmanchisquare(*scores.values())
    return mean_ranks(scores), float(test[0]), float(test[1])


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    adjusted, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - place) * p_values[name]))
        adjusted[name] = highest
    return adjusted


def wilcoxon(scores: Scores, baseline: str) -> dict[str, float]:
    """The two-sided p-value of each other method against the baseline, uncorrected."""
    p_values = {}
    for name in scores:
        if name != baseline:
            # Rounding keeps equal differences tied.
            differences = np.round(np.subtract(scores[name], scores[baseline]), 12)
            differences = differences[differences != 0]
            p_values[name] = float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0
    return p_values

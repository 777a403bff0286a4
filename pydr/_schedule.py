"""The core's training schedule, for those who hold the rows: large files and clusters."""

from typing import NamedTuple

from pydr import _core


class Round(NamedTuple):
    """As `pydr::Round` describes it. `first` and `last` are shares of the shuffled rows."""

    first: float
    last: float
    start: float
    stop: float
    calibrates: bool
    is_first_sight: bool


def plan(rows: int, features: int, most_sampled: int, parts: int) -> tuple[float, list[Round]]:
    """The share of the rows to search on, and the rounds that follow, `parts` to a pass."""
    sampled = min(rows, most_sampled, _core.sample_rows(features))
    return sampled / rows, [Round(*fields) for fields in _core.plan_rounds(rows, sampled, parts)]

"""Every case of a run, and what the run lacks."""

from bench.case import Case, Json, Settings
from bench.datasets import collections, digits
from bench.datasets import thesis as thesis_sets
from bench.measure import curves, dr, ensemble, space, tables, thesis
from bench.peers import today

GROUPS = (tables, thesis, curves, dr, ensemble, space)


def cases(settings: Settings) -> list[Case]:
    return [case for group in GROUPS for case in group.cases(settings)]


def absent(settings: Settings) -> Json:
    lacking = {"Peers": today.absent()}
    if not settings.data:
        lacking |= {
            "Digits": [] if digits.has_mnist(settings) else ["MNIST"],
            "Thesis's sets": thesis_sets.absent(settings),
            "Tables": collections.absent(settings, "tables"),
            "Series": collections.absent(settings, "series"),
        }
    return {kind: names for kind, names in lacking.items() if names}

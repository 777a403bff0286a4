"""Every case of a run, and what the run lacks."""

from bench.case import Case, Json, Settings
from bench.datasets import collections, digits
from bench.datasets import thesis as thesis_sets
from bench.measure import (
    cluster,
    commands,
    curves,
    dr,
    ensemble,
    operations,
    own,
    preparation,
    signals,
    space,
    tables,
    thesis,
    timegrid,
    variants,
)
from bench.peers import today

# The longest cases come first, so that the cores finish the untimed ones together.
GROUPS = (
    *(preparation, thesis, curves, tables, dr, ensemble, cluster),
    *(space, timegrid, operations, variants, commands, signals),
)
OWN_TABLE_GROUPS = (thesis, own)


def cases(settings: Settings) -> list[Case]:
    groups = OWN_TABLE_GROUPS if settings.data else GROUPS
    return [case for group in groups for case in group.cases(settings)]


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

"""Every case of a run, and what the run lacks."""

from bench.case import Case, Json, Settings, matches
from bench.datasets import collections, digits, mixed
from bench.datasets import streams as stream_sets
from bench.datasets import thesis as thesis_sets
from bench.measure import (
    boosting,
    cluster,
    commands,
    curves,
    deploying,
    dr,
    ensemble,
    inputs,
    operations,
    outgrowing,
    own,
    preparation,
    signals,
    space,
    streams,
    tables,
    thesis,
    timegrid,
    variants,
)
from bench.peers import today

GROUPS = (
    *(preparation, ensemble, tables, boosting, streams, signals, thesis, curves, dr, cluster),
    *(space, timegrid, inputs, operations, variants, commands, deploying, outgrowing),
)
OWN_TABLE_GROUPS = (thesis, own)
#: Cases run in the order of the first pattern that they match, so that a run which is stopped early
#: has what matters most. Untimed ones stand together, the longest first, to keep the cores busy.
ORDER = (
    *("prepare", "driver", "ensemble/digits/quality", "outgrowing"),
    *("mixed/*/quality", "tables/*/quality"),
    *("streams", "tables/*/speed", "mixed/*/speed", "ensemble/digits/speed", "signals/sets"),
    *("thesis", "curves", "deploying/f*", "series", "space", "ensemble/memory", "dr/memory"),
    *("dr", "time", "stages", "inputs", "csv", "deploying", "operations/*/batch"),
    *("operations", "ensemble", "signals", "commands", "*"),
)


def _turn(case: Case) -> int:
    return next(place for place, pattern in enumerate(ORDER) if matches(case.name, pattern))


def cases(settings: Settings) -> list[Case]:
    groups = OWN_TABLE_GROUPS if settings.data else GROUPS
    return sorted((case for group in groups for case in group.cases(settings)), key=_turn)


def absent(settings: Settings) -> Json:
    lacking = {"Peers": today.absent()}
    if not settings.data:
        lacking |= {
            "Digits": [] if digits.has_mnist(settings) else ["MNIST"],
            "Thesis's sets": thesis_sets.absent(settings),
            "Tables": collections.absent(settings, "tables"),
            "Mixed tables": sorted(set(mixed.KNOWN) - set(mixed.names(settings))),
            "Series": collections.absent(settings, "series"),
            "Streams": sorted(set(stream_sets.KNOWN) - set(stream_sets.names(settings))),
        }
    return {kind: names for kind, names in lacking.items() if names}

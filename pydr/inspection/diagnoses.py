"""Finds the method's three weaknesses in a DRClassifier's counts, and says what to do."""

import math
from statistics import fmean

import numpy as np

from pydr import _core
from pydr._rows import Array
from pydr._wording import counted
from pydr.inspection.common import Json, called, joined

# The nearest wrong class has seen a row's set at this share of the levels. On digits with 15 and
# 24 features, this is where more rows stop raising the accuracy.
_CROWDED = 0.8
# A crowded model is saturated if it has seen this share of the sets that can exist, or if its rows
# are varied. Otherwise a few orders cover its rows, which is the other weakness.
_FULL = 0.5
_VARIED = 1 / 3
# The overlap from which two classes count as having the same orders.
_ALIKE = 0.8
# Hits are lacking if this share of a row's sets is new, and fewer levels than this tell its class.
_SPARSE = 2 / 3
_TELLING_LEVELS = 3
# A level that tells the class of this share of the rows is enough, whatever the others do.
_NEARLY_ALL = 0.95
_MOST_PAIRS_NAMED = 3

_ENSEMBLE = "DREnsembleClassifier (--method ensemble)"


def diagnose(summary: Json, counts: _core.Statistics) -> list[Json]:
    classes = [summary["classes"][column] for column in counts.compared]
    if len(classes) < 2:
        return []
    levels = summary["levels"]
    square = len(classes), len(classes)
    hits = np.reshape(counts.hits, square) / len(levels)
    np.fill_diagonal(hits, 0)
    rival = float(np.average(hits.max(axis=1), weights=[entry["rows"] for entry in classes]))
    alike = _alike_pairs(classes, np.reshape(counts.overlap, square))

    undecided = max(level["own_class"] for level in levels) < _NEARLY_ALL
    crowded = undecided and rival >= _CROWDED
    varied = _mean(levels, "commonest") < _VARIED and not alike
    saturated = crowded and (varied or _share_of_possible_sets(levels) >= _FULL)
    telling = sum(level["own_class"] for level in levels)

    found = []
    if saturated:
        found.append(_saturation(summary, rival))
    if alike or (crowded and not saturated):
        found.append(_shared_orders(levels, alike, rival))
    if undecided and _mean(levels, "unseen") >= _SPARSE and telling < _TELLING_LEVELS:
        found.append(_no_hits(summary, telling))
    return found


def _mean(levels: list[Json], share: str) -> float:
    return fmean(level[share] for level in levels)


def _share_of_possible_sets(levels: list[Json]) -> float:
    features = len(levels) + 1

    def log_possible(k: int) -> float:
        return math.lgamma(features + 1) - math.lgamma(k + 1) - math.lgamma(features - k + 1)

    return fmean(level["sets"] * math.exp(-log_possible(level["level"])) for level in levels)


def _alike_pairs(classes: list[Json], overlap: Array) -> list[Json]:
    """Those with the most rows first."""
    pairs = np.argwhere(np.triu(overlap, 1) >= _ALIKE).tolist()
    pairs.sort(key=lambda pair: -sum(classes[place]["rows"] for place in pair))
    return [
        {"classes": [classes[a]["label"], classes[b]["label"]], "overlap": float(overlap[a, b])}
        for a, b in pairs
    ]


def _saturation(summary: Json, rival: float) -> Json:
    advice = f"Add features, or use {_ENSEMBLE}, which learns a weight for each set."
    if summary["weighting"] in ("presence", "exclusive"):
        advice += f" More rows are unlikely to help the {summary['weighting']} weighting."
    return {
        "weakness": "saturation",
        "finding": (
            f"With {counted(summary['rows'], 'row')} of only {len(summary['features']):,} "
            "features, the classes have seen most of each other's sets: the nearest wrong class "
            f"matches a row at {rival:.0%} of the levels, so a match says little."
        ),
        "advice": advice,
        "rival_hits": rival,
    }


def _shared_orders(levels: list[Json], alike: list[Json], rival: float) -> Json:
    if alike:
        named = [
            " with ".join(map(called, pair["classes"])) + f" ({pair['overlap']:.0%} alike)"
            for pair in alike[:_MOST_PAIRS_NAMED]
        ]
        finding = (
            "Rows of different classes put their features in the same order, so more rows will "
            f"not tell them apart. This confuses {joined(named, len(alike))}."
        )
    else:
        finding = (
            "A few orders of the features cover most rows, and the classes share them: the "
            f"nearest wrong class matches a row at {rival:.0%} of the levels."
        )
    fixed = sum(level["commonest"] >= _NEARLY_ALL for level in levels)
    if fixed:
        finding += (
            f" At {fixed:,} of {counted(len(levels), 'level')} nearly every row has the same set, "
            "because some features' ranges hardly cross."
        )
    return {
        "weakness": "shared orders",
        "finding": finding,
        "advice": (
            f"Use {_ENSEMBLE}, which sees the size of the values as well as their order. If the "
            "features have different ranges, scaling them to one interval (MinMaxScaler) may help."
        ),
        "pairs": alike,
        "fixed_levels": fixed,
        "rival_hits": rival,
    }


def _no_hits(summary: Json, telling: float) -> Json:
    levels = summary["levels"]
    hits = len(levels) * (1 - _mean(levels, "unseen"))
    return {
        "weakness": "no hits",
        "finding": (
            f"With only {counted(summary['rows'], 'row')} for {len(summary['features']):,} "
            f"features, a new row matches little: on average {hits:.1f} of its {len(levels):,} "
            f"sets have been seen, and {telling:.1f} by its own class alone. A row that matches "
            "nothing gets the largest class."
        ),
        "advice": (
            "Learn more rows, select or pool the features to have fewer, or use "
            f"{_ENSEMBLE}, which ranks a few features at a time."
        ),
        "hits": hits,
        "own_class_hits": telling,
    }

"""The method in plain Python: sorting, integers and a dictionary."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np

WEIGHTINGS = ("presence", "count", "frequency", "exclusive")


def order(row):
    """Features, largest first."""
    values = list(row) if getattr(row, "dtype", None) == np.longdouble else np.array(row).tolist()

    def key(feature):
        value = values[feature]
        return (0, 0, feature) if value != value else (1, value, feature)

    return sorted(range(len(values)), key=key, reverse=True)


def rank(row):
    ranks = [0] * len(row)
    for place, feature in enumerate(order(row)):
        ranks[feature] = len(row) - 1 - 2 * place
    return ranks


def masks(row):
    found, mask = [], 0
    for feature in order(row)[:-1]:
        mask |= 1 << feature
        found.append(mask)
    return found


def index(mask):
    members = [feature for feature in range(mask.bit_length()) if mask >> feature & 1]
    return 1 + sum(math.comb(feature, i + 1) for i, feature in enumerate(members))


def indices(row):
    return [index(mask) for mask in masks(row)]


class Model:
    """`encode` turns a row into one key for each level."""

    def __init__(self, X, y, encode=masks):
        self.encode = encode
        self.rows = Counter(np.array(y).tolist())
        self.classes = sorted(self.rows)
        self.counts = defaultdict(Counter)
        for row, label in zip(X, np.array(y).tolist(), strict=True):
            for key in enumerate(encode(row)):
                self.counts[key][label] += 1

    def scores(self, row, weighting):
        scores = dict.fromkeys(self.classes, 0)
        for key in enumerate(self.encode(row)):
            seen = self.counts.get(key, {})
            for label, count in seen.items():
                scores[label] += {"presence": 1, "exclusive": len(seen) == 1}.get(weighting, count)
        if weighting == "frequency":
            return [Fraction(scores[label], self.rows[label]) for label in self.classes]
        return list(scores.values())

    def predict(self, row, weighting):
        frequency = self.scores(row, "frequency")
        if not any(frequency):
            return max(self.classes, key=self.rows.get)
        keys = list(zip(self.scores(row, weighting), frequency, strict=True))
        return self.classes[keys.index(max(keys))]

    def class_indices(self, label, levels):
        found = [[] for _ in range(levels)]
        for (level, mask), seen in self.counts.items():
            if label in seen:
                found[level].append(index(mask))
        return [sorted(level) for level in found]


def related_rows(rng, rows, features):
    """Variations on three rows, so that sets recur at any width. With ties, NaN and infinities."""
    X = rng.integers(-features, features, (3, features)).astype(float)[rng.integers(0, 3, rows)]
    for values in (rng.normal(0, features, 20), [np.nan, np.inf, -np.inf, 0.0, -0.0]):
        X[rng.integers(0, rows, rows), rng.integers(0, features, rows)] = rng.choice(values, rows)
    return X

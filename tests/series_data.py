"""Seeded series for the tests."""

import numpy as np


def motifs(count, length=80, classes=3, noise=0.4, seed=0, shares=None):
    """Each class has its own short pattern, which lies at a random place in noise."""
    classes = classes if shares is None else len(shares)
    patterns = 2 * np.random.default_rng(7).normal(size=(classes, 12))
    rng = np.random.default_rng(seed)
    y = np.arange(count) % classes if shares is None else rng.choice(classes, count, p=shares)
    places = rng.integers(length - 12, size=(count, 1)) + np.arange(12)
    X = noise * rng.normal(size=(count, length))
    X[np.arange(count)[:, None], places] += patterns[y]
    return X, y

"""Seeded data that needs no download."""

import numpy as np
from sklearn.datasets import load_digits

from bench.case import SEED
from bench.datasets.split import Array, Split, blocks


def _cut(X: Array, y: Array, rows: int) -> Split:
    return Split(X[:rows], y[:rows], X[rows:], y[rows:])


def random_rows(features: int, rows: int, test_rows: int = 10_000) -> Split:
    """Uniform values and ten classes by chance: the worst case, since rows share the least."""
    rng = np.random.default_rng(SEED)
    total = rows + test_rows
    return _cut(rng.random((total, features)), rng.integers(10, size=total), rows)


def curves(features: int, classes: int, rows: int, test_rows: int) -> Split:
    """Each class is a random walk, and each row a noisy copy of its class's walk."""
    rng = np.random.default_rng(SEED)
    walks = rng.normal(size=(classes, features)).cumsum(axis=1)
    walks = (walks - walks.mean(axis=1, keepdims=True)) / walks.std(axis=1, keepdims=True)
    y = rng.integers(classes, size=rows + test_rows)
    X = rng.normal(scale=0.7, size=(len(y), features))
    X += walks[y]
    return _cut(X, y, rows)


def hills(rows: int = 606, features: int = 100) -> Split:
    """Noisy level lines of any height, each with one bump up (class 1) or down."""
    rng = np.random.default_rng(SEED)
    y = rng.integers(2, size=2 * rows)
    centre, width, height = rng.uniform([10, 2, 0], [features - 10, 6, 10], (len(y), 3)).T
    bump = np.exp(-(((np.arange(features) - centre[:, None]) / width[:, None]) ** 2))
    line = 1 + 0.15 * (2 * y[:, None] - 1) * bump + rng.normal(scale=0.02, size=bump.shape)
    return _cut(line * np.exp(height)[:, None], y, rows)


def digit_images(rows: int, test_rows: int) -> Split:
    """scikit-learn's 8 x 8 digits, each stretched and moved at random onto 28 x 28 pixels."""
    source = load_digits()
    originals = source.images.astype(np.float32)

    def draw(pool: Array, count: int, seed: int) -> tuple[Array, Array]:
        rng = np.random.default_rng(seed)
        chosen = rng.choice(pool, count)
        step, centre = rng.uniform([2.2, 12.5], [2.8, 14.5], (256, 2)).T[:, :, None, None]
        distance = (np.arange(28)[:, None] - centre) / step - (np.arange(8) - 3.5)
        stretches = np.maximum(0, 1 - np.abs(distance)).astype(np.float32)
        picks = rng.integers(len(stretches), size=(2, count))
        images = np.empty((count, 28, 28), np.uint8)
        for part in blocks(count):
            down, across = stretches[picks[:, part]]
            images[part] = down @ originals[chosen[part]] @ across.transpose(0, 2, 1) * 15.9
        return images, source.target[chosen]

    # No original serves both parts.
    train, test = np.split(np.arange(len(originals)), [1_300])
    return Split(*draw(train, rows, SEED), *draw(test, test_rows, SEED + 1))

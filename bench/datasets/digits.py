"""Digits-N: handwritten digits as ink counts on a grid of N sectors, in place of BIRDS."""

from itertools import product

import numpy as np

from bench.case import Settings
from bench.datasets import generated
from bench.datasets.split import Array, Split, blocks

GRIDS = {15: (5, 3), 24: (6, 4), 35: (7, 5), 48: (8, 6), 63: (9, 7)}
PIXELS = 784
IMAGES = 60_000
SHIFTS = sorted(product(range(-2, 3), range(-2, 3)), key=lambda s: s[0] ** 2 + s[1] ** 2)


def _overlaps(pixels: int, sectors: int) -> Array:
    """How much of each pixel lies in each sector, in whole units of 1/sectors of a pixel."""
    unit = np.arange(pixels * sectors)
    overlaps = np.zeros((pixels, sectors), np.float32)
    np.add.at(overlaps, (unit // sectors, unit // pixels), 1)
    return overlaps


def ink_counts(images: Array, features: int, shift: tuple[int, int] = (0, 0)) -> Array:
    """The rows of Digits-N for 28 x 28 images; N = 784 keeps every pixel."""
    down, right = shift
    if features == PIXELS:
        padded = np.pad(images, ((0, 0), (2, 2), (2, 2)))
        return padded[:, 2 + down : 30 + down, 2 + right : 30 + right].reshape(-1, PIXELS)
    height, width = GRIDS[features]
    window = images[:, 2 + down : 26 + down, 4 + right : 24 + right].astype(np.float32)
    # Whole weights keep the sums exact in float32, so every BLAS rounds them alike.
    ink = window.reshape(len(images), -1) @ np.kron(_overlaps(24, height), _overlaps(20, width))
    counts: Array = np.rint(ink.astype(float) / features)
    return counts


def has_mnist(settings: Settings) -> bool:
    return settings.data_dir is not None and (settings.data_dir / "digits.npz").exists()


def digits(settings: Settings, features: int, rows: int) -> Split:
    """Digits-N as doubles. Rows past the images' number come from shifted windows."""
    if settings.data_dir and has_mnist(settings):
        images = Split.read(settings.data_dir / "digits.npz")
    else:
        images = generated.digit_images(min(rows, IMAGES), settings.pick(10_000, 2_000))
    count = len(images.y_train)
    if rows > count * len(SHIFTS):
        raise ValueError(f"{count:,} images give at most {count * len(SHIFTS):,} rows")
    X = np.empty((rows, features))
    for start, shift in zip(range(0, rows, count), SHIFTS, strict=False):
        for part in blocks(min(count, rows - start)):
            X[start:][part] = ink_counts(images.X_train[part], features, shift)
    y_test = images.y_test[: settings.pick(None, 2_000)]
    parts = [ink_counts(images.X_test[part], features) for part in blocks(len(y_test))]
    return Split(X, np.resize(images.y_train, rows), np.concatenate(parts, dtype=float), y_test)


def headline_rows(settings: Settings) -> int:
    return settings.pick(200_000, 1_500)


def headline(settings: Settings) -> Split:
    """Digits-48 at the size for which most targets are stated."""
    return digits(settings, 48, headline_rows(settings))


def for_validation(data: Split) -> Split:
    """The training rows with a tenth of the images held out, shifted copies and all."""
    place = np.arange(len(data.y_train))
    is_held = place % 10 == 0  # The images are a multiple of ten, so copies fall together.
    held = is_held & (place < IMAGES)
    X, y = data.X_train, data.y_train
    return Split(X[~is_held], y[~is_held], X[held], y[held])

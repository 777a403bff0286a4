"""The data folder's numeric tables and time series, and the sets that replace them offline."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

from bench.case import SEED, Settings
from bench.datasets import generated
from bench.datasets.split import Split

KNOWN = {
    "tables": (
        *("banana", "ecoli", "glass", "hill_valley", "ionosphere", "iris", "letter", "magic"),
        *("optdigits", "pendigits", "phoneme", "poker", "ring", "satimage", "segment", "shuttle"),
        *("sonar", "spambase", "texture", "vehicle", "vowel", "wdbc", "wine_quality_white"),
        "yeast",
    ),
    "series": (
        *("Adiac", "CBF", "ChlorineConcentration", "Crop"),
        *("ECG200", "ECG5000", "FaceAll", "FiftyWords"),
    ),
}
OFFLINE: dict[str, dict[str, Callable[[], Split]]] = {
    "tables": {
        "bundled_cancer": lambda: Split.at_random(*load_breast_cancer(return_X_y=True)),
        "bundled_digits": lambda: Split.at_random(*load_digits(return_X_y=True)),
        "bundled_iris": lambda: Split.at_random(*load_iris(return_X_y=True)),
        "bundled_wine": lambda: Split.at_random(*load_wine(return_X_y=True)),
    },
    "series": {
        "generated_curves": lambda: generated.curves(46, 24, 1_000, 1_000),
        "generated_hills": generated.hills,
    },
}


def names(settings: Settings, collection: str) -> list[str]:
    found = (settings.data_dir / collection).glob("*.npz") if settings.data_dir else ()
    return sorted(path.stem for path in found) or list(OFFLINE[collection])


def absent(settings: Settings, collection: str) -> list[str]:
    return sorted(set(KNOWN[collection]) - set(names(settings, collection)))


def load(settings: Settings, collection: str, name: str) -> Split:
    if settings.data_dir and name not in OFFLINE[collection]:
        data = Split.read(settings.data_dir / collection / f"{name}.npz")
    else:
        data = OFFLINE[collection][name]()
    return (data.sample(400) if settings.quick else data).as_doubles()


def long_series(settings: Settings, rows: int) -> tuple[str, Split]:
    """A name, and as many training and test rows as asked, of data that nothing was tuned on."""
    if "Crop" not in names(settings, "series"):
        return "generated curves", generated.curves(46, 24, rows, rows)
    crop, rng = load(settings, "series", "Crop"), np.random.default_rng(SEED)
    parts = []
    for X, y in (crop.X_train, crop.y_train), (crop.X_test, crop.y_test):
        chosen = rng.integers(len(y), size=rows)
        parts += [X[chosen] + rng.normal(scale=0.1 * X.std(), size=(rows, X.shape[1])), y[chosen]]
    return "Crop, resampled with noise", Split(*parts)

"""The thesis's data sets, without their id columns and their rows with missing values."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_iris

from bench.case import Settings
from bench.datasets import digits, generated, own
from bench.datasets.split import Array, Split


@dataclass(frozen=True)
class Source:
    files: tuple[str, ...]  # Two files are an official split.
    class_column: int = -1
    has_id: bool = False
    skipped_lines: int = 0
    separator: str = ","

    def read(self, path: Path) -> tuple[Array, Array]:
        table = pd.read_csv(
            path, sep=self.separator, header=None, skiprows=self.skipped_lines, na_values="?"
        ).dropna()
        y = table.pop(table.columns[self.class_column]).to_numpy(str)
        return np.ascontiguousarray(table.iloc[:, int(self.has_id) :], float), y


_HILL_VALLEY = tuple(f"Hill_Valley_with_noise_{part}.data" for part in ("Training", "Testing"))
SOURCES = {
    "Hill-Valley": Source(_HILL_VALLEY, skipped_lines=1),
    "Segmentation": Source(("segmentation.data", "segmentation.test"), 0, skipped_lines=5),
    "Poker": Source(("poker-hand-training-true.data",), skipped_lines=1),
    "BCW": Source(("breast-cancer-wisconsin.data",), has_id=True),
    "WDBC": Source(("wdbc.data",), 1, has_id=True),
    "WPBC": Source(("wpbc.data",), 1, has_id=True),
    "E.coli": Source(("ecoli.data",), has_id=True, separator=r"\s+"),
    "Glass": Source(("glass.data",), has_id=True),
    "Iris": Source(("iris.data",)),
}
SMALL = ("BCW", "WDBC", "WPBC", "E.coli", "Glass", "Iris")
BUNDLED = {"WDBC": load_breast_cancer, "Iris": load_iris}
HILLS_STAND_IN = "Generated-hills"


def _paths(settings: Settings, name: str) -> list[Path]:
    """The set's files, or none unless all are there."""
    if settings.data_dir is None:
        return []
    paths = [settings.data_dir / "thesis" / file for file in SOURCES[name].files]
    return paths if all(path.exists() for path in paths) else []


def absent(settings: Settings) -> list[str]:
    return [name for name in SOURCES if name not in BUNDLED and not _paths(settings, name)]


def hills_name(settings: Settings) -> str:
    return HILLS_STAND_IN if "Hill-Valley" in absent(settings) else "Hill-Valley"


def is_small(settings: Settings, name: str) -> bool:
    """Whether the set is cross-validated: it has under 1,000 rows, and no official split."""
    return len(own.whole(settings)[1]) < 1_000 if name == own.NAME else name in SMALL


def names(settings: Settings) -> list[str]:
    if settings.data:
        return [own.NAME]
    present = [name for name in SOURCES if name not in absent(settings)]
    grids = [f"Digits-{features}" for features in digits.GRIDS]
    return list(dict.fromkeys([*grids, hills_name(settings), *present]))


def whole(settings: Settings, name: str) -> tuple[Array, Array]:
    """All rows of a set that has no official split."""
    if name == own.NAME:
        return own.whole(settings)
    if paths := _paths(settings, name):
        return SOURCES[name].read(paths[0])
    bundle = BUNDLED[name]()
    return bundle.data, bundle.target_names[bundle.target]


def split(settings: Settings, name: str) -> Split:
    if name.startswith("Digits-"):
        features = int(name.removeprefix("Digits-"))
        return digits.digits(settings, features, settings.pick(digits.IMAGES, 1_000))
    if name == own.NAME:
        return own.split(settings)
    if name == HILLS_STAND_IN:
        return generated.hills()
    source = SOURCES[name]
    if len(source.files) == 2:
        train, test = _paths(settings, name)
        return Split(*source.read(train), *source.read(test))
    data = Split.at_random(*whole(settings, name))
    return data.sample(1_000) if settings.quick else data

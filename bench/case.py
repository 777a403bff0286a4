"""What a run is made of: its settings and its cases."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]

SEED = 0
SEEDS = 3
MAX_VALUES = 8_000_000
MAX_FOLDS = 10
MAX_BOOSTED = 200_000


class Absent(Exception):
    """A data set, peer or tool that a case needs is not on this machine."""


@dataclass(frozen=True)
class Settings:
    out: Path
    quick: bool = False
    data_dir: Path | None = None
    data: Path | None = None
    target: str | None = None
    drop: tuple[str, ...] = ()
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header: bool | None = None
    encoding: str | None = None
    quotes: bool | None = None
    sheet: str | None = None
    max_values: int = MAX_VALUES
    max_folds: int = MAX_FOLDS
    max_boosted: int = MAX_BOOSTED
    workers: int | None = None
    cache_dir: Path | None = None
    traced: bool = False  # The whole case runs under memray, for a flame graph.

    def pick(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    @property
    def table_options(self) -> Json:
        """Those of the options for reading `data` that the user has set."""
        names = (
            "target",
            "drop",
            "delimiter",
            "decimal",
            "header",
            "encoding",
            "quotes",
            "sheet",
            "date_order",
        )
        return {n: getattr(self, n) for n in names if getattr(self, n) != getattr(Settings, n)}

    @property
    def seeds(self) -> range:
        return range(SEED, SEED + self.pick(SEEDS, 1))

    @property
    def cache(self) -> Path:
        folder = self.cache_dir or self.out / "bench-cache"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


@dataclass(frozen=True)
class Case:
    """One measurement, `measure(settings, *arguments)`, which gets a process of its own."""

    name: str
    measure: Callable[..., Json]
    arguments: tuple[Any, ...] = ()
    timed: bool = True  # Timed cases have the machine to themselves; the others share its cores.


def matches(name: str, *patterns: str) -> bool:
    """Whether a shell pattern fits the case's name or one of the groups that hold it."""
    return any(fnmatchcase(name, p) or fnmatchcase(name, f"{p.rstrip('/')}/*") for p in patterns)

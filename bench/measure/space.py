"""DRClassifier's size over the grid of N and N_L."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import memory
from bench.case import Case, Json, Settings
from bench.measure import common
from bench.peers import today


def file_size(settings: Settings, model: Any, **options: bool) -> int:
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        path = Path(folder) / "model.pydr"
        model.save(path, **options)
        return path.stat().st_size


def footprint(settings: Settings, kind: str, features: int, rows: int, with_heap: bool) -> Json:
    data = common.rows_of(settings, kind, features, rows)

    def fit() -> Any:
        return today.make("DR").fit(data.X_train, data.y_train)

    common.warm_up("DR", data)
    # memray cannot watch a process twice.
    heap = {"heap": memory.heap(fit)} if with_heap and not settings.traced else {}
    model, resident = memory.resident(fit)
    return {
        "kind": kind,
        **data.shape(),
        "entries": int(model.n_entries_),
        "own": int(model.nbytes_),
        "file": file_size(settings, model),
        "rss": resident,
        **heap,
    }


def cases(settings: Settings) -> Iterator[Case]:
    for kind, features, rows in common.grid(settings):
        name = f"space/{kind}-{features}/{rows}"
        yield Case(name, footprint, (kind, features, rows, True), timed=False)

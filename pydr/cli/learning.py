"""Teaching a model the rows of files of any size."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pydr.cli.console import progress
from pydr.cli.models import SEED, checked_input, is_ensemble
from pydr.tables import LabelledRows, Workspace
from pydr.tables.chunks import Chunk, regroup
from pydr.tables.spool import Spool

#: Rows that take fewer bytes than this are learnt at once. More go through the disk.
MEMORY_BUDGET = 256 << 20
_LABEL_BYTES = 64


def learn(model: Any, rows: LabelledRows, workspace: Workspace, update: bool = False) -> None:
    """Every row is read, and so checked, before the model sees the first."""
    n_features = rows.schema.n_features
    capacity = max(MEMORY_BUDGET // (8 * n_features + _LABEL_BYTES), 1)
    held = _hold(regroup(counting(rows), n_features, capacity), capacity, workspace)
    classes = rows.labels.classes()
    with checked_input():
        if isinstance(held, Spool):
            shuffled = held.read(shuffled=is_ensemble(model))
            with progress("Learning", total=rows.n_rows) as advance:
                for values, codes in regroup(shuffled, n_features, capacity):
                    model.partial_fit(values, classes[codes], classes=classes)
                    advance(len(codes))
        else:
            with progress("Learning", unit=""):
                if update:
                    order = np.random.default_rng(SEED).permutation(rows.n_rows)
                    model.partial_fit(held.values[order], classes[held.codes[order]])
                else:
                    model.fit(held.values, classes[held.codes])
    if not update:
        rows.schema.store_in(model)


def counting(chunks: Iterable[Chunk], doing: str = "Reading") -> Iterator[Chunk]:
    with progress(doing) as advance:
        for chunk in chunks:
            yield chunk
            advance(len(chunk.codes))


def _hold(chunks: Iterator[Chunk], capacity: int, workspace: Workspace) -> Chunk | Spool:
    first = next(chunks)
    if len(first.codes) < capacity:
        return first
    spool = Spool(workspace)
    spool.add(first)
    for chunk in chunks:
        spool.add(chunk)
    return spool

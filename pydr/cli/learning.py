"""Teaching a model the rows of files of any size."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr import _schedule
from pydr.cli.console import progress
from pydr.cli.data.chunks import Chunk, gather, regroup
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.series import LabelledSeries
from pydr.cli.data.spool import Spool
from pydr.cli.models import SEED, checked_input, is_ensemble

#: Rows that take fewer bytes than this are learnt at once. More go through the disk.
MEMORY_BUDGET = 256 << 20
_LABEL_BYTES = 64


def learn(
    model: Any, rows: LabelledRows | LabelledSeries, scratch: ExitStack, update: bool = False
) -> None:
    """Every row is read, and so checked, before the model sees the first."""
    if isinstance(rows, LabelledSeries):
        return _learn_series(model, rows)
    held = _hold(rows, scratch)
    classes = rows.labels.classes()
    with checked_input():
        if not isinstance(held, Spool):
            with progress("Learning", unit=""):
                (model.partial_fit if update else model.fit)(held.values, classes[held.codes])
        elif is_ensemble(model) and not update:
            _learn_in_rounds(model, held, classes, rows.counts)
        else:
            with progress("Learning", total=rows.n_rows) as advance:
                for part in held.parts():
                    advance(_learn_more(model, held.read(*part), classes))
    if not update:
        rows.schema.store_in(model)


def _learn_series(model: Any, rows: LabelledSeries) -> None:
    series, codes = gather(counting(rows))
    with checked_input(), progress("Learning", unit=""):
        model.fit(series, rows.labels.classes()[codes])
    rows.store_columns_in(model)


def counting(chunks: Iterable[Chunk], doing: str = "Reading") -> Iterator[Chunk]:
    with progress(doing) as advance:
        for chunk in chunks:
            yield chunk
            advance(len(chunk.codes))


def _hold(rows: LabelledRows, scratch: ExitStack) -> Chunk | Spool:
    n_features = rows.schema.n_features
    capacity = max(MEMORY_BUDGET // (8 * n_features + _LABEL_BYTES), 1)
    chunks = regroup(counting(rows), n_features, capacity)
    first = next(chunks)
    if len(first.codes) < capacity:
        return first
    spool = Spool(scratch, n_features, SEED)
    spool.add(first)
    for chunk in chunks:
        spool.add(chunk)
    return spool


def _learn_more(model: Any, chunk: Chunk, classes: NDArray[Any]) -> int:
    model.partial_fit(chunk.values, classes[chunk.codes])
    return len(chunk.codes)


def _learn_in_rounds(
    model: Any, spool: Spool, classes: NDArray[Any], counts: NDArray[np.int64]
) -> None:
    """By the schedule that `fit` follows."""

    def read(start: float, stop: float) -> tuple[NDArray[Any], NDArray[Any]]:
        values, codes = spool.read(start, stop)
        return values, classes[codes]

    rows, parts = int(counts.sum()), len(spool.parts())
    sampled, rounds = _schedule.plan(rows, spool.features, rows // parts, parts)
    with progress("Preparing", unit=""):
        model._begin_rounds(*read(0, sampled), classes, counts)
    with progress("Learning", "steps", len(rounds)) as advance:
        for number, part in enumerate(rounds):
            model._learn_round(*read(part.first, part.last), part, number)
            advance(1)

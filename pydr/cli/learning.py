"""Teaching a model the rows of files of any size."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr import _core, _schedule
from pydr._labels import as_targets
from pydr.cli.console import progress, share_done
from pydr.cli.data.chunks import Chunk, gather, regroup
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.series import LabelledSeries
from pydr.cli.data.spool import Spool
from pydr.cli.data.values import for_core
from pydr.cli.models import DR_METHODS, Model, threads_for
from pydr.cli.options import Settings

Report = Callable[[float], None]

#: Rows that take fewer bytes than this are learnt at once. More go through the disk.
MEMORY_BUDGET = 256 << 20
# A search takes about as long as a round over this many times its rows.
_SEARCH_COST = 5


def learn(settings: Settings, rows: LabelledRows | LabelledSeries, scratch: ExitStack) -> Model:
    """A new model. Every row is read, and so checked, before it sees the first."""
    is_series = isinstance(rows, LabelledSeries)
    held = gather(counting(rows)) if is_series else _hold(rows, scratch, settings.seed)
    classes = rows.labels.classes()
    with share_done("Learning") as report:
        if isinstance(held, Chunk):
            model = fit(settings, held, classes, report)
        else:
            assert isinstance(rows, LabelledRows)
            model = _new_model(settings, rows.schema.n_features)
            if settings.method == "ensemble":
                _learn_in_rounds(model, held, classes, rows.counts_with_weight, report)
            else:
                _learn_parts(model, held, classes, report)
    rows.store_columns_in(model)
    return model


def learn_more(model: Model, rows: LabelledRows, scratch: ExitStack) -> None:
    """As `partial_fit` does, on all the rows or else on one random part after another."""
    held = _hold(rows, scratch, model.core.rows())
    classes = rows.labels.classes()
    with share_done("Learning") as report:
        if isinstance(held, Chunk):
            _partial_fit(model, held, classes, report)
        else:
            _learn_parts(model, held, classes, report)
    rows.store_columns_in(model)


def fit(settings: Settings, chunk: Chunk, classes: NDArray[Any], report: Report) -> Model:
    """`classes` has the label of each code."""
    is_series = settings.method == "series"
    model = _new_model(settings, len(chunk.values[0]) if is_series else chunk.values.shape[1])
    if settings.method in DR_METHODS:
        _partial_fit(model, chunk, classes, report)
    else:
        model.core.fit(*_arguments(model, chunk, classes), model.threads, report)
    return model


def counting(chunks: Iterable[Chunk], doing: str = "Reading") -> Iterator[Chunk]:
    with progress(doing) as advance:
        for chunk in chunks:
            yield chunk
            advance(len(chunk.codes))


def stretch(report: Report, start: float, stop: float) -> Report:
    """For one step of a job, which takes it from `start` to `stop`."""
    return lambda share: report(start + share * (stop - start))


def _new_model(settings: Settings, n_features: int) -> Model:
    views, weights = settings.views or 0, _core.ClassWeights(settings.is_balanced, {})
    core: Any
    if settings.method == "ensemble":
        core = _core.Ensemble(
            n_features, _core.EnsembleOptions(views, 0, settings.seed, weights, [])
        )
    elif settings.method == "series":
        core = _core.SeriesClassifier(
            n_features, _core.SeriesOptions(views, settings.seed, weights)
        )
    else:
        core = _core.Classifier(n_features)
        core.weighting = DR_METHODS.index(settings.method)
    return Model(core, threads_for(settings.jobs))


def _arguments(
    model: Model, chunk: Chunk, classes: NDArray[Any]
) -> tuple[Any, _core.Targets, NDArray[Any] | None]:
    known_type = model.core.label_type()
    return for_core(chunk.values), as_targets(classes[chunk.codes], known_type), chunk.weights


def _hold(rows: Iterable[Chunk], scratch: ExitStack, seed: int) -> Chunk | Spool:
    spool = None
    for chunk, is_last in regroup(counting(rows), MEMORY_BUDGET):
        if is_last and spool is None:
            return chunk
        spool = spool or Spool(scratch, seed)
        spool.add(chunk)
        del chunk  # The next is as large.
    assert spool is not None
    return spool


def _partial_fit(model: Model, chunk: Chunk, classes: NDArray[Any], report: Report) -> None:
    arguments = _arguments(model, chunk, classes)
    if model.method in DR_METHODS:
        model.core.partial_fit(*arguments[:2], model.threads)
    else:
        class_weights = model.core.options().class_weights
        model.core.partial_fit(*arguments, class_weights, model.threads, report)
    report(1)


def _learn_parts(model: Model, spool: Spool, classes: NDArray[Any], report: Report) -> None:
    for part in spool.parts():
        _partial_fit(model, spool.read(*part), classes, stretch(report, *part))


def _learn_in_rounds(
    model: Model, spool: Spool, classes: NDArray[Any], counts: NDArray[np.int64], report: Report
) -> None:
    """By the schedule that `fit` follows."""
    n_rows, n_parts = int(counts.sum()), len(spool.parts())
    sampled, rounds = _schedule.plan(n_rows, model.core.features, n_rows // n_parts, n_parts)
    costs = np.cumsum([_SEARCH_COST * sampled, *(part.last - part.first for part in rounds)])
    shares = (costs / costs[-1]).tolist()

    rows, targets, weights = _arguments(model, spool.read(0, sampled), classes)
    targets.declared = as_targets(classes).labels
    in_label_order = counts[np.argsort(classes)].tolist()
    searching = stretch(report, 0, shares[0])
    model.core.begin_rounds(rows, targets, weights, in_label_order, model.threads, searching)
    del rows
    for number, part in enumerate(rounds):
        arguments = _arguments(model, spool.read(part.first, part.last), classes)
        model.core.learn_round(*arguments, part, number, model.threads)
        del arguments
        report(shares[number + 1])

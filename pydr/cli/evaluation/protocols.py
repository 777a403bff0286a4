"""Ways to get a prediction for each row from a model that has not learnt that row."""

import time
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection

from pydr._labels import as_targets
from pydr._wording import counted, listing
from pydr.cli.console import log, share_done
from pydr.cli.data.chunks import Chunk, gather
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.values import row_bytes
from pydr.cli.evaluation.tally import Tally
from pydr.cli.learning import counting, fit, stretch
from pydr.cli.models import DR_METHODS, Model
from pydr.cli.options import Settings

#: --cv and --loo hold the rows in memory, and a copy for the fold that is being learnt.
MOST_BYTES_IN_MEMORY = 4 << 30
MOST_REFITS = 5_000
# scikit-learn tries each group in each fold, at about 20 microseconds a try.
_MOST_STRATIFIED_TRIES = 100_000


def held_out(model: Model, rows: LabelledRows) -> Tally:
    """Stream `rows`, which were matched to the `model`."""
    known = model.classes.tolist()
    tally = Tally(model.method, "held-out rows", known, int(np.argmax(model.core.class_rows())))
    for chunk in counting(rows, "Classifying"):
        if len(tally.labels) < len(rows.labels.texts):
            tally.labels = rows.labels.values()
        tally.add(model, chunk.values, chunk.codes)
    if unknown := rows.labels.texts[len(known) :]:
        log.warning(
            "The model has never learnt %s, so those rows count as wrong.", listing(unknown)
        )
    return tally


def folds(settings: Settings, rows: LabelledRows, n_folds: int, ordered: bool) -> Tally:
    whole, classes = _in_memory(rows)
    n_units = len(whole.codes) if whole.groups is None else len(np.unique(whole.groups))
    if n_folds + ordered > n_units:
        units = counted(n_units, "row" if whole.groups is None else "group")
        raise ValueError(f"{units} cannot fill {n_folds:,} folds. Give a smaller --cv.")
    protocol = f"{n_folds}-fold cross-validation"
    stratifies = np.bincount(whole.codes).max() >= n_folds
    if ordered:
        splitter, protocol = model_selection.TimeSeriesSplit(n_folds), f"{protocol} in order"
    else:
        if whole.groups is None:
            kind = model_selection.StratifiedKFold if stratifies else model_selection.KFold
        else:
            stratifies &= n_units * n_folds <= _MOST_STRATIFIED_TRIES
            kind = (
                model_selection.StratifiedGroupKFold if stratifies else model_selection.GroupKFold
            )
            protocol += " by group"
        splitter = kind(n_folds, shuffle=True, random_state=settings.seed)
    return _refit(settings, whole, classes, splitter, protocol)


def leave_one_out(settings: Settings, rows: LabelledRows) -> Tally:
    whole, classes = _in_memory(rows)
    if whole.groups is not None:
        if whole.groups.min() == whole.groups.max():
            raise ValueError("All rows are in one group. Give --group another column.")
        splitter = model_selection.LeaveOneGroupOut()
        return _refit(settings, whole, classes, splitter, "leave-one-group-out")
    if settings.method not in DR_METHODS:
        return _refit(settings, whole, classes, model_selection.LeaveOneOut(), "leave-one-out")
    tally = _new_tally(settings, whole, classes, "leave-one-out")
    with share_done("Leaving each row out") as report:
        model = fit(settings, whole, classes, stretch(report, 0, 0.5))
        targets, start = as_targets(classes[whole.codes]), time.perf_counter()
        _, predicted = model.core.leave_one_out(whole.values, targets, model.threads)
        tally.add_predictions(model, whole.codes, predicted, time.perf_counter() - start)
    return tally


def _refit(
    settings: Settings, whole: Chunk, classes: NDArray[Any], splitter: Any, protocol: str
) -> Tally:
    n_folds = splitter.get_n_splits(whole.codes, whole.codes, whole.groups)
    if n_folds > MOST_REFITS:
        raise ValueError(
            f"That would train {n_folds:,} models, and the limit is {MOST_REFITS:,}. "
            "Use --cv 10, or --loo with --method dr."
        )
    tally = _new_tally(settings, whole, classes, protocol)
    with share_done("Evaluating") as report, warnings.catch_warnings():
        # The reader has already remarked on classes of few rows.
        warnings.filterwarnings("ignore", category=UserWarning, module="sklearn")
        splits = splitter.split(whole.codes, whole.codes, whole.groups)
        for index, (learnt, tested) in enumerate(splits):
            # Stratifying large groups can leave a fold empty.
            if len(tested):
                share = stretch(report, index / n_folds, (index + 1) / n_folds)
                model = fit(settings, whole.take(learnt), classes, share)
                tally.add(model, whole.values[tested], whole.codes[tested])
    return tally


def _in_memory(rows: LabelledRows) -> tuple[Chunk, NDArray[Any]]:
    chunks, n_bytes = [], 0
    for chunk in counting(rows):
        chunks.append(chunk)
        n_bytes += int(row_bytes(chunk.values).sum())
        if n_bytes > MOST_BYTES_IN_MEMORY:
            raise ValueError(
                f"--cv and --loo hold up to {MOST_BYTES_IN_MEMORY >> 30} GiB of cells, and this "
                "is more. Set some rows aside and use --test, which streams."
            )
    if rows.n_rows < 2:
        raise ValueError("With one row there is none left to learn from. Give more rows.")
    return gather(chunks), rows.labels.classes()


def _new_tally(settings: Settings, whole: Chunk, classes: NDArray[Any], protocol: str) -> Tally:
    order = np.argsort(classes)
    majority = order[np.bincount(whole.codes, minlength=len(classes))[order].argmax()]
    return Tally(settings.method, protocol, classes.tolist(), int(majority))

"""The rows of one or more files, each with its class."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from pydr._wording import LISTED, counted, listing
from pydr.cli.data import checks
from pydr.cli.data.chunks import Chunk
from pydr.cli.data.labels import NO_CLASS, Labels
from pydr.cli.data.matching import match_labelled
from pydr.cli.data.numeric import numeric_batches
from pydr.cli.data.schema import Choice, Schema, Selection
from pydr.tables import BadCell, Kind, ReadOptions, Table, TableError, open_table

log = logging.getLogger(__name__)


class LabelledRows:
    """Iterate once for chunks of features and label codes. The last step says what was read.

    The columns are those of `model` if there is one, else those of the first file.
    """

    def __init__(
        self,
        scratch: ExitStack,
        sources: Sequence[str | Table],
        options: ReadOptions,
        choice: Choice,
        model: Any = None,
    ):
        self._is_new = model is None
        self._parts: list[tuple[Table, Selection]] = []
        options = choice.inform(options)
        if model is None:
            first = open_table(sources[0], options, scratch)
            self.schema = Schema.of_table(first, choice)
            selection, (target, _) = self.schema.selection, choice.resolve(first)
            self._parts.append((first, replace(selection, target=target or selection.target)))
        else:
            self.schema = Schema.of_model(model)
        for source in sources[len(self._parts) :]:
            table = open_table(source, self.schema.inform(options), scratch)
            # For a new model the choice is about the first file, and the schema now holds it.
            selection = match_labelled(self.schema, table, Choice() if self._is_new else choice)
            self._parts.append((table, selection))
        self.labels = Labels(None if model is None else model.classes_)
        self.n_rows = 0
        #: The rows read so far of each label code.
        self.counts = np.zeros(0, np.int64)

    def __iter__(self) -> Iterator[Chunk]:
        for table, selection in self._parts:
            try:
                yield from self._read(table, selection)
            except BadCell as error:
                # --drop and --target count the columns of the first file.
                if self._is_new and table is self._parts[0][0] and error.setting != "decimal":
                    raise _with_ways_out(error, table, selection.features) from None
                raise
        self._conclude()

    def _read(self, table: Table, selection: Selection) -> Iterator[Chunk]:
        assert selection.target is not None
        n_unlabelled = n_empty = 0
        for values, [cells] in numeric_batches(table, selection.features, [selection.target]):
            codes = self.labels.encode(cells, table.notation.decimal)
            labelled = codes != NO_CLASS
            if not labelled.all():
                is_empty = np.isnan(values[~labelled]).all(axis=1)
                n_empty += int(is_empty.sum())
                n_unlabelled += int((~is_empty).sum())
                values, codes = values[labelled], codes[labelled]
            is_first = self.n_rows == 0
            self.n_rows += len(codes)
            counts = np.bincount(codes, minlength=len(self.labels.texts))
            counts[: len(self.counts)] += self.counts
            self.counts = counts
            if is_first:
                self._check_target(all_read=False)
                if self._is_new:
                    checks.point_out_row_ids(table, selection.features, values)
            if len(codes):
                yield Chunk(values, codes)
        if n_empty:
            log.info("%s: skipped %s.", table.name, counted(n_empty, "empty row"))
        if n_unlabelled:
            log.warning(
                "%s: left out %s without a class.", table.name, counted(n_unlabelled, "row")
            )

    def _check_target(self, all_read: bool) -> None:
        table, selection = self._parts[0]
        assert selection.target is not None
        checks.refuse_continuous(
            table, selection.target, self._labels_seen(), self.n_rows, all_read
        )

    def _labels_seen(self) -> list[str]:
        labels = self.labels.values()
        return [str(labels[code]) for code in np.flatnonzero(self.counts)]

    def _conclude(self) -> None:
        table, selection = self._parts[0]
        assert selection.target is not None
        files = table.name if len(self._parts) == 1 else counted(len(self._parts), "file")
        target = table.describe(selection.target)
        if not self.n_rows:
            raise TableError(
                f"There are no rows with a class in {files}. The target is {target}; "
                "--target names another."
            )
        self._check_target(all_read=True)
        seen = self._labels_seen()
        log.info(
            "Read %s and %s from %s. The target is %s, with %s: %s.",
            counted(self.n_rows, "row"),
            counted(self.schema.n_features, "feature"),
            files,
            target,
            counted(len(seen), "class"),
            listing(sorted(seen, key=lambda label: (label.isdigit() and len(label), label))),
        )
        if self._is_new:
            checks.point_out_odd_classes(seen, self.counts)


def _with_ways_out(error: BadCell, table: Table, features: Sequence[int]) -> TableError:
    """For a new model, whose columns are still to choose. It names all that hold text."""
    column = error.position + 1
    message = (
        f"{error} If the column is no feature, leave it out with --drop {column}, or make it "
        f"the class with --target {column}."
    )
    kinds = table.kinds(features)
    if others := [p + 1 for p in features if kinds[p] is not Kind.NUMBER and p != error.position]:
        drops = " ".join(f"--drop {other}" for other in others[:LISTED])
        message += f" There is text in {counted(len(others), 'more feature')}: {drops}"
        message += "." if len(others) <= LISTED else " and so on."
    return TableError(message, error.setting)

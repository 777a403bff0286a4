"""The rows of one or more files, each with its class."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pydr._wording import counted, listing
from pydr.tables import checks
from pydr.tables.chunks import Chunk
from pydr.tables.labels import NO_CLASS, Labels
from pydr.tables.matching import match_labelled
from pydr.tables.schema import Choice, Schema, Selection
from pydr.tables.sources import open_table
from pydr.tables.table import NotANumber, ReadOptions, Table, TableError
from pydr.tables.workspace import Workspace

log = logging.getLogger(__name__)


class LabelledRows:
    """Iterate once for chunks of features and label codes. The last step says what was read.

    The columns are those of `model` if there is one, else those of the first file.
    """

    def __init__(
        self,
        workspace: Workspace,
        sources: Sequence[str],
        options: ReadOptions,
        choice: Choice,
        model: Any = None,
    ):
        self._is_new = model is None
        self._parts: list[tuple[Table, Selection]] = []
        options = choice.inform(options)
        if model is None:
            first = open_table(workspace, sources[0], options)
            self.schema = Schema.of_table(first, choice)
            self._parts.append((first, self.schema.selection))
        else:
            self.schema = Schema.of_model(model)
        for source in sources[len(self._parts) :]:
            table = open_table(workspace, source, self.schema.inform(options))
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
            except NotANumber as error:
                # --drop and --target count the columns of the first file.
                if self._is_new and table is self._parts[0][0]:
                    raise error.with_ways_out(selection.features) from None
                raise
        self._conclude()

    def _read(self, table: Table, selection: Selection) -> Iterator[Chunk]:
        assert selection.target is not None
        n_unlabelled = 0
        for values, [cells] in table.batches(selection.features, [selection.target]):
            codes = self.labels.encode(cells)
            labelled = codes != NO_CLASS
            if not labelled.all():
                n_unlabelled += int((~labelled).sum())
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
        return [self.labels.texts[code] for code in np.flatnonzero(self.counts)]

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

"""The rows of one or more files, each with its class."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pydr._wording import LISTED, counted, listing
from pydr.cli.data import checks, kinds
from pydr.cli.data.chunks import Chunk
from pydr.cli.data.features import FeatureReader
from pydr.cli.data.labels import NO_CLASS, Codes, Labels
from pydr.cli.data.matching import match_labelled, with_asides
from pydr.cli.data.schema import Choice, Schema, Selection
from pydr.cli.data.values import empty_rows
from pydr.cli.models import Model
from pydr.tables import BadCell, Kind, ReadOptions, Table, TableError, open_table
from pydr.tables.arrow import mapped
from pydr.tables.cells import identity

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
        method: str,
        model: Model | None = None,
    ):
        self._is_new, self._method = model is None, method
        self._parts: list[tuple[Table, Selection]] = []
        options = choice.inform(options)
        if model is None:
            first = open_table(sources[0], options, scratch)
            self.schema = Schema.of_table(first, choice)
            selection, (target, _) = self.schema.selection, choice.resolve(first)
            selection = replace(selection, target=target or selection.target)
            self._parts.append((first, with_asides(first, selection, *choice.asides(first))))
            if method == "ensemble":
                self.schema = self.schema.with_kinds(kinds.chosen(first, selection, choice))
        else:
            self.schema = Schema.of_model(model)
        for source in sources[len(self._parts) :]:
            table = open_table(source, self.schema.inform(options), scratch)
            own = _choice_for_another(*self._parts[0], table) if self._is_new else choice
            selection = match_labelled(self.schema, table, own)
            kinds.check_named(self.schema, table, selection, own)
            self._parts.append((table, selection))
        self._features = FeatureReader(self.schema, method, model)
        self._groups: dict[str, int] = {}
        self.labels = Labels(None if model is None else model.classes)
        self.n_rows = 0
        #: The rows read so far of each label code, and those of them whose weight is not 0.
        self.counts = self.counts_with_weight = np.zeros(0, np.int64)

    def __iter__(self) -> Iterator[Chunk]:
        for table, selection in self._parts:
            try:
                yield from self._read(table, selection)
            except BadCell as error:
                # --drop and --target count the columns of the first file.
                is_open = self._is_new and table is self._parts[0][0]
                is_settled = error.setting in ("decimal", "date_order")
                if is_open and not is_settled and error.position != selection.weight:
                    raise _with_ways_out(error, table, selection.features, self._method) from None
                raise
        self._conclude()

    def store_columns_in(self, model: Model) -> None:
        if self._is_new:
            self.schema.store_in(model)
        self._features.spellings.store_in(model)

    def _read(self, table: Table, selection: Selection) -> Iterator[Chunk]:
        texts = [p for p in (selection.target, selection.group) if p is not None]
        n_unlabelled = n_empty = 0
        for batch in self._features.batches(table, selection.features, texts, selection.weight):
            codes = self.labels.encode(batch.texts[0], table.notation.decimal)
            groups = mapped(batch.texts[1], self._group, np.int32) if len(texts) > 1 else None
            chunk = Chunk(batch.values, codes, batch.weights, groups)
            if len(unlabelled := np.flatnonzero(codes == NO_CLASS)):
                n_unlabelled += len(unlabelled)
                n_empty += len(empty_rows(batch.values[unlabelled]))
                chunk = chunk.take(np.flatnonzero(codes != NO_CLASS))
            is_first = self.n_rows == 0
            self.n_rows += len(chunk.codes)
            self.counts = self._counted(self.counts, chunk.codes)
            weighted = chunk.codes if chunk.weights is None else chunk.codes[chunk.weights > 0]
            self.counts_with_weight = self._counted(self.counts_with_weight, weighted)
            if is_first:
                self._check_target(all_read=False)
                if self._is_new:
                    checks.point_out_row_ids(table, selection.features, chunk.values)
            if len(chunk.codes):
                yield chunk
        if n_empty:
            log.info("%s: skipped %s.", table.name, counted(n_empty, "empty row"))
        if n_left := n_unlabelled - n_empty:
            log.warning("%s: left out %s without a class.", table.name, counted(n_left, "row"))

    def _group(self, cell: str) -> int:
        return self._groups.setdefault(identity(cell), len(self._groups))

    def _counted(self, before: NDArray[np.int64], codes: Codes) -> NDArray[np.int64]:
        counts = np.bincount(codes, minlength=len(self.labels.texts))
        counts[: len(before)] += before
        return counts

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
        if not self.counts_with_weight.any():
            raise TableError(f"Every weight in {files} is 0. Give some rows a positive weight.")
        if self._is_new:
            if self._method == "ensemble":
                kinds.announce(self.schema)
            checks.point_out_odd_classes(seen, self.counts)


def _choice_for_another(first: Table, selection: Selection, table: Table) -> Choice:
    """The user chose among the first file's columns, and the schema holds all but these two."""

    def column(position: int | None) -> str | None:
        if position is None:
            return None
        return first.column_name(position) if first.names and table.names else str(position + 1)

    return Choice(weight=column(selection.weight), group=column(selection.group))


def _with_ways_out(
    error: BadCell, table: Table, features: Sequence[int], method: str
) -> TableError:
    """For a new model, whose columns are still to choose."""
    column = error.position + 1
    message = (
        f"{error} If the column is no feature, leave it out with --drop {column}, or make it "
        f"the class with --target {column}."
    )
    if method == "ensemble":
        message += f" If its cells are codes, give --categorical {column}."
        return TableError(message, error.setting)
    with_text = [p + 1 for p, kind in table.kinds(features).items() if kind is not Kind.NUMBER]
    if others := [other for other in with_text if other != column]:
        drops = " ".join(f"--drop {other}" for other in others[:LISTED])
        message += f" There is text in {counted(len(others), 'more feature')}: {drops}"
        message += "." if len(others) <= LISTED else " and so on."
    if with_text:
        message += (
            f" --method {method} takes only numbers. For categories and dates, use "
            "--method ensemble, the default."
        )
    return TableError(message, error.setting)

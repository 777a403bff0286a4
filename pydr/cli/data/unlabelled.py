"""The rows of one or more files, as a model needs them for predicting."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pydr._wording import counted
from pydr.cli.data.features import FeatureBatch, FeatureReader
from pydr.cli.data.matching import match_features
from pydr.cli.data.schema import Choice, Schema, find_column
from pydr.cli.data.values import empty_rows
from pydr.cli.models import Model
from pydr.tables import ReadOptions, Table, open_table
from pydr.tables.cells import identity

log = logging.getLogger(__name__)


class UnlabelledRows:
    """Iterate for batches of features, with the `keep` columns as their texts.

    Every file's columns are matched before the first row is read.
    """

    def __init__(
        self,
        scratch: ExitStack,
        sources: Sequence[str | Table],
        options: ReadOptions,
        choice: Choice,
        model: Model,
        keep: Sequence[str] = (),
    ):
        schema = Schema.of_model(model)
        options = choice.inform(
            schema.inform(replace(options, part="test", named_columns=tuple(keep)))
        )
        classes = {identity(str(label)) for label in model.classes.tolist()}
        self._features = FeatureReader(schema, model.method, model)
        self._parts = []
        for source in sources:
            table = open_table(source, options, scratch)
            features = match_features(schema, table, choice, classes)
            self._parts.append(
                (table, features, [find_column(table, column, "--keep") for column in keep])
            )
        first, _, kept = self._parts[0]
        self.kept_names = [first.column_name(position) for position in kept]

    def __iter__(self) -> Iterator[FeatureBatch]:
        for table, features, kept in self._parts:
            n_empty = 0
            for batch in self._features.batches(table, features, kept):
                n_empty += len(empty_rows(batch.values))
                yield batch
            if n_empty:
                log.warning(
                    "%s: classified %s without any value, so that lines and rows stay paired.",
                    table.name,
                    counted(n_empty, "row"),
                )

    def verify(self) -> None:
        """For a caller that stops before the last row."""
        for table, _, _ in self._parts:
            table.verify()

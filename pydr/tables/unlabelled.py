"""The rows of one or more files, as a model needs them for predicting."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydr.tables.matching import match_features
from pydr.tables.schema import Choice, Schema
from pydr.tables.sources import open_table
from pydr.tables.table import Batch, ReadOptions
from pydr.tables.workspace import Workspace


class UnlabelledRows:
    """Iterate for batches of features, with the `keep` columns as their texts.

    Every file's columns are matched before the first row is read.
    """

    def __init__(
        self,
        workspace: Workspace,
        sources: Sequence[str],
        options: ReadOptions,
        choice: Choice,
        model: Any,
        keep: Sequence[str] = (),
    ):
        schema = Schema.of_model(model)
        options = choice.inform(
            schema.inform(replace(options, part="test", named_columns=tuple(keep)))
        )
        classes = {str(label).removesuffix(".0") for label in model.classes_.tolist()}
        self._parts = []
        for source in sources:
            table = open_table(workspace, source, options)
            features = match_features(schema, table, choice, classes)
            self._parts.append((table, features, [table.find(column, "--keep") for column in keep]))
        first, _, kept = self._parts[0]
        self.kept_names = [first.column_name(position) for position in kept]

    def __iter__(self) -> Iterator[Batch]:
        for table, features, kept in self._parts:
            yield from table.batches(features, kept)

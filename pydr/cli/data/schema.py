"""Which columns a model was trained on, and how it remembers them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydr._wording import counted, listing
from pydr.tables import ReadOptions, Table, TableError
from pydr.tables.table import positional_name

#: The note in which a series model keeps its table's sample columns: their names, or their number.
SAMPLES_NOTE = "samples"


def find_column(table: Table, column: str, option: str) -> int:
    """The column that the user gave to `option`: a name, or else a position."""
    [position] = table.positions_of([column])
    if position is not None:
        return position
    if column.isdecimal() and 1 <= int(column) <= table.width:
        return int(column) - 1
    choices = f"one of {listing(table.names)}, or " if table.names else ""
    raise TableError(
        f"{table.name} has no column {column!r}{'' if table.names else ' and no header'}. "
        f"Give {option} {choices}a position from 1 to {table.data_width}."
    )


@dataclass(frozen=True)
class Choice:
    """The user's --target and --drop: names or positions from 1."""

    target: str | None = None
    drop: Sequence[str] = ()

    def resolve(self, table: Table) -> tuple[int | None, set[int]]:
        target = None if self.target is None else find_column(table, self.target, "--target")
        dropped = {find_column(table, column, "--drop") for column in self.drop}
        if target is not None and target in dropped:
            raise TableError(
                f"{table.describe(target)} of {table.name} is given to both --target and --drop. "
                "Choose one."
            )
        return target, dropped

    def inform(self, options: ReadOptions) -> ReadOptions:
        named = (*options.named_columns, self.target or "", *self.drop)
        return replace(options, named_columns=named)


@dataclass(frozen=True)
class Selection:
    """Where one file has the features, in the model's order, and the target."""

    features: list[int]
    target: int | None


@dataclass(frozen=True)
class Schema:
    """The training file's columns. Names are None where it had no header."""

    n_features: int
    feature_names: tuple[str, ...] | None
    target_position: int
    target_name: str | None = None
    dropped_positions: tuple[int, ...] = ()
    dropped_names: tuple[str, ...] = ()

    @classmethod
    def of_table(cls, table: Table, choice: Choice) -> Self:
        target, dropped = choice.resolve(table)
        width = table.data_width
        kept = [position for position in range(width) if position not in dropped]
        if target is not None and table.n_index and target >= width:
            kept.append(target)
        if len(kept) < 2 or (target is not None and target not in kept):
            raise TableError(
                f"{table.name} has {counted(len(kept), 'column')} with values"
                f"{' after --drop' if dropped else ''}, and needs features and a class. If the "
                "columns of a text file were not told apart, name the delimiter with --delimiter."
            )
        target = kept[-1] if target is None else target
        kept.remove(target)
        positions = tuple(sorted(position for position in dropped if position < width))
        names = table.names
        if names is None:
            return cls(len(kept), None, target, None, positions)
        features = tuple(names[position] for position in kept)
        dropped_names = tuple(names[position] for position in positions)
        return cls(len(kept), features, min(target, width), names[target], positions, dropped_names)

    @classmethod
    def of_model(cls, model: Any) -> Self:
        """A model fitted in Python has no notes, and is taken to have had its target last."""
        # Unlike feature_names_in_, this also has a data frame's column labels that were numbers.
        description, n_features = model._model.description(), model._model.features
        bare = cls(n_features, tuple(description.feature_names) or None, n_features)
        notes = description.notes
        if hasattr(model._model, "typical_length"):
            samples = json.loads(notes.get(SAMPLES_NOTE, str(model._model.typical_length())))
            names = None if isinstance(samples, int) else tuple(samples)
            n_features = len(names) if names else samples
            bare = cls(n_features, names, n_features)
        if "target_position" not in notes:
            return bare
        return replace(
            bare,
            target_position=int(notes["target_position"]) - 1,
            target_name=notes.get("target"),
            dropped_positions=tuple(
                p - 1 for p in json.loads(notes.get("dropped_positions", "[]"))
            ),
            dropped_names=tuple(json.loads(notes.get("dropped", "[]"))),
        )

    def store_in(self, model: Any) -> None:
        notes = {"target_position": str(self.target_position + 1)}
        if self.target_name is not None:
            notes["target"] = self.target_name
        if self.dropped_positions:
            notes["dropped_positions"] = json.dumps([p + 1 for p in self.dropped_positions])
        if self.dropped_names:
            notes["dropped"] = json.dumps(self.dropped_names, ensure_ascii=False)
        model.notes_ = {**model.notes_, **notes}
        if self.feature_names is not None:
            model.set_feature_names(list(self.feature_names))

    def inform(self, options: ReadOptions) -> ReadOptions:
        named = (*options.named_columns, self.target_name or "", *self.dropped_names)
        return replace(
            options, named_columns=named, expected=self.feature_names or ("",) * self.n_features
        )

    @property
    def width(self) -> int:
        return self.n_features + 1 + len(self.dropped_positions)

    @property
    def selection(self) -> Selection:
        """The columns of the training file itself."""
        others = {self.target_position, *self.dropped_positions}
        return Selection([p for p in range(self.width) if p not in others], self.target_position)

    @property
    def feature_titles(self) -> list[str]:
        """Names to show, also where the file had none."""
        return list(self.feature_names or map(positional_name, self.selection.features))

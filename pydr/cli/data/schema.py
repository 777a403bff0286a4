"""Which columns a model was trained on, and how it remembers them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pydr import _core
from pydr._wording import counted, listing
from pydr.cli.models import Model
from pydr.tables import Kind, ReadOptions, Table, TableError
from pydr.tables.libsvm import IndexNames
from pydr.tables.table import positional_name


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
    """The columns that the user's options name: names or positions from 1."""

    target: str | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    weight: str | None = None
    group: str | None = None

    def resolve(self, table: Table) -> tuple[int | None, set[int]]:
        target = None if self.target is None else find_column(table, self.target, "--target")
        dropped = {find_column(table, column, "--drop") for column in self.drop}
        if target is not None and target in dropped:
            raise TableError(
                f"{table.describe(target)} of {table.name} is given to both --target and --drop. "
                "Choose one."
            )
        return target, dropped

    def asides(self, table: Table) -> tuple[int | None, int | None]:
        """The columns of weights and of groups, which are no features."""
        weight = None if self.weight is None else find_column(table, self.weight, "--weight")
        return weight, None if self.group is None else find_column(table, self.group, "--group")

    @property
    def named(self) -> list[str]:
        single = filter(None, [self.target, self.weight, self.group])
        return [*single, *self.drop, *self.categorical]

    def inform(self, options: ReadOptions) -> ReadOptions:
        return replace(options, named_columns=(*options.named_columns, *self.named))


@dataclass(frozen=True)
class Selection:
    """Where one file has the features, in the model's order, and the target."""

    features: list[int]
    target: int | None
    weight: int | None = None
    group: int | None = None


@dataclass(frozen=True)
class Schema:
    """The training file's columns. Names are None where it had no header."""

    n_features: int
    feature_names: Sequence[str] | None
    target_position: int
    target_name: str | None = None
    dropped_positions: tuple[int, ...] = ()
    dropped_names: tuple[str, ...] = ()
    #: The dropped column that held the rows' weights.
    weight_position: int | None = None
    #: Of the features. Empty if all are numbers.
    kinds: tuple[Kind, ...] = ()

    @classmethod
    def of_table(cls, table: Table, choice: Choice) -> Self:
        target, dropped = choice.resolve(table)
        weight, group = choice.asides(table)
        dropped |= {p for p in (weight, group) if p is not None and p != target}
        width = table.data_width
        weight = weight if weight is not None and weight in dropped and weight < width else None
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
            return cls(len(kept), None, target, None, positions, (), weight)
        features: Sequence[str]
        if isinstance(names, IndexNames) and not positions and target == width - 1:
            features = IndexNames(names.indices)
        else:
            features = tuple(names[position] for position in kept)
        dropped_names = tuple(names[position] for position in positions)
        return cls(
            len(kept), features, min(target, width), names[target], positions, dropped_names, weight
        )

    @classmethod
    def of_model(cls, model: Model) -> Self:
        """A model fitted in Python is taken to have had its target last."""
        description = model.core.description()
        source = description.source
        n_features, names = model.core.features, description.feature_names
        if model.method == "series":
            n_features = source.samples if source else model.core.typical_length()
            names = source.sample_names if source else []
        schema = cls(n_features, tuple(names) or None, n_features)
        if not names and (first := description.spelling.first_index) is not None:
            schema = replace(schema, feature_names=IndexNames(range(first, first + n_features)))
        if source:
            schema = replace(
                schema,
                target_position=source.target_position,
                target_name=source.target_name or None,
                dropped_positions=tuple(source.dropped_positions),
                dropped_names=tuple(source.dropped_names),
                weight_position=source.weight_position,
            )
        return schema.with_kinds(model.core.kinds() if model.method == "ensemble" else ())

    def with_kinds(self, kinds: Sequence[str]) -> Self:
        return replace(self, kinds=() if set(kinds) <= {Kind.NUMBER} else tuple(map(Kind, kinds)))

    def store_in(self, model: Model) -> None:
        source, description = _core.SourceTable(), model.core.description()
        source.target_position, source.target_name = self.target_position, self.target_name or ""
        source.dropped_positions = list(self.dropped_positions)
        source.dropped_names = list(self.dropped_names)
        source.weight_position = self.weight_position
        if model.method == "series":
            source.samples, source.sample_names = self.n_features, list(self.feature_names or ())
        elif model.method == "ensemble" and isinstance(self.feature_names, IndexNames):
            description.spelling.first_index = self.feature_names.indices.start
        else:
            description.feature_names = list(self.feature_names or ())
        description.source = source
        model.core.describe(description)

    @property
    def weight_column(self) -> str | None:
        """As --weight would name it."""
        if self.weight_position is None:
            return None
        if self.dropped_names:
            return self.dropped_names[self.dropped_positions.index(self.weight_position)]
        return str(self.weight_position + 1)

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

"""Finding a model's columns in another file: by name where both have names, else by position."""

import logging
from collections.abc import Collection
from dataclasses import replace

from pydr._wording import counted, listing
from pydr.cli.data.schema import Choice, Schema, Selection
from pydr.tables import Table, TableError
from pydr.tables.cells import identity, is_number
from pydr.tables.kinds import is_word

log = logging.getLogger(__name__)


def match_labelled(schema: Schema, table: Table, choice: Choice) -> Selection:
    """The features, the target and any weights and groups, for learning or scoring."""
    weight, group = choice.asides(table)
    try:
        selection = _features_and_target(schema, table, choice)
    except TableError:
        if not (asides := [column for column in (choice.weight, choice.group) if column]):
            raise
        # The training file may not have had these columns.
        selection = _features_and_target(
            schema, table, replace(choice, drop=[*choice.drop, *asides])
        )
    return with_asides(table, selection, weight, group)


def with_asides(
    table: Table, selection: Selection, weight: int | None, group: int | None
) -> Selection:
    for option, position in (("--weight", weight), ("--group", group)):
        if position is not None and position in (selection.target, *selection.features):
            role = "the target" if position == selection.target else "a feature of the model"
            raise TableError(
                f"{table.describe(position)} of {table.name} is {role}, so it cannot be given to "
                f"{option}. Name another column."
            )
    return replace(selection, weight=weight, group=group)


def _features_and_target(schema: Schema, table: Table, choice: Choice) -> Selection:
    if schema.feature_names and table.names:
        features, others = _features_by_name(schema, table, choice)
        return Selection(features, _target_by_name(schema, table, choice, others))
    return _only(
        table, [fit for fit in _fits(schema, table, choice) if fit.target is not None], schema
    )


def match_features(
    schema: Schema, table: Table, choice: Choice, classes: Collection[str]
) -> list[int]:
    """The features, in a file that may or may not have the target."""
    if schema.feature_names and table.names:
        return _features_by_name(schema, table, choice)[0]
    fits = _fits(schema, table, choice)
    if fits and choice.target is None:
        fits = _plausible(table, fits, classes, has_words=bool(schema.kinds))
    return _only(table, fits, schema).features


def _plausible(
    table: Table, fits: list[Selection], classes: Collection[str], has_words: bool
) -> list[Selection]:
    """An id and no class make a file as wide as a class and no id, so look at the cells."""
    plausible = []
    for fit in fits:
        cells = [] if fit.target is None else _first_cells(table, fit.target)
        words = list(filter(is_word, cells))
        # Where features hold words too, only the model's own classes mark the target.
        n_marks = sum(not has_words or word in classes for word in words)
        if 2 * n_marks > len(cells):
            return [fit]
        if _may_be_target(cells, classes) and (2 * len(words) <= len(cells) or len(fits) == 1):
            plausible.append(fit)
    if not plausible:
        raise TableError(
            f"{table.name} has a column more than the model's features, and "
            f"{table.describe(fits[0].target or 0)} does not hold its classes. "
            "Name the column to ignore with --drop."
        )
    return plausible


def _features_by_name(schema: Schema, table: Table, choice: Choice) -> tuple[list[int], list[int]]:
    """The positions of the features, and of the columns that are left."""
    names = schema.feature_names or ()
    found = table.positions_of(names)
    missing = [names[feature] for feature, position in enumerate(found) if position is None]
    if missing:
        raise TableError(
            f"{table.name} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listing(missing)}. Add or rename {'it' if len(missing) == 1 else 'them'}."
        )
    features = [position for position in found if position is not None]
    target, dropped = choice.resolve(table)
    for position in sorted(dropped.union([] if target is None else [target])):
        if position in features:
            raise TableError(
                f"{table.describe(position)} of {table.name} is a feature of the model, so it "
                "cannot be given to --drop or --target. Train a new model without it."
            )
    taken = {*features, *dropped, *table.positions_of(schema.dropped_names)}
    taken |= set(choice.asides(table))
    return features, [p for p in range(table.data_width) if p not in taken]


def _target_by_name(schema: Schema, table: Table, choice: Choice, others: list[int]) -> int:
    target = choice.resolve(table)[0]
    if target is None and schema.target_name is not None:
        [target] = table.positions_of([schema.target_name])
    elif target is None and others:
        target = others[-1]
    if target is None:
        wanted = "" if schema.target_name is None else f" {schema.target_name!r}"
        raise TableError(f"{table.name} lacks the class column{wanted}. Name it with --target.")
    if ignored := [table.column_name(position) for position in others if position != target]:
        log.info("%s: ignored %s, which the model does not use.", table.name, listing(ignored))
    return target


def _fits(schema: Schema, table: Table, choice: Choice) -> list[Selection]:
    """Each way to see the file as the training file, less its target, dropped columns or both."""
    target, dropped = choice.resolve(table)
    trained = schema.selection.features
    fits: list[Selection] = []
    for with_dropped in (False, True):
        if with_dropped and dropped and fits:
            break
        for with_target in (False, True) if target is None else (False,):
            layout = sorted(
                [*trained]
                + [schema.target_position] * with_target
                + [*schema.dropped_positions] * with_dropped
            )
            for width in range(table.data_width, table.data_width + table.padding + 1):
                columns = [p for p in range(width) if p != target and p not in dropped]
                if len(columns) == len(layout):
                    here = dict(zip(layout, columns, strict=True))
                    features = [here[position] for position in trained]
                    fits.append(Selection(features, here.get(schema.target_position, target)))
    return fits


def _only(table: Table, fits: list[Selection], schema: Schema) -> Selection:
    if not fits:
        raise TableError(
            f"{table.name} has {counted(table.data_width, 'column')}, but the model has "
            f"{counted(schema.n_features, 'feature')}, from a table of {schema.width} columns with "
            "the class. Without names on both sides, columns go by position: give the same ones, "
            "and name any others with --drop."
        )
    if any(fit.features != fits[0].features for fit in fits):
        raise TableError(
            f"The columns of {table.name} fit the model in more than one way, and have no names to "
            "go by. Say which are no features with --target or --drop."
        )
    if schema.feature_names:
        log.info("%s has no header, so its columns go by position.", table.name)
    return fits[0]


def _first_cells(table: Table, position: int) -> list[str]:
    [cells] = table.first_columns([position])
    return [identity(cell, table.notation.decimal) for cell in cells]


def _may_be_target(cells: list[str], classes: Collection[str]) -> bool:
    """Mostly classes or no numbers at all, or else one placeholder throughout."""
    strangers = sum(is_number(cell) and cell not in classes for cell in cells)
    return 2 * strangers <= len(cells) or (len(cells) > 2 and len(set(cells)) == 1)

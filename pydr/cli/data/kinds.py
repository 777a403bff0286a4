"""Which features are numbers, categories and dates."""

import logging
import re

from pydr._wording import listing
from pydr.cli.data.schema import Choice, Schema, Selection, find_column
from pydr.tables import Kind, Table, TableError

log = logging.getLogger(__name__)

# Any column that is not a number is worth a look, unless there are screens of them.
_MOST_NAMED = 100
_AMOUNT = re.compile(r"[-+]?[$\u20ac\xa3\xa5]\s?-?[\d.,]+|[-+]?[\d.,]+\s?[%$\u20ac\xa3\xa5]")
_MOST_AMOUNTS_AS_LEVELS = 20


def chosen(table: Table, selection: Selection, choice: Choice) -> list[Kind]:
    """For a new model: as --categorical says, or else as each column's first values do."""
    named = _named(table, selection, choice)
    judged = [position for position in selection.features if position not in named]
    found = table.kinds(judged) if judged else {}
    _point_out_amounts(table, [p for p, kind in found.items() if kind is Kind.CATEGORY])
    return [found.get(position, Kind.CATEGORY) for position in selection.features]


def check_named(schema: Schema, table: Table, selection: Selection, choice: Choice) -> None:
    """A model's kinds are settled, so --categorical can only repeat them."""
    for position in _named(table, selection, choice):
        kind = schema.kinds[selection.features.index(position)] if schema.kinds else Kind.NUMBER
        if kind is not Kind.CATEGORY:
            raise TableError(
                f"The model learnt {table.describe(position)} as {kind}s, so it cannot be given to "
                "--categorical. Train a new model."
            )


def announce(schema: Schema) -> None:
    if not schema.kinds:
        log.info("Every feature is a number.")
        return
    titles = schema.feature_titles
    for kind, heading in zip(Kind, ("Numbers", "Dates", "Categories"), strict=True):
        names = [title for title, own in zip(titles, schema.kinds, strict=True) if own is kind]
        if names:
            log.info("%s: %s.", heading, listing(names, _MOST_NAMED))


def _point_out_amounts(table: Table, categories: list[int]) -> None:
    for position, cells in zip(categories, table.first_columns(categories), strict=True):
        levels = list(dict.fromkeys(cell.strip() for cell in cells))
        amounts = list(filter(_AMOUNT.fullmatch, levels))
        if len(amounts) > max(_MOST_AMOUNTS_AS_LEVELS, len(levels) // 2):
            log.warning(
                "%s: %s is a category because of the signs in %s, so the model cannot tell large "
                "from small. Save the column as plain numbers.",
                table.name,
                table.describe(position),
                listing(amounts[:3]),
            )


def _named(table: Table, selection: Selection, choice: Choice) -> set[int]:
    positions = {find_column(table, column, "--categorical") for column in choice.categorical}
    for position in positions - set(selection.features) if positions else ():
        raise TableError(
            f"{table.describe(position)} of {table.name} is no feature, so it cannot be given to "
            "--categorical. Name a feature."
        )
    return positions

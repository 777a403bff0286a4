"""How a model's files spelt dates and numbers, which settles a later file's 01/02/03 or 1,234."""

from collections import defaultdict
from collections.abc import Sequence

from pydr.cli.models import Model
from pydr.tables import Table
from pydr.tables.numbers import Notation

# A doubtful number is read in this way in any case, so a model need not keep it.
_PLAIN = Notation(".", groups=False, delimiter=",")


class Spellings:
    """Starts with those that `model` keeps. Where files disagree, they settle nothing."""

    def __init__(self, model: Model | None):
        self._date_orders: defaultdict[int, set[str]] = defaultdict(set)
        self._notations: list[Notation] = []
        if model is None:
            return
        kept = model.core.description().spelling
        for feature, order in kept.date_orders.items():
            self._date_orders[feature].add(order)
        if kept.decimal:
            self._notations.append(Notation(kept.decimal, kept.groups_thousands, kept.delimiter))

    def offer_to(self, table: Table, features: Sequence[int]) -> None:
        table.earlier_date_orders = {features[f]: order for f, order in self._orders().items()}
        table.notation.earlier = self._notation()

    def learn_from(self, table: Table, features: Sequence[int]) -> None:
        """The table has been read."""
        for position, order in table.date_orders.items():
            self._date_orders[features.index(position)].add(order)
        if table.notation.decimal and table.notation.delimiter:
            self._notations.append(table.notation)

    def store_in(self, model: Model) -> None:
        description = model.core.description()
        kept, notation = description.spelling, self._notation()
        kept.date_orders = self._orders()
        if notation is None or notation == _PLAIN:
            notation = Notation()
        kept.decimal, kept.delimiter = notation.decimal or "", notation.delimiter or ""
        kept.groups_thousands = notation.groups
        model.core.describe(description)

    def _orders(self) -> dict[int, str]:
        return {f: min(orders) for f, orders in self._date_orders.items() if len(orders) == 1}

    def _notation(self) -> Notation | None:
        marks = {(notation.decimal, notation.delimiter) for notation in self._notations}
        if len(marks) != 1:
            return None
        [(decimal, delimiter)] = marks
        return Notation(decimal, any(notation.groups for notation in self._notations), delimiter)

"""Gives every partition of a frame the same kinds of column, in a form that is cheap to deal."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pydr import _core
from pydr._frames import as_table, judge
from pydr._table import CATEGORY, DATE, NUMBER, Columns, Dates

_TELLING_CELLS = 1000

#: The first values of each column that holds more than plain numbers, by its position.
Heads = dict[int, pd.Series]


def heads_of(X: Any) -> Heads:
    if not isinstance(X, pd.DataFrame):
        return heads_of(pd.DataFrame(X)) if X.dtype.kind not in "biuf" else {}
    return {
        position: column.dropna().iloc[:_TELLING_CELLS].copy()
        for position, (_, column) in enumerate(X.items())
        if column.dtype.kind not in "biuf"
    }


def joined_heads(first: Heads, second: Heads) -> Heads:
    heads = second | first
    for position in first.keys() & second.keys():
        one, other = first[position], second[position]
        # Joined with others, categories would turn into the numbers or texts that they are.
        if not isinstance(one.dtype, pd.CategoricalDtype):
            heads[position] = pd.concat([one, other]).iloc[:_TELLING_CELLS]
    return heads


def kinds_of(heads: Heads, categorical: list[int]) -> dict[int, str]:
    """Those that are not numbers."""
    named = dict.fromkeys(categorical, CATEGORY)
    found = {
        position: judge(head.array) for position, head in heads.items() if position not in named
    }
    return {position: kind for position, kind in (found | named).items() if kind != NUMBER}


def date_orders_in(X: Any, heads: Heads) -> set[tuple[int, str]]:
    """Each position whose text shows an order of day and month, with that order."""
    shown: set[tuple[int, str]] = set()
    for position, head in heads.items():
        # A fault in the column is raised later, once all partitions have shown their orders.
        with suppress(ValueError):
            if head.dtype.kind != "M" and judge(head.array) == DATE:
                table = as_table(pd.DataFrame(X).iloc[:, [position]], {0: DATE}, None)
                assert isinstance(table, Columns)
                shown |= {(position, order) for order in table.date_orders.values()}
    return shown


def agreed(shown: set[tuple[int, str]]) -> dict[int, str]:
    """The orders of the columns for which no two partitions differ."""
    counts = Counter(position for position, _ in shown)
    return {position: order for position, order in shown if counts[position] == 1}


def packed(X: Any, kinds: dict[int, str], date_orders: dict[int, str]) -> Any:
    """An array if all columns are numbers, and otherwise an Arrow table."""
    table = as_table(X, kinds, NUMBER, date_orders=date_orders)
    if isinstance(table, np.ndarray) and not kinds:
        return table
    columns = table.T if isinstance(table, np.ndarray) else table
    arrays = [_packed(column, kinds.get(i, NUMBER)) for i, column in enumerate(columns)]
    return pa.table(arrays, [str(i) for i in range(len(arrays))]) if kinds else np.stack(arrays, 1)


def unpacked(X: Any, kinds: Mapping[int, str]) -> Any:
    if not kinds:
        return X
    columns = Columns()
    for position, column in enumerate(X.columns):
        kind = kinds.get(position, NUMBER)
        values = column if kind == CATEGORY else column.to_numpy()
        columns.append(Dates(values) if kind == DATE else values)
    return columns


def _packed(column: Any, kind: str) -> Any:
    if kind == CATEGORY:
        return pa.array(_core.level_texts(column), pa.large_string())
    values = column.seconds if isinstance(column, Dates) else column
    return values if values.dtype.kind == "f" else values.astype(np.float64)

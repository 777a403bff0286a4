"""Signs that the wrong column is the target, or that a feature is no measurement."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.cli.data.values import Mixed, Values, is_sparse
from pydr.tables import Kind, Table, TableError
from pydr.tables.cells import is_missing, is_plain_number, to_number

log = logging.getLogger(__name__)

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|index)|row|no\.?|unnamed: 0)|.*[a-z]I[dD]")
_FEWEST_ROWS_TO_JUDGE = 10
# Classes such as 0.5 and 1.5 exist, but not many of them.
_MOST_FRACTIONAL_CLASSES = 20


def point_out_row_ids(table: Table, features: Sequence[int], values: Values) -> None:
    """A row number gives the class away in a file that is sorted by class."""
    if is_sparse(values):
        return
    values = values[:2000]
    if isinstance(values, Mixed):
        held = [kind for kind in values.kinds if kind is not Kind.CATEGORY]
        features = [
            p for p, kind in zip(features, values.kinds, strict=True) if kind is Kind.NUMBER
        ]
        values = values.numbers[:, [i for i, kind in enumerate(held) if kind is Kind.NUMBER]]
    if len(values) < _FEWEST_ROWS_TO_JUDGE:
        return
    whole = np.flatnonzero((np.isfinite(values) & (values == np.floor(values))).all(axis=0))
    distinct = [
        int(index) for index in whole if len(np.unique(values[:, index])) >= 0.9 * len(values)
    ]
    for index in distinct:
        position = features[index]
        counts_up = (np.diff(values[:, index]) > 0).all()
        stands_alone = position == 0 and len(distinct) == 1
        if counts_up or stands_alone or _ID_NAME.fullmatch(table.column_name(position)):
            log.warning(
                "%s: %s looks like a row id, which can give the class away. "
                "Leave it out with --drop %d.",
                table.name,
                table.describe(position),
                position + 1,
            )


def refuse_continuous(
    table: Table, target: int, labels: Sequence[str], n_rows: int, all_read: bool
) -> None:
    """Stop if the target holds measurements. Many fractions show that before the last row."""
    labels = [label for label in labels if not is_missing(label)]
    if len(labels) < _FEWEST_ROWS_TO_JUDGE // 2 or not all(map(is_plain_number, labels)):
        return
    numbers = np.array(list(map(to_number, labels)))
    many = len(labels) > _MOST_FRACTIONAL_CLASSES
    mostly_single = all_read and 2 * len(labels) > n_rows
    if (numbers != np.floor(numbers)).any():
        continuous = many or mostly_single
    else:
        # Numbered classes lie close together, however few rows each has.
        continuous = many and mostly_single and np.ptp(numbers) > 2 * len(labels)
    if continuous:
        raise TableError(
            f"{table.name}: the target, {table.describe(target)}, looks continuous: it has "
            f"{len(labels):,} different numbers in {n_rows:,} rows, such as {listing(labels[:3])}. "
            "pydr predicts classes. Name the class column with --target, or group these values "
            "into named classes."
        )


def point_out_odd_classes(labels: Sequence[str], counts: NDArray[np.int64]) -> None:
    """`counts` has the rows of each class."""
    n_rows, n_single = counts.sum(), (counts == 1).sum()
    many_numbers = len(labels) > _MOST_FRACTIONAL_CLASSES and all(map(is_plain_number, labels))
    if len(labels) == 1:
        log.warning("Every row has the one class %r. Is --target right?", labels[0])
    elif n_rows > 2 * _FEWEST_ROWS_TO_JUDGE and 2 * len(labels) > n_rows:
        log.warning("There are fewer than two rows a class. Is --target right?")
    elif many_numbers and 10 * n_single > len(labels):
        log.warning(
            "The target may be continuous: %d of its numbers occur only once. pydr predicts "
            "classes, and takes each number for one. Is --target right?",
            n_single,
        )
    spellings = defaultdict(list)
    for label in labels:
        if len(label) > 1:  # As classes, the letters a and A do differ.
            spellings[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        log.warning(
            "These count as separate classes, but differ only in letter case or punctuation: %s.",
            listing(alike),
        )

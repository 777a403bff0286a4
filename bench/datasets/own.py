"""A user's own table, read as the command line reads it."""

from contextlib import ExitStack
from functools import cache

from sklearn.impute import SimpleImputer

from bench.case import Settings
from bench.datasets.split import Array, Split
from pydr.cli.options import reading

NAME = "Table"
LEAST_ROWS = 30


@cache
def whole(settings: Settings) -> tuple[Array, Array]:
    """All rows. Most peers refuse NaN and infinities, so those get their column's median."""
    from pydr.cli.data.chunks import gather
    from pydr.cli.data.labelled import LabelledRows

    with ExitStack() as scratch:
        rows = LabelledRows(scratch, [str(settings.data)], *reading(vars(settings)), "dr")
        X, codes, *_ = gather(rows)
        y = rows.labels.classes()[codes]
    if len(y) < LEAST_ROWS or X.shape[1] < 2 or len(set(y)) < 2:
        raise ValueError(
            f"{settings.data} has {len(y)} rows, {X.shape[1]} features and {len(set(y))} classes. "
            f"A comparison needs at least {LEAST_ROWS} rows, 2 features and 2 classes."
        )
    X[abs(X) == float("inf")] = float("nan")
    return SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(X), y


def split(settings: Settings) -> Split:
    data = Split.at_random(*whole(settings))
    return (data.sample(2_000) if settings.quick else data).as_doubles()

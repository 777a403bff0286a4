"""Picks the reader that suits a method: of rows, or of series."""

from typing import Any

from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.series import LabelledSeries, UnlabelledSeries
from pydr.cli.data.unlabelled import UnlabelledRows


def labelled_reader(method: str) -> Any:
    return LabelledSeries if method == "series" else LabelledRows


def unlabelled_reader(method: str) -> Any:
    return UnlabelledSeries if method == "series" else UnlabelledRows

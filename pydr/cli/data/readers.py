"""Picks the reader that suits a model: of rows, or of series."""

from typing import Any

from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.series import LabelledSeries, UnlabelledSeries
from pydr.cli.data.unlabelled import UnlabelledRows
from pydr.cli.models import is_series


def labelled_reader(model: Any) -> Any:
    return LabelledSeries if is_series(model) else LabelledRows


def unlabelled_reader(model: Any) -> Any:
    return UnlabelledSeries if is_series(model) else UnlabelledRows

import logging
from contextlib import ExitStack

import pytest

from pydr.cli.console import advised
from pydr.cli.data.chunks import gather
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.schema import Choice
from pydr.tables import ReadOptions, TableError


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def scratch():
    with ExitStack() as scratch:
        yield scratch


@pytest.fixture
def read(scratch, caplog):
    """The rows, labels and feature names of some files. Remarks go to `caplog`."""
    caplog.set_level(logging.INFO, "pydr")

    def read(*sources, target=None, drop=(), method="dr", **options):
        sources = list(map(str, sources))
        try:
            rows = LabelledRows(
                scratch, sources, ReadOptions(**options), Choice(target, drop), method
            )
            values, codes, *_ = gather(rows)
        except TableError as error:
            raise TableError(advised(str(error), error)) from error
        return values.tolist(), rows.labels.classes()[codes].tolist(), rows.schema.feature_names

    return read

import logging

import pytest

from pydr.tables import Choice, LabelledRows, ReadOptions, Workspace
from pydr.tables.chunks import gather


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def workspace():
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def read(workspace, caplog):
    """The rows, labels and feature names of some files. Remarks go to `caplog`."""
    caplog.set_level(logging.INFO, "pydr")

    def read(*sources, target=None, drop=(), **options):
        sources = list(map(str, sources))
        rows = LabelledRows(workspace, sources, ReadOptions(**options), Choice(target, drop))
        values, codes = gather(rows)
        return values.tolist(), rows.labels.classes()[codes].tolist(), rows.schema.feature_names

    return read

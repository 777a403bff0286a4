import numpy as np

from pydr.cli.data.chunks import Chunk, gather, regroup
from pydr.cli.data.spool import Spool

N_ROWS = 200_000


def sorted_rows():
    numbers = np.arange(N_ROWS)
    values = np.asfortranarray(np.column_stack([numbers, np.full(N_ROWS, np.nan), numbers / 7]))
    return Chunk(values, (numbers * 4 // N_ROWS).astype(np.int32))


def pieces(rows, size):
    for start in range(0, N_ROWS, size):
        yield Chunk(rows.values[start : start + size], rows.codes[start : start + size])


def through_spool(scratch, size):
    spool = Spool(scratch, seed=0)
    for piece in pieces(sorted_rows(), size):
        spool.add(piece)
    return [
        spool.read(*part) for part in [(0, 0), (0, 0.03), *spool.parts()[1:], (0.03, 1 / 7), (1, 1)]
    ]


def test_spool_returns_every_row_mixed_and_always_alike(scratch):
    parts = through_spool(scratch, 30_000)
    values, codes, *_ = gather(parts)
    order = np.argsort(values[:, 0])
    np.testing.assert_array_equal(values[order], sorted_rows().values)
    np.testing.assert_array_equal(codes[order], sorted_rows().codes)
    assert len(parts) > 2
    for part in parts[1:-1]:
        assert len(part.codes) <= 30_000
        assert np.bincount(part.codes, minlength=4).min() > 0.23 * len(part.codes)
    np.testing.assert_array_equal(gather(through_spool(scratch, 30_000)).values, values)


def test_regrouping_keeps_order_and_sets_the_size():
    chunks = [chunk.values for chunk, _ in regroup(pieces(sorted_rows(), 7001), 60_000 * 88)]
    assert list(map(len, chunks)) == [60_000, 60_000, 60_000, 20_000]
    np.testing.assert_array_equal(np.concatenate(chunks), sorted_rows().values)

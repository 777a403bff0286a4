import numpy as np
import pytest

from bench.case import Settings
from bench.datasets import collections, digits, own, thesis
from bench.datasets.split import Split


@pytest.fixture
def images():
    return np.random.default_rng(0).integers(256, size=(5, 28, 28), dtype=np.uint8)


@pytest.mark.parametrize("features", digits.GRIDS)
@pytest.mark.parametrize("shift", [(0, 0), (-2, 1), (2, 2)])
def test_ink_counts_equal_sums_over_a_finer_grid(images, features, shift):
    height, width = digits.GRIDS[features]
    window = images[:, 2 + shift[0] : 26 + shift[0], 4 + shift[1] : 24 + shift[1]]
    fine = window.repeat(height, axis=1).repeat(width, axis=2).astype(int)
    sums = fine.reshape(5, height, 24, width, 20).sum(axis=(2, 4)).reshape(5, -1)
    assert np.array_equal(digits.ink_counts(images, features, shift), np.rint(sums / features))


def test_extra_rows_are_the_smallest_shifts_of_the_same_images(tmp_path, images):
    y = np.arange(5)
    np.savez(tmp_path / "digits.npz", X_train=images, y_train=y, X_test=images, y_test=y)
    settings = Settings(tmp_path, data_dir=tmp_path)
    data = digits.digits(settings, 48, 12)
    assert data.y_train.tolist() == [0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1]
    assert np.array_equal(data.X_train[:5], data.X_test)
    assert np.array_equal(data.X_train[5:10], digits.ink_counts(images, 48, (-1, 0)))
    assert len(np.unique(digits.digits(settings, 784, 125).X_train, axis=0)) == 125
    with pytest.raises(ValueError, match="at most 125 rows"):
        digits.digits(settings, 48, 126)


def test_offline_sets_repeat_and_the_rest_is_absent(tmp_path):
    settings = Settings(tmp_path, quick=True)
    first, second = (digits.digits(settings, 15, 300) for _ in range(2))
    assert np.array_equal(first.X_train, second.X_train)
    assert "Glass" in thesis.absent(settings)
    assert "Iris" in thesis.names(settings)
    assert len(collections.absent(settings, "tables")) == 24


def test_own_table_is_complete_after_reading(tmp_path):
    path = tmp_path / "table.csv"
    rows = [f"{'ab'[i % 2]},{i},{i % 5},{'?' if i == 3 else 7}" for i in range(40)]
    path.write_text("\n".join(["kind,id,x,z", *rows]))
    X, y = own.whole(Settings(tmp_path, data=path, target="kind", drop=("id",)))
    assert X.shape == (40, 2)
    assert X[3].tolist() == [3, 7]
    assert set(y) == {"a", "b"}


def test_validation_images_are_held_out_with_their_shifted_copies():
    image = np.arange(150_000) % digits.IMAGES
    inner = digits.for_validation(Split(image[:, None], image, image[:0], image[:0]))
    assert len(set(inner.y_test)) == len(inner.y_test) == digits.IMAGES // 10
    assert set(inner.y_train) == set(image) - set(inner.y_test)


def test_a_thesis_file_loses_its_ids_and_incomplete_rows(tmp_path):
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "wpbc.data").write_text("7,N,1,2\n8,R,?,4\n9,R,5,6\n")
    X, y = thesis.whole(Settings(tmp_path, data_dir=tmp_path), "WPBC")
    assert (X.tolist(), y.tolist()) == ([[1, 2], [5, 6]], ["N", "R"])

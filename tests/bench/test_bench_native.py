import numpy as np
import pytest
from scipy import sparse

import pydr
from bench import native
from bench.case import Settings
from bench.datasets import generated, mixed
from bench.peers import today


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Nothing here is timed, and optimising is most of the compiler's work.
        patch.setattr(native.build, "FLAGS", (*native.build.FLAGS, "-O0"))
        yield Settings(tmp_path_factory.mktemp("native"))


@pytest.fixture(scope="module")
def data():
    return generated.curves(12, 5, 300, 200)


def test_searching_the_list_gives_the_hash_tables_scores(settings, data):
    listed = native.Subject(settings, "list", 12, 5)
    listed.job("partial_fit", data.X_train, data.y_train).run()
    listed.job("predict", data.X_test).run()
    model = pydr.DRClassifier().fit(data.X_train, data.y_train)
    assert listed.checksum() == model.class_scores(data.X_test).sum()


def test_the_driver_does_the_same_work_as_python(settings, data, tmp_path):
    train, test = (data.X_train, data.y_train), (data.X_test, data.y_test)
    cpp = native.Subject(settings, "DR").fit(*train)
    cpp.merging(native.Subject(settings, "DR").fit(*test), 200).run()
    cpp.job("partial_fit_singly", *test).run()
    cpp.job("forget", *test).run()
    cpp.filing("save", tmp_path / "model.pydr", 0).run()
    python = pydr.DRClassifier().fit(*train).partial_fit(*test)
    scores = pydr.load(tmp_path / "model.pydr").class_scores(data.X_test)
    assert np.array_equal(scores, python.class_scores(data.X_test))
    cpp.job("leave_one_out", *train).run()
    assert cpp.checksum() == python.leave_one_out(*train).sum()


def test_the_driver_fits_the_same_ensemble_as_python(settings, data):
    cpp = native.Subject(settings, "Ensemble").fit(data.X_train, data.y_train)
    cpp.job("predict", data.X_test).run()
    python = today.make("Ensemble").fit(data.X_train, data.y_train)
    assert cpp.checksum() == python.predict(data.X_test).sum()


@pytest.mark.parametrize("kind", ["frame", "sparse", "series"])
def test_the_driver_classifies_each_kind_of_input_as_python_does(settings, data, tmp_path, kind):
    X, y = mixed.customers(300) if kind == "frame" else (data.X_train, data.y_train)
    X = sparse.csr_matrix(X.clip(0)) if kind == "sparse" else X
    model = pydr.DRSeriesClassifier(4) if kind == "series" else pydr.DREnsembleClassifier(4)
    model.set_params(random_state=0).fit(X, y).save(tmp_path / "model")
    cpp = native.Subject(settings, "Series" if kind == "series" else "Ensemble")
    cpp.load(tmp_path / "model").job("predict", X).run()
    assert cpp.checksum() == model.predict(X).sum() > 0


def test_the_floor_makes_every_read(settings):
    reads = native.Subject(settings, "reads", 4096)
    reads.reading(47, rows=100).run()
    assert reads.checksum() == 4700


def test_the_librarys_errors_reach_python(settings, data):
    cpp = native.Subject(settings, "DR").fit(data.X_train, data.y_train)
    with pytest.raises(RuntimeError, match="features"):
        cpp.job("predict", data.X_test[:, :5]).run()

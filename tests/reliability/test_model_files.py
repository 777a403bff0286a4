"""A bad file gets a clear error, and a failed save leaves the old file whole."""

import errno
import os
import pickle
import resource
import signal
import struct
import zlib

import numpy as np
import pytest
from reliability.support import each_kind, each_layout, in_child, sample, state

import pydr
from pydr import _core

X, y = sample()


def sealed(contents):
    return contents + struct.pack("<I", zlib.crc32(contents))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pydr"


@each_layout
def test_every_cut_and_every_changed_byte_is_refused(new, features, path):
    new().fit(*sample(6, features)).save(path)
    whole = path.read_bytes()
    for place in range(len(whole)):
        with pytest.raises(pydr.Error, match=r"empty|ends too early"):
            _core.from_bytes(whole[:place], 1)
        changed = bytearray(whole)
        changed[place] ^= 1 << place % 8
        with pytest.raises(pydr.Error, match=r"damaged|not a pydr model"):
            _core.from_bytes(bytes(changed), 1)


@each_kind
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[:10], "ends too early"),
        (lambda whole: whole[:-1], "ends too early"),
        (lambda whole: whole + b"\n", "longer than its header"),
        (lambda whole: b"a,b,class\n1,2,x\n", "not a pydr model"),
        (lambda whole: pickle.dumps(whole), "not a pydr model"),
        (lambda whole: whole.replace(b"\r\n", b"\n"), "not a pydr model"),
        (lambda whole: sealed(whole[:8] + b"\3" + whole[9:-4]), "version 3.*Upgrade pydr"),
        (lambda whole: sealed(whole[:12] + b"\7" + whole[13:-4]), "kind is unknown"),
        (lambda whole: whole[:16] + struct.pack("<Q", 2**62) + whole[24:], "ends too early"),
    ],
)
def test_a_bad_file_gets_its_cause_named(new, spoil, message, path):
    new().fit(X, y).save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(pydr.Error, match=message):
        pydr.load(path)


def test_a_large_files_checksum_is_that_of_zlib(path):
    model = pydr.DRClassifier().fit(X, y)
    model.notes_ = {"text": "pydr " * 4_000_000}
    model.save(path)
    assert sealed(path.read_bytes()[:-4]) == path.read_bytes()
    assert pickle.loads(pickle.dumps(model)).notes_ == model.notes_


@each_kind
def test_a_path_that_is_no_ordinary_file_is_refused(new, path):
    model = new().fit(X, y)
    for use in (pydr.load, model.save):
        with pytest.raises(FileNotFoundError, match="absent"):
            use(path.parent / "absent" / "model")
        with pytest.raises(IsADirectoryError):
            use(path.parent)
    os.mkfifo(path)
    for use in (pydr.load, model.save):
        with pytest.raises(pydr.Error, match="pipe or a device"):
            use(path)


@each_kind
@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_during_save_leaves_the_old_file(new, killed, path):
    new().fit(X[:9], y[:9]).save(path)
    old = path.read_bytes()
    model = new().fit(X, y)

    def save_with_room_for_100_bytes():
        # The write that passes the limit fails, or by default kills the process.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        with pytest.raises(OSError, match=path.name) as failure:
            model.save(path)
        assert failure.value.errno == errno.EFBIG
        assert list(path.parent.iterdir()) == [path]

    in_child(save_with_room_for_100_bytes, status=-signal.SIGXFSZ if killed else 0)
    assert path.read_bytes() == old
    model.save(path)
    assert np.array_equal(pydr.load(path).predict_proba(X), model.predict_proba(X))


@each_kind
def test_saving_keeps_a_link_and_a_private_mode(new, path):
    path.touch(mode=0o600)
    link = path.with_name("current")
    link.symlink_to(path)
    new().fit(X, y).save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert pydr.load(path).n_samples_seen_ == len(y)


@each_layout
def test_a_restored_model_goes_on_learning_as_the_original_does(new, features, path):
    X, y = sample(200, features)
    model = new().partial_fit(X[:100], y[:100])
    model.save(path)
    loaded, unpickled = pydr.load(path), pickle.loads(pickle.dumps(model))
    for each in (model, loaded, unpickled):
        each.partial_fit(X[100:], y[100:])
    assert state(unpickled) == state(model)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))

"""Compressed files, workbooks, ARFF and LIBSVM."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from pydr.tables import Kind, ReadOptions, TableError, open_table

TEXT = b"a,b,k\n1.5,2,x\n4,3,y\n"
TABLE = ([[1.5, 2], [4, 3]], ["x", "y"], ("a", "b"))
LONG = TEXT + b"".join(b"%d,%d.5,x\n" % (row, row * row % 977) for row in range(3000))


def zipped(content, *others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("data/t.csv", *others):
            archive.writestr(name, content)
    return file.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def tarred():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return file.getvalue()


STREAMS = [gzip.compress, bz2.compress, lzma.compress, zstd]


@pytest.mark.parametrize("pack", [*STREAMS, zipped])
def test_compressed_tables_of_any_name_and_format(read, write, pack):
    assert read(write(pack(TEXT))) == TABLE
    array = io.BytesIO()
    np.save(array, np.array([[1.5, 2, 1], [4, 3, 0]]))
    assert read(write(pack(array.getvalue())))[:2] == (TABLE[0], [1, 0])


@pytest.mark.parametrize("pack", [*STREAMS, zipped])
def test_cut_files_are_refused(read, write, pack):
    whole = pack(LONG)
    for end in [*range(20, len(whole), len(whole) // 9), len(whole) - 1]:
        with pytest.raises(TableError, match="cut short"):
            read(write(whole[:end]))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_flipped_bits_are_refused(read, write, pack):
    whole = pack(LONG)
    for place in range(len(whole) // 2, len(whole) // 2 + 8):
        with pytest.raises(TableError, match="damaged"):
            read(write(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]))


@pytest.mark.parametrize("pack", STREAMS)
def test_a_second_stream_is_read_or_refused(read, write, pack):
    more = pack(b"7,8,z\n")
    assert read(write(pack(TEXT) + more))[1] == ["x", "y", "z"]
    with pytest.raises(TableError, match="damaged"):
        read(write(pack(TEXT) + b"?" + more[1:]))


def test_damage_is_blamed_rather_than_the_row_it_spoils(read, write):
    whole = gzip.compress(TEXT + b"1,2,x\n" * 900_000, compresslevel=0)
    with pytest.raises(TableError, match="damaged"):
        read(write(whole.replace(b"1,2,x", b"1;2,x", 1)))


def test_zip_of_one_table_or_more(read, write):
    assert read(write(zipped(TEXT, "__MACOSX/._t.csv", "README.txt"))) == TABLE
    with pytest.raises(TableError, match=r"'data/t\.csv', 'u\.csv'"):
        read(write(zipped(TEXT, "u.csv")))
    flagged = bytearray(zipped(TEXT))
    flagged[flagged.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(TableError, match="encrypted"):
        read(write(bytes(flagged)))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b'[\n  {\n    "a": 1, "b": 2, "k": "x"}]', "JSON"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (pickle.dumps([1]), "pickle"),
        (tarred(), "tar archive"),
        (b"ARROW1\0\0", "Feather"),
        (b"MATLAB 5.0 MAT-file", "MATLAB"),
    ],
    ids=range(6),
)
def test_other_formats_are_named(read, write, content, name):
    with pytest.raises(TableError, match=name):
        read(write(content))


def test_workbook(read, tmp_path, caplog):
    workbook = openpyxl.Workbook()
    for row in (["Title"], [], ["a", "b", "k"], [1.5, 2, "x"], [], [4, 3, "y"]):
        workbook.active.append(row)
    second = workbook.create_sheet("More")
    for row in (["a", "b", "k"], [12.125, "#DIV/0!", True], [950, 1, False]):
        second.append(row)
    workbook.save(tmp_path / "book")
    assert read(tmp_path / "book") == TABLE
    assert "first of the sheets" in caplog.text
    rows, labels, _ = read(tmp_path / "book", sheet="More")
    np.testing.assert_array_equal(rows, [[12.125, np.nan], [950, 1]])
    assert labels == [True, False]
    with pytest.raises(TableError, match=r"'Sheet', 'More'.*--sheet"):
        read(tmp_path / "book", sheet="Less")


def test_damaged_workbook(read, write, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append([1234, 2, 1])
    workbook.save(tmp_path / "book")
    stored = io.BytesIO()
    with zipfile.ZipFile(tmp_path / "book") as packed, zipfile.ZipFile(stored, "w") as archive:
        for name in packed.namelist():
            archive.writestr(name, packed.read(name))
    with pytest.raises(TableError, match="checksum"):
        read(write(stored.getvalue().replace(b">1234<", b">1235<")))


def test_workbook_with_numbers_as_text(read, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["a", "b", "k"], ["1,5", 2.125, "x"], [4, "1.003,5", "y"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "book")
    assert read(tmp_path / "book")[0] == [[1.5, 2.125], [4, 1003.5]]


ARFF = """% A note
@RELATION two words
@ATTRIBUTE\t'a b'\tINTEGER
@attribute day date "yyyy-MM-dd"
@attribute k {'č d', y}
@data
1.5,2024-01-02,'č d'
% A note
?, 2024-01-03, y
{1 2024-01-04}
"""


def test_arff(read, write):
    rows, labels, names = read(write(ARFF), drop=["day"])
    np.testing.assert_array_equal(rows, [[1.5], [np.nan], [0]])
    assert (labels, names) == (["č d", "y", "č d"], ("a b",))
    for row, message in [("1,?,y,7", "line 11"), ("1_0,?,y", "row 4.*not a number")]:
        with pytest.raises(TableError, match=message):
            read(write(ARFF + row), drop=["day"])


def test_libsvm_comes_sparse(read, write, scratch):
    path = write("# A note\n-1\n+1 1:0.5 3:2 # Another\n-1 2:1e-1\n")
    assert read(path)[:2] == ([[0, 0, 0], [0.5, 0, 2], [0, 0.1, 0]], [-1, 1, -1])
    [batch] = open_table(path, ReadOptions(), scratch).batches(dict.fromkeys([0, 2], Kind.NUMBER))
    assert (batch.features.format, batch.features.nnz) == ("csr", 2)
    with pytest.raises(TableError, match="line 2"):
        read(write("1 1:2\n0 1:x\n1 1:3\n"))

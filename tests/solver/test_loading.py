"""Files as people save them give the clean file's numbers, or a message that names the cause."""

import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from prtheory import InputError
from prtheory.solver import load_array, save_vector
from prtheory.solver.loading import Loader

A = np.array([[0.5, -1.25, 3], [2, 0.0625, -4.5], [-7, 8.5, 1e-7], [1, 1, 2], [0, 3, 1], [4, 0, 1]])
b = np.array([1.5, 0.0625, 3, 12.25, 0, 7.5])
HEADER_OF_7_3 = b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"


def table(values, separator=",", mark=".", line="{}", cell="{}"):
    rows = np.reshape(values, (len(values), -1))
    cells = [[cell.format(f"{x:g}".replace(".", mark)) for x in row] for row in rows]
    return "".join(line.format(separator.join(row), i=i) + "\n" for i, row in enumerate(cells))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


MATRICES = {
    "clean": table(A),
    "header": "u,v,w\n" + table(A),
    "title, header and units": "Run 3, Monday\nExported,2024\n\nu,v,w\nm,s,kg\n" + table(A),
    "NumPy's comment": "# 6 rows, 3 columns\n" + table(A, " ") + "# the end\n",
    "semicolons": table(A, ";"),
    "decimal commas": "sep=;\nu;v;w\n" + table(A, ";", ","),
    "tabs and decimal commas": table(A, "\t", ","),
    "quoted decimal commas": table(A, ",", ",", cell='"{}"'),
    "spaces": table(A, ", ", line="  {} "),
    "aligned": table(A, " ", cell="{:>9}"),
    "empty rows": "\n,,\n" + table(A, line="{}\n,,\n"),
    "many empty rows": table(A, ";", ",") + ";;\n" * 50,
    "trailing separators": table(A, ";", line="{};;"),
    "a margin": ",u,v,w\n" + table(A, line=",{}"),
    "pandas": ",0,1,2\n" + table(A, line="{i},{}"),
    "pandas, filtered": ",u,v,w\n" + table(A, line="{i}5,{}"),
    "R's write.csv": '"","V1","V2","V3"\n' + table(A, line='"{i}",{}'),
    "R's write.table": '"V1" "V2" "V3"\n' + table(A, " ", line='"{i}" {}'),
    "an index": "ID,u,v,w\n" + table(A, line="{i},{}"),
    "labels": "name,u,v,w\n" + table(A, line="probe {i},{}"),
    "minus signs": table(A).replace("-", "−"),
    "byte-order mark": table(A).replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": table(A).replace("\n", "\r"),
    "UTF-16": ("µ\tv\tw\n" + table(A, "\t")).encode("utf-16"),
    "Windows": ("Höhe;µ;w\n" + table(A, ";", ",")).encode("cp1252"),
}
VECTORS = {
    "clean": table(b),
    "decimal commas": table(b, mark=","),
    "decimal commas everywhere": "b\n" + "".join(f"{x:.4f}\n".replace(".", ",") for x in b),
    "quoted": table(b, mark=",", cell='"{}"'),
    "trailing commas": table(b, line="{},"),
    "trailing semicolons": table(b, mark=",", line="{};"),
    "a row": table([b]),
    "a row with decimal commas": table([b], ";", ","),
    "an index": table(b, line="{i},{}"),
    "pandas": ",0\n" + table(b, line="{i},{}"),
    "among other columns": "time,b\n" + table(b, line="0.{i},{}"),
}


@pytest.mark.parametrize("form", MATRICES)
def test_a_matrix_as_it_is_saved(form):
    assert np.array_equal(load_array(saved(MATRICES[form]), "A"), A)


COMPLEX = np.array([[1.5 + 2j, -1j, 3], [2, 0, -4.5], [-1e-7 - 0.25j, 1 + 1j, 2e30j], [1, 2, 4]])


def complex_table(cell, separator=",", line="{}"):
    rows = [separator.join(map(cell, row)) for row in COMPLEX.tolist()]
    return "".join(line.format(row, i=i) + "\n" for i, row in enumerate(rows))


COMPLEX_MATRICES = {
    "pandas": ",0,1,2\n" + complex_table(str, line="{i},{}"),
    "MATLAB": complex_table(lambda z: f"{z.real:g}{z.imag:+g}i"),
    "decimal commas": complex_table(lambda z: f"{z:g}".replace(".", ","), ";"),
    "Julia": complex_table(lambda z: f"{z.real} + {z.imag}im".replace("+ -", "- "), "\t"),
    "typed": "1.5+2i, -i, 3\n2, 0, -4.5\n-1e-7 - .25i, 1+i, 2E30i\n1, 2, 4\n",
}


@pytest.mark.parametrize("form", COMPLEX_MATRICES)
def test_a_complex_matrix_as_it_is_saved(form):
    assert np.array_equal(load_array(saved(COMPLEX_MATRICES[form]), "A"), COMPLEX)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_complex_numbers_as_numpy_writes_them(delimiter):
    np.savetxt("A.txt", COMPLEX, delimiter=delimiter)
    np.savetxt("x.txt", COMPLEX[0], delimiter=delimiter)
    assert np.array_equal(load_array("A.txt", "A"), COMPLEX)
    assert np.array_equal(load_array("x.txt", "x"), COMPLEX[0])


@pytest.mark.parametrize("form", VECTORS)
def test_a_vector_as_it_is_saved(form):
    assert np.array_equal(load_array(saved(VECTORS[form]), "b"), b)


@pytest.mark.parametrize(
    ("content", "usual", "cause"),
    [
        ("", "A", "no row of numbers"),
        ("u,v\n", "A", "no row of numbers"),
        ("1.5,2\n3\n", "A", "line 2: its length is 1"),
        ("1.5,,2\n3,4,5\n", "A", "line 1: a cell is empty"),
        (",1.5,2\n3,4,5\n", "A", "line 1: its first cell is empty"),
        ("NA,1.5\n3,4\n", "A", "line 1: 'NA' is not a number"),
        ("1.5x,1.5\n3,4\n", "A", "line 1: '1.5x' is not"),
        ("1.5,2\n3,1+2k\n", "A", "line 2: '1.2k' is not a number"),
        ("(nan+nanj)\n(1+2j)\n", "x", "line 1: '.nan.nanj.' is not"),
        ("1,-i\n-1,i\n", "A", "Write the number as 1i"),
        ("1.5,2\n3,1_0\n", "A", "'1_0' is not"),
        ("1.5,2\n3,10²\n", "A", "'10²' is not"),
        ("about 0.5\n3\n", "b", "line 1: 'about 0.5' is not"),
        ("#DIV/0!\n3\n", "b", "line 1: '#DIV/0!' is not"),
        ("u,v,w\n1.5,2,\n3,4,\n", "A", "'w' has no values"),
        ("1.234,5;2\n3;4\n", "A", "thousands separators"),
        ("1,234\n987\n", "b", "decimals or thousands"),
        ("1.234;5\n987;6\n", "A", "decimals or thousands"),
        ("1,5;2\n3.5;4\n", "A", "mix commas and points"),
        ("1,5,2,05\n3,25,4,5\n", "A", "digits after a decimal comma"),
        ("1,5,2,5\n3,4,5\n", "A", "decimal commas"),
        ("0,5\n1,25\n2,75\n", "b", "two numbers, or one"),
        ("3,5\n1,25\n", "", "two numbers, or one"),
        ("3,141592\n2,718281\n", "A", "two numbers, or one"),
        (table(A, line="{i},{}"), "A", "may number the rows or be data"),
        (b"PK\3\4\0\0\0\0", "A", "not text"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(content, usual, cause):
    with pytest.raises(InputError, match=cause):
        load_array(saved(content), usual)


def test_whole_numbers_and_counts_may_be_data():
    assert load_array(saved("1,0\n0,1\n1,12\n"), "A").tolist() == [[1, 0], [0, 1], [1, 12]]
    timed = load_array(saved("t,u,v,w\n" + table(A, line="{i},{}")), "A")
    assert np.array_equal(timed, np.column_stack([range(6), A]))


def test_the_other_file_tells_a_header_of_numbers_from_data():
    notes = []
    fractions = A + 0.1
    headed, plain = saved("0,1,2\n" + table(fractions), "A.csv"), saved(table(b), "b.csv")
    longer, with_header = saved(table([9, *b]), "long.csv"), saved("0\n" + table(b), "b0.csv")
    for magnitudes, m in [(plain, 6), (with_header, 6), (longer, 7)]:
        matrix, vector = Loader(notes.append).problem(headed, magnitudes)
        assert len(matrix) == len(vector) == m and np.allclose(matrix[-6:], fractions)
    assert len(notes) == 3 and all("numbers the columns" in note for note in notes)


def test_one_table_holds_both():
    name = saved("u,y,v,w\n-,V,-,-\n" + table(np.insert(A, 1, b, axis=1)))
    matrix, vector = Loader(print).problem(name, f"{name}:y")
    assert np.array_equal(matrix, A) and np.array_equal(vector, b)
    with pytest.raises(InputError, match="no single column headed `b`"):
        Loader(print).problem(name, None)


@pytest.mark.parametrize(("header", "line"), [("0,1,2,b", "{}"), (",0,1,2,b", "{i},{}")])
def test_numbered_columns_beside_b(header, line):
    name = saved(f"{header}\n" + table(np.column_stack([A, b]), line=line))
    matrix, vector = Loader(print).problem(name, None)
    assert np.array_equal(matrix, A) and np.array_equal(vector, b)


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.mat", "X.NPY"])
@pytest.mark.parametrize("x", [b, COMPLEX[0]])
def test_files_round_trip(name, x):
    save_vector(name, x)
    assert np.array_equal(load_array(name).ravel(), x)


def test_arrays_are_found_by_name_and_may_be_sparse():
    scipy.io.savemat("data.mat", {"a": scipy.sparse.csc_array(A), "y": b})
    scipy.sparse.save_npz("A.npz", scipy.sparse.csr_array(A))
    np.savez("data.npz", A=A, b=b, other=np.array([{}]))
    for source in ("data.mat", "A.npz"):
        assert np.array_equal(load_array(source, "A").toarray(), A)
    assert np.array_equal(load_array("data.npz", "A"), A)
    assert np.array_equal(load_array("data.mat:y", "b"), [b])
    with pytest.raises(InputError, match="holds a, y, and no `b`"):
        load_array("data.mat", "b")


def test_fields_of_a_struct():
    scipy.io.savemat("one.mat", {"data": {"A": A, "sensor": {"b": b, "name": "left"}}})
    matrix, vector = Loader(print).problem("one.mat", None)
    assert np.array_equal(matrix, A) and np.array_equal(vector, [b])
    scipy.io.savemat("two.mat", {"first": {"A": A}, "second": {"A": 2 * A}})
    assert np.array_equal(load_array("two.mat:second.A"), 2 * A)
    with pytest.raises(InputError, match=r"more than one `A`.* two\.mat:first\.A"):
        load_array("two.mat", "A")


def test_matlab_7_3():
    """It is HDF5 behind a header, with each array transposed."""
    h5py = pytest.importorskip("h5py")
    sparse = scipy.sparse.csc_array(A)
    with h5py.File("new.mat", "w", userblock_size=512) as file:
        file["A"], file["data/b"] = A.T, b[None].astype("f4")
        file["S/data"] = sparse.data
        file["S/ir"], file["S/jc"] = sparse.indices.astype("u8"), sparse.indptr.astype("u8")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(6)
        for name, kind in {"A": "double", "data": "struct", "data/b": "single"}.items():
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with open("new.mat", "r+b") as file:
        file.write(HEADER_OF_7_3)
    matrix, vector = Loader(print).problem("new.mat", None)
    assert np.array_equal(matrix, A) and np.array_equal(vector.ravel(), b) and vector.dtype == "f4"
    assert np.array_equal(load_array("new.mat:S").toarray(), A)
    with pytest.raises(InputError, match="damaged"):
        load_array(saved(HEADER_OF_7_3 + bytes(400), "cut.mat"))


def test_complex_numbers_in_matlab_7_3():
    h5py = pytest.importorskip("h5py")
    sparse, single = scipy.sparse.csc_array(COMPLEX), COMPLEX.astype("c8")
    with h5py.File("new.mat", "w", userblock_size=512) as file:
        file["A"] = single.T.copy().view([("real", "f4"), ("imag", "f4")])
        file["S/data"] = sparse.data.view([("real", "f8"), ("imag", "f8")])
        file["S/ir"], file["S/jc"] = sparse.indices.astype("u8"), sparse.indptr.astype("u8")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(4)
        file["A"].attrs["MATLAB_class"] = np.bytes_("single")
    with open("new.mat", "r+b") as file:
        file.write(HEADER_OF_7_3)
    assert np.array_equal(load_array("new.mat:A"), single)
    assert np.array_equal(load_array("new.mat:S").toarray(), COMPLEX)


def test_matlab_7_3_without_its_reader(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    with pytest.raises(InputError, match="pip install pymatreader"):
        load_array(saved(HEADER_OF_7_3 + bytes(400), "new.mat"))


def test_files_that_cannot_be_read():
    np.save("objects.npy", np.array([{}]))
    scipy.io.savemat("cells.mat", {"A": np.array([[1], "two"], dtype=object)})
    causes = {"objects.npy": "Python objects", "cells.mat": "no array of numbers"}
    causes |= dict.fromkeys(["gone.npy", "gone.csv", "gone.mat"], "No such file")
    for name in ("text.npy", "text.npz", "text.mat", "text.xlsx"):
        causes[saved("1,2\n3,4\n", name)] = "is not a"
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            load_array(name)

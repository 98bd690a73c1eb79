"""Arrays from .npy, .npz, .mat and CSV files. Nothing in a file is ever run."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from ..errors import InputError
from .inputs import check_size
from .tables import Table, read_table

TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat")
FORMATS = (".npy", ".npz", ".mat", *TABLES)


def file_and_name(source: str | Path) -> tuple[Path, str]:
    """`data.mat:A` as the file and the name of an array in it. The name may be absent."""
    file, _, name = str(source).rpartition(":")
    return (Path(file), name) if Path(file).suffix.lower() in FORMATS else (Path(source), "")


def load_array(source: str | Path, usual: str = "") -> Any:
    r"""The array in FILE, or FILE:NAME. Of several, with no name given, the one called `usual`.

    A table is expected to be a vector if `usual` is "b" or "x", and a matrix if it is "A".

    >>> from pathlib import Path
    >>> _ = Path("data.csv").write_text("a1,a2,b\n1,0,3\n0,1,4\n")
    >>> load_array("data.csv:b", "b").tolist()
    [3.0, 4.0]
    """
    return Loader(report=lambda note: None).array(source, usual)


class Loader:
    """Reads each file once, and tells `report` what it leaves out of a table."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report, self._files = report, dict[Path, Mapping[str, Any]]()

    def problem(self, matrix: str, magnitudes: str | None) -> tuple[Any, Any]:
        """A and b. Unless another source is given, b is in A's file."""
        path, name = file_and_name(matrix)
        path_of_b, name_of_b = file_and_name(magnitudes or path)
        if path == path_of_b and _is_table(path) and not name:
            table = self._table(path)
            column = _column(table, path, name_of_b or "b")
            self._report(f"{path}: b is the column `{table.names[column]}`, and A is the others.")
            return np.delete(table.values, column, axis=1), table.values[:, column]
        a = self.array(matrix, "A", rows=self._length(magnitudes) if _is_table(path) else None)
        b = self.array(magnitudes or path, "b", rows=a.shape[0] if a.ndim else None)
        if magnitudes is None and a.shape == b.shape and a.shape[1:] != (1,):
            raise InputError(f"{matrix} holds only one of A and b. Give the file of b after it.")
        return a, b

    def array(self, source: str | Path, usual: str, rows: int | None = None) -> Any:
        """As `load_array`. The number of `rows` expected tells a header of numbers from data."""
        path, name = file_and_name(source)
        if not _is_table(path):
            if path not in self._files:
                self._files[path] = _arrays(path)
            with _reading(path):
                return self._files[path][_chosen(list(self._files[path]), path, name, usual)]
        vector = usual in ("b", "x")
        table = self._table(
            path, one_column=(vector and not name) if usual or name else None, rows=rows
        )
        if name or (vector and table.names and 1 not in table.values.shape):
            return table.values[:, _column(table, path, name or usual)]
        return table.values.ravel() if vector and 1 in table.values.shape else table.values

    def _length(self, magnitudes: str | None) -> int | None:
        """The length of b, unless it begins with a 0 that may be a header."""
        if magnitudes is None:
            return None
        in_table = _is_table(file_and_name(magnitudes)[0])
        b = load_array(magnitudes, "b") if in_table else self.array(magnitudes, "b")
        return None if in_table and b.flat[0] == 0 else max(b.shape, default=None)

    def _table(self, path: Path, one_column: bool | None = False, rows: int | None = None) -> Table:
        with _reading(path):
            table = read_table(path, one_column=one_column, rows=rows)
        for note in table.notes:
            self._report(note)
        return table


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES


def _column(table: Table, path: Path, name: str) -> int:
    matches = [i for i, each in enumerate(table.names) if each.lower() == name.lower()]
    if len(matches) != 1:
        raise InputError(
            f"{path} has no single column headed `{name}`. Head one so, or name another, as in "
            f"{path}:{table.names[-1] if table.names else 'y'}, or give {name} a file of its own."
        )
    return matches[0]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path} does not fit in memory. Use fewer rows.") from None
    except Exception as error:  # The readers raise many types on a damaged file.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        raise InputError(
            f"{path} is not a {path.suffix} file of numbers: it is damaged, in another format, or "
            "holds Python objects. Save a plain numeric array again."
        ) from None


def _arrays(path: Path) -> Mapping[str, Any]:
    """The file's arrays by name. One that is alone in its format has the name ""."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"{path} is not a .npy, .npz, .mat, .csv or .tsv file. Save it as one of those."
        )
    with _reading(path):
        if suffix == ".mat":
            return dict(_numeric(_matlab(path)))
        found = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(found, np.ndarray):
            check_size(str(path), found.size)
            del found  # The map was to learn the size before reading.
            return {"": np.load(path, allow_pickle=False)}
        with found:
            if {"format", "shape", "data"} <= set(found):
                return {"": scipy.sparse.load_npz(path)}
            return _Archive(path, list(found))


class _Archive(Mapping[str, Any]):
    """An .npz file, of which only the arrays that are asked for are read."""

    def __init__(self, path: Path, names: list[str]) -> None:
        self._path, self._names = path, names

    def __getitem__(self, name: str) -> Any:
        with np.load(self._path, allow_pickle=False) as archive:
            return archive[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _matlab(path: Path) -> Mapping[str, Any]:
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About objects in the file, which are not needed.
        if scipy.io.matlab.matfile_version(file)[0] < 2:
            return dict(scipy.io.loadmat(file))
        try:
            from pymatreader import read_mat
        except ImportError:
            raise InputError(
                f"{path} is in MATLAB's format 7.3, which needs a reader of HDF5. "
                "Run pip install pymatreader, or save it again with -v7."
            ) from None
        return dict(read_mat(path))


def _numeric(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """MATLAB's numeric arrays, each with two dimensions or more. A field is named `data.A`."""
    for name, value in values.items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            value = dict(zip(value.dtype.names, value.item(), strict=True))
        if name.startswith(("__", "#")):
            continue
        if isinstance(value, Mapping):
            yield from _numeric(value, f"{prefix}{name}.")
        elif scipy.sparse.issparse(value):
            if value.dtype.names:  # Format 7.3 has pairs for complex numbers.
                value.data = value.data["real"] + 1j * value.data["imag"]
            yield prefix + name, value
        elif isinstance(value, np.ndarray | int | float | complex):
            array = np.asarray(value)
            if array.dtype.kind in "biufc":
                yield prefix + name, array.reshape(-1, 1) if array.ndim < 2 else array


def _chosen(names: list[str], path: Path, name: str, usual: str) -> str:
    if not names:
        raise InputError(
            f"{path} holds no array of numbers. Save A and b as plain arrays, or as fields of one "
            "struct, and not in cells, tables or arrays of structs."
        )
    if names == [""] and name:
        raise InputError(f"{path} holds one array with no name. Leave out `:{name}`.")
    if len(names) == 1 and not name:
        return names[0]
    wanted = name or usual
    if wanted in names:
        return wanted
    matches = [each for each in names if f".{each}".endswith(f".{wanted}")]
    matches = matches or [
        each for each in names if f".{each}".lower().endswith(f".{wanted}".lower())
    ]
    if len(matches) != 1:
        found = "more than one" if matches else "no"
        raise InputError(
            f"{path} holds {', '.join(sorted(names))}, and {found} `{wanted}`. "
            f"Name the array, as in {path}:{min(matches or names)}."
        )
    return matches[0]

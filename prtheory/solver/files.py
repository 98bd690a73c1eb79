"""Arrays in .npy, .npz and .mat files. Nothing in a file is ever run."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

from ..errors import InputError
from ..files import check_output, write
from ..marks import BLANK_SEAL, VECTOR, sealed
from .solution import Array

FORMATS = (".npy", ".npz", ".mat")


def format_of(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(
            f"{path} is not a .npy, .npz or .mat file. Use one of those, "
            "as numpy.save or MATLAB's save writes them."
        )
    return suffix


def file_and_name(source: str | Path) -> tuple[Path, str]:
    """`data.mat:A` as the file and the name of an array in it. The name may be absent."""
    file, _, name = str(source).rpartition(":")
    return (Path(file), name) if Path(file).suffix.lower() in FORMATS else (Path(source), "")


def load_array(source: str | Path, usual: str = "") -> Any:
    """The array in FILE, or FILE:NAME. Of several, with no name given, the one called `usual`."""
    path, name = file_and_name(source)
    suffix = format_of(path)
    try:
        with path.open("rb") as file:
            if suffix == ".mat":
                found = {k: v for k, v in scipy.io.loadmat(file).items() if not k.startswith("__")}
            else:
                found = np.load(file, allow_pickle=False)
            if isinstance(found, np.ndarray):
                if name:
                    raise InputError(f"{path} holds one array with no name. Leave out `:{name}`.")
                return found
            if {"format", "shape", "data"} <= set(found):
                return scipy.sparse.load_npz(path)
            return found[_chosen(found, path, name, usual)]
    except InputError:
        raise
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's format 7.3. Save it again with -v7.") from None
    except Exception as error:  # The readers raise many types on a damaged file.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        raise InputError(
            f"{path} is not a {suffix} file of numbers: it is damaged, in another format, or holds "
            "Python objects. Save a plain numeric array again."
        ) from None


def _chosen(found: Mapping[str, Any], path: Path, name: str, usual: str) -> str:
    names = list(found)
    if not names:
        raise InputError(f"{path} holds no array. Save it again with the data.")
    if len(names) == 1 and not name:
        return names[0]
    wanted = name or usual
    matches = [wanted] if wanted in names else [n for n in names if n.lower() == wanted.lower()]
    if len(matches) != 1:
        raise InputError(
            f"{path} holds {', '.join(names)}, and no `{wanted}`. "
            f"Name the array, as in {path}:{names[0]}."
        )
    return matches[0]


def check_vector_path(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that `save_vector` would refuse, or an input. Call it before the work."""
    format_of(path)
    check_output(path, VECTOR, inputs)


def save_vector(path: str | Path, x: Array) -> None:
    """Write x in the format of the path's suffix, under the name `x` where it has names."""
    encode = {".npy": _npy, ".npz": _npz, ".mat": _mat}[format_of(path)]
    write(path, sealed(encode(x)), VECTOR)


def _npy(x: Array) -> bytes:
    """The header is a Python literal, so the seal is a comment in it."""
    content = io.BytesIO()
    np.save(content, x, allow_pickle=False)
    magic, rest = content.getvalue()[:8], content.getvalue()[10:]
    header, data = rest.split(b"\n", 1)
    header += f"# {BLANK_SEAL}".ljust(64).encode() + b"\n"  # The data stay aligned to 64 bytes.
    return magic + len(header).to_bytes(2, "little") + header + data


def _npz(x: Array) -> bytes:
    content = io.BytesIO()
    np.savez(content, x=x)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = BLANK_SEAL.encode()
    return content.getvalue()


def _mat(x: Array) -> bytes:
    """The first 116 bytes are free text."""
    content = io.BytesIO()
    scipy.io.savemat(content, {"x": x}, oned_as="column")
    return f"MATLAB 5.0 MAT-file, {BLANK_SEAL}".ljust(116).encode() + content.getvalue()[116:]

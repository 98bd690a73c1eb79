"""A solution as a .npy, .npz or .mat file, with a seal where the readers do not look."""

import io
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import scipy.io

from ..errors import InputError
from ..files import check_output, write
from ..marks import BLANK_SEAL, VECTOR, sealed
from .solution import Array


def check_vector_path(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that `save_vector` would refuse, or an input. Call it before the work."""
    _encoder(path)
    check_output(path, VECTOR, inputs)


def save_vector(path: str | Path, x: Array) -> None:
    """Write x in the format of the path's suffix, under the name `x` where it has names.

    >>> import numpy as np
    >>> save_vector("x.npy", np.array([3.0, 4.0]))
    >>> np.load("x.npy").tolist()
    [3.0, 4.0]
    """
    write(path, sealed(_encoder(path)(x)), VECTOR)


def _encoder(path: str | Path) -> Callable[[Array], bytes]:
    encoders = {".npy": _npy, ".npz": _npz, ".mat": _mat}
    if (suffix := Path(path).suffix.lower()) not in encoders:
        raise InputError(f"x cannot be saved as {path}. End its name in .npy, .npz or .mat.")
    return encoders[suffix]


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

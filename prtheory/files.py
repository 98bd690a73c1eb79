"""Writing files so that a failure loses nothing."""

import os
from pathlib import Path

from .errors import InputError


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Replace the file at `path` in one step, making its folder if need be."""
    path = Path(path)
    draft = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None

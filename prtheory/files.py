"""The one rule for every file that prtheory writes.

It replaces only a file that it wrote itself, or an empty one. It never replaces an input or a
read-only file. Modes and links stay as they were, and a failure or an interrupt loses nothing.
"""

import mmap
import os
import secrets
import shutil
import signal
import stat
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import InputError
from .marks import Kind

_INTERRUPTS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGBREAK")


def check_output(path: str | Path, kind: Kind, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a path that `write` would refuse, or that is an input. Call it before the work."""
    path = Path(path)
    with _explained(path):
        exists = _exists(path)
        if exists and any(os.path.exists(each) and path.samefile(each) for each in inputs):
            raise InputError(
                f"{path} is an input, and writing there would destroy it. Choose another path."
            )
        if exists and is_stream(path):
            return
        if exists and not path.is_file():
            what = "a folder" if path.is_dir() else "not an ordinary file"
            raise InputError(f"{path} is {what}. Give the path of a file for {kind.name}.")
        if exists and path.stat().st_size and not holds(path, kind):
            raise InputError(
                f"{path} is not {kind.name} as prtheory wrote it, so it is not replaced. "
                "Choose another path, or move the file away."
            )
        if exists and _is_read_only(path):
            raise InputError(f"{path} is read-only. Choose another path, or make it writable.")
        folder = next(each for each in _target(path).parents if each.exists())
        if _is_read_only(folder):
            raise InputError(
                f"Cannot write {path}: the folder {folder} is read-only. Choose another path."
            )


def write(path: str | Path, content: str | bytes, kind: Kind) -> None:
    """Write one output, under the rule, making its folder if need be."""
    path, data = Path(path), content.encode() if isinstance(content, str) else content
    check_output(path, kind)
    with _explained(path):
        if _exists(path) and is_stream(path):
            _send(path, data)
        else:
            replace_together({path: data})


def replace_together(changes: Mapping[Path, bytes | None]) -> None:
    """Write all these files or none, in their order. None removes a file. Check each first."""
    with _interrupts_held(), ExitStack() as drafts:
        # All that needs room on the disk is done before the first file changes.
        plan = []
        for path, content in changes.items():
            with _explained(path):
                target = _target(path)
                new, old = (drafts.enter_context(_name_beside(target)) for _ in range(2))
                # A rename would part a file from its hard links.
                in_place = target.exists() and target.stat().st_nlink > 1 and content is not None
                if content is not None:
                    _fill(new, content, like=target)
                if target.exists():
                    _keep(target, old, in_place)
            plan.append((target, new, old, in_place))
        with ExitStack() as undo:
            for target, new, old, in_place in plan:
                undo.callback(_install, old, target, in_place)
                _install(new, target, in_place)
            undo.pop_all()


def holds(path: Path, kind: Kind) -> bool:
    """Whether there is an output of this kind at the path."""
    with _explained(path):
        if not path.is_file() or not path.stat().st_size:
            return False
        # A map, because the file may be anybody's and of any size.
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return kind.recognises(data)


def is_stream(path: Path) -> bool:
    """Whether what is written there is passed on, so that nothing is replaced."""
    return path.is_fifo() or path.is_char_device() or _standard_stream(path) is not None


def _standard_stream(path: Path) -> int | None:
    """The descriptor of standard output or error, if the path is where that goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _send(path: Path, content: bytes) -> None:
    sys.stdout.flush()
    descriptor = _standard_stream(path)
    with open(descriptor or path, "wb", closefd=descriptor is None) as stream:
        stream.write(content)


def _exists(path: Path) -> bool:
    """As `Path.exists`, but a loop of links, or a file in the place of a folder, is an error."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True


def _target(path: Path) -> Path:
    """Where the symbolic links lead, whether or not a file is there."""
    return Path(os.path.realpath(path))


def _is_read_only(path: Path) -> bool:
    """The mode counts even for root, whom the system would let through."""
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


@contextmanager
def _name_beside(target: Path) -> Iterator[Path]:
    """A free name in the target's folder. What has that name when the block ends is removed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".prtheory-{secrets.token_hex(8)}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _fill(draft: Path, content: bytes, like: Path) -> None:
    with draft.open("xb") as file:
        if like.exists():
            _copy_owner(like, draft)
            shutil.copystat(like, draft)
        file.write(content)


def _keep(target: Path, backup: Path, in_place: bool) -> None:
    """By a link if possible. Then the swap frees no space on the disk, which is its slow part."""
    if not in_place:
        with suppress(OSError):
            os.link(target, backup)
    if not backup.exists():
        _fill(backup, target.read_bytes(), like=target)


def _copy_owner(source: Path, draft: Path) -> None:
    """As far as the system allows: only root may give a file away."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, source.stat().st_gid)
            os.chown(draft, source.stat().st_uid, -1)


def _install(draft: Path, target: Path, in_place: bool) -> None:
    """Put the draft in the target's place. If there is no draft, there is to be no target."""
    with _explained(target):
        if not draft.exists():
            target.unlink(missing_ok=True)
        elif in_place:
            shutil.copyfile(draft, target)
        else:
            draft.replace(target)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Deliver Ctrl-C and its like only when the block is over."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set handlers.
        yield
        return
    with ExitStack() as delivery, ExitStack() as handlers:

        def hold(number: int, frame: object) -> None:
            delivery.callback(signal.raise_signal, number)

        for number in signal.Signals:
            handler = signal.getsignal(number) if number.name in _INTERRUPTS else None
            if handler is not None:
                handlers.callback(signal.signal, number, handler)
                signal.signal(number, hold)
        yield


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None

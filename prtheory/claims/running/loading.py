"""Finding a suite: an installed one by its name, or a user's by its file."""

import runpy
import sys
import traceback
from importlib.metadata import entry_points
from pathlib import Path

from ...errors import InputError
from ..claim import Suite


def load_suite(name: str | Path = "paper") -> Suite:
    """The installed suite of that name, or the `SUITE` that a Python file defines.

    The file is a program, and it is run as one.

    >>> load_suite("paper")["drift.slope-bound"].source
    'Lemma 2.3'
    """
    installed = entry_points(group="prtheory.suites")
    suite = installed[str(name)].load() if name in installed.names else _run(Path(name))
    if not isinstance(suite, Suite):
        raise InputError(f"{name} defines no suite. Add SUITE = Suite(title, claims) to it.")
    return suite


def _run(path: Path) -> object:
    if not path.is_file():
        names = ", ".join(sorted(entry_points(group="prtheory.suites").names))
        raise InputError(f"There is no file {path}. Give a Python file, or one of: {names}.")
    sys.path.insert(0, str(path.resolve().parent))  # so that it can import its neighbours
    try:
        return runpy.run_path(str(path)).get("SUITE")
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{''.join(lines[-1:])}: {kind}{error}") from None

"""The command line. Each module of `commands` is one command: it parses, calls and prints."""

import os
import pkgutil
import signal
import sys
import traceback
from functools import partial
from importlib import import_module
from typing import Any

import typer

from ..clock import BEGAN
from ..errors import InputError
from . import commands
from .limits import LIMITS, Late, count_from, limited
from .models import with_choice
from .output import Exit, guard_streams, print_json
from .supervisor import Progress, supervise, tell

# Typer takes this class from Click or from a copy of its own, and exports only a subclass.
_UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(
    help="Derive, certify and stress-test the theory of online SGD for phase retrieval.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(commands.__path__):
    # A formula may start with a minus sign, which must not be read as an option.
    settings = {"ignore_unknown_options": module.name in ("prove", "bound")}
    function = with_choice(import_module(f"{commands.__name__}.{module.name}").command)
    app.command(module.name, context_settings=settings)(limited(function, LIMITS[module.name]))


def main() -> None:
    # Left alone, each idle thread of OpenBLAS spins for 0.1 s. This allows it 2²² cycles, or 1 ms.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
    guard_streams()
    progress = supervise(partial(_run, BEGAN))
    if progress.signal:
        status = 128 + progress.signal
        _complain(progress, f"Stopped by {signal.Signals(progress.signal).name}.")
    elif progress.late:
        status = Exit.UNDECIDED
        if "verdict" in progress.when_late and not _wants_json():
            print(progress.when_late["verdict"])
        _complain(progress, progress.when_late["error"])
        progress.answer |= progress.when_late
    elif progress.status is None:
        status = Exit.UNDECIDED
        _complain(progress, "The command's process died. If memory ran out, ask for less.")
    else:
        status = progress.status
    if progress.answer and _wants_json():
        print_json(progress.answer)
    sys.exit(status)


def _run(began: float) -> int:
    """Parse the arguments and do the work. Returns the exit status."""
    count_from(began)
    guard_streams()
    if _wants_json() and "--help" not in sys.argv:
        os.dup2(2, 1)  # Whatever else is printed, by anyone, goes to standard error.
    try:
        return int(app(standalone_mode=False) or Exit.YES)
    except Late:
        tell(late=True)
        return Exit.UNDECIDED
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        message, status = str(error), Exit.BAD_INPUT
    except _UsageError as error:
        error.show(sys.stderr)
        message, status = error.format_message(), Exit.BAD_INPUT
    except Exception as error:
        traceback.print_exc()
        message, status = f"{type(error).__name__}: {error}", Exit.NO
    tell(answer={"error": message})
    return status


def _complain(progress: Progress, message: str) -> None:
    print(message, file=sys.stderr)
    progress.answer["error"] = message


def _wants_json() -> bool:
    """Read from the raw arguments, as it must hold for those too that cannot be parsed."""
    return any(argument.partition("=")[0] == "--json" for argument in sys.argv[1:])

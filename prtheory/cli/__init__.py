"""The command line. Each module of `commands` is one command: it parses, calls and prints."""

import pkgutil
import sys
from importlib import import_module

import typer

from ..errors import InputError
from ..workers import collect_rarely
from . import commands
from .output import Exit, print_json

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
    function = import_module(f"{commands.__name__}.{module.name}").command
    app.command(module.name, context_settings=settings)(function)


def main() -> None:
    collect_rarely()
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        if "--json" in sys.argv:
            print_json({"error": str(error)})
        sys.exit(Exit.BAD_INPUT)

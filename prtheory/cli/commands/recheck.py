"""`prtheory recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from .. import options
from ..output import Exit, print_json


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A certificate.")],
    claim: Annotated[
        str | None, typer.Option(metavar="INEQUALITY", help="Accept a proof of this alone.")
    ] = None,
    on: options.On = None,
    given: options.Given = None,
    let: options.Let = None,
    json: options.Json = False,
) -> None:
    """Check a certificate again, with the checker alone, and print what it proves."""
    from ...certify import recheck
    from ...certify.region import as_problem, parse_ranges

    if claim is None and (on or given or let):
        raise InputError("--on, --given and --let belong to --claim. Give that too.")
    wanted = None
    if claim is not None:
        wanted = as_problem(claim, parse_ranges(on or ()), given or (), options.lets(let))
    result = recheck(file, wanted)
    if json:
        print_json(vars(result))
    else:
        print(f"valid: {result.claim}" if result else "invalid", result.reason, sep="\n")
    raise typer.Exit(Exit.YES if result else Exit.NO)

"""`prtheory bound`."""

from typing import Annotated

import typer

from .. import options
from ..formulas import Reader
from ..output import Exit, print_json, status_of


def command(
    expr: Annotated[str, typer.Argument(metavar="FORMULA", help='Such as "x*log(x)".')],
    on: options.On = None,
    given: options.Given = None,
    digits: Annotated[int, typer.Option(min=1, max=30, help="Significant digits to aim for.")] = 12,
    timeout: options.Timeout = 30,
    model: options.ModelOption = None,
    gradient: options.Gradient = None,
    loss: options.Loss = None,
    design: options.DesignOption = "sphere",
    at: options.At = None,
    json: options.Json = False,
) -> None:
    """Enclose a formula's minimum and maximum on a region.

    With a model, alpha and beta stand for its drift, in the variables r, s and d.
    """
    from ...certify import bound
    from ...certify.region import parse_ranges

    ranges = parse_ranges(on or ())
    read = Reader(model, gradient, loss, design, at, ranges)
    found = bound(
        read.formula(expr), on=ranges, given=read.sides(given), digits=digits, timeout=timeout
    )
    if json:
        print_json(found.to_data())
    else:
        print(found)
    if not found.domain:
        raise typer.Exit(status_of(found.domain.verdict))
    raise typer.Exit(Exit.YES if found.sharp else Exit.UNDECIDED)

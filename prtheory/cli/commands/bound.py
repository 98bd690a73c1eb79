"""`prtheory bound`."""

from typing import Annotated

import typer

from ...formula import formula
from .. import options
from ..formulas import with_values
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

    ranges, values = parse_ranges(on or ()), options.assignments(at)
    if (model, gradient, loss) == (None, None, None):
        f, sides = formula(expr).subs(values), with_values(given, values, ranges)
        found = bound(f, on=ranges, given=sides, digits=digits, timeout=timeout)
    else:
        from ...symbolic import bound_for

        chosen = options.chosen_model(model, gradient, loss, design)
        found = bound_for(
            chosen, expr, on=ranges, given=given or (), at=values, digits=digits, timeout=timeout
        )
    if json:
        print_json(found.to_data())
    else:
        print(found)
    if not found.domain:
        raise typer.Exit(status_of(found.domain.verdict))
    raise typer.Exit(Exit.YES if found.sharp else Exit.UNDECIDED)

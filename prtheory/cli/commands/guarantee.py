"""`prtheory guarantee`."""

from typing import Annotated

from typer import Option

from ...errors import InputError
from .. import options
from ..output import print_json


def command(
    dim: Annotated[str, Option(metavar="D", help="The dimension, such as 1000 or 1e6.")],
    r0: Annotated[str, Option(metavar="R", help="A bound on ‖x₀‖, where ‖x*‖ = 1.")] = "1",
    error: Annotated[str, Option(metavar="E", help="The squared error to reach.")] = "1e-6",
    failure: Annotated[str, Option(metavar="P", help="The probability of failure.")] = "0.05",
    json: options.Json = False,
) -> None:
    """Print a proved number of steps after which SGD stays within an error."""
    from ...formula import formula
    from ...formula.tree import folded
    from ...guarantee import guarantee

    dimension = folded(formula(dim))
    if not dimension.is_integer:
        raise InputError(f"--dim {dim} is not a whole number. Give one, such as 1000 or 1e6.")
    result = guarantee(int(dimension.value), r0=r0, error=error, failure=failure)
    if json:
        print_json(vars(result))
    else:
        print(result)

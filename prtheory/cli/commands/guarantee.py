"""`prtheory guarantee`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ...errors import InputError
from .. import options
from ..models import Choice, ModelArgument, with_values
from ..output import print_json, status_line, status_of

Latex = Annotated[
    Path | None, Option(metavar="FILE", help="Write the theorem and its proof in LaTeX.")
]
_STARTS = "A bound on ‖x₀‖, where ‖x*‖ = 1. If 0 is a fixed point, the norm itself, or LOW:HIGH."
_LEVEL = "The squared error for the mean time.  [default: 0.2, or above the noise floor]"


def command(
    *,
    model: ModelArgument = None,
    choice: Choice,
    dim: Annotated[str, Option(metavar="D", help="The dimension, such as 1000 or 1e6.")],
    r0: Annotated[str, Option(metavar="R", help=_STARTS)] = "1",
    until: Annotated[str | None, Option(metavar="LEVEL", help=_LEVEL)] = None,
    error: Annotated[str, Option(metavar="E", help="The squared error to reach.")] = "1e-6",
    failure: Annotated[str, Option(metavar="P", help="The probability of failure.")] = "0.05",
    lower: Annotated[bool, Option("--lower", help="Look for a lower bound too.")] = False,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the theorem.")] = None,
    latex: Latex = None,
    json: options.Json = False,
    timeout: float,
) -> None:
    """Prove how many steps SGD needs, for the paper's model or for yours."""
    from ...files import check_output, write
    from ...formula import formula
    from ...formula.tree import folded
    from ...guarantee import guarantee
    from ...marks import DOCUMENT, THEOREM

    dimension = folded(formula(dim))
    if not dimension.is_integer:
        raise InputError(f"--dim {dim} is not a whole number. Give one, such as 1000 or 1e6.")
    if save:
        check_output(save, THEOREM)
    if latex:
        check_output(latex, DOCUMENT, [save] if save else [])
    with status_line() as progress:
        result = guarantee(
            int(dimension.value),
            model=with_values(*choice.chosen(model)),
            r0=r0,
            until=until,
            error=error,
            failure=failure,
            lower=lower,
            timeout=max(timeout - 3, timeout / 2),  # What is proved by then must still be printed.
            progress=progress,
        )
    if json:
        print_json(result.to_data())
    else:
        print(result)
    if save and result.theorem:
        result.theorem.save(save)
    if latex and result.theorem:
        write(latex, result.theorem.latex(), DOCUMENT)
    raise typer.Exit(status_of(result.verdict))

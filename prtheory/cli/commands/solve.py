"""`prtheory solve`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .. import options
from ..output import Exit, print_json

_JSON = (
    "converged",
    "residual",
    "steps",
    "tolerance",
    "determined",
    "restarts",
    "notes",
    "max_error",
    "skipped",
    "searched",
    "complex",
)


def command(
    matrix: Annotated[
        str, typer.Argument(metavar="A", help="A .npy, .npz, .mat or .csv file, or FILE:NAME.")
    ],
    magnitudes: Annotated[
        str | None, typer.Argument(metavar="[B]", help="b = |Ax|, if it is not in A's file.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write x: .npy, .npz or .mat.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="FILE", help="A first guess.  [default: the origin]")
    ] = None,
    squared: Annotated[bool, typer.Option("--squared", help="b holds |Ax|².")] = False,
    complex: Annotated[
        bool, typer.Option("--complex", help="x is complex. It is so anyway if A is.")
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(help="The largest residual that counts as a fit.  [default: 1e-10]"),
    ] = None,
    max_error: Annotated[
        float | None,
        typer.Option(help="The largest bound on x's relative error.  [default: √tolerance]"),
    ] = None,
    restarts: Annotated[int, typer.Option(min=0, help="More attempts, if one stalls.")] = 10,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Recover x, up to sign or a global phase, from a matrix A and the magnitudes b = |Ax|."""
    from ...solver import save_vector, solve
    from ...solver.loading import Loader, file_and_name
    from ...solver.saving import check_vector_path

    if out:
        sources = [source for source in (matrix, magnitudes, start) if source]
        check_vector_path(out, inputs=[file_and_name(source)[0] for source in sources])
    loader = Loader(report=partial(print, file=sys.stderr))
    a, b = loader.problem(matrix, magnitudes)
    guess = loader.array(start, "x", rows=a.shape[-1] if a.ndim else None) if start else None
    del loader  # It holds the files' other arrays.
    solution = solve(
        a,
        b,
        start=guess,
        tolerance=tolerance,
        max_error=max_error,
        restarts=restarts,
        squared=squared,
        complex=complex,
        seed=seed,
    )
    if out:
        save_vector(out, solution.x)
    if json:
        fields = {name: getattr(solution, name) for name in _JSON}
        print_json(fields | {"error_bound": solution.error_bound if solution.determined else None})
    else:
        what = "x" if solution.converged else "the best fit"
        print(solution, f"Wrote {what} to {out}." if out else f"--out FILE saves {what}.", sep="\n")
    raise typer.Exit(Exit.YES if solution.converged else Exit.NO)

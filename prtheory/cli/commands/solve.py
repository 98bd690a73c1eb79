"""`prtheory solve`."""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from .. import options
from ..output import Exit, print_json


def command(
    matrix: Annotated[
        str, typer.Argument(metavar="A", help="A .npy, .npz or .mat file, or FILE:NAME.")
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
    tolerance: Annotated[
        float | None,
        typer.Option(help="The largest residual that counts as a fit.  [default: 1e-10]"),
    ] = None,
    restarts: Annotated[int, typer.Option(min=0, help="More attempts, if one stalls.")] = 10,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Recover x, up to sign, from a matrix A and the magnitudes b = |Ax|."""
    from ...solver import load_array, save_vector, solve
    from ...solver.files import check_vector_path, file_and_name

    sources = [matrix, magnitudes or str(file_and_name(matrix)[0])]
    if out:
        check_vector_path(out, [file_and_name(each)[0] for each in (*sources, start) if each])
    a, b = load_array(sources[0], "A"), load_array(sources[1], "b")
    if magnitudes is None and a.shape == b.shape and a.shape[1:] != (1,):
        raise InputError(f"{matrix} holds only one of A and b. Give the file of b after that of A.")
    guess = load_array(start, "x") if start else None
    solution = solve(
        a, b, start=guess, tolerance=tolerance, restarts=restarts, squared=squared, seed=seed
    )
    if out:
        save_vector(out, solution.x)
    if json:
        names = ("converged", "residual", "steps", "tolerance", "determined", "restarts", "notes")
        print_json({name: getattr(solution, name) for name in names})
    else:
        what = "x" if solution.converged else "the best fit"
        print(solution, f"Wrote {what} to {out}." if out else f"--out FILE saves {what}.", sep="\n")
    raise typer.Exit(Exit.YES if solution.converged else Exit.NO)

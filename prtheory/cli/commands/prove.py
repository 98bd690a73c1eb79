"""`prtheory prove`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import options
from ..formulas import Reader
from ..output import print_json, status_of


def command(
    claim: Annotated[str, typer.Argument(metavar="INEQUALITY", help='Such as "sin(x) <= x".')],
    on: options.On = None,
    given: options.Given = None,
    timeout: options.Timeout = 30,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the proof.")
    ] = None,
    model: options.ModelOption = None,
    gradient: options.Gradient = None,
    loss: options.Loss = None,
    design: options.DesignOption = "sphere",
    at: options.At = None,
    json: options.Json = False,
) -> None:
    """Prove or refute an inequality on a region.

    With a model, alpha and beta stand for its drift, in the variables r, s and d.
    """
    from ...certify import prove
    from ...certify.region import parse_ranges

    ranges = parse_ranges(on or ())
    read = Reader(model, gradient, loss, design, at, ranges)
    proof = prove(
        read.relations([claim]),
        on=ranges,
        given=read.sides(given),
        timeout=timeout,
        boxes=10**7,
    )
    if certificate and proof:
        proof.save(certificate)
    if json:
        print_json(proof.to_data())
    else:
        print(proof)
        if certificate:
            print(
                f"Saved the certificate to {certificate}."
                if proof
                else "No certificate was written."
            )
    raise typer.Exit(status_of(proof.verdict))

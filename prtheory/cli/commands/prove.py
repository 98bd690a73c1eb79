"""`prtheory prove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import options
from ..formulas import with_values
from ..models import Choice, ModelOption
from ..output import print_json, status_of

if TYPE_CHECKING:
    from ...symbolic import ModelProof

_BOXES = 10**7  # The time is the limit.


def command(
    *,
    claim: Annotated[str, typer.Argument(metavar="INEQUALITY", help='Such as "sin(x) <= x".')],
    on: options.On = None,
    given: options.Given = None,
    timeout: options.Timeout = 30,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the proof.")
    ] = None,
    model: ModelOption = None,
    choice: Choice,
    json: options.Json = False,
) -> None:
    """Prove or refute an inequality on a region.

    With a model, alpha and beta stand for its drift, in the variables r, s and d.
    """
    from ...certify import Proof, prove
    from ...certify.certificate import check_certificate_path
    from ...certify.region import parse_ranges

    if certificate:
        check_certificate_path(certificate)
    ranges = parse_ranges(on or ())
    proof: Proof | ModelProof
    if not choice.has_model(model):
        values = options.assignments(choice.at)
        claims, sides = with_values([claim], values, ranges), with_values(given, values, ranges)
        proof = prove(claims, on=ranges, given=sides, boxes=_BOXES, timeout=timeout)
    else:
        from ...symbolic import prove_for

        chosen, values = choice.chosen(model)
        proof = prove_for(
            chosen, claim, on=ranges, given=given or (), at=values, boxes=_BOXES, timeout=timeout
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

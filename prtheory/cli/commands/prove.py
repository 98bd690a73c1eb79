"""`prtheory prove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import options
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
    from ..formulas import Setting

    if certificate:
        check_certificate_path(certificate)
    proof: Proof | ModelProof
    if not choice.has_model(model):
        setting = Setting(choice, on)
        claims, sides = setting.relations([claim]), setting.relations(given)
        proof = prove(claims, on=setting.on, given=sides, boxes=_BOXES, timeout=timeout)
    else:
        from ...symbolic import prove_for

        chosen, values = choice.chosen(model)
        proof = prove_for(
            chosen,
            claim,
            on=parse_ranges(on or ()),
            given=given or (),
            at=values,
            let=options.lets(choice.let),
            boxes=_BOXES,
            timeout=timeout,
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

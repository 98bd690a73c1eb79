"""`prtheory prove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import InputError
from .. import options
from ..models import Choice, ModelOption
from ..output import print_json, status_of

if TYPE_CHECKING:
    from ...calculus import LemmaProof
    from ...symbolic import ModelProof

_BOXES = 10**7  # The time is the limit.


def command(
    *,
    claim: Annotated[str, typer.Argument(metavar="INEQUALITY", help='Such as "sin(x) <= x".')],
    on: options.On = None,
    given: options.Given = None,
    law: options.Law = None,
    majorant: Annotated[
        str | None,
        typer.Option(
            metavar="FORMULA", help="With --law: what bounds the left side at every point."
        ),
    ] = None,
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
    With --law, the inequality is for every law, and may have E[…] and P(…) in it.
    """
    from ...certify import Proof, prove
    from ...certify.certificate import check_certificate_path
    from ...certify.region import parse_ranges
    from ..formulas import Setting, for_every_law, require_no_law

    if certificate:
        check_certificate_path(certificate)
    if not law:
        require_no_law(claim, *(given or ()))
        if majorant is not None:
            raise InputError("--majorant needs a random variable. Add one, as in --law X=0:inf.")
    proof: Proof | ModelProof | LemmaProof
    if law:
        from ... import calculus
        from ...calculus.statement import as_term

        where = for_every_law(law, on, choice, model)
        by = [] if majorant is None else [calculus.majorant(as_term(majorant, where["let"]))]
        proof = calculus.prove(claim, **where, given=given or (), by=by, timeout=timeout)
    elif not choice.has_model(model):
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

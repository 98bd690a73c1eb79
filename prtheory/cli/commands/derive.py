"""`prtheory derive`."""

from functools import partial
from typing import Annotated, Any

from typer import Option

from ...errors import InputError
from ...formula import Expr, formula
from ...model import Model
from .. import options
from ..models import Choice, ModelArgument
from ..output import print_json

_STATE = ("r", "r2", "s", "d")
_NEVER_STILL = "The gradient does not die out at x*, so SGD with a fixed step never rests there"


def command(
    *,
    model: ModelArgument = None,
    choice: Choice,
    order: Annotated[int, Option(min=1, max=4, help="Give the moments up to this order.")] = 2,
    steps: Annotated[bool, Option("--steps", help="Show how the drift is derived.")] = False,
    analyse: Annotated[
        bool, Option("--analyse", "--analyze", help="Fixed points, escape and the largest step.")
    ] = False,
    threshold: Annotated[
        str | None, Option(metavar="NAME=LOW:HIGH", help="Where the equator stops repelling.")
    ] = None,
    latex: Annotated[bool, Option("--latex", help="Write formulas as LaTeX.")] = False,
    json: options.Json = False,
) -> None:
    """Derive a model's drift, covariance and moments: one step moves (r², s) by (α, β)/d."""
    from ...symbolic import derive
    from ...symbolic.summary import summarise

    rule, values = choice.chosen(model)
    own = {name: x for name, x in values.items() if name not in _STATE}
    concrete, has_state = rule.at(design=None, **own), bool(values.keys() - own.keys() - {"d"})
    # At a state the formulas stay general. Without one, the values given go into them.
    general = rule.at(eta="eta") if has_state else rule.at(eta="eta").at(design=None, **own)
    if has_state:
        summary = summarise(derive(general), order, at={"eta": formula(1), **values})
    else:
        summary = summarise(derive(general), order, d=values.get("d"))
    asked = partial(_answers, concrete, values.get("d"), analyse, threshold)
    if json:
        answers = asked()
        print_json({**summary.to_data(latex), **{key: data for key, (_, data) in answers.items()}})
        return
    for step in summary.derivation.steps() if steps else ():
        body = step.latex.replace(r" \\ ", "\n") if latex else step.text
        print(step.words, *(f"    {line}" for line in body.splitlines()), "", sep="\n")
    print(summary.latex() if latex else summary, flush=True)
    if answers := asked():
        print(f"\nNumerical predictions, for eta = {concrete.eta}:")
        print(*(text for text, _ in answers.values()), sep="\n")


def _answers(
    model: Model, dimension: Expr | None, analyse: bool, search: str | None
) -> dict[str, tuple[str, Any]]:
    """What was asked beyond the moments, as a line of text and as JSON."""
    from ...certify.region import as_box, parse_ranges
    from ...symbolic import (
        equator,
        fixed_points,
        information_exponent,
        largest_stable_step,
        settles_at_signal,
        threshold,
    )
    from ...symbolic.derivation import as_dimension

    d, found = as_dimension(dimension) if dimension else None, dict[str, tuple[str, Any]]()
    if analyse:
        points, near_zero = fixed_points(model, d=d), equator(model, d=d)
        step = largest_stable_step(model) if settles_at_signal(model) else None
        exponent = information_exponent(model)
        listed = "".join(f"\n    {point}" for point in points) or " none found"
        data = [
            {**vars(x), "eigenvalues": [[e.real, e.imag] for e in x.eigenvalues]} for x in points
        ]
        found = {
            "fixed_points": (
                f"Fixed points with r ≤ 3, {f'd = {d}' if d else 'd → ∞'}:{listed}",
                data,
            ),
            "equator": (
                f"Equator: {near_zero or 'the norm does not settle there'}",
                near_zero and vars(near_zero),
            ),
            "largest_stable_step": (
                _NEVER_STILL if step is None else f"Largest stable step at x*, d → ∞: {step:.6g}",
                step,
            ),
            "information_exponent": (f"Information exponent: {exponent or 'above 8'}", exponent),
        }
    for name, low, high in as_box(parse_ranges([search] if search else [])):
        if not (low and high):
            raise InputError(f"Give {name} two finite ends, as in --threshold {name}=0:2.")
        turn = threshold(model, name, (low, high), d=d)
        found["threshold"] = (
            f"The equator's growth rate changes sign at {name} = {turn:.7g}",
            {name: turn},
        )
    return found

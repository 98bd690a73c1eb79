"""`prtheory derive`."""

from functools import partial
from typing import Annotated

from typer import Option

from ...formula import formula
from .. import options
from ..models import Choice, ModelArgument
from ..output import print_json

_STATE = ("r", "r2", "s", "d")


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
    from ...symbolic.analysis import overview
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
    asked = partial(overview.answers, concrete, values.get("d"), analyse, threshold)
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

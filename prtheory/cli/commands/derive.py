"""`prtheory derive`."""

from functools import partial
from typing import Annotated

from typer import Option

from ...formula import formula
from .. import options
from ..models import Choice, ModelArgument, with_values
from ..output import print_json


def command(
    *,
    model: ModelArgument = None,
    choice: Choice,
    order: Annotated[
        int | None,
        Option(
            min=1, max=4, help="Moments up to this order.  [default: 2, or 1 for several vectors]"
        ),
    ] = None,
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
    """Derive a model's drift, covariance and moments: one step moves (r², s) by (α, β)/d.

    Give a state and d with --at, as in r=1,s=1/2,d=10, or by q11, q12, … and s11, s12, ….
    """
    from ...model.overlaps import Overlaps
    from ...symbolic import derive
    from ...symbolic.analysis import overview
    from ...symbolic.summary import summarise

    rule, values = choice.chosen(model)
    state = {name for name in values if Overlaps.is_name(rule.space, name)}
    own = {name: x for name, x in values.items() if name not in (*state, "d")}
    concrete = with_values(rule, own)
    # At a state the formulas stay general. Without one, the values given go into them.
    general = rule if "d" in rule.eta.variables else rule.at(eta="eta")
    if state:
        default = {"eta": formula(1)} if "eta" in general.eta.variables else {}
        summary = summarise(derive(general), order, at={**default, **values})
    else:
        summary = summarise(derive(with_values(general, own)), order, d=values.get("d"))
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

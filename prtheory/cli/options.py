"""Options that several commands share."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..errors import InputError
from ..formula import Expr, formula
from ..formula.numeric import reads_as_range
from ..model import CATALOGUE, Model

if TYPE_CHECKING:
    from ..claims import Suite

_NAMES = f"A model by name: {', '.join(CATALOGUE)}."

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Option(min=0, help="The root of all randomness.")]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes.  [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")]
CheckTimeout = Annotated[
    float | None,
    Option(metavar="S", help="The seconds for one check.  [default: 45, 600 or 21600, by effort]"),
]
EffortOption = Annotated[
    Literal["quick", "standard", "deep"], Option("--effort", help="How many samples and cases.")
]
SuiteOption = Annotated[
    str | None,
    Option("--suite", metavar="FILE.py", help="A file that defines SUITE, or `literature`."),
]
ModelArgument = Annotated[str | None, Argument(metavar="[MODEL]", help=_NAMES)]
ModelOption = Annotated[str | None, Option("--model", metavar="MODEL", help=_NAMES)]
Gradient = Annotated[
    str | None, Option(metavar="FORMULA", help="A model by its gradient in p, y, z.")
]
Loss = Annotated[str | None, Option(metavar="FORMULA", help="A model by its loss in p, y, z.")]
DesignOption = Annotated[str, Option("--design", metavar="NAME", help="sphere, gaussian or limit.")]
At = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE,...", help="Values, such as eta=1/2,sigma=0.3.")
]


def chosen_model(name: str | None, gradient: str | None, loss: str | None, design: str) -> Model:
    """The model that the options define, or the paper's if they define none."""
    if sum(choice is not None for choice in (name, gradient, loss)) > 1:
        raise InputError("Give only one of a model's name, --gradient and --loss.")
    if gradient is not None:
        return Model(gradient, design=design)
    if loss is not None:
        return Model.from_loss(loss, design=design)
    return Model.named(name or "amplitude", design=design)


def chosen_suite(
    suite: str | None,
    name: str | None,
    gradient: str | None,
    loss: str | None,
    design: str,
    at: Sequence[str] | None,
) -> tuple["Suite", list[str]]:
    """The suite that the options define, and the arguments that would define it again."""
    from ..claims import load_suite, model_suite

    given = {"--suite": suite, "--model": name, "--gradient": gradient, "--loss": loss}
    arguments = [f"{option}={text}" for option, text in given.items() if text is not None]
    if (name, gradient, loss) == (None, None, None):
        if at or design != "sphere":
            raise InputError("--at and --design need a model. Add --model, --gradient or --loss.")
        return load_suite(suite or "paper"), arguments
    if suite is not None:
        raise InputError("A model has its own suite. Give either --suite or a model.")
    model = chosen_model(name, gradient, loss, design).at(design=None, **assignments(at))
    return model_suite(model), [
        *arguments,
        f"--design={design}",
        *(f"--at={text}" for text in at or ()),
    ]


def assignments(texts: Sequence[str] | None) -> dict[str, Expr]:
    """`["r=1, s=1/2", "η=1"]` as exact values by name."""
    values: dict[str, Expr] = {}
    for text in texts or ():
        # Split only before the next `name=`, so that the parser sees and explains a decimal comma.
        for item in re.split(r"[,;\s]+(?=[^\W\d]\w*\s*=)", text.strip(" ,;")):
            left, equals, right = item.partition("=")
            name = formula(left.replace("²", "2")) if equals else None
            if name is None or name.op != "var":
                raise InputError(f"`{item}` is not NAME=VALUE. Write values as in r=1,s=1/2.")
            if name.name in values:
                raise InputError(f"`{name}` has two values. Give one.")
            values[name.name] = formula(right)
            if values[name.name].variables:
                raise InputError(f"The value of `{name}` must be a number, such as 0.5 or pi/4.")
            if reads_as_range(values[name.name]):
                a, b = values[name.name].args
                raise InputError(f"`{item}` is ambiguous. This takes no range: write {-b + a}.")
    return values


On = Annotated[
    list[str] | None, Option(metavar="X=LOW:HIGH", help="A variable's range; ends may be inf.")
]
Given = Annotated[list[str] | None, Option(metavar="INEQUALITY", help="A side condition.")]
#: Every command has --timeout, from `limits`. One with this parameter is told the seconds left.
Timeout = float

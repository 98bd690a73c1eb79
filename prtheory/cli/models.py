"""The options that define a model. Every command that takes a model takes them all."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from ..formula import Expr
from ..model import CATALOGUE, Model
from ..model.design import DESIGNS
from ..model.model import Options
from .options import Let, assignments, lets

if TYPE_CHECKING:
    from ..claims import Suite

_NAMES = f"A model by name: {', '.join(CATALOGUE)}."
ModelArgument = Annotated[str | None, Argument(metavar="[MODEL]", help=_NAMES)]
ModelOption = Annotated[str | None, Option("--model", metavar="MODEL", help=_NAMES)]


@dataclass(frozen=True)
class Choice:
    """What the options say. A command gets it for its parameter `choice`, beside `model`."""

    gradient: Annotated[
        list[str] | None,
        Option(metavar="FORMULA", help="A model by its gradient in p, y, z. One for each vector."),
    ] = None
    loss: Annotated[
        str | None,
        Option(metavar="FORMULA", help="A model by its loss in p, y, z, or in p1, p2, y1, y2."),
    ] = None
    design: Annotated[str, Option(metavar="NAME", help=f"{', '.join(DESIGNS)}.")] = "sphere"
    signal: Annotated[
        str, Option(metavar="NAME", help="spread or sparse, for independent entries.")
    ] = "spread"
    complex: Annotated[bool, Option("--complex", help="Complex vectors.")] = False
    batch: Annotated[int, Option(metavar="B", help="Measurements in a step.")] = 1
    decay: Annotated[str, Option(metavar="L", help="Weight decay.")] = "0"
    spherical: Annotated[bool, Option("--spherical", help="Keep each norm at 1.")] = False
    at: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE,...", help="Values, such as eta=1/2,sigma=0.3."),
    ] = None
    let: Let = None

    @property
    def arguments(self) -> list[str]:
        """What would say the same on a command line."""
        found = []
        for field in fields(self):
            given = getattr(self, field.name)
            if given is True:
                found.append(f"--{field.name}")
            elif isinstance(given, list | tuple):
                found += [f"--{field.name}={each}" for each in given]
            elif given != field.default:
                found.append(f"--{field.name}={given}")
        return found

    def has_model(self, name: str | None) -> bool:
        """Whether a model was named or written. Its other options need one."""
        if name is not None or self.gradient or self.loss is not None:
            return True
        if others := replace(self, at=None, let=None).arguments:
            option = others[0].partition("=")[0]
            raise InputError(f"{option} needs a model. Add --model, --gradient or --loss.")
        return False

    def chosen(self, name: str | None) -> tuple[Model, dict[str, Expr]]:
        """The model, which is the paper's if none is given, and the numbers of --at.

        A value of --at that is a formula in d has gone into the model.
        """
        if sum(each is not None for each in (name, self.gradient or None, self.loss)) > 1:
            raise InputError("Give only one of a model's name, --gradient and --loss.")
        options: Options = {
            "design": self.design,
            "signal": self.signal,
            "complex": self.complex,
            "batch": self.batch,
            "decay": self.decay,
            "spherical": self.spherical,
            "let": lets(self.let),
        }
        if self.gradient:
            model = Model(self.gradient, **options)
        elif self.loss is not None:
            model = Model.from_loss(self.loss, **options)
        else:
            model = Model.named(name or "amplitude", **options)
        values = assignments(self.at, in_d={"eta", *model.update.variables} - {"d"})
        in_d = {name: x for name, x in values.items() if x.variables}
        numbers = {name: x for name, x in values.items() if not x.variables}
        return with_values(model, in_d), numbers

    def suite(self, suite: str | None, name: str | None) -> tuple["Suite", list[str]]:
        """The suite that the options define, and the arguments that would define it again."""
        from ..claims import load_suite, model_suite

        if not self.has_model(name):
            if self.at or self.let:
                option = "--at" if self.at else "--let"
                raise InputError(f"{option} needs a model. Add --model, --gradient or --loss.")
            return load_suite(suite or "paper"), [] if suite is None else [f"--suite={suite}"]
        if suite is not None:
            raise InputError("A model has its own suite. Give either --suite or a model.")
        named = [] if name is None else [f"--model={name}"]
        return model_suite(with_values(*self.chosen(name))), [*named, *self.arguments]


def with_values(model: Model, values: Mapping[str, Expr]) -> Model:
    """The model with the values of --at."""
    if "design" in values:
        raise InputError("--at does not set `design`. Use --design.")
    return model.at(design=None, **values)


def with_choice(command: Callable[..., None]) -> Callable[..., None]:
    """The command with an option for each field of `Choice`, if it has a parameter `choice`."""
    own = inspect.signature(command)
    if "choice" not in own.parameters:
        return command
    options = inspect.signature(Choice).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        choice = Choice(**{name: given.pop(name) for name in options})
        command(choice=choice, **given)

    parameters = []
    for each in own.parameters.values():
        parameters += list(options.values()) if each.name == "choice" else [each]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run

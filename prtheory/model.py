"""A single-index model: an update rule, and a design for the measurement vectors.

One step of SGD is x ← x − (eta/d)·g·a. The gradient g is a formula in p = ⟨a, x⟩, y = ⟨a, x*⟩,
standard normal noise z, and named parameters. The signal x* has norm 1.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, get_args

from .errors import InputError
from .formula import Expr, Operand, cosh, derivative, exp, formula, latex, log, tanh, var
from .formula.slopes import right_derivative
from .formula.tokens import plain_name
from .formula.tree import walk

#: a is uniform on the sphere of radius √d, or standard Gaussian, or either one as d → ∞.
Design = Literal["sphere", "gaussian", "limit"]

_INPUTS = frozenset({"p", "y", "z"})
_RESERVED = frozenset({"r", "r2", "s", "t", "u", "v", "x", "d", "eta", "theta", "alpha", "beta"})


def _in_p_y_z(source: str | Expr) -> Expr:
    """A gradient or a loss."""
    expr = formula(source)
    if "e" in expr.variables:
        raise InputError("`e` would be a parameter. For e^x write exp(x), or use another name.")
    if "design" in expr.variables:
        raise InputError("`design` names the law of the measurements. Rename the parameter.")
    if taken := sorted(expr.variables & _RESERVED):
        raise InputError(
            f"`{taken[0]}` names part of the state or the step, and a model sees x only through "
            "p = ⟨a, x⟩. Write it in p, y and z."
        )
    return expr


def _step_size(source: str | Operand) -> Expr:
    eta = formula(source)
    if taken := sorted(eta.variables & {*_INPUTS, *_RESERVED, "design"} - {"eta"}):
        raise InputError(f"The step size cannot depend on `{taken[0]}`. Give a number, or eta.")
    if any(node.op == "sign" for node in walk(eta)):
        raise InputError("The step size cannot hold `sign`. Put that factor in the gradient.")
    return eta


def _slope(loss: Expr) -> Expr:
    """The derivative in p. For log cosh u and log(1 + eᵘ) it has a form that cannot be ∞/∞."""
    safe = {}
    for u in (x.args[0] for x in walk(loss) if x.op in ("cosh", "exp") and "p" in x.variables):
        inner, logistic = derivative(u, "p"), 1 / (1 + exp(-u))
        for f, outer in ((cosh(u), tanh(u)), (1 + exp(u), logistic), (exp(u) + 1, logistic)):
            safe[derivative(log(f), "p")] = outer if inner is formula(1) else outer * inner
    return derivative(loss, "p").subs({old: new for old, new in safe.items() if old.variables})


@dataclass(frozen=True, init=False)
class Model:
    """SGD with the gradient g. `eta` is a number, or `"eta"` for a symbolic step size."""

    gradient: Expr
    design: Design
    eta: Expr
    name: str
    loss: Expr | None  #: if there is one, `gradient` is its derivative wherever it has no kink

    def __init__(
        self,
        gradient: str | Expr,
        *,
        design: str = "sphere",
        eta: str | Operand = 1,
        name: str = "",
    ) -> None:
        g = _in_p_y_z(gradient)
        if design not in get_args(Design):
            raise InputError(f"There is no design `{design}`. Choose sphere, gaussian or limit.")
        vars(self).update(gradient=g, design=design, eta=_step_size(eta), name=name, loss=None)

    @classmethod
    def from_loss(
        cls, loss: str | Expr, *, design: str = "sphere", eta: str | Operand = 1, name: str = ""
    ) -> Model:
        """The model whose gradient is the derivative of `loss` in p; at a kink, from the right."""
        loss = _in_p_y_z(loss)
        if "p" not in loss.variables:
            raise InputError("The loss does not depend on p = ⟨a, x⟩. Write it in p, y and z.")
        model = cls(_slope(loss), design=design, eta=eta, name=name)
        vars(model).update(loss=loss)
        return model

    @classmethod
    def named(cls, name: str, *, design: str = "sphere", eta: str | Operand = 1) -> Model:
        """A model of the catalogue."""
        key = "-".join(name.lower().replace("_", " ").split())
        if key not in CATALOGUE:
            near = "".join(f" Did you mean {m}?" for m in get_close_matches(key, CATALOGUE, n=1))
            raise InputError(
                f"There is no model `{name}`.{near} Choose one of {', '.join(CATALOGUE)}, "
                "or give your own gradient or loss."
            )
        return cls(CATALOGUE[key], design=design, eta=eta, name=key)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names in the gradient and the step size that have no value yet."""
        return tuple(sorted((self.gradient.variables - _INPUTS) | self.eta.variables))

    def at(self, /, *, design: str | None = None, **values: str | Operand) -> Model:
        """The same rule with another design, another step size `eta`, or values for parameters."""
        new = {plain_name(name): formula(value) for name, value in values.items()}
        if unknown := sorted(new.keys() - {"eta", *self.parameters}):
            known = ", ".join(sorted({"eta", *self.parameters}))
            raise InputError(f"The model has no parameter `{unknown[0]}`. It has {known}.")
        # If the step is a formula in eta, such as eta/L, then eta is a parameter like any other.
        replaced = "eta" in new and "eta" not in self.eta.variables
        eta = new["eta"] if replaced else self.eta.subs(new)
        return self._rebuilt(new, design or self.design, eta)

    def subs(self, values: Mapping[str, Expr]) -> Model:
        """The model with formulas in the place of parameters. Other names are passed over."""
        new = {name: values[name] for name in self.parameters if name in values}
        return self._rebuilt(new, self.design, self.eta.subs(new))

    def _rebuilt(self, values: Mapping[str, Expr], design: str, eta: Expr) -> Model:
        if self.loss is None:
            return Model(self.gradient.subs(values), design=design, eta=eta, name=self.name)
        return Model.from_loss(self.loss.subs(values), design=design, eta=eta, name=self.name)

    @cached_property
    def rule(self) -> Expr:
        """g as SGD computes it: the gradient, and on a kink of a loss its limit from the right.

        The two differ with positive probability only at states such as the origin and ±x*.
        """
        return (
            self.gradient if self.loss is None else right_derivative(self.loss, self.gradient, "p")
        )

    def require_values(self) -> None:
        """Refuse to go on while a parameter has no value."""
        if self.parameters:
            name = self.parameters[0]
            raise InputError(f"The parameter `{name}` has no value. Give one, as in {name}=1/2.")

    def __str__(self) -> str:
        rule = f"g = {self.gradient}" if self.loss is None else f"the loss {self.loss}"
        step = "the step eta" if self.eta is var("eta") else f"eta = {self.eta}"
        return f"{rule}, {step} and the design {self.design}"

    def _repr_latex_(self) -> str:
        step = latex(self.eta / var("d"))
        return rf"$x \leftarrow x - {step}\,g\,a, \qquad g = {latex(self.gradient)}$"


#: The gradients of the models that have names.
CATALOGUE = {
    "amplitude": "p - sign(p)*abs(y)",
    "noisy-amplitude": "p - sign(p)*(abs(y) + sigma*z)",
    "intensity": "(p^2 - y^2)*p",
    "robust": "2*p*sign(p^2 - y^2)",
    "linear": "p - y",
    "relu": "(max(p, 0) - max(y, 0))*(1 + sign(p))/2",
    "erf": "(erf(p/sqrt(2)) - erf(y/sqrt(2)))*sqrt(2/pi)*exp(-p^2/2)",
    "he3": "((p^3 - 3*p) - (y^3 - 3*y))*(3*p^2 - 3)",
}

#: The paper's model.
AMPLITUDE = Model.named("amplitude")


def as_model(model: Model | str) -> Model:
    """A model, or text for one: the name of one in the catalogue, or a gradient in p."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str):
        raise InputError(f"{model!r} is not a model. Give Model(gradient) or a model's name.")
    is_name = re.fullmatch(r"\s*[A-Za-z]{2}[\w -]*", model) and not re.search(r"\bp\b", model)
    return Model.named(model) if is_name else Model(model)

"""A single-index model: an update rule, and a design for the measurement vectors.

One step of SGD is x ← x − (eta/d)·g·a. The gradient g is a formula in p = ⟨a, x⟩, y = ⟨a, x*⟩,
standard normal noise z, and named parameters. The signal x* has norm 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, cast, get_args

from .errors import InputError
from .formula import Expr, Operand, cosh, derivative, exp, formula, latex, log, tanh, var
from .formula.tree import walk

#: a is uniform on the sphere of radius √d, or standard Gaussian, or either one as d → ∞.
Design = Literal["sphere", "gaussian", "limit"]

_INPUTS = frozenset({"p", "y", "z"})
_RESERVED = frozenset({"r", "r2", "s", "t", "u", "v", "x", "d", "eta", "theta", "alpha", "beta"})


def _rule(source: str | Expr) -> Expr:
    """A gradient or a loss."""
    expr = formula(source)
    if "e" in expr.variables:
        raise InputError("`e` would be a parameter. For e^x write exp(x), or use another name.")
    if taken := sorted(expr.variables & _RESERVED):
        raise InputError(
            f"`{taken[0]}` names part of the state or the step, and a model sees x only through "
            "p = ⟨a, x⟩. Write it in p, y and z; p^2 has the mean of a weight decay ‖x‖²."
        )
    return expr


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

    def __init__(
        self,
        gradient: str | Expr,
        *,
        design: str = "sphere",
        eta: str | Operand = 1,
        name: str = "",
    ) -> None:
        g = _rule(gradient)
        if design not in get_args(Design):
            raise InputError(f"There is no design `{design}`. Choose sphere, gaussian or limit.")
        fields = {"gradient": g, "design": cast(Design, design), "eta": formula(eta), "name": name}
        vars(self).update(fields)

    @classmethod
    def from_loss(
        cls, loss: str | Expr, *, design: str = "sphere", eta: str | Operand = 1, name: str = ""
    ) -> Model:
        """The model whose gradient is the derivative of `loss` in p."""
        if "p" not in formula(loss).variables:
            raise InputError("The loss does not depend on p = ⟨a, x⟩. Write it in p, y and z.")
        return cls(_slope(_rule(loss)), design=design, eta=eta, name=name)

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

    def at(self, *, design: str | None = None, **values: str | Operand) -> Model:
        """The same rule with another design, another step size `eta`, or values for parameters."""
        new = {name: formula(value) for name, value in values.items()}
        if unknown := sorted(new.keys() - {"eta", *self.parameters}):
            known = ", ".join(sorted({"eta", *self.parameters}))
            raise InputError(f"The model has no parameter `{unknown[0]}`. It has {known}.")
        eta = new.get("eta", self.eta.subs(new))
        return Model(self.gradient.subs(new), design=design or self.design, eta=eta, name=self.name)

    def require_values(self) -> None:
        """Refuse to go on while a parameter has no value."""
        for name in self.parameters:
            raise InputError(f"The parameter `{name}` has no value. Give one, as in {name}=1/2.")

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

"""A model: a gradient for each vector, an update, and a design for the measurements.

One step of SGD is x ← x − (eta/d)·g·a. The gradient g is a formula in p = ⟨a, x⟩, y = ⟨a, x*⟩,
standard normal noise z, and named parameters. The signal x* has norm 1. Several vectors and
orthonormal signals have the projections p1, p2, … and y1, y2, ….
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypedDict, Unpack

from ..errors import InputError
from ..formula import Expr, Operand, formula, latex, var
from ..formula.lets import Lets, written_out
from ..formula.printing import latex_text
from ..formula.slopes import right_derivative
from ..formula.tokens import plain_name
from . import names, phases
from .catalogue import look_up
from .design import Design
from .slope import slope
from .space import StateSpace
from .update import Update


class Options(TypedDict, total=False):
    """What every way to make a model takes. The defaults are those of `Model`."""

    design: str | Design
    eta: str | Operand
    complex: bool
    batch: int
    decay: str | Operand
    spherical: bool
    signal: str | None
    let: Lets | None


@dataclass(init=False, unsafe_hash=True)
class Model:
    """SGD with a gradient, or with a list of one for each vector. Treat it as immutable.

    `eta` is a number, `"eta"` for a symbolic step size, or a formula in d. `let` gives names to
    parts of the formulas, as in `let={"w": "p - y"}`.
    """

    gradients: tuple[Expr, ...]
    design: Design
    update: Update
    space: StateSpace
    name: str
    loss: Expr | None  #: if there is one, `gradients` are its derivatives wherever it has no kink

    def __init__(
        self,
        gradient: str | Expr | Sequence[str | Expr],
        *,
        design: str | Design = "sphere",
        eta: str | Operand = 1,
        name: str = "",
        complex: bool = False,
        batch: int = 1,
        decay: str | Operand = 0,
        spherical: bool = False,
        signal: str | None = None,
        let: Lets | None = None,
    ) -> None:
        named = names.definitions_for_model(let)
        given = (
            gradient
            if isinstance(gradient, Sequence) and not isinstance(gradient, str)
            else [gradient]
        )
        space, gradients = _in_fields([written_out(formula(g), named) for g in given], len(given))
        self.space = replace(space, complex=bool(complex), spherical=bool(spherical))
        self.gradients, self.name, self.loss = gradients, name, None
        self.design = Design.named(design, signal)
        if named:
            eta, decay = (written_out(formula(each), named) for each in (eta, decay))
        self.update = Update.of(eta, batch, decay, spherical)
        names.require_free(self.update.variables - {"eta", "d", "e"}, numbered=space.numbered)
        if complex:
            phases.require_turns(self.gradient, phases.ALONG_P)

    @classmethod
    def from_loss(cls, loss: str | Expr, *, name: str = "", **options: Unpack[Options]) -> Model:
        """The model whose gradients are the derivatives of `loss`; at a kink, from the right.

        >>> print(Model.from_loss("(p - y)^2/2", eta="1/2"))
        the loss (p - y)^2/2, eta = 1/2 and the design sphere
        """
        written = written_out(formula(loss), names.definitions_for_model(options.get("let")))
        vectors = max(names.numbers("p", written.variables).values(), default=0)
        space, (loss,) = _in_fields([written], vectors or 1)
        if not vectors:
            raise InputError("The loss does not depend on p = ⟨a, x⟩. Write it in p, y and z.")
        slopes = [slope(loss, p.name) for p in space.p]
        if options.get("complex"):
            space = replace(space, complex=True)
            phases.require_turns(loss, phases.REAL)
            slopes = [phases.from_radial(slopes[0])]
        model = cls(slopes, name=name, **options)
        # The loss decides the space, as a signal may be missing from its derivatives.
        space = replace(space, spherical=model.space.spherical)
        return model._with(gradients=tuple(slopes), loss=loss, space=space)

    @classmethod
    def named(cls, name: str, **options: Unpack[Options]) -> Model:
        """A model of the catalogue.

        >>> Model.named("intensity").gradient
        (p^2 - y^2)*p
        """
        key, gradient = look_up(name, complex=options.get("complex", False))
        return cls(gradient, name=key, **options)

    @property
    def gradient(self) -> Expr:
        """The gradient of a model with one vector."""
        if len(self.gradients) > 1:
            raise InputError(f"This needs one vector, and the model has {len(self.gradients)}.")
        return self.gradients[0]

    @cached_property
    def rules(self) -> tuple[Expr, ...]:
        """Each g as SGD computes it: the gradient, or on a kink of a loss its right limit.

        The two differ with positive probability only at states such as the origin and ±x*.
        """
        if self.loss is None:
            return self.gradients
        loss = self.loss
        found = [right_derivative(loss, slope(loss, p.name), p.name) for p in self.space.p]
        return tuple(map(phases.from_radial, found) if self.space.complex else found)

    @property
    def eta(self) -> Expr:
        return self.update.eta

    @property
    def noisy(self) -> bool:
        return any("z" in g.variables for g in self.gradients)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names in the gradients and the update that have no value yet."""
        used = self.update.variables.union(*(g.variables for g in self.gradients))
        return tuple(sorted(used - {"z", "d", *(field.name for field in self.space.fields)}))

    def at(self, /, *, design: str | Design | None = None, **values: str | Operand) -> Model:
        """The same rule with another design, another step size `eta`, or values for parameters.

        >>> print(Model("p - y + c*p").at(c=0.1, eta=0.5))
        g = p - y + 0.1*p, eta = 1/2 and the design sphere
        """
        new = {plain_name(name): formula(value) for name, value in values.items()}
        if unknown := sorted(new.keys() - {"eta", *self.parameters}):
            known = ", ".join(sorted({"eta", *self.parameters}))
            raise InputError(f"The model has no parameter `{unknown[0]}`. It has {known}.")
        model = self.subs(new)
        # If the step is a formula in eta, such as eta/L, then eta is a parameter like any other.
        if "eta" in new and "eta" not in self.eta.variables:
            model = model.with_options(eta=new["eta"])
        return model.with_options(design=design) if design else model

    def subs(self, values: Mapping[str, Expr]) -> Model:
        """The model with formulas in the place of parameters. Other names are passed over."""
        new = {name: values[name] for name in self.parameters if name in values}
        update = self.update.subs(new)
        return self._rebuilt(new, {"eta": update.eta, "decay": update.decay}) if new else self

    def in_dimension(self, d: int) -> Model:
        """The model with a number for the d in its step size and its decay."""
        return self._with(update=self.update.subs({"d": formula(d)}))

    def with_options(self, **options: Unpack[Options]) -> Model:
        """The same gradients or loss with other options, as in `model.with_options(batch=4)`.

        >>> print(Model.named("linear").with_options(batch=4))
        g = p - y, eta = 1, batches of 4 and the design sphere
        """
        return self._rebuilt({}, options)

    def with_gradients(self, gradients: Sequence[Expr]) -> Model:
        """The same with other formulas in its fields, such as `rules`, and with no loss."""
        return self._with(gradients=tuple(gradients), loss=None)

    def _rebuilt(self, values: Mapping[str, Expr], changed: Options) -> Model:
        options: Options = {
            "design": self.design,
            "eta": self.update.eta,
            "complex": self.space.complex,
            "batch": self.update.batch,
            "decay": self.update.decay,
            "spherical": self.update.spherical,
            "signal": self.design.signal,
            **changed,
        }
        if self.loss is None:
            model = Model([g.subs(values) for g in self.gradients], name=self.name, **options)
        else:
            model = Model.from_loss(self.loss.subs(values), name=self.name, **options)
        numbered = self.space.numbered or model.space.numbered
        return model._with(space=replace(model.space, numbered=numbered))

    def _with(self, **fields: Any) -> Model:
        model = object.__new__(Model)
        for name in self.__dataclass_fields__:
            setattr(model, name, fields.get(name, getattr(self, name)))
        return model

    def require_values(self) -> None:
        """Refuse to go on while a parameter has no value."""
        if self.parameters:
            name = self.parameters[0]
            raise InputError(f"The parameter `{name}` has no value. Give one, as in {name}=1/2.")

    @property
    def labelled(self) -> dict[Expr, Expr]:
        """Each gradient under its name: g, or g1, g2 and so on."""
        if len(self.gradients) == 1:
            return {var("g"): self.gradient}
        return {var(f"g{i}"): g for i, g in enumerate(self.gradients, 1)}

    @property
    def extras(self) -> list[str]:
        """In words, all that it has beyond its gradients, its step size and its design."""
        return (
            ["complex vectors", *self.update.extras] if self.space.complex else self.update.extras
        )

    def __str__(self) -> str:
        gradients = ", ".join(f"{name} = {g}" for name, g in self.labelled.items())
        rule = gradients if self.loss is None else f"the loss {self.loss}"
        step = "the step eta" if self.eta is var("eta") else f"eta = {self.eta}"
        return f"{', '.join([rule, step, *self.extras])} and the design {self.design}"

    def _repr_latex_(self) -> str:
        i, step = "" if len(self.gradients) == 1 else "_i", latex(self.eta / var("d"))
        parts = [rf"x{i} \leftarrow x{i} - {step}\,g{i}\,a"]
        parts += [f"{latex(name)} = {latex(g)}" for name, g in self.labelled.items()]
        parts += [latex_text(f"with {', '.join(self.extras)}")] if self.extras else []
        return "$" + r", \qquad ".join(parts) + "$"


def _in_fields(exprs: Sequence[Expr], vectors: int) -> tuple[StateSpace, tuple[Expr, ...]]:
    """The real space of some gradients or a loss, and the formulas in the fields of that space."""
    if not vectors:
        raise InputError("The list of gradients is empty. Give one for each vector.")
    names.require_size("vectors", vectors)
    used = frozenset[str]().union(*(expr.variables for expr in exprs))
    p, y = names.numbers("p", used), names.numbers("y", used)
    if (highest := max(p.values(), default=1)) > vectors:
        raise InputError(
            f"p{highest} makes {highest} vectors. Give a gradient for each, or a loss."
        )
    if vectors > 1 and "p" in p:
        raise InputError(f"With {vectors} gradients, `p` is ambiguous. Write p1 to p{vectors}.")
    numbered = vectors > 1 or bool({*p, *y} - {"p", "y"})
    names.require_free(used, numbered=numbered)
    space = StateSpace(vectors, max(y.values(), default=1), numbered=numbered)
    spelling = names.respelt(p, space.p) | names.respelt(y, space.y)
    return space, tuple(expr.subs(spelling) for expr in exprs)


#: The paper's model.
AMPLITUDE = Model.named("amplitude")


def as_model(model: Model | str) -> Model:
    """A model, or text for one: the name of one in the catalogue, or a gradient in p.

    >>> print(as_model("linear"))
    g = p - y, eta = 1 and the design sphere
    >>> print(as_model("tanh(p - y)"))
    g = tanh(p - y), eta = 1 and the design sphere
    """
    if isinstance(model, Model):
        return model
    if not isinstance(model, str):
        raise InputError(f"{model!r} is not a model. Give Model(gradient) or a model's name.")
    is_name = re.fullmatch(r"\s*[A-Za-z]{2}[\w -]*", model) and not re.search(r"\bp\d*\b", model)
    return Model.named(model) if is_name else Model(model)

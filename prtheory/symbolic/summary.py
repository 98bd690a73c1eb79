"""A model's moments in one place: as tidy formulas, and as numbers at a state."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, islice
from math import comb, prod
from typing import Any

from ..certify.scope import Scope
from ..certify.values import describe
from ..errors import InputError
from ..formula import Expr, formula, latex, sqrt, var
from ..formula.bridge import from_sympy, to_sympy
from ..formula.tree import fold, walk
from .crosscheck import general_state
from .derivation import Derivation, Value
from .exact.domain import parameter_domain
from .explain import Line, exception, expectation
from .failures import DoesNotExist, NeedsDimension
from .place import as_dimension, require_update

MAX_MOMENTS = 400
_NO_VALUE = "does not exist here, or converges too slowly to compute"


@dataclass(frozen=True)
class Moment:
    quantity: Expr
    tidy: Expr | None = None  #: its closed form, with theta
    guarded: Expr | None = None  #: the same in the state, with no value where it would be wrong
    conditions: list[str] = field(default_factory=list)
    exceptions: list[Line] = field(default_factory=list)
    value: Value | None = None
    exists: bool = True


@dataclass(frozen=True)
class Summary:
    derivation: Derivation
    moments: dict[Expr, Moment]  #: by the product of increments that each is the mean of
    at: Mapping[str, Expr] | None

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(each for m in self.moments.values() for each in m.conditions))

    @property
    def exceptions(self) -> list[Line]:
        return [line for m in self.moments.values() for line in m.exceptions]

    def covariance(self) -> list[list[float]] | None:
        """Of the increments at the state."""
        known = {x: m.value.value for x, m in self.moments.items() if m.value}
        increments = list(self.derivation.increments.values())
        products = [
            [_product(sorted([a, b], key=increments.index)) for b in increments] for a in increments
        ]
        if not all(x in known for row in products for x in row):
            return None
        return [
            [known[x] - known[a] * known[b] for x, b in zip(row, increments, strict=True)]
            for row, a in zip(products, increments, strict=True)
        ]

    def to_data(self, as_latex: bool = False) -> dict[str, Any]:
        """The formulas are in the state, eta, d and the parameters alone, so `prove` reads them."""
        write, model = latex if as_latex else str, self.derivation.model
        by_name = {name: self.moments[x] for name, x in self.derivation.increments.items()}
        drift = {name: m.guarded for name, m in by_name.items()}
        first, data = dict(by_name), dict[str, Any]()
        if model.space.single:
            first = {str(m.quantity): m for m in by_name.values()}
            data = {name: m.guarded and write(m.guarded) for name, m in first.items()}
        if model.space.single and model.space.numbered:
            first |= {"q11": by_name["r2"], "s11": by_name["s"]}
            pairs = zip(("q11", "s11"), drift.values(), strict=True)
            drift = {name: x and x.subs(r=sqrt(var("q11")), s=var("s11")) for name, x in pairs}
        higher = {str(x): m for x, m in self.moments.items() if x.op != "var"}
        data = {
            "gradient": str(model.gradient) if model.space.vectors == 1 else None,
            "gradients": [str(g) for g in model.gradients],
            "design": model.design.name,
            **data,
            "drift": {name: x and write(x) for name, x in drift.items()},
            "moments": {name: m.guarded and write(m.guarded) for name, m in higher.items()},
            "conditions": self.conditions,
            "exceptions": [text for text, _ in self.exceptions],
            "numerical": not all(drift.values()),
        }
        if self.at is not None:
            data["values"] = {name: m.value and m.value.value for name, m in first.items()}
            data["errors"] = {name: m.value and m.value.error for name, m in first.items()}
            data["moment_values"] = {name: m.value and m.value.value for name, m in higher.items()}
            data["covariance"] = self.covariance()
        return data

    def __str__(self) -> str:
        model = self.derivation.model
        lines = [f"{self._setting()} {self._moves()}", ""]
        for m in self.moments.values():
            missing = "no closed form; values are numerical" if m.exists else _NO_VALUE
            lines.append(f"E[{m.quantity}] = {m.tidy}" if m.tidy else f"E[{m.quantity}]: {missing}")
        forms = [m.tidy for m in self.moments.values() if m.tidy]
        if any("theta" in form.variables for form in forms):
            lines.append("where theta = acos(s/r)")
        lines += [f"provided that {condition}" for condition in self.conditions]
        lines += [text for text, _ in self.exceptions]
        if len(self.moments) > len(model.space.entries):
            lines.append("Cov(α, β) is these second moments less the products of the means.")
        if forms:
            lines.append("Each closed form agrees with quadrature.")
        return "\n".join([*lines, *self._numbers()])

    def _setting(self) -> str:
        model = self.derivation.model
        parts = [f"{name} = {g}" for name, g in model.labelled.items()]
        if len(parts) > 1 and model.loss is not None:
            parts = [f"The loss {model.loss}"]
        if "d" in model.eta.variables:
            parts.append(f"eta = {model.eta}")
        return f"{', '.join([*parts, *model.extras])}, design {model.design}."

    def _moves(self) -> str:
        space = self.derivation.model.space
        if not space.single:
            return "One step moves qij = ⟨xi, xj⟩ by alphaij/d, and sij = ⟨xi, x*j⟩ by betaij/d."
        if space.complex:
            return "One step moves r² by α/d, and ⟨x, x*⟩ by β/d along its own phase."
        return "One step moves (r², s) by (α, β)/d."

    def _numbers(self) -> list[str]:
        if self.at is None:
            return []
        lines = ["", f"At {describe(self.at)}:"]
        lines += [f"E[{m.quantity}] = {m.value}" for m in self.moments.values() if m.value]
        if self.derivation.model.space.single and (covariance := self.covariance()):
            (aa, ab), (_, bb) = covariance
            lines.append(f"Var α = {aa:.10g}, Cov(α, β) = {ab:.10g}, Var β = {bb:.10g}")
        return lines

    def latex(self) -> str:
        """The closed forms as an `align*`, and the rest as comments."""
        found = [expectation(m.quantity, m.tidy)[1] for m in self.moments.values() if m.tidy]
        if any(r"\theta" in line for line in found):
            found.append(r"\theta = \arccos(s/r)")
        rows = [line.replace(" = ", " &= ", 1) for line in found]
        rows += [f"& {typeset}" for _, typeset in self.exceptions]
        body = " \\\\\n".join(rows)
        notes = [f"E[{m.quantity}] has no closed form" for m in self.moments.values() if not m.tidy]
        notes += [*(f"provided that {each}" for each in self.conditions), *self._numbers()[1:]]
        table = [f"\\begin{{align*}}\n{body}\n\\end{{align*}}"] if rows else []
        return "\n".join([*table, *(f"% {note}" for note in notes)])


def summarise(
    derivation: Derivation,
    order: int | None = None,
    at: Mapping[str, Expr] | None = None,
    d: Expr | None = None,
) -> Summary:
    """All moments up to an order, with their values `at` a state, and `d` put into the formulas.

    The order is 2 for one vector on one signal, and otherwise 1. A drift that does not exist is
    refused. Other moments are marked.
    """
    increments = list(derivation.increments.values())
    order = order or (2 if derivation.model.space.single else 1)
    if (count := comb(len(increments) + order, order) - 1) > MAX_MOMENTS:
        raise InputError(
            f"There are {count:,} moments up to order {order}, and the limit is {MAX_MOMENTS}. "
            "Give a lower order."
        )
    dimension = {} if d is None else {"d": as_dimension(d)}
    if dimension:
        require_update(derivation.model.in_dimension(dimension["d"]))
    moments: dict[Expr, Moment] = {}
    for n in range(1, order + 1):
        products = map(_product, combinations_with_replacement(increments, n))
        found = [_formulas(derivation, x, dimension, is_drift=n == 1) for x in products]
        moments |= {m.quantity: m for m in _with_numbers(derivation, found, at, is_drift=n == 1)}
    return Summary(derivation, moments, at)


def _product(factors: Sequence[Expr]) -> Expr:
    first, *others = (x if n == 1 else x**n for x, n in Counter(factors).items())
    return prod(others, start=first)


def _formulas(
    derivation: Derivation, quantity: Expr, dimension: dict[str, int], *, is_drift: bool
) -> Moment:
    of_state = {"theta", *derivation.model.space.variables}

    def put_in(node: Expr, args: list[Expr]) -> Expr:
        if not node.variables & dimension.keys():
            return node
        new = formula(dimension[node.name]) if node.name else node.with_args(args)
        # SymPy tidies the coefficients, but it would multiply out Gamma of a large number.
        if new.variables & of_state or any(part.op == "Gamma" for part in walk(new)):
            return new
        return from_sympy(to_sympy(new))

    def in_dimension(expr: Expr) -> Expr:
        return fold(expr, put_in)

    try:
        form = derivation.closed(quantity)
    except DoesNotExist:
        if is_drift:
            raise
        return Moment(quantity, exists=False)
    if form is None:
        return Moment(quantity)
    apart = derivation.exceptions(quantity)
    return Moment(
        quantity,
        in_dimension(form.tidy),
        in_dimension(derivation.guarded(quantity)),
        [str(condition) for condition in form.conditions],
        [exception(quantity, m, there and in_dimension(there)) for m, there in apart.items()],
    )


def _with_numbers(
    derivation: Derivation, moments: list[Moment], at: Mapping[str, Expr] | None, *, is_drift: bool
) -> list[Moment]:
    """With their values at the state. A higher moment may lack its d, or not exist."""
    try:
        if at is not None:
            values = derivation.values([m.quantity for m in moments], **at)
            return [replace(m, value=x) for m, x in zip(moments, values, strict=True)]
        _require_existence(derivation, [m.quantity for m in moments if m.tidy is None])
        return moments
    except (NeedsDimension, DoesNotExist) as failure:
        if is_drift:
            raise
        if len(moments) == 1:
            return [replace(moments[0], exists=isinstance(failure, NeedsDimension))]
    return [_with_numbers(derivation, [m], at, is_drift=False)[0] for m in moments]


def _require_existence(derivation: Derivation, quantities: list[Expr]) -> None:
    """See that expectations with no closed form exist at one state, at least."""
    model, space = derivation.model, derivation.model.space
    if not quantities:
        return
    defined = parameter_domain(model, model.eta, model.update.decay, *model.gradients)
    state = {"r": 1, "s": "1/3"} if space.single else general_state(space, 1).point
    for values in islice(Scope().over(model.parameters).where(*defined).points(), 1):
        derivation.values(
            quantities, **state, d=1000 if "d" in model.update.variables else 10, **values
        )

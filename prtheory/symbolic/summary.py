"""A model's moments in one place: as tidy formulas, and as numbers at a state."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from ..certify.scope import Scope
from ..certify.values import describe
from ..formula import Expr, formula, latex
from ..formula.bridge import from_sympy, to_sympy
from ..formula.tree import fold, walk
from .derivation import ALPHA, BETA, Derivation, Value, as_dimension
from .exact.sectors import parameter_domain
from .explain import Line, exception, expectation
from .failures import DoesNotExist, NeedsDimension
from .integrand import integrand, monomial

_SECOND = ((2, 0), (1, 1), (0, 2))
_NO_VALUE = "does not exist here, or converges too slowly to compute"


@dataclass(frozen=True)
class Moment:
    quantity: Expr
    tidy: Expr | None = None  #: its closed form, with theta
    guarded: Expr | None = None  #: the same in r and s, with no value where it would be wrong
    conditions: list[str] = field(default_factory=list)
    exceptions: list[Line] = field(default_factory=list)
    value: Value | None = None
    exists: bool = True


@dataclass(frozen=True)
class Summary:
    derivation: Derivation
    moments: dict[tuple[int, int], Moment]  #: E αⁱβʲ by (i, j)
    at: Mapping[str, Expr] | None

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(each for m in self.moments.values() for each in m.conditions))

    @property
    def exceptions(self) -> list[Line]:
        return [line for m in self.moments.values() for line in m.exceptions]

    def covariance(self) -> list[list[float]] | None:
        """Of (α, β) at the state."""
        found = [
            m.value for ij in ((1, 0), (0, 1), *_SECOND) if (m := self.moments.get(ij)) and m.value
        ]
        if len(found) < 5:
            return None
        a, b, aa, ab, bb = (each.value for each in found)
        return [[aa - a * a, ab - a * b], [ab - a * b, bb - b * b]]

    def to_data(self, as_latex: bool = False) -> dict[str, Any]:
        """The formulas are in r, s, eta, d and the parameters alone, so `prove` can read them."""
        write, model = latex if as_latex else str, self.derivation.model
        drift = {"alpha": self.moments[1, 0], "beta": self.moments[0, 1]}
        higher = {str(m.quantity): m for ij, m in self.moments.items() if sum(ij) > 1}
        data: dict[str, Any] = {
            "gradient": str(model.gradient),
            "design": model.design.name,
            **{name: m.guarded and write(m.guarded) for name, m in drift.items()},
            "moments": {name: m.guarded and write(m.guarded) for name, m in higher.items()},
            "conditions": self.conditions,
            "exceptions": [text for text, _ in self.exceptions],
            "numerical": not all(m.tidy for m in drift.values()),
        }
        if self.at is not None:
            data["values"] = {name: m.value and m.value.value for name, m in drift.items()}
            data["errors"] = {name: m.value and m.value.error for name, m in drift.items()}
            data["moment_values"] = {name: m.value and m.value.value for name, m in higher.items()}
            data["covariance"] = self.covariance()
        return data

    def __str__(self) -> str:
        model = self.derivation.model
        lines = [
            f"g = {model.gradient}, design {model.design}. One step moves (r², s) by (α, β)/d.",
            "",
        ]
        for m in self.moments.values():
            missing = "no closed form; values are numerical" if m.exists else _NO_VALUE
            lines.append(f"E[{m.quantity}] = {m.tidy}" if m.tidy else f"E[{m.quantity}]: {missing}")
        forms = [m.tidy for m in self.moments.values() if m.tidy]
        if any("theta" in form.variables for form in forms):
            lines.append("where theta = acos(s/r)")
        lines += [f"provided that {condition}" for condition in self.conditions]
        lines += [text for text, _ in self.exceptions]
        if (1, 1) in self.moments:
            lines.append("Cov(α, β) is these second moments less the products of the means.")
        if forms:
            lines.append("Each closed form agrees with quadrature.")
        return "\n".join([*lines, *self._numbers()])

    def _numbers(self) -> list[str]:
        if self.at is None:
            return []
        lines = ["", f"At {describe(self.at)}:"]
        lines += [f"E[{m.quantity}] = {m.value}" for m in self.moments.values() if m.value]
        if covariance := self.covariance():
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
    order: int = 2,
    at: Mapping[str, Expr] | None = None,
    d: Expr | None = None,
) -> Summary:
    """All moments up to an order, with their values `at` a state, and `d` put into the formulas.

    A drift that does not exist is refused. Other moments are marked.
    """
    dimension = {} if d is None else {"d": as_dimension(d)}
    moments = {}
    for i, j in ((n - j, j) for n in range(1, order + 1) for j in range(n + 1)):
        quantity = monomial(i, j)
        try:
            moment = _formulas(derivation, quantity, dimension)
            moments[i, j] = replace(moment, value=_number(derivation, moment, at))
        except DoesNotExist:
            if quantity in (ALPHA, BETA):
                raise
            moments[i, j] = Moment(quantity, exists=False)
    return Summary(derivation, moments, at)


def _formulas(derivation: Derivation, quantity: Expr, dimension: dict[str, int]) -> Moment:
    def put_in(node: Expr, args: list[Expr]) -> Expr:
        if not node.variables & dimension.keys():
            return node
        new = formula(dimension[node.name]) if node.name else node.with_args(args)
        # SymPy tidies the coefficients, but it would multiply out Gamma of a large number.
        if new.variables & {"r", "s", "theta"} or any(part.op == "Gamma" for part in walk(new)):
            return new
        return from_sympy(to_sympy(new))

    def in_dimension(expr: Expr) -> Expr:
        return fold(expr, put_in)

    form = derivation.closed(quantity)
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


def _number(derivation: Derivation, moment: Moment, at: Mapping[str, Expr] | None) -> Value | None:
    """The value at the state, if there is one. A higher moment may lack its d."""
    if at is not None:
        try:
            return derivation.at(moment.quantity, **at)
        except NeedsDimension:
            if moment.quantity in (ALPHA, BETA):
                raise
    if moment.tidy is None:  # At least see that it exists somewhere.
        model = derivation.model
        defined = parameter_domain(integrand(model, moment.quantity))
        for values in islice(Scope().over(model.parameters).where(*defined).points(), 1):
            derivation.at(moment.quantity, r=1, s="1/3", d=10, **values)
    return None

"""A model's moments in one place: as tidy formulas, and as numbers at a state."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..certify.values import describe
from ..formula import Expr, latex
from .derivation import ALPHA, BETA, Derivation, NoLimit, Value
from .engine import ClosedForm
from .explain import expectation
from .integrand import monomial
from .quadrature import DoesNotExist
from .sectors import typical_values

_SECOND = ((2, 0), (1, 1), (0, 2))
_NO_VALUE = "does not exist here, or converges too slowly to compute"


@dataclass(frozen=True)
class Moment:
    quantity: Expr
    form: ClosedForm | None
    value: Value | None
    exists: bool = True


@dataclass(frozen=True)
class Summary:
    derivation: Derivation
    moments: dict[tuple[int, int], Moment]  #: E αⁱβʲ by (i, j)
    at: Mapping[str, Expr] | None

    @property
    def conditions(self) -> list[str]:
        forms = (moment.form for moment in self.moments.values() if moment.form)
        return list(dict.fromkeys(str(each) for form in forms for each in form.conditions))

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
            "design": model.design,
            **{name: m.form and write(m.form.explicit) for name, m in drift.items()},
            "moments": {name: m.form and write(m.form.explicit) for name, m in higher.items()},
            "conditions": self.conditions,
            "numerical": not all(m.form for m in drift.values()),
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
            lines.append(
                f"E[{m.quantity}] = {m.form.tidy}" if m.form else f"E[{m.quantity}]: {missing}"
            )
        forms = [m.form for m in self.moments.values() if m.form]
        lines += ["where theta = acos(s/r)"] * any("theta" in form.tidy.variables for form in forms)
        lines += [f"provided that {condition}" for condition in self.conditions]
        lines += ["Cov(α, β) is these second moments less the products of the means."] * (
            (1, 1) in self.moments
        )
        lines += ["Each closed form agrees with quadrature."] * bool(forms)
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
        found = [expectation(m.quantity, m.form.tidy)[1] for m in self.moments.values() if m.form]
        found += [r"\theta = \arccos(s/r)"] * any(r"\theta" in line for line in found)
        body = " \\\\\n".join(line.replace(" = ", " &= ", 1) for line in found)
        notes = [f"E[{m.quantity}] has no closed form" for m in self.moments.values() if not m.form]
        notes += [*(f"provided that {each}" for each in self.conditions), *self._numbers()[1:]]
        return "\n".join(
            [f"\\begin{{align*}}\n{body}\n\\end{{align*}}"] * bool(found)
            + [f"% {n}" for n in notes]
        )


def summarise(
    derivation: Derivation, order: int = 2, at: Mapping[str, Expr] | None = None
) -> Summary:
    """All moments up to an order. A drift that does not exist is refused; others are marked."""
    moments = {}
    for i, j in ((n - j, j) for n in range(1, order + 1) for j in range(n + 1)):
        quantity = monomial(i, j)
        try:
            form = derivation.closed(quantity)
            known = at is not None and (i + j == 1 or "d" in at or not derivation.needs_d(form))
            number = derivation.at(quantity, **(at or {})) if known else None
            if form is None and not known:  # At least see that it exists.
                derivation.at(
                    quantity,
                    r=1,
                    s="1/3",
                    d=10,
                    **typical_values(frozenset(derivation.model.parameters)),
                )
            moments[i, j] = Moment(quantity, form, number)
        except (DoesNotExist, NoLimit):
            if quantity in (ALPHA, BETA):
                raise
            moments[i, j] = Moment(quantity, None, None, exists=False)
    return Summary(derivation, moments, at)

"""A formula in expectations as a constant plus multiples of them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...formula import Expr, derivative, var
from ...formula.functionals import functionals, outer_functionals
from ...formula.tree import as_expr, folded
from ...model.terms import ZERO, minus, plus, times
from ...probability.exact import Exact
from ..kernel.rules import Step


@dataclass(frozen=True)
class Linear:
    """constant + Σ weight·E[g]. The constant and the weights may hold functionals."""

    constant: Expr
    weights: Mapping[Expr, Expr]

    @staticmethod
    def tangent(expr: Expr, numbers: Collection[Expr] = ()) -> Linear:
        """A formula as its own tangent, at the values that its expectations have.

        Those in `numbers` are left in the weights and the constant.
        """
        names = {x: var(f"#{i}") for i, x in enumerate(outer_functionals(expr))}
        plain, back = expr.subs(names), {name: x for x, name in names.items()}
        own = [name for x, name in names.items() if x.op == "E" and x not in numbers]
        slopes = {name: folded(derivative(plain, name)) for name in own}
        straight = [x for x in own if not any(y.name in slopes[x].variables for y in own)]
        constant = folded(plain.subs(dict.fromkeys(straight, 0)))
        for name in own:
            if name not in straight:
                constant = minus(constant, times(slopes[name], name))
        return Linear(constant.subs(back), {back[x]: slopes[x].subs(back) for x in own})

    def less(self, factor: Exact, other: Linear) -> Linear:
        """This minus a multiple of another."""
        scale, weights = as_expr(factor), dict(self.weights)
        for x, weight in other.weights.items():
            weights[x] = folded(minus(weights.get(x, ZERO), times(scale, weight)))
        return Linear(folded(minus(self.constant, times(scale, other.constant))), weights)

    @property
    def frozen(self) -> list[Expr]:
        """The functionals that the integrand depends on."""
        return functionals(self.integrand)

    @property
    def integrand(self) -> Expr:
        total = self.constant
        for x, weight in self.weights.items():
            total = plus(total, times(weight, x.args[0]))
        return total

    @property
    def terms(self) -> list[list[str]]:
        return [[str(weight), str(x)] for x, weight in self.weights.items() if weight is not ZERO]

    def as_step(self, *, strict: bool = False, when: str = "") -> Step:
        """The step that shows it to be at least 0."""
        return ["mean", str(self.constant), self.terms, strict, when]

"""The random quantities of a step, and the state, as SymPy's symbols. q is ‖a‖²/d."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import sympy as sp

from ...formula import sqrt, var
from ...formula.bridge import to_sympy
from ...model import StateSpace
from ...model.transition import LENGTH
from ..integrand import direction

r, s, d, p, y, v, z = sp.symbols("r s d p y v z", real=True)
q = to_sympy(LENGTH)
RANDOM = (p, y, v, z, q)  #: those of the plane


@dataclass(frozen=True)
class Projections:
    """The projections of a real a, with their covariances.

    Beside the fields, the plane has v. Several vectors have a `direction` each, across the
    signals, on which xᵢ has the projection 1 and the others 0. It may enter only linearly.
    """

    space: StateSpace

    @cached_property
    def p(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self.space.p))

    @cached_property
    def y(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self.space.y))

    @cached_property
    def v(self) -> tuple[Any, ...]:
        if self.space.single:
            return (v,)
        return tuple(to_sympy(direction(i)) for i in range(self.space.vectors))

    @property
    def all(self) -> tuple[Any, ...]:
        return (*self.p, *self.y, *self.v)

    def in_order(self, first: Sequence[Any]) -> dict[Any, Any]:
        """New names for the projections and the state, in which `first` have the first numbers."""
        vector = dict(zip(self.v, self.p, strict=True))
        ordered = list(dict.fromkeys(vector.get(x, x) for x in (*first, *self.all)))
        old = [*(x for x in ordered if x in self.p), *(x for x in ordered if x in self.y)]
        new = dict(zip(old, (*self.p, *self.y), strict=True))
        pairs = ((a, b) for a in self.p for b in new)
        state = {self.covariance(a, b): self.covariance(new[a], new[b]) for a, b in pairs}
        directions = {v: self.v[self.p.index(new[p])] for v, p in vector.items()}
        return new | directions | {old: x for old, x in state.items() if old.is_Symbol}

    @cache  # noqa: B019  There are few spaces.
    def covariance(self, a: Any, b: Any) -> Any:
        if b in self.v:
            a, b = b, a
        if a not in self.v:
            return to_sympy(self.space.overlap(var(a.name), var(b.name)).subs(self.space.fixed))
        if b == v or b in self.y:
            return sp.Integer(int(b == v))
        if a == v:
            return to_sympy(sqrt(self.space.residual(var("p"), var("p"))).subs(self.space.fixed))
        return sp.Integer(int(b == self.p[self.v.index(a)]))


def factorised(expr: Any) -> Any:
    """By itself SymPy would take exp(10⁹x) for a polynomial of degree 10⁹ in exp(x)."""
    hidden = {f: sp.Dummy(positive=True) for f in expr.atoms(sp.exp)}
    return sp.factor(expr.xreplace(hidden)).xreplace({new: f for f, new in hidden.items()})


def expanded(expr: Any, **hints: bool) -> Any:
    """By itself SymPy would turn exp(−x)/(1 + c) into 1/(exp(x) + c·exp(x))."""
    quotients = (f for f in expr.atoms(sp.Pow) if f.base.is_Add and f.exp.is_negative)
    hidden = {f: sp.Dummy(real=True) for f in quotients}
    shown = {new: f for f, new in hidden.items()}
    return sp.expand(expr.xreplace(hidden), **hints).xreplace(shown)

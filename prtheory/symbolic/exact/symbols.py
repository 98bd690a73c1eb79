"""The random quantities of a step, and the state, as SymPy's symbols. q is ‖a‖²/d."""

from typing import Any

import sympy as sp

from ..integrand import RANDOM_NAMES

RANDOM = p, y, v, z, q = [sp.Symbol(name, real=True) for name in RANDOM_NAMES]
r, s, d = sp.symbols("r s d", real=True)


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

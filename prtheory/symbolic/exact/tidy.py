"""An integral over sectors, written in r, s and θ as a person would write it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sympy as sp

from ...formula import Expr, acos, formula, variables
from ...formula.bridge import from_sympy, to_sympy
from .angular import Integral
from .symbols import expanded, factorised, r, s

theta = sp.Symbol("theta", real=True)
_R, _S, THETA = variables("r s theta")
_PLANE, _r2, _s, _m = sp.ring("r2 s m", sp.QQ)


def explicit(tidy: Expr) -> Expr:
    """A tidy formula in r and s alone."""
    return tidy.subs({THETA: acos(_S / _R)})


def tidy(integral: Integral) -> Expr:
    """Σ constant·(polynomial + (terms in the angles)/π)."""
    groups: dict[Any, Any] = defaultdict(int)
    for (constant, slope), polynomial in integral.items():
        groups[constant] += _on_line(polynomial, slope)
    merged: dict[Any, Any] = defaultdict(int)  # Constants such as √(π/2) join the sum inside.
    for constant, inner in groups.items():
        number, symbolic = constant.as_independent(*constant.free_symbols, as_Add=False)
        merged[symbolic] += sp.Add(*(number * term / sp.pi for term in sp.Add.make_args(inner)))
    return grouped({constant: _by_pi(inner) for constant, inner in merged.items() if inner != 0})


def grouped(parts: Mapping[Any, Expr]) -> Expr:
    """Σ constant·part, with the simplest constant first."""
    in_order = sorted(parts, key=lambda constant: (constant.count_ops(), str(constant)))
    return summed(_scaled(constant, parts[constant]) for constant in in_order)


def summed(terms: Iterable[Expr]) -> Expr:
    total = None
    for term in terms:
        total = _plus(total, term)
    return total or formula(0)


def by_constants(expr: Any, state: Collection[Any]) -> Expr:
    """A formula multiplied out, and grouped by its factors that do not depend on the state."""
    groups: dict[Any, Any] = defaultdict(int)
    for term in sp.Add.make_args(expanded(expr, deep=True, power_base=False)):
        number, rest = term.as_independent(*term.free_symbols, as_Add=False)
        constant, varying = rest.as_independent(*state, as_Add=False)
        groups[constant] += number * varying
    return grouped({k: from_sympy(inner) for k, inner in groups.items() if inner != 0})


def on_the_sphere(tidy: Expr) -> Expr:
    """A formula of the plane at r = 1."""
    return by_constants(sp.expand_trig(to_sympy(explicit(tidy).subs(r=1))), [s])


def _on_line(polynomial: Any, slope: Any) -> Any:
    """The polynomial with the angle of a line put in, and t² replaced by r² − s²."""
    m = _PLANE(slope or 0) if slope is None or slope.is_Rational else _m
    square = _r2 - 2 * m * _s + m**2  # r_m²
    depth = max((c + n for *_, c, n in polynomial), default=0) // 2
    parts: dict[tuple[int, int, int], Any] = defaultdict(lambda: _PLANE.zero)
    for (i, j, angle, c, n), number in polynomial.terms():
        key = (angle, (j + n) % 2, (c + n) % 2)
        powers = _s**i * (_s - m) ** c * (_r2 - _s**2) ** ((j + n) // 2)
        parts[key] += number * powers * square ** (depth - (c + n) // 2)
    names = dict(zip(_PLANE.symbols, (r**2, s, slope or 0), strict=True))
    length = r if not slope else sp.sqrt(square.as_expr().xreplace(names))
    psi = sp.pi if slope is None else sp.acos((s - slope) / length) if slope else theta
    terms = []
    for (angle, t, odd), top in parts.items():
        top, bottom = (part.as_expr().xreplace(names) for part in top.cancel(square**depth))
        if slope:
            across = sp.sqrt(r**2 - s**2) ** t
            terms.append(factorised(top / bottom) * across / length**odd * psi**angle)
        else:
            rest = sp.expand(top / bottom * r ** (t - odd))
            for term in sp.Add.make_args(rest):
                terms.append(_with_cosines(term) * sp.sin(theta) ** t * psi**angle)
    return sp.Add(*terms).replace(_is_double_angle, _double_angle)


def _with_cosines(term: Any) -> Any:
    """s/r as cos θ, as often as it clears an r from the denominator."""
    powers = term.as_powers_dict()
    k = min(-powers[r], powers[s])
    return term * (r * sp.cos(theta) / s) ** max(k, 0)


def _is_double_angle(term: Any) -> bool:
    return bool(term.is_Mul and {sp.sin(theta), sp.cos(theta)} <= set(term.args))


def _double_angle(term: Any) -> Any:
    return term * sp.sin(2 * theta) / (2 * sp.sin(theta) * sp.cos(theta))


def _by_pi(inner: Any) -> Expr:
    """The terms with 1/π under one fraction bar, with the angle first."""
    over_pi = sp.Add(*(t * sp.pi for t in sp.Add.make_args(inner) if not (t * sp.pi).has(sp.pi)))
    plain = sp.Add(*(t for t in sp.Add.make_args(inner) if (t * sp.pi).has(sp.pi)))
    if over_pi == 0:
        return from_sympy(plain)
    collected = sp.collect(over_pi, [theta, sp.sin(theta), sp.sin(2 * theta)], evaluate=False)
    negative = plain != 0 and sp.expand(collected.get(theta, 0)).could_extract_minus_sign()
    total = None
    for basis in sorted(collected, key=lambda b: (b != theta, b.count_ops(), str(b))):
        part = sp.factor_terms(-collected[basis] if negative else collected[basis])
        total = _plus(total, from_sympy(sp.Mul(part, basis)))
    assert total
    fraction = total / formula("pi")
    return _plus(from_sympy(plain) if plain != 0 else None, -fraction if negative else fraction)


def _scaled(constant: Any, inner: Expr) -> Expr:
    if constant == 1 or inner.op == "num":
        return inner if constant == 1 else from_sympy(constant * sp.Rational(inner.value))
    return from_sympy(constant) * inner


def _plus(total: Expr | None, term: Expr) -> Expr:
    """total + term, as a difference if the term starts with a minus sign."""
    if total is None:
        return term
    positive = _negated(term)
    return total + term if positive is None else total - positive


def _negated(term: Expr) -> Expr | None:
    if term.op == "neg" or (term.op == "num" and term.value < 0):
        return term.args[0] if term.args else -term
    first = _negated(term.args[0]) if term.op in ("mul", "div") else None
    return first and Expr(term.op, first, term.args[1])

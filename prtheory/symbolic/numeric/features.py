"""Where an integrand may turn sharply, found numerically. Quadrature cuts its panels there.

A feature can be far narrower than the nodes of any rule, but the argument of the function that
makes it is tame. So the zeros and extrema of those arguments, the switches, are looked for.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np

from ...formula import Expr, derivative, variables
from ...formula.numeric import function_of
from ...formula.rounding import INTERVALS, Ends
from ...formula.tree import walk
from ...model.transition import LENGTH
from ..integrand import KINKS, degree, is_random, switch
from .estimate import in_doubles
from .roots import zeros_between
from .shapes import PLANE, is_conical, is_linear

Array = Any
#: The random quantities as functions of the variable of integration and of the outer nodes' rows.
Placement = Callable[[Array, Array], dict[str, Array]]
Kinks = Sequence[tuple[Expr, bool]]

y, v, _S, _T = variables("y v s t")
_DIRECTIONS = np.exp(1j * (0.2 + np.arange(12) * np.pi / 6))
_STARTS = np.outer([0.03, 0.3, 1, 2, 4, 7], _DIRECTIONS).ravel()
_MOST_RADII = 40
_NUDGES = np.reshape([1e-6, -1e-6], (2, 1, 1))


def switches(integrands: Sequence[Expr]) -> Kinks:
    """The quantities at whose zeros an integrand may turn sharply, and if at their extrema too."""
    found: dict[Expr, bool] = {}
    for node in walk(*integrands):
        whole_power = node.op == "pow" and node.args[1].is_integer and node.args[1].value >= 0
        if node.args and node.op not in ("add", "sub", "mul", "neg") and not whole_power:
            h = node.args[1] if node.op == "div" else switch(node)
            if h.op == "sub" and (opposite := h.args[1] - h.args[0]) in found:
                h = opposite
            if is_random(h):
                pole = node.op in ("div", "pow", "log", "sqrt")
                spike = node.op not in KINKS and degree(h, [*PLANE, "z"]) > 1
                found[h] = found.get(h, False) or pole or spike
    return tuple(found.items())


def breaks(
    kinks: Kinks,
    place: Placement,
    rows: int,
    panels: Array,
    density: int,
    unit_circle: Placement | None = None,
    probes: Sequence[float] = (),
) -> Array:
    """The ends of the panels and the zeros of the switches, sorted, for each row.

    If the rows are circles, what is conical is found once, on the `unit_circle`. If all is, the
    result has one row for all. The search starts from an even grid, and from the `probes`.
    """
    bits = 25 if density < 8 else 54
    grid = np.linspace(panels[0], panels[-1], 8 * density)
    points, found = np.union1d(grid, probes)[None], panels[None]
    for f, h, keep in _searches(tuple(kinks)):
        where, count = place, rows
        if unit_circle and len(points) == 1 and is_conical(h):
            where, count = unit_circle, 1
        precision, is_rounding = bits if f is _level else bits // 2, partial(_is_rounding, h, where)
        zeros = zeros_between(partial(f, h, where), points, count, precision, is_rounding)
        points = _merged(points, zeros)
        if keep:
            found = _merged(found, zeros)
    return found


@lru_cache(maxsize=256)
def _searches(kinks: Kinks) -> list[tuple[Callable[..., Array], Expr, bool]]:
    """What is to vanish, in turn: a formula's level or slope, and whether to cut there."""
    found = []
    for h, peaks in sorted(kinks, key=lambda kink: not is_conical(kink[0])):
        for factor in _factors(h):
            # Two zeros that lie close together have an extremum between them, so find those first.
            if not is_linear(factor):
                found.append((_slope, _core(factor), False))
            found.append((_level, factor, True))
        if peaks:
            found.append((_slope, _core(h), True))
    return list(dict.fromkeys(found))


def _factors(h: Expr) -> list[Expr]:
    """Random formulas whose zeros and poles are together those of h. Each has fewer of them."""
    if h.op in ("mul", "div", "neg") or (h.op == "pow" and h.args[1].is_integer):
        return [factor for part in h.args if is_random(part) for factor in _factors(part)]
    return [h]


def _core(h: Expr) -> Expr:
    """A formula with the extrema of h, apart from those at kinks that have been found before."""
    random = [x for x in h.args if is_random(x)]
    peeled = h.op in ("add", "sub", "neg", "abs", "min", "max") and len(random) == 1
    return _core(random[0]) if peeled else h


def _merged(old: Array, new: Array) -> Array:
    return np.sort(np.hstack([np.broadcast_to(old, (len(new), old.shape[1])), new]))


def _level(h: Expr, place: Placement, x: Array, row: Array) -> Array:
    return in_doubles((h,))(place(x, row))[0] + np.zeros(np.broadcast(x, row).shape)


def _slope(h: Expr, place: Placement, x: Array, row: Array) -> Array:
    after, before = _level(h, place, x + _NUDGES, row)
    return after - before - 1e-14 * (abs(after) + abs(before))


def _is_rounding(h: Expr, place: Placement, x: Array, row: Array) -> Array:
    """Where h cannot be told from 0, as on a sector where two branches tie."""
    at = {name: value + 0 * x for name, value in place(x, row).items()}
    ends = {name: Ends(a - 1e-15 * abs(a), a + 1e-15 * abs(a)) for name, a in at.items()}
    low, high = function_of(h, INTERVALS)(ends)
    return (low <= 0) & (high >= 0)


@lru_cache(maxsize=256)  # All the moments of a model have the same switches.
def radii(kinks: Kinks, s: float, t: float) -> list[float]:
    """The radii of features that few circles meet: spikes, rings, and crossings of ridges."""
    curves = [h for h, _ in kinks]
    for h, peaks in kinks:
        if degree(h, PLANE, piecewise=not peaks) > 1 and _has_derivative(h):
            curves += [derivative(h, name) for name in PLANE]
    curves = [h for h in dict.fromkeys(curves) if h.variables & set(PLANE)]
    if not curves:
        return []
    levels = partial(_levels, (*curves, v - y / 7), s, t)  # A line meets any ring.

    # No rule has weight at the origin, so a spike there is approached step by step.
    peaked = [i for i, h in enumerate(curves) if (h, True) in kinks]
    centre = levels(np.zeros(1, complex))
    small = [
        radius
        for radius in 10.0 ** -np.arange(1, 13)
        if (abs(levels(radius * _DIRECTIONS) - centre)[peaked] > 1).any()
    ]
    found = np.unique(abs(_crossings(levels, len(curves) + 1)).round(9))
    return sorted([*small, *found[found > 1e-9][:_MOST_RADII]])


@lru_cache(maxsize=256)
def tangents(kinks: Kinks, s: float, t: float) -> list[float]:
    """The radii at which a circle touches a kink. From there on, the arc beyond grows as a root."""
    found = [np.empty(0, complex)]
    for h, _ in kinks:
        if not is_conical(h) and h.variables <= set(PLANE) and _has_derivative(h):
            found.append(_crossings(partial(_levels, (h, _around_origin(h)), s, t), 2))
    return list(np.unique(abs(np.concatenate(found)).round(11))[:_MOST_RADII])


@lru_cache(maxsize=256)
def _around_origin(h: Expr) -> Expr:
    """The derivative in the angle, with p = s·y + t·v."""
    by_p, by_y, by_v = (derivative(h, name) for name in PLANE)
    return (_T * by_p + by_v) * y - (_S * by_p + by_y) * v


def _has_derivative(h: Expr) -> bool:
    return all(node.op != "Gamma" for node in walk(h))


def _levels(curves: tuple[Expr, ...], s: float, t: float, w: Array) -> Array:
    """At the points u + iv."""
    at = {"y": w.real, "v": w.imag, "p": s * w.real + t * w.imag, "z": 0.0, LENGTH.name: 1.0}
    return np.array(in_doubles(curves)({**at, _S.name: s, _T.name: t}))


def _crossings(levels: Callable[[Array], Array], count: int) -> Array:
    """Points u + iv where two of the functions vanish, by Newton's method from many starts."""
    pairs = np.repeat(list(combinations(range(count), 2)), len(_STARTS), axis=0).T
    w = np.tile(_STARTS, pairs.shape[1] // len(_STARTS))
    found = []
    for _ in range(80):
        h, columns = 1e-7 * (abs(w) + 1e-3), np.arange(len(w))
        f, g = levels(w)[pairs, columns]
        f_u, g_u = (levels(w + h) - levels(w - h))[pairs, columns] / (2 * h)
        f_v, g_v = (levels(w + 1j * h) - levels(w - 1j * h))[pairs, columns] / (2 * h)
        determinant = f_u * g_v - g_u * f_v
        move = (f * g_v - g * f_v + 1j * (g * f_u - f * g_u)) / determinant
        parallel = abs(determinant) < 1e-6 * np.hypot(f_u, f_v) * np.hypot(g_u, g_v)
        w, usable = w - move, ~parallel & (abs(w - move) < 40)
        arrived = abs(move) < 1e-11
        found.append(w[usable & arrived])
        going = usable & ~arrived
        w, move, pairs = w[going], move[going], pairs[:, going]
        if not len(w):
            break
    # At a multiple zero the method only creeps, and fewer digits are right.
    return np.concatenate([*found, w[abs(move) < 1e-7].round(6)])

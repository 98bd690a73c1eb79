"""Choosing the weights of a family of candidates by linear programming on a grid. No proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ..certify.kernel.problem import Problem
from ..certify.region import Relations, as_relations
from ..certify.values import value
from ..errors import InputError
from ..formula import Expr, Operand, evaluate, formula
from ..model import Model, as_model
from .candidate import ONE, ORDERS, ZERO, Candidate, total
from .charts import Charts, compact, scale_of
from .condition import require_covered

_ROOM = 0.04
_POINTS = {"h": 3, "eps": 1, "r": 140, "u": 11, "phi": 50, "w": 25}  # in the order of the axes


@dataclass(frozen=True)
class Fit:
    """A proposal. `rate` is the least value of the bound on the grid; certify a little less."""

    V: Expr
    weights: list[Fraction]
    rate: float


def fit(
    model: Model | str,
    fixed: str | Operand,
    family: Sequence[str | Expr],
    *,
    region: Relations,
    least_d: int,
    price: float = 0.001,
    digits: int = 3,
) -> Fit:
    """The V = fixed + Σ weight·member whose drift bound has the largest minimum on the region.

    Each unit of weight costs `price` in rate, which keeps V, and so the hitting time, small.
    """
    from scipy.optimize import linprog

    model = as_model(model)
    require_covered(model)
    members, sides = [formula(fixed), *map(formula, family)], as_relations(region)
    candidates = [Candidate.of(member) for member in members]
    whole = Candidate.of(total(m * Fraction(1, 3 + 2 * i) for i, m in enumerate(members)))
    charts = partial(Charts, model, q=scale_of(whole))
    shape = charts(whole, dict.fromkeys(ORDERS, ONE))
    no_tops, power = dict.fromkeys(ORDERS, ZERO), shape.far()[1]

    # Each row is linear in (1, weights, tops, rate), and must not be negative.
    rows = []
    columns = [charts(V, no_tops) for V in candidates]
    columns += [charts(Candidate.of(ZERO), {**no_tops, order: ONE}) for order in ORDERS]
    margins = [column.margins(ZERO, power) for column in columns]
    margins.append(charts(Candidate.of(ZERO), no_tops).margins(ONE, power))
    for problem, *bounds in zip(
        shape.problems(ONE, sides, least_d).values(), *margins, strict=True
    ):
        at = _grid(problem)
        rows.append(np.stack([evaluate(bound, **at) + 0 * at["h"] for bound in bounds], axis=1))
    for block in (rows[0], rows[-1]):  # The rate gives these no room, so a proof needs some.
        block[:, 0] -= _ROOM
    line = np.linspace(0, 1, 400)
    for slot, order in enumerate(ORDERS):
        row = np.zeros((len(line), len(columns) + 1))
        for k, V in enumerate(candidates):
            row[:, k] = -evaluate(compact(V, order, shape.q), w=line)
        row[:, len(members) + slot] = 1 / 1.01
        rows.append(row)
    matrix, m = np.concatenate(rows), len(family)

    # Weights are split by sign. Rows join the programme only once they are violated.
    full = np.concatenate([-matrix[:, 1 : m + 1], matrix[:, 1:]], axis=1)
    cost = np.array([price] * 2 * m + [0] * len(ORDERS) + [-1])
    limits = [(0, 1e4)] * (2 * m) + [(0, None)] * len(ORDERS) + [(None, 1e4)]
    chosen = np.arange(0, len(matrix), 97)
    while True:
        best = linprog(cost, -full[chosen], matrix[chosen, 0], bounds=limits)
        if best.x is None:
            raise InputError("No member of this family has a bounded drift. Add a term in r^2.")
        slack = matrix[:, 0] + full @ best.x
        if slack.min() > -1e-6:
            break
        chosen = np.union1d(chosen, np.argsort(slack)[:300])
    weights = [Fraction(Decimal(f"{x:.{digits}g}")) for x in best.x[m : 2 * m] - best.x[:m]]
    best_V = members[0]
    for weight, member in zip(weights, members[1:], strict=True):
        if weight:
            best_V = best_V + weight * member if weight > 0 else best_V - abs(weight) * member
    return Fit(best_V, weights, float(best.x[-1]))


def _grid(problem: Problem) -> dict[str, Any]:
    """Points of a problem's region, with points on its edges, where the minimum often lies."""
    at: dict[str, Any] = {}
    for name, low, high in sorted(problem.box, key=lambda each: list(_POINTS).index(each.name)):
        share = np.linspace(0, 1, _POINTS[name])
        axis = value(low or 0) + value((high or 0) - formula(low or 0)) * (
            1 - (1 - share) ** 2 if name == "w" else share
        )
        count = len(at["h"]) if at else 1
        at = {**{key: np.repeat(x, len(axis)) for key, x in at.items()}, name: np.tile(axis, count)}
        for side in (side for side in problem.given if name in side.variables <= at.keys()):
            margin = evaluate(side.margin, **at)
            (i,) = np.nonzero((margin[:-1] * margin[1:] < 0) & (at[name][:-1] < at[name][1:]))
            edge = {
                key: x[i] + (x[i + 1] - x[i]) * margin[i] / (margin[i] - margin[i + 1])
                for key, x in at.items()
            }
            at = {key: np.concatenate([x[margin >= 0], edge[key]]) for key, x in at.items()}
    return at

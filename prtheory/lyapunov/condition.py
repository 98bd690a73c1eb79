"""Deciding a drift condition: E[V − V'] ≥ rate/d on a region, for all d from some least one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from ..certify import enclose
from ..certify.certificate import Certificate
from ..certify.exclusive import exclusive
from ..certify.kernel.exact import Point, all_hold
from ..certify.kernel.goal import Fact, conditions
from ..certify.prover import EmptyRegion
from ..certify.region import Relations, as_problem, as_relations
from ..certify.scope import Scope
from ..certify.values import describe, rounded
from ..errors import InputError
from ..formula import Expr, Operand, evaluate, formula
from ..formula.tree import folded
from ..model import Model, as_model
from ..symbolic import derive
from ..symbolic.cases import among_states
from .algebra import d, r, s
from .candidate import Candidate, candidate_of
from .charts import Atlas, Region
from .moments import ALPHA, BETA, UP_TO_FOURTH, Moments, has_closed_form, require_covered
from .proving import BOXES, DriftProof, Obligations, prove_all


def moments_for(model: Model | str, least_d: int, *candidates: Candidate) -> Moments:
    """With a closed form for each moment that the candidates need, if it has one."""
    model = as_model(model)
    require_covered(model)
    if not isinstance(least_d, int) or least_d < 2:
        raise InputError("A drift condition needs a whole least_d ≥ 2.")
    wanted = {ALPHA, BETA}.union(*(V.powers(model.space.complex) for V in candidates))
    exact = (each for each in UP_TO_FOURTH if each in wanted and has_closed_form(model, each))
    return Moments(model, least_d, tuple(exact))


def region_of(model: Model, region: Relations) -> Region:
    sides = as_relations(region)
    if any(not side.variables <= {"r", "s"} or conditions(side.margin) for side in sides):
        raise InputError("Write the region in r and s alone, with no roots or quotients.")
    if among_states(Scope(), model.space).where(*sides).is_empty():
        raise EmptyRegion(
            f"The region is empty: no state has {', '.join(map(str, sides))}. Check its signs."
        )
    return Region(sides)


@dataclass(frozen=True)
class Condition:
    written: Expr  #: V, as the user gave it
    V: Candidate
    rate: Expr
    region: Region
    atlas: Atlas

    @staticmethod
    def of(
        model: Model | str, V: str | Operand, rate: str | Operand, region: Relations, least_d: int
    ) -> Condition:
        candidate, speed = candidate_of(formula(V))[0], formula(rate)
        moments = moments_for(model, least_d, candidate)
        if speed.variables or not enclose(speed).low > 0:
            raise InputError(f"The rate {speed} must be a positive number.")
        states = region_of(moments.model, region)
        if candidate.origin and states.may_hold(formula(0)):
            raise InputError("log(r^2) has no value at the origin. Add r > 0 to the region.")
        return Condition(formula(V), candidate, speed, states, Atlas(moments, candidate.q))

    def bound(self, V: Candidate) -> Expr:
        """Taylor's lower bound on d·E[V − V'] in r, s and d, off the kinks."""
        moments = self.atlas.moments
        fall = V.fall(moments)
        whole = (fall.net + fall.over_s * s / (s**2 + (V.q or 1) / d)).subs(w=V.w)
        forms = {m.symbol: derive(moments.model).expect(m.quantity).explicit for m in moments.exact}
        return folded(whole.subs(forms).subs(h=1 / d))

    def smoothness(self) -> Obligations:
        """V as it is written has a value for every real s: no operation comes to an edge."""
        margins = (fact.margin for fact in conditions(folded(self.written)))
        needs = [margin > 0 for margin in margins if margin.variables]
        ranges = {s: (-inf, inf), d: (self.atlas.moments.least_d, inf), r: (0, inf)}
        given = [r > 0] if self.V.origin else []
        return {"V is smooth": as_problem(needs, ranges, given)} if needs else {}

    def obligations(self) -> Obligations:
        """Inequalities that together imply the condition."""
        return self.smoothness() | self.V.falls(self.rate, self.region, self.atlas)


def drift_bound(model: Model | str, V: str | Operand) -> Expr:
    """Taylor's lower bound on d·E[V − V'] in r, s and d, for pictures. `prove_drift` certifies.

    >>> from prtheory.certify import value
    >>> fall = drift_bound("linear", "r^2 - 2s + 1")
    >>> value(fall, {"r": 1, "s": 0, "d": 100})
    2.0
    """
    condition = Condition.of(model, V, 1, [r > 0], 10)
    return condition.bound(condition.V)


@exclusive
def prove_drift(
    model: Model | str,
    V: str | Operand,
    *,
    rate: str | Operand,
    region: Relations,
    least_d: int,
    stored: Iterable[Certificate] = (),
    boxes: int = BOXES,
) -> DriftProof:
    """Decide whether one step lowers V(r, s, d) by at least rate/d in expectation, on a region.

    A `stored` certificate for one of the inequalities is checked in place of a new search. If
    none fits an inequality, it is searched for, and the reason says so.

    >>> error = "r^2 - 2s + 1"
    >>> prove_drift("linear", error, rate=0.2, region=f"{error} > 0.2", least_d=2).verdict
    'proved'
    """
    condition = Condition.of(model, V, rate, region, least_d)
    space = condition.atlas.moments.model.space
    if next(among_states(Scope(), space).where(*condition.region.sides).points(), None) is None:
        return DriftProof("unknown", "No state of the region was found, so it may be empty.")
    if witness := _counterexample(condition):
        point, value = witness
        reason = f"At {describe(point)}, an upper bound on d·E[V − V'] is {value}, below the rate."
        return DriftProof("refuted", reason, point)
    return prove_all(condition.obligations(), list(stored), boxes)


def _counterexample(condition: Condition) -> tuple[Point, str] | None:
    """A state and a dimension at which an upper bound on the true drift is below the rate."""
    moments, sides = condition.atlas.moments, condition.region.sides
    if condition.V.origin or (moments.model.space.complex and condition.V.q):
        return None  # Those terms are bounded from one side only.
    upper = -condition.bound(-condition.V)
    radius = np.array([*np.arange(1, 100) / 50, *np.arange(4, 20) / 2, 20, 100, 1000])[:, None]
    states = [*moments.model.space.region, abs(s) < r, *sides]
    best: tuple[float, Point] = (0.0, {})
    for dimension in (moments.least_d, max(10**10, moments.least_d)):
        near_equator = np.arange(0, 8, 0.1) / np.sqrt(dimension) + 0 * radius
        along = np.concatenate([radius * np.linspace(-1, 1, 101), near_equator], axis=1).round(9)
        at = {"r": radius + 0 * along, "s": along, "d": dimension}
        with np.errstate(all="ignore"):
            excess = evaluate(upper - condition.rate, **at) + 0 * along
        for margin in (r - abs(s), *(side.margin for side in sides)):
            excess[~(evaluate(margin, **at) + 0 * along > 1e-9)] = np.nan
        if moments.model.space.complex:
            excess[along < 0] = np.nan
        if (excess < best[0]).any():
            i = np.unravel_index(np.nanargmin(excess), excess.shape)
            state = {name: formula(f"{at[name][i]:.9g}") for name in "rs"}
            best = excess[i], {**state, "d": formula(dimension)}
    if not best[1]:
        return None
    point = best[1]
    lemmas = condition.smoothness() | (-condition.V).lemmas(condition.atlas)
    if all_hold(map(Fact.of, (*states, upper < condition.rate)), point) and prove_all(lemmas):
        return point, rounded(enclose(upper, point).high, 4, up=True)
    return None

"""Deciding a drift condition: E[V − V'] ≥ rate/d on a region, for all d from some least one."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from math import inf

import numpy as np

from ..certify import Proof, enclose, prove, prove_identity, recheck
from ..certify.certificate import Certificate
from ..certify.exclusive import exclusive
from ..certify.kernel.exact import Point, all_hold
from ..certify.kernel.goal import Fact, conditions
from ..certify.kernel.interval import enclosure
from ..certify.kernel.problem import Problem
from ..certify.prover import EmptyRegion, Verdict
from ..certify.region import Ranges, Relations, as_problem, as_relations
from ..certify.scope import Scope
from ..certify.values import describe, rounded
from ..errors import InputError
from ..formula import Expr, Operand, Relation, evaluate, formula, sin, var
from ..formula.tree import folded
from ..model import Model, as_model
from ..symbolic import derive, monomial
from ..symbolic.cases import among_states, distance_from, on_kink
from ..symbolic.crosscheck import checked_form
from .candidate import ORDERS, ZERO, Candidate, d, h, r, s, total
from .charts import EXACT_EPS, KAPPA_LEMMA, Charts, compact, eps, phi, scale_of, w

BOXES = 400_000


@dataclass(frozen=True)
class DriftProof:
    """The outcome of `prove_drift`. It is true only if the verdict is "proved"."""

    verdict: Verdict
    reason: str
    witness: Point | None = None
    #: the inequalities that together give the condition, by what each is for
    certificates: dict[str, Certificate] = field(default_factory=dict, repr=False)
    #: those for which no stored certificate was accepted, although some were given
    outdated: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@dataclass(frozen=True)
class Condition:
    model: Model
    V: Expr
    rate: Expr
    region: tuple[Relation, ...]
    least_d: int

    @staticmethod
    def of(
        model: Model | str, V: str | Operand, rate: str | Operand, region: Relations, least_d: int
    ) -> Condition:
        model = as_model(model)
        model.require_values()
        sides, speed = as_relations(region), formula(rate)
        require_covered(model)
        if not model.design.finite or not isinstance(least_d, int) or least_d < 2:
            raise InputError(
                "A drift condition needs the design sphere or gaussian, and a whole least_d ≥ 2."
            )
        if any(not side.variables <= {"r", "s"} or conditions(side.margin) for side in sides):
            raise InputError("Write the region in r and s alone, with no roots or quotients.")
        if speed.variables or not enclose(speed).low > 0:
            raise InputError(f"The rate {speed} must be a positive number.")
        condition = Condition(model, formula(V), speed, sides, least_d)
        if condition.states.is_empty():
            raise EmptyRegion(
                f"The region is empty: no state has {', '.join(map(str, sides))}. Check its signs."
            )
        return condition

    @property
    def states(self) -> Scope:
        return among_states(Scope()).where(*self.region)

    def bound(self, order: int, top: Expr, on: Expr | None = None) -> Expr:
        """Taylor's bound on d·E[V − V'] with h = 1/d, off the kinks or at the state x = on·x*."""
        terms = Candidate.of(self.V).taylor_terms(order, top)
        whole = total(
            k * checked_form(self.model, monomial(*ij), on=on).explicit.subs(d=1 / h)
            for k, ij in terms
        )
        return folded(whole if on is None else whole.subs(r=abs(on), s=on))

    def kinks(self) -> list[Expr]:
        """Each m for which the state x = m·x* may be in the region and needs its own bound.

        The origin is always one, because the charts leave it out.
        """
        slopes = dict.fromkeys([ZERO, *derive(self.model).expect("alpha").kinks])
        return [m for m in slopes if not on_kink(self.states, m).is_empty()]


def require_covered(model: Model) -> None:
    """Refuse a model that the argument from the increments to V does not cover."""
    update = model.update
    if not model.space.planar or update.batch > 1 or update.spherical or "d" in update.variables:
        raise InputError(
            "A drift condition needs one real vector on one signal, and a step with no batch, "
            "no projection and no d in its size."
        )
    model.design.require_invariant()


def drift_bound(model: Model | str, V: str | Operand) -> Expr:
    """Taylor's lower bound on d·E[V − V'] in r, s and d, for pictures. `prove_drift` certifies."""
    top, _ = _remainder(Candidate.of(formula(V)), 4, 1)
    return Condition.of(model, V, 1, (), 2).bound(4, top).subs(h=1 / d)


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
    """
    condition = Condition.of(model, V, rate, region, least_d)
    if next(condition.states.points(), None) is None:
        return DriftProof("unknown", "No state of the region was found, so it may be empty.")
    if witness := _counterexample(condition):
        point, value = witness
        reason = f"At {describe(point)}, an upper bound on d·E[V − V'] is {value}, below the rate."
        return DriftProof("refuted", reason, point)
    return prove_all(obligations(condition), stored, boxes)


def prove_all(
    problems: dict[str, Problem], stored: Iterable[Certificate] = (), boxes: int = BOXES
) -> DriftProof:
    """Proved, or else unknown: a bound may fail where the drift does not."""
    known = {str(certificate["problem"]): certificate for certificate in stored}
    certificates: dict[str, Certificate] = {}
    outdated: list[str] = []

    def result(verdict: Verdict, reason: str) -> DriftProof:
        shown = certificates if verdict == "proved" else {}
        return DriftProof(verdict, reason + searched_anew(outdated), None, shown, tuple(outdated))

    for title, problem in problems.items():
        certificate = known.get(str(problem.to_data()))
        if certificate is None or not recheck(certificate, problem):
            if known:
                outdated.append(title)
            try:
                proof = _prove(problem, boxes)
            except EmptyRegion:  # The region misses this chart.
                empty = Scope(problem.box, problem.given).emptiness(boxes)
                if empty is None:
                    return result("unknown", f"The step “{title}” is not proved to be empty.")
                proof = empty
            if proof.certificate is None:
                return result("unknown", f"The step “{title}” is not proved. {proof.reason}")
            certificate = proof.certificate
        certificates[title] = certificate
    return result("proved", accepted(certificates.values()))


def accepted(certificates: Collection[Certificate]) -> str:
    steps = sum(len(certificate["proof"]) for certificate in certificates)
    return f"The checker accepts {len(certificates)} certificates, with {steps:,} steps in all."


def searched_anew(titles: Collection[str]) -> str:
    """A sentence to follow a reason, if some steps had no stored certificate that fits."""
    if not titles:
        return ""
    listed = ", ".join(f"“{title}”" for title in titles)
    return f" No stored certificate fits {listed}, so a new search was made."


def _prove(problem: Problem, boxes: int = 20_000) -> Proof:
    ranges = {name: (low, high) for name, low, high in problem.box}
    return prove(problem.inequalities, on=ranges, given=problem.given, boxes=boxes)


def obligations(condition: Condition) -> dict[str, Problem]:
    """Inequalities that together imply the condition."""
    V, top = Candidate.of(condition.V), Fraction(1, condition.least_d)
    found, tops = _smoothness(condition), dict.fromkeys(ORDERS, ZERO)
    kinks = condition.kinks()
    if V.smooth:
        for order in ORDERS:
            tops[order], found[f"derivative {order} of F is bounded"] = _remainder(V, order, 1)
        charts = Charts(condition.model, V, tops, scale_of(V))
        _require_symmetry(condition, tops[4])
        _cross_check(condition, charts)
        found |= {"φ/sin φ is enclosed": KAPPA_LEMMA}
        found |= charts.problems(condition.rate, condition.region, condition.least_d)
    else:
        ranges: Ranges = {r: (0, inf), s: (-inf, inf), h: (0, top)}
        sides = [r > 0, h > 0, -r <= s, s <= r, *condition.region]
        sides += [distance_from(m) > 0 for m in kinks if m is not ZERO]
        found["r > 0"] = as_problem(condition.bound(4, tops[4]) >= condition.rate, ranges, sides)
    for m in kinks:
        claim = condition.bound(4, tops[4], on=m) >= condition.rate
        title = "the origin" if m is ZERO else f"x = {m}·x*"
        found[title] = as_problem(claim, {h: (0, top)}, h > 0)
    return found


def _smoothness(condition: Condition) -> dict[str, Problem]:
    """V is defined, and so smooth, for every real s: no operation comes to an edge."""
    needs = [fact.margin > 0 for fact in conditions(folded(condition.V)) if fact.margin.variables]
    ranges = {r: (0, inf), s: (-inf, inf), d: (condition.least_d, inf)}
    return {"V is smooth": as_problem(needs, ranges)} if needs else {}


def _remainder(V: Candidate, order: int, side: int) -> tuple[Expr, Problem]:
    """A number above (side 1) or below (−1) F⁽ᵒʳᵈᵉʳ⁾, and the problem that would show it."""
    f = compact(V, order, scale_of(V))
    peak = np.max(side * evaluate(f, w=np.linspace(0, 1, 4001)))
    if not np.isfinite(peak):
        raise InputError(
            f"Derivative {order} of {total(V.smooth)} must be bounded, and rational in s²·d."
        )
    end = formula(
        side * Fraction(Context(3, ROUND_CEILING).plus(Decimal(max(peak, 0) * 1.0071 + 1e-4)))
    )
    return end, as_problem(f <= end if side > 0 else f >= end, {w: (0, 1)})


def _is_even(expr: Expr) -> bool:
    ranges = {r: (0, inf), s: (-inf, inf), h: (0, 1), d: (1, inf)}
    return (
        prove_identity(
            expr, expr.subs(s=-s), on=ranges, given=[r > 0, h > 0, -r <= s, s <= r]
        ).verdict
        == "proved"
    )


def _require_symmetry(condition: Condition, top: Expr) -> None:
    """The charts cover s ≥ 0, so everything must be even in s."""
    V = Candidate.of(condition.V)
    powers = {ij for _, ij in V.taylor_terms(4, top)}
    even = [V.polynomial.subs(r2=r**2), *V.smooth]
    even += [side.margin for side in condition.region]
    even += [derive(condition.model).moment(i, j) * s ** (j % 2) for i, j in powers]
    if not all(map(_is_even, even)):
        raise InputError(
            "With terms that are not polynomials, the model, each term of V and the region must be "
            "unchanged by s → −s. Use a polynomial V."
        )


def _cross_check(condition: Condition, charts: Charts) -> None:
    """The charts are the Taylor bound in other coordinates: compare the two at a few points."""
    (far, power), near = charts.far(), charts.near
    for radius, angle, step in (("0.9", "0.3", "0.01"), ("2.7", "1.2", "1/7")):
        along = formula(radius) * sin(formula(angle))
        at = {r: formula(radius), phi: formula(angle), h: formula(step), s: along}
        at |= {var("z"): 1 / at[r], var("u"): 1 / at[r], eps: EXACT_EPS.subs(at)}
        at |= {w: along**2 / (along**2 + charts.q * at[h])}
        for chart, order in ((near, 4), (far * r**power, 2)):
            gap = enclosure((chart - condition.bound(order, charts.tops[order])).subs(at), (), 256)
            if not -1e-40 < gap.low <= gap.high < 1e-40:
                raise AssertionError(f"A chart differs from Taylor's bound by {gap}.")


def _counterexample(condition: Condition) -> tuple[Point, str] | None:
    """A state and a dimension at which an upper bound on the true drift is below the rate."""
    V = Candidate.of(condition.V)
    bottom, remainder = _remainder(V, 4, -1)
    upper = condition.bound(4, bottom)
    radius = np.array([*np.arange(1, 100) / 50, *np.arange(4, 20) / 2, 20, 100, 1000])[:, None]
    best: tuple[float, Point] = (0.0, {})
    for dimension in (condition.least_d, max(10**10, condition.least_d)):
        near_equator = np.arange(0, 8, 0.1) / np.sqrt(dimension) + 0 * radius
        along = np.concatenate([radius * np.linspace(-1, 1, 101), near_equator], axis=1).round(9)
        at = {"r": radius + 0 * along, "s": along, "h": 1 / dimension}
        excess = evaluate(upper - condition.rate, **at) + 0 * along
        for margin in (r - abs(s), *(side.margin for side in condition.region)):
            excess[~(evaluate(margin, **at) + 0 * along > 1e-9)] = np.nan
        if (excess < best[0]).any():
            i = np.unravel_index(np.nanargmin(excess), excess.shape)
            state = {name: formula(f"{at[name][i]:.9g}") for name in "rs"}
            best = excess[i], {**state, "d": formula(dimension)}
    if not best[1]:
        return None
    point = {**best[1], "h": 1 / best[1]["d"]}
    facts = map(Fact.of, (abs(s) < r, *condition.region, upper < condition.rate))
    lemmas = [remainder, *_smoothness(condition).values()]
    even = all(map(_is_even, V.smooth))
    if even and all_hold(facts, point) and all(map(_prove, lemmas)):
        return best[1], rounded(enclose(upper, point).high, 4, up=True)
    return None

"""The plan for a goal in which t runs over (0, δ], for a small δ.

The goal is factored, and each factor is a polynomial in atoms. Some atoms that are not smooth at 0
are replaced by their series. Those that stay, such as log t, t^a and exp(−1/t), are scales: the
largest term must outweigh the others. What is smooth is differentiated until it is not 0 at 0.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import inf

from ....formula import Expr, formula, var
from ....formula.tree import exp, log, walk
from ...kernel.goal import Fact, Goal, Invalid
from ...kernel.normal import NormalForm
from ...kernel.rules.slopes import is_affine
from ...samples import as_fraction, simplest
from ..exact_zeros import recognise
from . import brackets
from .plan import Plan, TooCoarse, fresh
from .trends import NEAR, Term, Trends

_DEEPEST = 40
_CLOSE = 100  # Two terms are of one size if their ratio stays below this.


class NearZero:
    def __init__(self, plan: Plan, t: str, terms: int) -> None:
        self.plan, self.t = plan, t
        self.terms = terms  #: of each series; an even number
        self.depth = 0

    def settle(self, goals: Iterable[Goal]) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise Invalid("the expansion does not end")
        for goal in goals:
            if self.t not in goal.f.variables:
                self.leave(goal)
            elif not self.plan.closes(goal):
                for each in self.factors(goal):
                    self.settle_polynomial(each)
        self.depth -= 1

    def leave(self, goal: Goal) -> None:
        """A goal for the search."""
        if not self.plan.closes(goal) and self.plan.looks_false(goal):
            raise TooCoarse

    def factors(self, goal: Goal) -> list[Goal]:
        normal, trends = NormalForm(goal.box, goal.given), Trends(goal, self.t)
        signs = [trends.sign(f.tree) for f, _ in normal.factors(normal(goal.f))[1]]
        *factors, unit = self.plan.do(goal, "factor", signs)
        if not self.plan.closes(unit):
            raise TooCoarse(NEAR)
        return factors

    def settle_polynomial(self, goal: Goal) -> None:
        if self.plan.closes(goal):
            return
        trends, f = Trends(goal, self.t), NormalForm(goal.box, goal.given)(goal.f)
        singular = trends.singular_atoms(f)
        if not singular:
            self.smooth(goal)
            return
        for method in (self.simplified, self.by_logarithms, self.expanded):
            if subgoals := method(goal, trends):
                self.settle(subgoals)
                return
        self.outweigh(goal, trends, trends.terms(f, singular))

    def smooth(self, goal: Goal) -> None:
        """Where f starts at 0, its slope must be positive."""
        start = goal.f.subs({self.t: 0})
        has_slope = not any(n.op == "Gamma" and self.t in n.variables for n in walk(goal.f))
        if has_slope and not NormalForm(goal.box)(start).top:
            self.settle(self.plan.do(goal, "anchor", self.t, "0", [], goal.strict))
        elif self.plan.looks_false(goal.show(start)):
            raise TooCoarse(inf)
        else:
            self.leave(goal)

    def singular_parts(self, goal: Goal, trends: Trends, *ops: str) -> list[Expr]:
        """Inner ones first."""
        return [node for node in walk(goal.f) if node.op in ops and not trends.is_smooth(node)]

    def simplified(self, goal: Goal, trends: Trends) -> list[Goal]:
        """Get rid of one part that the normal form cannot compare with the scales."""
        plan, ops = self.plan, ("Gamma", "erfc", "atan", "sin", "cos", "log", "abs", "sign", "pow")
        for part in self.singular_parts(goal, trends, *ops):
            w = part.args[0]
            match part.op:
                case "Gamma" if trends.vanishes(w):
                    return plan.do(goal, "recurrence", part)
                case "erfc" if trends.grows(w) and trends.sign(w) == 1:
                    return brackets.replace(plan, goal, part, brackets.erfc_far_out(self.terms), w)
                case "atan" if trends.grows(w) and trends.sign(w) == 1:
                    return brackets.replace(plan, goal, part, brackets.atan_far_out(), w)
                case "sin" | "cos" if trends.grows(w):
                    return plan.do(goal, "name", part, fresh(goal, "r"), "-1", "1")
                case "log" if w.op == "Gamma":
                    return plan.do(goal, "stirling", part, self.terms, fresh(goal, "r"))
                case "log" if w.op == "pow" and w.args[1].op == "num":
                    root = brackets.log_of_root(w.args[1])
                    return brackets.replace(plan, goal, part, root, w.args[0])
                case "abs" | "sign" | "pow" if (
                    part.op != "pow"
                    or part.args[1].op != "num"
                    or part.args[1].value.denominator > 24
                ):
                    margin = w if trends.sign(w) == 1 else -w
                    if Fact(margin, strict=True) not in goal.given:
                        return plan.assume(goal, margin)
        return []

    def by_logarithms(self, goal: Goal, trends: Trends) -> list[Goal]:
        """Compare terms that hold a Gamma, or two of one size that hold exponentials."""
        f = NormalForm(goal.box, goal.given)(goal.f)
        singular = trends.singular_atoms(f)
        fast = [
            a for a in singular if any(n.op in ("exp", "Gamma") for n in walk(a)) and a.op != "log"
        ]
        terms = trends.terms(f, fast)
        largest, *others = (term.whole.tree for term in terms)
        against = [-term for term in others if trends.sign(term) == -1]
        tied = (
            len(others) == len(against) == 1
            and fast == singular
            and all(trends.is_smooth(1 / trends.steady(term.coefficient).tree) for term in terms)
            and trends.magnitude(largest / others[0]) < _CLOSE
        )
        if not (tied or any(atom.op == "Gamma" for atom in fast)) or not others:
            return []
        if trends.sign(largest) == -1:
            raise TooCoarse(NEAR)
        if len(others) == len(against) == 1:
            return self.plan.do(goal, "logarithms", largest, against[0])
        shares = [largest / len(against) - term for term in against] or [largest]
        shares += [term for term in others if trends.sign(term) == 1]
        return self.plan.as_sum(goal, [(formula(1), share) for share in shares])

    def expanded(self, goal: Goal, trends: Trends) -> list[Goal]:
        """Expand an exp whose argument has a limit, or the log of a sum of scales."""
        for part in self.singular_parts(goal, trends, "exp", "log"):
            w = part.args[0]
            if part.op == "exp" and not trends.grows(w):
                near = as_fraction(trends.value(w, trends.nearer).mid())
                for limit in [formula(0)] if trends.vanishes(w) else recognise(near, 1e-9):
                    series = brackets.exp_near_zero(self.terms)
                    by = exp(limit) if limit is not formula(0) else formula(1)
                    return brackets.replace(self.plan, goal, part, series, w - limit, by=by)
            if part.op == "log":
                inner = NormalForm(goal.box, goal.given)(w)
                largest = trends.terms(inner, trends.singular_atoms(inner))[0].whole
                rest = inner / largest - 1
                if rest.top and trends.vanishes(rest.tree):
                    series = brackets.log_near_one(self.terms)
                    base = log(largest.tree)
                    return brackets.replace(self.plan, goal, part, series, rest.tree, base=base)
        return []

    def outweigh(self, goal: Goal, trends: Trends, terms: list[Term]) -> None:
        """Each negative term is at most some share of the largest, which can afford them all.

        A term is a scale m times a smooth c, and c ≥ −M·tᵏ. The ratio of m·tᵏ to its like in the
        largest term is at most R. So that term is charged M·R.
        """
        largest, *others = terms
        if not others:  # f is one atom.
            self.settle(self.plan.do(goal, "inside"))
            return
        t = largest.monomial.algebra.atom(var(self.t))
        leading = t ** trends.order(largest.coefficient.tree)
        unit = largest.monomial * leading
        charge, parts, ratios = Fraction(0), [], []
        for monomial, c in others:
            power = t ** trends.order(c.tree)
            steady = c / power
            room = Fraction(1, 8) if steady.tree.variables else Fraction(1, 1000)
            m = _above(-min(trends.values(steady.tree)), room)
            parts.append((monomial.tree, (c + power * m).tree))
            if m:
                ratio = monomial * power / unit
                r = _above(max(trends.values(ratio.tree)), Fraction(1, 100))
                ratios.append(((unit * m).tree, r - ratio.tree))
                charge += m * r
        rest = (largest.coefficient - leading * charge).tree
        if min(trends.values(rest)) < 0:
            raise TooCoarse
        left = self.plan.as_sum(goal, [(largest.monomial.tree, rest), *parts, *ratios])
        for each in left:
            is_ratio = any(each.f is margin for _, margin in ratios)
            self.settle(self.toward_zero(each) if is_ratio else [each])

    def toward_zero(self, goal: Goal) -> list[Goal]:
        """f holds at t = δ, and grows as t falls."""
        if self.plan.closes(goal):
            return []
        alone = [
            (i, fact) for i, fact in enumerate(goal.given) if fact.margin.variables == {self.t}
        ]
        normal = NormalForm(goal.box)
        keep = [
            (i, True)
            for i, fact in alone
            if is_affine(fact.margin, self.t) and not normal(fact.margin.subs({self.t: 0})).top
        ]
        return self.plan.do(goal, "anchor", self.t, goal.range(self.t).high, keep)


def _above(number: Fraction, room: Fraction) -> Fraction:
    """A short number a little above this one, or 0 if it is not positive."""
    if number <= 0:
        return Fraction(0)
    number = max(number, Fraction(1, 10**300))
    return simplest(number * (1 + room), number * (1 + 2 * room))

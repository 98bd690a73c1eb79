"""What is known at one place in a proof, and the problem that showing more comes to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from ...certify.kernel.goal import Range, conditions
from ...certify.kernel.problem import Problem
from ...certify.kernel.rules.step import require
from ...formula.functionals import (
    OF_A_LAW,
    as_event,
    free_indicators,
    free_names,
    functionals,
    is_probability,
    outer_functionals,
)
from ...formula.logic import Compound, joined, parts_of
from ...formula.parse import formula, relation
from ...formula.parse_laws import LawParser
from ...formula.tree import Expr, Relation, as_expr, var
from .lemma import Lemma, as_name

MAX_EVENTS = 6  #: in one inequality, which is shown for each way in which they can turn out
ZERO, ONE = as_expr(0), as_expr(1)

#: Shows that a claim follows from some of the facts, or raises.
Discharge = Callable[["Knowledge", Relation], None]


@dataclass
class Knowledge:
    """Take any parameters and law of the lemma. Each name lies in its range, each functional in
    `finite` is a real number, and each fact is defined and true, almost surely if it is random.
    """

    lemma: Lemma
    discharge: Discharge
    ranges: dict[str, Range] = field(default_factory=dict)
    random: frozenset[str] = frozenset()
    facts: list[Relation] = field(default_factory=list)
    finite: list[Expr] = field(default_factory=list)
    #: each rule that was applied, with the facts that it gave
    log: list[tuple[str, list[Relation]]] = field(default_factory=list)

    def with_names(self, ranges: Iterable[Range]) -> Knowledge:
        """A copy for reasoning about all values of more names. What it learns stays in it."""
        more = {each.name: each for each in ranges}
        require(not more.keys() & self.ranges.keys(), "a name is in use")
        return replace(self, ranges=self.ranges | more, facts=[*self.facts], finite=[*self.finite])

    def with_a_draw(self) -> Knowledge:
        """A copy that knows the random variables, and the hypotheses on their law."""
        drawn = replace(self.with_names(self.lemma.laws), random=self.lemma.random)
        drawn.suppose(*self.lemma.on_the_law)
        return drawn

    def suppose(self, *hypotheses: Relation) -> None:
        """Take them for facts, and their expectations for finite."""
        for each in hypotheses:
            self.facts += parts_of(each, "and")
        self.admit(*hypotheses, assumed=True)

    def learn(self, *facts: Relation) -> None:
        require(not any(map(free_indicators, facts)), "a fact has an indicator outside E[…]")
        self.admit(*facts)
        for each in facts:
            self.facts += parts_of(each, "and")

    def show(self, claim: Relation) -> None:
        """The claim is defined and true, almost surely."""
        self.admit(claim)
        for part in parts_of(claim, "and"):
            self.discharge(self, part)

    def show_defined(self, *exprs: Expr) -> None:
        self.admit(*exprs)
        for expr in exprs:
            if conditions(expr):
                self.discharge(self, abs(expr) >= 0)

    def admit(self, *items: Expr | Relation, assumed: bool = False) -> None:
        """Their names are known, and their functionals are real numbers."""
        for item in items:
            require(free_names(item) <= self.ranges.keys(), f"a name in `{item}` has no range")
        for each in functionals(*items):
            if each not in self.finite:
                require(each.op in OF_A_LAW and self.random, f"no step has bounded {each}")
                is_bounded = each.op != "E" or is_probability(each)
                require(assumed or is_bounded, f"{each} is not assumed finite")
                self.show_defined(*each.args)
                if each.op == "quantile":
                    u = self.require_number(each.args[1])
                    self.show((u > 0) & (u < 1))
                self.finite.append(each)

    def require_number(self, item: Expr) -> Expr:
        require(not free_names(item) & self.random, f"`{item}` is random")
        return item

    def number(self, text: str) -> Expr:
        """A formula that is not random."""
        expr = self.require_number(formula(str(text), LawParser))
        self.admit(expr)
        return expr

    def condition(self, text: str) -> Relation:
        """A relation that is not random."""
        found = relation(str(text), LawParser)
        require(not free_names(found) & self.random, f"`{found}` is random")
        self.admit(found)
        return found

    def fresh(self, name: str) -> Range:
        """All the reals, under a name that has no other meaning."""
        taken = name in self.ranges or name in self.lemma.names
        require(not taken, f"the name {name} is in use")
        return Range(as_name(name), None, None)

    def problem(self, claim: Relation, using: Sequence[int]) -> Problem:
        """That some of the facts imply the claim, with a free variable for each functional."""
        used = [self.facts[i] for i in using]
        ranges, named = dict(self.ranges), {}
        names = (name for name in map("m_{}".format, count(1)) if name not in self.ranges)
        for each in (x for item in (*used, claim) for x in outer_functionals(item)):
            if each not in named:
                named[each] = var(name := next(names))
                ranges[name] = Range(name, *_range_of(each))
        denials = []
        for fact in (each.subs(named) for each in used):
            if (fixed := _fixed_by(fact)) and not _is_a_point(ranges[fixed.name]):
                ranges[fixed.name] = fixed
            else:
                denials.append(fact.negation)
        require(len(free_indicators(claim)) <= MAX_EVENTS, f"there are over {MAX_EVENTS} events")
        cases = [joined("or", *denials, case) for case in _cases(claim.subs(named))]
        box = tuple(ranges[x] for x in ranges if any(x in case.variables for case in cases))
        return Problem(tuple(cases), box)


def _range_of(functional: Expr) -> tuple[Expr | None, Expr | None]:
    if is_probability(functional) or functional.op in ("gap", "distance", "ever"):
        return ZERO, ONE
    return (ZERO, None) if functional.op in ("mean_time", "mean_at") else (None, None)


def _fixed_by(fact: Relation) -> Range | None:
    """The range of one point, for a fact such as x = 1."""
    if isinstance(fact, Compound) and fact.word == "=":
        x, value = fact.parts[0].lhs, fact.parts[0].rhs
        if x.op == "var" and not value.variables:
            return Range(x.name, value, value)
    return None


def _is_a_point(of: Range) -> bool:
    return of.low is not None and of.low is of.high


def _cases(claim: Relation) -> list[Relation]:
    """Relations with no indicator that together say the same."""
    for indicator in free_indicators(claim)[:1]:
        event = as_event(indicator.args[0])
        happens = [event.negation | case for case in _cases(claim.subs({indicator: 1}))]
        return [*happens, *(event | case for case in _cases(claim.subs({indicator: 0})))]
    return [claim]

"""A problem, the goals that prove it, and its form in a certificate."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from ...formula.logic import Compound, Path, all_of, readings, require_few
from ...formula.parse import formula, relations
from ...formula.tree import Expr, Relation, folded, var
from .exact import is_defined
from .goal import Box, Fact, Goal, Invalid, Range, conditions, fixed_values

Facts = tuple[Fact, ...]


@dataclass(frozen=True)
class Problem:
    """The inequalities are defined and true at each point of the box where the givens hold.

    A part of `and` or `or` need be defined only where reading from the left comes to it.
    """

    inequalities: tuple[Relation, ...]
    box: Box
    given: tuple[Relation, ...] = ()

    def __post_init__(self) -> None:
        names = [each.name for each in self.box]
        ends = [end for each in self.box for end in (each.low, each.high) if end]
        if len(set(names)) < len(names) or not all(is_defined(end, {}) for end in ends):
            raise Invalid("each variable needs one range, between constants")
        if not all(r.variables <= set(names) for r in (*self.inequalities, *self.given)):
            raise Invalid("a variable has no range")

    def fact(self, relation: Relation) -> Fact:
        """A plain inequality's margin, with the variables that have a single value put in."""
        if isinstance(relation, Compound):
            raise Invalid(f"`{relation}` is not one inequality")
        return Fact(self._margin(relation), relation.strict)

    def _margin(self, relation: Relation) -> Expr:
        return _folded_at(relation.margin, self.box)

    @cached_property
    def _in_order(self) -> list[Relation]:
        """The givens, with those that are defined everywhere first."""
        return sorted(self.given, key=lambda each: bool(conditions(self._margin(each))))

    @cached_property
    def _stages(self) -> list[list[Facts]]:
        """For each i, the cases in which the first i givens hold."""
        stages: list[list[Facts]] = [[()]]
        for given in self._in_order:
            ways = [path for path, truth in readings(given) if truth]
            require_few(len(stages[-1]) * len(ways))
            stages.append([self._after(known, path) for known in stages[-1] for path in ways])
        return stages

    def _after(self, known: Facts, path: Path) -> Facts:
        return (*known, *map(self.fact, path))

    @property
    def cases(self) -> list[Facts]:
        """The region is the union of these parts of the box. Without `or` there is one."""
        return self._stages[-1]

    @property
    def facts(self) -> Facts:
        """The givens of a region that is one case."""
        if len(self.cases) > 1:
            raise Invalid("the region has several cases")
        return self.cases[0]

    def domain_goals(self) -> list[Goal]:
        """Each given is defined where those before it hold, and the claim where they all do."""
        parts = [(given, self._stages[i]) for i, given in enumerate(self._in_order)]
        parts += [(inequality, self.cases) for inequality in self.inequalities]
        goals: list[Goal] = []
        for relation, cases in parts:
            for known, path, _ in _ways(cases, relation):
                goals += self._defined_along(known, path)
        return list(dict.fromkeys(goals))

    def _defined_along(self, known: Facts, path: Path) -> list[Goal]:
        """Each inequality is defined where reading comes to it."""
        goals: dict[Fact, Goal] = {}
        for i, fact in enumerate(map(self.fact, path)):
            for need in conditions(fact.margin):
                goals.setdefault(need, Goal(*need, self.box, self._after(known, path[:i])))
        return list(goals.values())

    def truth_goals(self) -> list[Goal]:
        return [goal for each in self.inequalities for goal in self.goals_of(each)]

    def goals_of(self, claim: Relation) -> list[Goal]:
        """No reading ends in "false": its last step is ruled out by those before it.

        So the goal of `a or b` is b, given not a. Where a goal fails, the whole claim is false.
        """
        return [
            Goal(*self.fact(path[-1].negation), self.box, self._after(known, path[:-1]))
            for known, path, truth in _ways(self.cases, claim)
            if not truth
        ]

    def to_data(self) -> dict[str, Any]:
        return {
            "inequalities": [str(each) for each in self.inequalities],
            "on": [[name, str(low or "-inf"), str(high or "inf")] for name, low, high in self.box],
            "given": [str(each) for each in self.given],
        }

    @staticmethod
    def from_data(data: dict[str, Any]) -> Problem:
        def end(text: str, infinite: str) -> Expr | None:
            return None if text == infinite else formula(text)

        if any(formula(name) is not var(name) for name, _, _ in data["on"]):
            raise Invalid("a range is not that of a variable")
        return Problem(
            tuple(link for text in data["inequalities"] for link in relations(text)),
            tuple(
                Range(name, end(low, "-inf"), end(high, "inf")) for name, low, high in data["on"]
            ),
            tuple(link for text in data["given"] for link in relations(text)),
        )

    def __str__(self) -> str:
        region = describe_region(self.box, self.given)
        return all_of(self.inequalities) + (f" for {region}" if region else "")


@lru_cache(maxsize=1024)
def _folded_at(expr: Expr, box: Box) -> Expr:
    return folded(expr.subs(fixed_values(box)))


def _ways(cases: list[Facts], relation: Relation) -> list[tuple[Facts, Path, bool]]:
    ways = readings(relation)
    require_few(len(cases) * len(ways))
    return [(known, path, truth) for known in cases for path, truth in ways]


def describe_region(box: Box, given: tuple[Relation, ...] = ()) -> str:
    def one(name: str, low: Expr | None, high: Expr | None) -> str:
        if low and high:
            return f"{name} = {low}" if low is high else f"{low} <= {name} <= {high}"
        return f"{name} >= {low}" if low else f"{name} <= {high}" if high else f"any real {name}"

    return ", ".join([*(one(*each) for each in box), *map(str, given)])

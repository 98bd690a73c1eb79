"""A problem, the goals that prove it, and its form in a certificate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...formula.parse import formula, relations
from ...formula.tree import Expr, Relation, folded, var
from .exact import is_defined
from .goal import Box, Fact, Goal, Invalid, Range, conditions, fixed_values


@dataclass(frozen=True)
class Problem:
    """The inequalities are defined and true at each point of the box where the givens hold."""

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
        """A relation's margin, with the variables that have a single value put in."""
        return Fact(folded(relation.margin.subs(fixed_values(self.box))), relation.strict)

    @property
    def facts(self) -> tuple[Fact, ...]:
        """The givens, with those that are defined everywhere first."""
        return tuple(sorted(map(self.fact, self.given), key=lambda f: bool(conditions(f.margin))))

    def domain_goals(self) -> list[Goal]:
        """Each given is defined where those before it hold, and the claim where they all do."""
        facts = self.facts
        parts = [(fact, facts[:i]) for i, fact in enumerate(facts)]
        parts += [(self.fact(inequality), facts) for inequality in self.inequalities]
        goals = (
            Goal(*c, self.box, given) for fact, given in parts for c in conditions(fact.margin)
        )
        return list(dict.fromkeys(goals))

    def truth_goals(self) -> list[Goal]:
        return [Goal(*self.fact(each), self.box, self.facts) for each in self.inequalities]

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
        return " and ".join(map(str, self.inequalities)) + (f" for {region}" if region else "")


def describe_region(box: Box, given: tuple[Relation, ...] = ()) -> str:
    def one(name: str, low: Expr | None, high: Expr | None) -> str:
        if low and high:
            return f"{name} = {low}" if low is high else f"{low} <= {name} <= {high}"
        return f"{name} >= {low}" if low else f"{name} <= {high}" if high else f"any real {name}"

    return ", ".join([*(one(*each) for each in box), *map(str, given)])

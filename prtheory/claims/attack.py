"""A lemma of the calculus as a property, so that generated laws can attack what is proved."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

from ..calculus import Example, JointLaw
from ..calculus.example import Evaluation
from ..calculus.kernel.lemma import Lemma
from ..calculus.search.generate import draw_example
from ..errors import InputError
from ..formula import Expr, Relation
from ..probability import Law, Process
from .cases.case import Case, Sides, exact
from .cases.measures import is_at_most_one
from .generated import Property

EXAMPLE = "example"  #: the name of the one value of a case that is drawn whole


def examples_of(lemma: Lemma) -> Any:
    """A Hypothesis strategy for parameters and laws that are likely to meet its hypotheses."""
    from hypothesis import strategies as st

    below = cache(lambda count: st.integers(0, count - 1))

    def drawn(draw: Any) -> Example | None:
        return draw_example(lemma, lambda options: options[draw(below(len(options)))])

    return st.composite(drawn)()


def as_example(lemma: Lemma, values: Mapping[str, Any]) -> Example:
    """From a number for each parameter, and a `Law` for each random variable or one `Process`."""
    if missing := [x.name for x in (*lemma.laws, *lemma.box) if x.name not in values]:
        raise InputError(f"`{missing[0]}` has no value in a case. Give it one.")
    numbers = {name: exact(values[name]) for name, _, _ in lemma.box}
    numbers = {name: Evaluation({})(x) if isinstance(x, Expr) else x for name, x in numbers.items()}
    laws = {name: values[name] for name, _, _ in lemma.laws}
    if not all(isinstance(x, Fraction | Expr) for x in numbers.values()):
        raise InputError("A parameter needs a number in each case. Put a random variable in law=.")
    [(name, first), *others] = laws.items()
    if isinstance(first, Process) and lemma.state and not others:
        menu = tuple(JointLaw.of({name: law}) for law in first.laws)
        return Example(lemma, numbers, menu, first.steps)
    if not all(isinstance(law, Law) for law in laws.values()):
        raise InputError("Give each random variable a Law, or the only one of a process a Process.")
    return Example(lemma, numbers, (JointLaw.of(laws),))


def as_typed(example: Example) -> dict[str, str]:
    """As a witness could be typed, if it has one variable and rational laws."""
    numbers = {name: str(x) for name, x in example.values.items()}
    names = example.laws[0].names
    atoms = [[(point[0], p) for point, p in law.atoms] for law in example.laws]
    if len(names) > 1 or any(isinstance(x, Expr) for law in atoms for atom in law for x in atom):
        return {name: str(x) for name, x in example.to_data().items()}
    laws = [Law(law) for law in atoms]  # type: ignore[arg-type]
    typed = Process(laws, example.steps) if example.lemma.state else laws[0]
    return {names[0]: repr(typed), **numbers}


class _Trial(Case):
    """A case in which an example gives the values. One that cannot be computed is passed over."""

    def __init__(self, values: Mapping[str, Any], lemma: Lemma) -> None:
        super().__init__(values, {})
        self.lemma, self.found = lemma, dict[Relation, Sides]()

    def compute(self) -> bool:
        """Whether it meets the hypotheses."""
        example = (
            self.chosen[EXAMPLE] if EXAMPLE in self.chosen else as_example(self.lemma, self.chosen)
        )
        with suppress(InputError):
            if example is not None and example.meets(screen=True):
                for claim in self.lemma.claims:
                    sides = super().sides(example.put_in(claim, screen=True))
                    small = claim.lhs if claim.op in ("<=", "<") else claim.rhs
                    vacuous = is_at_most_one(small) and sides.large.low >= 1
                    self.found[claim] = replace(sides, vacuous=vacuous)
                seems_false = any(sides.holds is False for sides in self.found.values())
                return not seems_false or example.broken() is not None
        return False

    def sides(self, relation: Relation) -> Sides:
        return self.found[relation]


@dataclass(frozen=True, kw_only=True)
class Attack(Property):
    lemma: Lemma

    def text(self) -> str:
        return str(self.lemma)

    def case(self, values: Mapping[str, Any]) -> Case:
        return _Trial(values, self.lemma)

    def admits(self, case: Case) -> bool:
        return isinstance(case, _Trial) and case.compute()

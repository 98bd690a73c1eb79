"""What the second opinions on an `Expectation` share: listed points, and integrals at them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..model import Model, StateSpace
from ..model.overlaps import Overlaps
from ..outcome import Outcome
from ..simulate.state import State
from .evidence import Context, Evidence
from .expectation import Expectation
from .starts import Named, by_name, defaults_text, start_text
from .statement import Statement

if TYPE_CHECKING:
    from ..symbolic.numeric.estimate import Approximation
    from ..symbolic.numeric.expectations import Effort

#: (r, s, d), or d and a state by name.
Given = tuple[Operand, Operand, int] | Named
Point = dict[str, Expr]  #: the state's variables and d
NO_POINT = Evidence(Outcome.INCONCLUSIVE, None, "There is no point. List one.")


@dataclass(frozen=True)
class AtPoints(Statement):
    """An `Expectation` at listed points, and from standard effort at `standard` too.

    A point is (r, s, d), or has its values by name, as in {"s11": "1/2", "q12": "1/4", "d": 5}.
    """

    expectation: Expectation
    at: Sequence[Given]
    standard: Sequence[Given] = field(default=(), kw_only=True)

    @property
    def model(self) -> Model:
        return self.expectation.model

    def text(self) -> str:
        return self.expectation.text()

    def latex(self) -> str:
        return self.expectation.latex()

    def scope(self) -> str:
        more = f". From standard effort, {self._listed(self.standard)}" if self.standard else ""
        states = [_named(point) for point in (*self.at, *self.standard)]
        return self._listed(self.at) + more + defaults_text(states, self.model.space)

    def _listed(self, points: Sequence[Given]) -> str:
        states: dict[tuple[str, str], list[str]] = {}
        for state in map(_named, points):
            dimension = str(state.pop("d"))
            if state.keys() == {"r", "s"}:
                label = "(r, s) = ", start_text((state["r"], state["s"]))
            else:
                label = "", start_text(state)
            states.setdefault(label, []).append(dimension)
        groups: dict[tuple[str, str], list[str]] = {}
        for (names, numbers), dimensions in states.items():
            where = f"d = {', '.join(dimensions)}" if self.model.design.finite else "d → ∞"
            groups.setdefault((names, where), []).append(numbers)
        return "; ".join(f"{names}{', '.join(at)} with {d}" for (names, d), at in groups.items())

    def points(self, context: Context) -> list[Point]:
        for quantity in self.expectation.values:
            self.expectation.require_known_names(quantity)
        more = [x for x in context.pick((), self.standard, self.standard) if x not in self.at]
        return [_point(self.model.space, given) for given in (*self.at, *more)]


def _named(given: Given) -> dict[str, Any]:
    if isinstance(given, Mapping) and "d" in by_name(given):
        return by_name(given)
    if not isinstance(given, tuple | list) or len(given) != 3:
        raise InputError(
            f"{given} is no point. Give a list of points, each (r, s, d) or with names, as in "
            '[{"s": 0, "d": 5}].'
        )
    return dict(zip("rsd", given, strict=True))


def _point(space: StateSpace, given: Given) -> Point:
    from ..symbolic.place import as_dimension

    values = _named(given)
    d = as_dimension(values.pop("d"))
    exact = State.of(space, {name: formula(x).subs(d=d) for name, x in values.items()}).exact
    assert exact is not None
    return {**exact.point, "d": formula(d)}


def state_at(space: StateSpace, point: Point) -> tuple[Overlaps, int]:
    state = Overlaps.of(space, {name: point[name] for name in space.variables})
    return state, int(point["d"].value)


def integrated(
    model: Model, quantities: Sequence[Expr], at: Given, *, rough: bool = False
) -> list["Approximation"]:
    """Expectations by numerical integration. With `rough`, a digit or two will do."""
    from ..symbolic.crosscheck import numerically
    from ..symbolic.integrand import as_quantity
    from ..symbolic.numeric.expectations import has_plane_rule

    point = _point(model.space, at)
    asked = [as_quantity(model, quantity).subs(point) for quantity in quantities]
    # Only the rule for the plane is good enough at its least effort.
    by_plane = model.update.batch == 1 and has_plane_rule(model, asked)
    effort: Effort = "picture" if rough and by_plane else "check"
    return numerically(model, asked, *state_at(model.space, point), effort) if asked else []


def witness(quantity: Expr, point: Point) -> dict[str, str]:
    return {"quantity": str(quantity), **{name: str(x) for name, x in point.items()}}

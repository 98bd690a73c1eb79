"""Removing a root from a goal, by raising two sides to a power."""

from ...kernel.algebra import ONE, Ratio
from ...kernel.rules import Step, apply
from ..exact_zeros import coefficients
from ..probe import look
from .plan import Open
from .system import System


def without_a_root(system: System) -> list[Step | Open]:
    """Write the goal as A + B·root ≥ 0, and compare the powers of the two terms."""
    goal, normal = system.goal, system.normal
    f = normal(goal.f)
    sign = system.likely_sign(Ratio(normal, f.bottom))
    top, weight = Ratio(normal, f.top * sign), Ratio(normal, ONE * (sign or 1), f.bottom)
    found = []
    for k, (q, _) in normal.relations.items():
        is_root = normal.atoms[k].op != "sin"
        parts = coefficients(top, normal.atoms[k]) if sign and is_root else []
        if sum(bool(part.top) for part in parts) == 2 and parts[0].top:
            for a in (parts[0], top - parts[0]):
                if system.likely_sign(a) == 1:
                    rest = a**q - (a - top) ** q
                    found.append((_roots_in(rest), len(rest.top), q, a, rest))
    if not found:
        return []
    _, _, q, a, rest = min(found, key=lambda item: item[:2])
    b = (a - top).tree

    step: Step = "below", str(weight.tree), str(a.tree - b)
    *sides, goal = apply(goal, step)
    plan = [step, *map(Open, sides)]
    if q % 2 == 0 and look(goal.show(rest.tree)).false:
        step = "cases", str(-b)
        *sides, easy, goal = apply(goal, step)
        positive = "subtract", len(easy.given) - 1, "1"
        plan += [step, *map(Open, sides), positive, *map(Open, apply(easy, positive))]
    side, main = apply(goal, ("powers", q))
    return [*plan, ("powers", q), Open(side), Open(main, main=True)]


def _roots_in(x: Ratio) -> int:
    degrees = x.top.degrees()
    return sum(degrees[-1 - k] > 0 for k in x.algebra.relations)

"""Differentiating a goal away, from a face or a curve on which it is 0.

f has the sign of any positive multiple of itself, and a − b that of log a − log b. Of these forms,
and of the variables, the one with the simplest derivative is taken: a logarithm or an inverse
function that stands alone is gone after one step. The derivative is then a goal of the same kind.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...formula import Expr, derivative, var
from ...formula.tree import log, walk
from ..kernel.algebra import Ratio
from ..kernel.goal import Invalid, Range
from ..kernel.interval import enclosure
from ..kernel.rules import Step
from ..samples import corners, value_at
from .box_bound import size
from .exact_zeros import atoms_in, coefficients
from .monotonicity import anchors
from .rewriting import by_factors
from .situation import Situation
from .zero_sets import vanishes_on, zero_sets

_LARGE = 200  # nodes of a formula
_NEARLY_DONE = 1.5  # kinds of function
_REMOVABLE = ("log", "atan", "acos", "erfc", "var")  #: atoms that are not in their own derivative
_ALGEBRAIC = ("var", "add", "sub", "mul", "div", "neg", "sqrt", "abs", "min", "max", "sign")


class _Form(NamedTuple):
    """A formula with the sign of f, and the step towards it, if it is not f."""

    g: Expr
    step: Step | None
    is_multiple: bool = False  #: whether it is f or its open factor


class _Plan(NamedTuple):
    difficulty: tuple[float, bool, int, int]
    over: Range
    value: Expr
    step: Step | None


def from_a_zero_set(here: Situation) -> Iterator[Step]:
    f = here.goal.f
    if size(f) > _LARGE:
        return
    open_factors = _open_factors(here, here.factors)
    if len(open_factors) != 1 or is_transcendental(open_factors[0].tree) != is_transcendental(f):
        yield from by_factors(here)
        return
    [core] = open_factors
    core = core if here.seems(core.tree) else -core
    if len(core.top) == 2 and all(a.op in ("var", "exp", "sqrt", "pow") for a in _atoms(core)):
        # Two products are compared best by their logarithms.
        atoms = filter(_is_exponential, _atoms(core))
        steps = (form.step for atom in atoms for form in _logarithms(here, core, atom))
        yield from islice(filter(None, steps), 1)
    for _, over, value, step in sorted(_plans(here, core), key=lambda plan: plan.difficulty)[:2]:
        if step:
            yield step
        else:
            if not value.variables:
                yield from here.splits(over, [value])
            yield from anchors(here, over.name, value)


def _plans(here: Situation, core: Ratio) -> Iterator[_Plan]:
    """On a plain box, a derivative must be nearly the last, or else be that of f as it stands.

    In one variable not even that will do, since halving the range is then the surer way.
    """
    is_plain = all(each.low and each.high for each in here.ranges) and not _has_open_ends(here)
    for over in here.ranges:
        if over.name not in core.tree.variables:
            continue
        values = zero_sets(here, core.tree, over)
        ends = (end for end in (over.low, over.high) if end and end not in values)
        values += [end for end in ends if vanishes_on(here.goal, here.goal.f, over.name, end)]
        for g, step, is_multiple in _forms(here, core, over.name) if values else ():
            with suppress(Invalid):
                if value := next((v for v in values if _rises(here, g, over, v)), None):
                    kinds, terms = _difficulty(here, g, over.name)
                    gains = kinds < _kinds(core) and (kinds <= _NEARLY_DONE or not is_plain)
                    is_small = is_multiple and size(g) <= 1.5 * size(here.goal.f)
                    if gains or (is_small and (len(here.ranges) > 1 or not is_plain)):
                        yield _Plan((kinds, not is_multiple, terms, size(g)), over, value, step)


def _has_open_ends(here: Situation) -> bool:
    values = (value_at(here.goal.f, corner) for corner in corners(here.goal.box))
    return len(here.ranges) > 1 and any(value is None for value in values)


def is_transcendental(expr: Expr) -> bool:
    return any(
        node.args[1].op != "num" if node.op == "pow" else node.op not in _ALGEBRAIC
        for node in walk(expr)
        if node.variables
    )


def _open_factors(here: Situation, factors: list[tuple[Ratio, int]]) -> list[Ratio]:
    """The factors of the numerator whose sign is not plain."""
    return [f for f, n in factors if n > 0 and n % 2 and not here.normal.known_sign(f)]


def _forms(here: Situation, core: Ratio, x: str) -> Iterator[_Form]:
    yield _Form(here.goal.f, None, is_multiple=True)
    yield _Form(core.tree, here.factoring, is_multiple=True)
    for atom in atoms_in(core, x):
        if atom.op in _REMOVABLE:
            yield from _isolating(here, core, atom, x)
        elif _is_exponential(atom):
            yield from _logarithms(here, core, atom)


def _isolating(here: Situation, core: Ratio, atom: Expr, x: str) -> Iterator[_Form]:
    """The form in which the highest power of an atom has the coefficient ±1."""
    highest = coefficients(core, atom)[-1]
    for weight in (highest, -highest) if x in highest.tree.variables else ():
        if here.seems(weight.tree, strict=True):
            g, scale = (core / weight).tree, (here.normal(here.goal.f) / core).value
            step = ("below", str((weight * scale).tree), str(g)) if scale else here.factoring
            yield _Form(g, step)


def _logarithms(here: Situation, core: Ratio, atom: Expr) -> Iterator[_Form]:
    """log a − log b, where one of a and b is the part with the atom, and the other is the rest."""
    rest, *middle, _ = coefficients(core, atom)
    if not any(each.top for each in middle):
        scale = (here.normal(here.goal.f) / core).value
        for sides in ((core - rest, -rest), (rest, rest - core)):
            a, b = ((side * (scale or 1)).tree for side in sides)
            if here.seems(a, strict=True) and here.seems(b, strict=True):
                step = ("logarithms", str(a), str(b)) if scale else here.factoring
                yield _Form(log(a) - log(b), step)


def _atoms(f: Ratio) -> list[Expr]:
    return list(dict.fromkeys(atom for x in sorted(f.tree.variables) for atom in atoms_in(f, x)))


def _is_exponential(atom: Expr) -> bool:
    return atom.op == "exp" or (atom.op in ("sqrt", "pow") and atom.args[0].op == "exp")


def _rises(here: Situation, g: Expr, over: Range, value: Expr) -> bool:
    """Whether g seems to be 0 at that value of the variable, and to grow away from it."""
    growth = derivative(g, over.name) * (var(over.name) - value)
    return vanishes_on(here.goal, g, over.name, value) and here.seems(growth)


def _difficulty(here: Situation, g: Expr, x: str) -> tuple[float, int]:
    """How many kinds of function are left in the derivative, and how many terms."""
    slope = derivative(g, x)
    low, high = enclosure(slope, here.goal.box, here.goal.bits)
    if low >= 0 or high <= 0:
        return 0, 0
    factors = _open_factors(here, here.normal.factors(here.normal(slope))[1])
    return sum(_kinds(f) for f in factors), sum(len(f.top) for f in factors)


def _kinds(f: Ratio) -> float:
    """Variables count as one kind, as do a sine and its cosine. A root counts for less."""
    kinds: dict[object, float] = {}
    for atom in _atoms(f):
        if atom.op == "var":
            kinds["var"] = 0.5
        elif atom.op in _REMOVABLE:
            kinds[atom] = 1.5 * (len(coefficients(f, atom)) - 1)
        elif _is_exponential(atom):
            kinds[atom if atom.op == "exp" else atom.args[0]] = 1
        elif is_transcendental(atom):
            kinds[atom.args] = 1
        else:
            kinds[atom] = 0.3
    return sum(kinds.values())

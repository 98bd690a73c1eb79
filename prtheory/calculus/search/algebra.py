"""Linear algebra over formulas, by their normal forms."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import reduce

from ...certify.kernel.algebra import ONE, Polynomial, Ratio
from ...certify.kernel.goal import Box, Range
from ...certify.kernel.normal import NormalForm
from ...formula import Expr, var
from ...formula.functionals import free_indicators, outer_functionals
from ...formula.tree import as_expr, fold, folded
from ...probability.exact import Exact


def solution(rows: Sequence[Sequence[Ratio]]) -> list[Ratio] | None:
    """Unknowns that combine each row's other entries to its last. Those that are free are 0."""
    waiting = [list(row) for row in rows]
    pivots: dict[int, list[Ratio]] = {}
    for j in range(len(rows[0]) - 1):
        i = next((i for i, row in enumerate(waiting) if row[j].top), None)
        if i is not None:
            row = waiting.pop(i)
            pivot = [entry / row[j] for entry in row]
            for other in (*waiting, *pivots.values()):
                if (factor := other[j]).top:
                    other[:] = [a - factor * b for a, b in zip(other, pivot, strict=True)]
            pivots[j] = pivot
    if any(row[-1].top for row in waiting):
        return None
    zero = rows[0][0] * 0
    return [pivots[j][-1] if j in pivots else zero for j in range(len(rows[0]) - 1)]


def exact_solution(rows: Sequence[Sequence[Exact]]) -> list[Exact] | None:
    normal = NormalForm()
    found = solution([[normal(folded(as_expr(x))) for x in row] for row in rows])
    return None if found is None else list(map(_exact, found))


def simplified(x: Exact) -> Exact:
    """Its normal form, unless that is longer."""
    if isinstance(x, Fraction):
        return x
    form = _exact(NormalForm()(folded(x)))
    return form if isinstance(form, Fraction) or len(str(form)) <= len(str(x)) else x


def _exact(x: Ratio) -> Exact:
    """With no square root in the denominator, and with a − b for a + (−b)."""
    while conjugate := Ratio(x.algebra, x.bottom).conjugate():
        bottom = Ratio(x.algebra, x.bottom) * conjugate
        x = Ratio(x.algebra, x.top) * conjugate / bottom

    def plainer(node: Expr, args: list[Expr]) -> Expr:
        if node.op == "add" and args[1].op == "mul" and args[1].args[0].value < 0:
            return args[0] - -args[1].args[0] * args[1].args[1]
        return node.with_args(args)

    return fold(x.tree, plainer) if x.value is None else x.value


def over_one_denominator(forms: Sequence[Ratio]) -> list[Polynomial]:
    common = reduce(lambda a, b: a * b / a.gcd(b), (form.bottom for form in forms), ONE)
    return [form.algebra.times(form.top, common / form.bottom) for form in forms]


def weights_of(
    f: Expr, basis: Sequence[Expr], random: Collection[str], box: Box = ()
) -> list[Expr] | None:
    """Numbers λ₀, λ₁, … with f = λ₀ + Σ λᵢ·gᵢ, if the normal form shows any."""
    exprs = [as_expr(1), *basis, f]
    box = (*box, *(Range(x, None, None) for x in random if x not in [y.name for y in box]))
    numbers = {x: None for expr in exprs for x in outer_functionals(expr)}
    events = {x: None for expr in exprs for x in free_indicators(expr)}
    names = {x: var(f"#{i}") for i, x in enumerate([*numbers, *events])}
    varying = {*random, *(names[x].name for x in events)}
    normal = NormalForm((*box, *(Range(x.name, None, None) for x in names.values())))
    forms = [normal(folded(expr.subs(names))) for expr in exprs]
    places = [-1 - k for k, atom in enumerate(normal.atoms) if atom.variables & varying]
    rows: dict[tuple[int, ...], list[Ratio]] = defaultdict(lambda: [normal.number(0)] * len(forms))
    for j, top in enumerate(over_one_denominator(forms)):
        for powers, coefficient in top.terms():
            rest = list(powers)
            for k in places:
                rest[k] = 0
            row = rows[tuple(powers[k] for k in places)]
            row[j] += Ratio(normal, top.context().term(coefficient, tuple(rest)))
    found = solution(list(rows.values()))
    back = {name: node for node, name in names.items()}
    return None if found is None else [x.tree.subs(back) for x in found]

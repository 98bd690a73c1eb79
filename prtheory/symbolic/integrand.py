"""What is integrated: the increments of one step, as formulas in the random quantities.

These are p = ⟨a, x⟩, y = u = ⟨a, x*⟩, the part v of a along the rest of x, the noise z, and ‖a‖²/d.
"""

from collections.abc import Collection
from math import inf

from ..certify.kernel.exact import folded
from ..formula import Expr, formula, var
from ..formula.tree import fold
from ..model import Model

LENGTH = "‖a‖²/d"  #: the name of that variable, which no parameter can have
RANDOM_NAMES = ("p", "y", "v", "z", LENGTH)
KINKS = ("abs", "sign", "min", "max")


def increments(model: Model) -> tuple[Expr, Expr]:
    """α = d(‖x'‖² − ‖x‖²) and β = d⟨x' − x, x*⟩, from x' = x − (eta/d)·g·a."""
    move = model.gradient if model.eta is formula(1) else model.eta * model.gradient
    length = move**2 * var(LENGTH) if model.design == "gaussian" else move**2
    return length - 2 * move * var("p"), -move * var("y")


def integrand(model: Model, quantity: Expr) -> Expr:
    """A formula in alpha, beta, p, y, z, u and v, with alpha and beta written out."""
    alpha, beta = increments(model)
    return folded(quantity.subs(alpha=alpha, beta=beta, u=var("y")))


def monomial(i: int, j: int) -> Expr:
    """αⁱβʲ."""
    powers = [x if n == 1 else x**n for x, n in ((var("alpha"), i), (var("beta"), j)) if n]
    return powers[0] * powers[1] if i and j else powers[0] if powers else formula(1)


def switch(kink: Expr) -> Expr:
    """The quantity whose sign picks the branch of abs, sign, min or max."""
    return kink.args[0] - kink.args[1] if kink.op in ("min", "max") else kink.args[0]


def degree(expr: Expr, names: Collection[str], *, piecewise: bool = False) -> float:
    """A bound on the degree in some variables, or inf if the formula is no polynomial in them.

    With `piecewise`, every function counts as much as its argument.
    """

    def bound(node: Expr, args: list[float]) -> float:
        if not any(args):
            return float(node.name in names)
        exponent = node.args[-1]
        if node.op == "pow" and exponent.is_integer and (piecewise or exponent.value > 0):
            return args[0] * abs(float(exponent.value))
        if node.op == "mul" or (node.op == "div" and (piecewise or not args[1])):
            return sum(args)
        return max(args) if piecewise or node.op in ("add", "sub", "neg") else inf

    return fold(expr, bound)

"""The fall of a function by quadrature of its next value, with no Taylor series and no moments."""

from prtheory.formula import evaluate, formula, variables
from prtheory.formula.tree import fold
from prtheory.model.overlaps import Overlaps
from prtheory.symbolic.crosscheck import numerically

R, S, alpha, beta = variables("r s alpha beta")


def true_fall(model, V, r, s, d):
    """d·E[V − V'], for a V in which r has only even powers."""
    radius, along = formula(str(r)), formula(str(s))
    next_r2, next_s = radius**2 + alpha / d, along + beta / d

    def moved(node, args):
        if node.op == "pow" and node.args[0] is R:
            return next_r2 ** (node.args[1].value / 2)
        return next_s if node is S else node.with_args(args)

    state = Overlaps.of(model.space, {"r": radius, "s": along})
    (found,) = numerically(model, [fold(V.subs(d=d), moved)], state, d)
    return d * (evaluate(V, r=float(r), s=float(s), d=d) - found.value)

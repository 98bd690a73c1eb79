"""Complex models that cannot see the signal's phase, for which (r², |⟨x, x*⟩|) is a state.

Formulas have no imaginary unit. So each part of such a model is sign(p)ᵐ·sign(y)ⁿ times the same
part, read as a real formula, at |p| and |y|. A loss has (m, n) = (0, 0), and a gradient (1, 0).
"""

from ..errors import InputError
from ..formula import Expr, formula, sign, variables
from ..formula.tree import fold

p, y = variables("p y")
Turns = tuple[int, int]  #: m and n
REAL, ALONG_P = (0, 0), (1, 0)


def require_turns(expr: Expr, wanted: Turns) -> None:
    """Refuse a loss (`REAL`) or a gradient (`ALONG_P`) that depends on the phases otherwise."""
    if fold(expr, _turns) == wanted:
        return
    if wanted == REAL:
        raise InputError(f"For complex p and y, {expr} is not real. Write it in abs(p) and abs(y).")
    raise InputError(
        f"A complex gradient must turn with the phase of p alone, and {expr} does not. Write it as "
        "p or sign(p), times a formula in abs(p) and abs(y)."
    )


def _turns(node: Expr, args: list[Turns]) -> Turns:
    if node is p or node is y:
        return ALONG_P if node is p else (0, 1)
    if node.op == "abs" or all(each == REAL for each in args):
        return REAL
    (m, n), (m2, n2) = args[0], args[-1]
    match node.op:
        case "neg":
            return m, n
        case "sign" if node.args[0] in (p, y):  # Of anything else, it would lose the phase at 0.
            return m, n
        case "add" | "sub" if (m, n) == (m2, n2):
            return m, n
        case "mul":
            return m + m2, n + n2
        case "div":
            return m - m2, n - n2
        case "pow" if node.args[1].is_integer:
            return m * int(node.args[1].value), n * int(node.args[1].value)
    if node.op == "sign":
        raise InputError(f"Write `{node}` as sign(p) or sign(y), times the sign of a real formula.")
    raise InputError(
        f"For complex p and y, `{node}` depends on their phases, so (r², s) would be no state. "
        "Write it in abs(p) and abs(y)."
    )


def from_radial(slope: Expr) -> Expr:
    """∂/∂Re p + i·∂/∂Im p of a loss, from its real derivative in p for positive p and y."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node is p or node is y:
            return abs(node)
        if node.op in ("abs", "sign") and args[0] in (abs(p), abs(y)):
            return args[0] if node.op == "abs" else formula(1)
        if node.op == "mul" and args[1] is formula(1):
            return args[0]
        return node.with_args(args)

    return sign(p) * fold(slope, rebuild)

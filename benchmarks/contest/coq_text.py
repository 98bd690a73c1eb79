"""A problem as a proposition of Coq's real numbers, in the operations that CoqInterval knows."""

from fractions import Fraction

from prtheory.certify.kernel.problem import Problem
from prtheory.formula import Expr, Relation
from prtheory.formula.tree import fold, folded

from .problems import NotExpressible

ARCSINE = "2 * atan ({0} / (1 + sqrt (1 - {0} ^ 2)))"
OPERATIONS = {
    "pi": "PI",
    "neg": "- {0}",
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "abs": "Rabs {0}",
    "min": "({0} + {1} - Rabs ({0} - {1})) / 2",
    "max": "({0} + {1} + Rabs ({0} - {1})) / 2",
    "sqrt": "sqrt {0}",
    "exp": "exp {0}",
    "log": "ln {0}",
    "sin": "sin {0}",
    "cos": "cos {0}",
    "tan": "tan {0}",
    "atan": "atan {0}",
    "asin": ARCSINE,
    "acos": f"PI / 2 - {ARCSINE}",
    "sinh": "(exp {0} - exp (- {0})) / 2",
    "cosh": "(exp {0} + exp (- {0})) / 2",
    "tanh": "1 - 2 / (exp (2 * {0}) + 1)",
}


def coq_names(problem: Problem) -> dict[str, str]:
    """The problem's own names could be Greek, or reserved in Coq."""
    return {each.name: f"x{i}" for i, each in enumerate(problem.box)}


def proposition(problem: Problem) -> str:
    names = coq_names(problem)
    hypotheses = []
    for name, low, high in problem.box:
        if low:
            hypotheses.append(f"{term(low, names)} <= {names[name]}")
        if high:
            hypotheses.append(f"{names[name]} <= {term(high, names)}")
    hypotheses += [inequality(each, names) for each in problem.given]
    claim = " /\\ ".join(inequality(each, names) for each in problem.inequalities)
    quantifiers = "".join(f"forall {name} : R, " for name in names.values())
    return quantifiers + " -> ".join([*hypotheses, claim])


def inequality(relation: Relation, names: dict[str, str]) -> str:
    """CoqInterval needs one side to be a constant."""
    if relation.op not in ("<", "<=", ">", ">="):
        raise NotExpressible(relation.op)
    sign = "<" if relation.strict else "<="
    if relation.lhs.variables and relation.rhs.variables:
        return f"0 {sign} {term(relation.margin, names)}"
    left, right = term(relation.lhs, names), term(relation.rhs, names)
    return f"{left} {sign} {right}" if relation.op == sign else f"{right} {sign} {left}"


def term(expr: Expr, names: dict[str, str]) -> str:
    def written(node: Expr, args: list[str]) -> str:
        if node.op == "var":
            return names[node.name]
        if node.op == "num":
            return f"({node.value})"
        if node.op == "pow" and node.args[1].op == "num":
            return f"({_power(args[0], node.args[1].value)})"
        if node.op == "pow":
            return f"(Rpower {args[0]} {args[1]})"
        if node.op not in OPERATIONS:
            raise NotExpressible(node.op)
        return f"({OPERATIONS[node.op].format(*args)})"

    return fold(folded(expr), written)


def _power(base: str, exponent: Fraction) -> str:
    """Rpower goes through the logarithm, so it is the last resort: it fails at a base of 0."""
    if exponent.denominator == 1:
        return f"powerRZ {base} ({exponent})"
    if exponent.denominator == 2:
        return f"powerRZ (sqrt {base}) ({exponent.numerator})"
    return f"Rpower {base} ({exponent})"

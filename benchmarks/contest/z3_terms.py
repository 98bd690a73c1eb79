"""A problem as constraints of z3, which have a solution if it has a counterexample."""

import operator
from fractions import Fraction
from functools import reduce

import z3

from prtheory.certify.kernel.problem import Problem
from prtheory.formula import Expr, Relation
from prtheory.formula.tree import fold, folded

from .problems import NotExpressible

PI_BETWEEN = ("3.14159265358979323846", "3.14159265358979323847")
MAX_DEGREE = 100
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATIONS = {
    "neg": operator.neg,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "abs": lambda x: z3.If(x >= 0, x, -x),
    "sign": lambda x: z3.If(x > 0, z3.RealVal(1), z3.If(x < 0, z3.RealVal(-1), z3.RealVal(0))),
    "min": lambda x, y: z3.If(x <= y, x, y),
    "max": lambda x, y: z3.If(x >= y, x, y),
}


class Counterexample:
    """Each root is a new variable. So is π, of which z3 is told only two bounds.

    With `named_quotients` each quotient is one too, which z3 finds easier on some problems.
    """

    def __init__(self, problem: Problem, named_quotients: bool = False) -> None:
        self.named_quotients = named_quotients
        self.constraints: list[z3.BoolRef] = []
        self.terms: dict[Expr, z3.ArithRef] = {}
        self.exact = True  #: whether every solution is a counterexample
        for name, low, high in problem.box:
            if low:
                self.constraints.append(self._term(low) <= z3.Real(name))
            if high:
                self.constraints.append(z3.Real(name) <= self._term(high))
        given = [self._holds(each) for each in problem.given]
        fails = z3.Or([z3.Not(self._holds(each)) for each in problem.inequalities])
        self.constraints += [*given, fails]

    def _holds(self, relation: Relation) -> z3.BoolRef:
        if relation.op not in COMPARISONS:
            raise NotExpressible(relation.op)
        return COMPARISONS[relation.op](self._term(relation.lhs), self._term(relation.rhs))

    def _term(self, expr: Expr) -> z3.ArithRef:
        def once(node: Expr, args: list[z3.ArithRef]) -> z3.ArithRef:
            if node not in self.terms:
                self.terms[node] = self._operation(node, args)
            return self.terms[node]

        return fold(folded(expr), once)

    def _operation(self, node: Expr, args: list[z3.ArithRef]) -> z3.ArithRef:
        match node.op:
            case "var":
                return z3.Real(node.name)
            case "num":
                return z3.RealVal(str(node.value))
            case "pi":
                pi, (low, high) = z3.FreshReal(), map(z3.RealVal, PI_BETWEEN)
                self.constraints += [low < pi, pi < high]
                self.exact = False
                return pi
            case "div" if self.named_quotients and node.args[1].variables:
                quotient = z3.FreshReal()
                self.constraints.append(quotient * args[1] == args[0])
                return quotient
            case "sqrt":
                return self._power(args[0], Fraction(1, 2))
            case "pow" if node.args[1].op == "num":
                return self._power(args[0], node.args[1].value)
            case op if op in OPERATIONS:
                return OPERATIONS[op](*args)
        raise NotExpressible(node.op)

    def _power(self, base: z3.ArithRef, exponent: Fraction) -> z3.ArithRef:
        if max(abs(exponent.numerator), exponent.denominator) > MAX_DEGREE:
            raise NotExpressible(f"the power {exponent}")
        if exponent.denominator > 1:
            root = z3.FreshReal()
            self.constraints += [root >= 0, _product(root, exponent.denominator) == base]
            base = root
        power = _product(base, abs(exponent.numerator))
        return power if exponent >= 0 else 1 / power


def _product(factor: z3.ArithRef, count: int) -> z3.ArithRef:
    return reduce(operator.mul, [factor] * count) if count else z3.RealVal(1)

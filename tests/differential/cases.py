"""Generated statements about finite laws, and their true values by brute force.

This is a second opinion, so it imports nothing of prtheory. A term is a fraction, a name, or a
tuple of an operation and its arguments. The oracle lists every outcome of all the laws together,
and gives every name one value for each outcome.
"""

import operator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

INFIX = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
FUNCTIONS = {"abs": abs, "min": min, "max": max, "sign": lambda x: Fraction((x > 0) - (x < 0))}
POINTWISE = {
    **INFIX,
    **COMPARISONS,
    **FUNCTIONS,
    "^2": lambda x: x * x,
    "/": lambda x, y: x / (1 + abs(y)),
    "mapped": lambda x: x * x - x,  # a user's quantity that returns a law
}
#: The quantities with their numbers of arguments. The last two are a user's own.
QUANTITIES = {"mean": 1, "variance": 1, "chance": 1, "gap": 2, "distance": 2}
QUANTITIES |= {"median": 1, "product": 2}
NUMBERS = [Fraction(text) for text in ["-2", "-1", "0", "1", "2", "3", "1/3", "1/10", "-7/10"]]


@dataclass
class Problem:
    names: list  #: of the laws
    cases: list  #: each gives every law as (value, whole weight) pairs
    where: dict  #: terms by name, in order. The last, q, is a number.

    @property
    def may_be_refused(self):
        """Whether a user's quantity might need a joint law that it is not given."""
        return any(uses(term, {"mapped", "product"}) for term in self.where.values())


def uses(term, operations):
    return isinstance(term, tuple) and term[0] in operations


def problem(rng, simulated=False):
    """Laws, and formulas and quantities that name each other. Few of them suit a simulation."""
    laws = ["X", "Y", "Z"][: rng.randint(1, 3)]
    random, numbers, where = list(laws), [], {}

    def term(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(random[-3:] + random + numbers + rng.sample(NUMBERS, 2))
        op = rng.choice([*INFIX, *INFIX, *FUNCTIONS, "^2", "/"])
        arity = 1 if op in ("abs", "sign", "^2") else 2
        return (op, *(term(depth - 1) for _ in range(arity)))

    def random_term():
        return (rng.choice(list(INFIX)), rng.choice(random), term(rng.randint(0, 2)))

    def quantity():
        kind = rng.choice(["chance", "gap"] if simulated else ["mean", "chance", *QUANTITIES])
        if kind == "chance":
            return (kind, (rng.choice(list(COMPARISONS)), random_term(), term(1)))
        return (kind, *(random_term() for _ in range(QUANTITIES[kind])))

    for i in range(rng.randint(1, 5)):
        kind = 1 if simulated else rng.random()
        if kind < 0.25:
            where[f"m{i}"] = quantity()
            numbers.append(f"m{i}")
        else:
            where[f"S{i}"] = ("mapped", rng.choice(random)) if kind < 0.3 else random_term()
            random.append(f"S{i}")
    where["q"] = quantity()

    def law():
        return [(x, rng.randint(1, 3)) for x in rng.sample(NUMBERS, rng.randint(1, 3))]

    return Problem(laws, [{name: law() for name in laws} for _ in range(2)], where)


def outcomes(case):
    """Each law's value in every outcome, and the outcomes' whole weights."""
    rows = list(product(*case.values()))
    columns = {name: [row[i][0] for row in rows] for i, name in enumerate(case)}
    return columns, [prod(weight for _, weight in row) for row in rows]


def truth(where, case):
    """The value of q."""
    columns, weights = outcomes(case)

    def expect(values):
        return sum(x * w for x, w in zip(values, weights, strict=True)) / Fraction(sum(weights))

    def below(values, level):
        return expect([x <= level for x in values])

    def excess(xs, ys):
        return max(below(xs, level) - below(ys, level) for level in xs + ys)

    quantities = {
        "mean": expect,
        "chance": expect,
        "variance": lambda xs: expect([x * x for x in xs]) - expect(xs) ** 2,
        "gap": excess,
        "distance": lambda xs, ys: max(excess(xs, ys), excess(ys, xs)),
        "median": lambda xs: min(x for x in xs if 2 * below(xs, x) >= 1),
        "product": lambda xs, ys: expect(map(operator.mul, xs, ys)),
    }

    def column(term):
        if isinstance(term, Fraction):
            return [term] * len(weights)
        if isinstance(term, str):
            return columns[term]
        op, *args = term
        if op in quantities:
            return [quantities[op](*map(column, args))] * len(weights)
        return list(map(POINTWISE[op], *map(column, args)))

    for name, term in where.items():
        columns[name] = column(term)
    return columns["q"][0]


def text(term):
    """A term with no quantity in it, as a user would type it."""
    if not isinstance(term, tuple):
        return term if isinstance(term, str) else f"({term})"
    op, *args = term[0], *map(text, term[1:])
    if op in FUNCTIONS:
        return f"{op}({', '.join(args)})"
    if op in COMPARISONS:
        return f"{args[0]} {op} {args[1]}"
    forms = {"^2": "({0}^2)", "/": "({0}/(1 + abs({1})))"}
    return forms.get(op, f"({{0}} {op} {{1}})").format(*args)

"""The exact expression tree.

Nothing is simplified on construction, so `x/x` keeps its division and `0*log(x)` its logarithm.
Equal trees are one object, which makes comparing and hashing them O(1).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, Literal, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from ..errors import InputError
from .tokens import plain_name

T = TypeVar("T")

#: The functions of any formulas, and how many each takes. The other nodes are num, var, pi, neg,
#: add, sub, mul, div, pow and hyp2f1, whose first three arguments are always `num`s.
FUNCTIONS = {
    **dict.fromkeys(["sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan"], 1),
    **dict.fromkeys(["sinh", "cosh", "tanh", "erf", "erfc", "Gamma", "abs", "sign"], 1),
    **dict.fromkeys(["min", "max"], 2),
}
MAX_PARAMETER = 100  #: size of a parameter of hyp2f1
_FLOAT_DIGITS = 12
_NO_VARIABLES: frozenset[str] = frozenset()
_nodes: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()


class Expr:
    """A node: `op` applied to `args`. A `num` has a `value` and a `var` has a `name`.

    Python's operators build trees, and `<=`, `<`, `>=` and `>` build a `Relation`.
    """

    __slots__ = ("__weakref__", "args", "name", "op", "value", "variables")
    op: str
    args: tuple[Expr, ...]
    value: Fraction
    name: str
    variables: frozenset[str]

    def __new__(cls, op: str, *args: Expr, value: Fraction = Fraction(0), name: str = "") -> Expr:
        # The only folds are the two spellings of a rational number, -3 and 1/3.
        if op == "neg" and args[0].op == "num":
            return cls("num", value=-args[0].value)
        if op == "div" and args[0].is_integer and args[1].is_integer and args[1].value:
            return cls("num", value=args[0].value / args[1].value)
        if op == "hyp2f1":
            _check_parameters(*args[:-1])
        key = value.as_integer_ratio() if op == "num" else (op, args, name)
        node = _nodes.get(key)
        if node is None:
            node = super().__new__(cls)
            node.op, node.args, node.value, node.name = op, args, value, name
            node.variables = frozenset([name]) if name else _variables_of(args)
            _nodes[key] = node
        return node

    @property
    def is_integer(self) -> bool:
        return self.op == "num" and self.value.denominator == 1

    def subs(self, values: Mapping[Any, Operand] | None = None, /, **named: Operand) -> Expr:
        """Replace subtrees, or variables given by name, all at once."""
        named = {plain_name(name): value for name, value in named.items()}
        new = {
            var(old) if isinstance(old, str) else old: as_expr(value)
            for old, value in {**(values or {}), **named}.items()
        }

        return fold(self, lambda node, args: new.get(node) or node.with_args(args))

    def with_args(self, args: Sequence[Expr]) -> Expr:
        """The same operation on other arguments."""
        return self if tuple(args) == self.args else Expr(self.op, *args)

    def __add__(self, other: Operand) -> Expr:
        return Expr("add", self, as_expr(other))

    def __radd__(self, other: Operand) -> Expr:
        return as_expr(other) + self

    def __sub__(self, other: Operand) -> Expr:
        return Expr("sub", self, as_expr(other))

    def __rsub__(self, other: Operand) -> Expr:
        return as_expr(other) - self

    def __mul__(self, other: Operand) -> Expr:
        return Expr("mul", self, as_expr(other))

    def __rmul__(self, other: Operand) -> Expr:
        return as_expr(other) * self

    def __truediv__(self, other: Operand) -> Expr:
        return Expr("div", self, as_expr(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return as_expr(other) / self

    def __pow__(self, other: Operand) -> Expr:
        return Expr("pow", self, as_expr(other))

    def __rpow__(self, other: Operand) -> Expr:
        return as_expr(other) ** self

    def __neg__(self) -> Expr:
        return Expr("neg", self)

    def __abs__(self) -> Expr:
        return Expr("abs", self)

    def __le__(self, other: Operand) -> Relation:
        return Relation(self, "<=", as_expr(other))

    def __lt__(self, other: Operand) -> Relation:
        return Relation(self, "<", as_expr(other))

    def __ge__(self, other: Operand) -> Relation:
        return Relation(self, ">=", as_expr(other))

    def __gt__(self, other: Operand) -> Relation:
        return Relation(self, ">", as_expr(other))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a flat list, which no depth of tree can overflow."""
        index = {node: i for i, node in enumerate(walk(self))}
        return _unpickle, ([(n.op, [index[a] for a in n.args], n.value, n.name) for n in index],)

    def __repr__(self) -> str:
        from .printing import text

        return text(self)

    def _repr_latex_(self) -> str:
        from .printing import latex

        return f"$\\displaystyle {latex(self)}$"


Operand: TypeAlias = Expr | int | float | Fraction


@dataclass(frozen=True, repr=False)
class Relation:
    """An inequality between two expressions. `|` and `&` join several by `or` and `and`."""

    lhs: Expr
    op: Literal["<=", "<", ">=", ">"]
    rhs: Expr

    @property
    def strict(self) -> bool:
        return self.op in ("<", ">")

    @property
    def margin(self) -> Expr:
        """The expression that the relation says is non-negative, or positive if it is strict."""
        return self.rhs - self.lhs if self.op in ("<=", "<") else self.lhs - self.rhs

    @property
    def variables(self) -> frozenset[str]:
        return self.margin.variables

    @property
    def negation(self) -> Relation:
        """The relation that holds where this one is defined and fails."""
        opposite: dict[str, Any] = {"<=": ">", "<": ">=", ">=": "<", ">": "<="}
        return Relation(self.lhs, opposite[self.op], self.rhs)

    def subs(self, values: Mapping[Any, Operand] | None = None, /, **named: Operand) -> Relation:
        return Relation(self.lhs.subs(values, **named), self.op, self.rhs.subs(values, **named))

    def __or__(self, other: Relation) -> Relation:
        from .logic import joined

        return joined("or", self, other)

    def __and__(self, other: Relation) -> Relation:
        from .logic import joined

        return joined("and", self, other)

    def __bool__(self) -> bool:
        # Python reads `a <= x <= b` as `(a <= x) and (x <= b)`, and would drop the first half.
        raise InputError(
            f"`{self}` has no truth value. Write a chain as a list, [a <= x, x <= b], "
            "and `or` as in (x <= a) | (x >= b)."
        )

    def __repr__(self) -> str:
        return f"{self.lhs} {self.op} {self.rhs}"

    def _repr_latex_(self) -> str:
        from .printing import latex

        return f"$\\displaystyle {latex(self)}$"


def _variables_of(args: Sequence[Expr]) -> frozenset[str]:
    """An argument's own set if that will do, as a set is larger than a node."""
    found = _NO_VARIABLES
    for arg in args:
        if found <= arg.variables:
            found = arg.variables
        elif not arg.variables <= found:
            found |= arg.variables
    return found


def _check_parameters(a: Expr, b: Expr, c: Expr) -> None:
    for name, parameter in zip("abc", (a, b, c), strict=True):
        if parameter.op != "num":
            raise InputError(
                f"In hyp2f1(a, b, c, x), {name} must be a rational number such as -1/2, "
                f"and here it is `{parameter}`."
            )
    if c.value <= 0:
        raise InputError(f"In hyp2f1(a, b, c, x), c must be positive, and here it is {c}.")


def _unpickle(rows: list[tuple[str, list[int], Fraction, str]]) -> Expr:
    nodes: list[Expr] = []
    for op, args, value, name in rows:
        nodes.append(Expr(op, *(nodes[i] for i in args), value=value, name=name))
    return nodes[-1]


def walk(*roots: Expr) -> Iterator[Expr]:
    """Each distinct node once, arguments before the node that uses them."""
    seen: set[Expr] = set()
    path: list[Expr] = []
    waiting = [iter(roots)]
    while waiting:
        for node in waiting[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                waiting.append(iter(node.args))
                break
        else:
            waiting.pop()
            if path:
                yield path.pop()


def fold(root: Expr, combine: Callable[[Expr, list[T]], T]) -> T:
    """Compute `combine(node, results for its arguments)` from the leaves up."""
    results: dict[Expr, T] = {}
    for node in walk(root):
        results[node] = combine(node, [results[arg] for arg in node.args])
    return results[root]


@lru_cache(maxsize=1024)
def folded(expr: Expr) -> Expr:
    """The formula with its arithmetic on small rational numbers done, so x^(1 + 1) is x^2."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if len(args) == 2 and args[0].op == args[1].op == "num":
            a, b = args[0].value, args[1].value
            size = max(n.bit_length() for n in (*a.as_integer_ratio(), *b.as_integer_ratio()))
            match node.op:
                case "add" | "sub" | "mul" if size < 1500:
                    return as_expr(
                        a * b if node.op == "mul" else a + b if node.op == "add" else a - b
                    )
                case "div" if b and size < 1500:
                    return as_expr(a / b)
                case "pow" if a and b.denominator == 1 and size * abs(b) < 3000:
                    return as_expr(a ** int(b))
        return node.with_args(args)

    return fold(expr, rebuild)


def as_expr(value: Operand | str) -> Expr:
    """A number or text as a tree. A float means the decimal that was typed, so 0.1 is 1/10."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        from .parse import formula

        return formula(value)
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return Expr("num", value=value)
    if isinstance(value, Rational):  # It may be made of NumPy's integers, which overflow.
        return Expr("num", value=Fraction(int(value.numerator), int(value.denominator)))
    if not isinstance(value, float):
        raise InputError(f"{value!r} is not a formula. Give text, a number or an expression.")
    decimal = Decimal(str(value)).normalize()
    if not decimal.is_finite() or len(decimal.as_tuple().digits) > _FLOAT_DIGITS:
        raise InputError(
            f"The float {value} is not a short decimal, so it was probably rounded. "
            "Give the exact number, such as Fraction(1, 3) or formula('pi/2')."
        )
    return Expr("num", value=Fraction(decimal))


def meant(number: Any) -> Fraction:
    """The number that a computed float stands for, among those that round to it.

    That is a short decimal or a simple fraction if there is one, so 0.3 is 3/10 and 1/3 is a third.
    """
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    decimal = Decimal(str(number)).normalize()
    if len(decimal.as_tuple().digits) <= _FLOAT_DIGITS:
        return Fraction(decimal)
    binary = Fraction(float(number))
    simple = binary.limit_denominator(10**6)
    return simple if float(simple) == number else binary


def var(name: str) -> Expr:
    """The variable of exactly this name. `variables` also checks that text can name it.

    >>> var("r") ** 2 - 1
    r^2 - 1
    """
    return Expr("var", name=name)


def variables(names: str) -> list[Expr]:
    """Variables from names with spaces or commas between: `r, s = variables("r s")`.

    Each is the variable that a formula's text would name, so `λ` is `lambda`.

    >>> r, s = variables("r s")
    >>> r**2 - 2 * s + 1
    r^2 - 2*s + 1
    """
    found: list[Expr] = []
    for name in names.replace(",", " ").split():
        variable = None
        with suppress(InputError):
            variable = as_expr(name)
        if variable is None or variable.op != "var":
            raise InputError(
                f"`{name}` cannot name a variable. Give a name such as x, x1, b_max or λ, "
                "which is not that of a function or a constant."
            )
        if variable in found:
            raise InputError(f"`{name}` names the variable {variable} a second time. Rename it.")
        found.append(variable)
    return found


def _function(op: str) -> Callable[[Operand | str], Expr]:
    def function(x: Operand | str) -> Expr:
        return Expr(op, as_expr(x))

    function.__doc__ = f"""The formula {op}(x).

    >>> 1 + {op}("2x")
    1 + {op}(2*x)
    """
    return function


pi = Expr("pi")
sqrt, exp, log, sign = map(_function, ["sqrt", "exp", "log", "sign"])
sin, cos, tan, asin, acos, atan = map(_function, ["sin", "cos", "tan", "asin", "acos", "atan"])
sinh, cosh, tanh, erf, erfc = map(_function, ["sinh", "cosh", "tanh", "erf", "erfc"])


def minimum(a: Operand | str, b: Operand | str) -> Expr:
    """The formula min(a, b).

    >>> minimum("r", 1)
    min(r, 1)
    """
    return Expr("min", as_expr(a), as_expr(b))


def maximum(a: Operand | str, b: Operand | str) -> Expr:
    """The formula max(a, b).

    >>> maximum("p - y", 0)
    max(p - y, 0)
    """
    return Expr("max", as_expr(a), as_expr(b))


def hyp2f1(a: Operand | str, b: Operand | str, c: Operand | str, x: Operand | str) -> Expr:
    """Gauss's hypergeometric function, for rational numbers a, b and c > 0.

    It is defined for x < 1, and at x = 1 too if c − a − b > 0.

    >>> hyp2f1("-1/2", "1/2", "1 + 1", "s^2")
    hyp2f1(-1/2, 1/2, 2, s^2)
    """
    parameters = [folded(as_expr(each)) for each in (a, b, c)]
    if any(abs(each.value) > MAX_PARAMETER for each in parameters):
        raise InputError(f"In hyp2f1(a, b, c, x), a, b and c may be up to {MAX_PARAMETER} in size.")
    return Expr("hyp2f1", *parameters, as_expr(x))


def parameters_of(node: Expr) -> tuple[Fraction, Fraction, Fraction]:
    """The a, b and c of a hyp2f1."""
    a, b, c, _ = node.args
    return a.value, b.value, c.value

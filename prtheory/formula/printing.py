"""Trees as text, which parses back to the same tree, and as LaTeX."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import pairwise

from .defined import as_call
from .functionals import COMPARISONS, as_shorthand
from .logic import Compound, parts_of
from .parse import compares, formula, relation
from .tokens import GREEK
from .tree import Expr, Operand, Relation, walk

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
Printed = tuple[str, int]  #: a string, and how tightly it binds

_INFIX = {"add": (" + ", SUM), "sub": (" - ", SUM), "mul": ("*", PRODUCT), "div": ("/", PRODUCT)}
_COMPARISONS = {"<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "=": "="}
#: The start of a factor that would run together with a number before it, as an indicator does.
LIKE_A_DIGIT = re.compile(r"(?:\\frac\{|\\mathbf\{|\{\}_)?\d")
_FUNCTIONALS = {
    "E": r"\mathbb{E}\left[%s\right]",
    "Var": r"\operatorname{Var}\left[%s\right]",
    "P": r"\mathbb{P}\left(%s\right)",
    "indicator": r"\mathbf{1}\left(%s\right)",
    "gap": r"\sup\left(F_{%s} - F_{%s}\right)",
    "distance": r"d_K\left(%s, %s\right)",
    "quantile": r"q_{%s}\left(%s\right)",
    "ever": r"\mathbb{P}\left(\text{ever }%s\right)",
    "mean_time": r"\mathbb{E}\left[\text{steps taken before }%s\right]",
    "mean_at": r"\mathbb{E}\left[%s\text{ when first }%s\text{, or else 0}\right]",
}
_NAMES = {
    **{name: "\\" + name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: "\\" + name for name in ("min", "max", "Gamma", "Phi")},
    **{"log2": r"\log_2", "log10": r"\log_{10}"},
    **{"a" + name: r"\arc" + name for name in ("sin", "cos", "tan")},
}


def _decimal(value: Fraction) -> str | None:
    """A non-negative number as an integer, or as a decimal where that is how people write it."""
    if value.denominator == 1:
        return re.sub(r"(?<=.)0{10,}$", lambda zeros: f"e{len(zeros[0])}", str(value))
    if value.denominator % 5 == 0:
        for places in range(1, value.denominator.bit_length()):
            if 10**places % value.denominator == 0:
                digits = str(int(value * 10**places))
                if places > len(digits) + 5:
                    return f"{digits}e-{places}"
                digits = digits.rjust(places + 1, "0")
                return f"{digits[:-places]}.{digits[-places:]}"
    return None


def _printed(
    expr: Expr,
    show: Callable[[Expr, list[Printed]], Printed],
    call: Callable[[str, list[Printed]], Printed],
) -> str:
    """From the leaves up. The tree of a defined function is shown as its call."""
    done: dict[Expr, Printed] = {}
    for node in walk(expr):
        if found := as_call(node) if len(node.args) == 2 else as_shorthand(node):
            done[node] = call(found[0], [done[arg] for arg in found[1]])
        else:
            done[node] = show(node, [done[arg] for arg in node.args])
    return done[expr][0]


def _event(node: Expr, args: list[Printed], joint: str) -> Printed:
    parts = (
        f"({shown})" if arg.op in ("and", "or") and arg.op != node.op else shown
        for arg, (shown, _) in zip(node.args, args, strict=True)
    )
    return joint.join(parts), SUM


def text(expr: Expr) -> str:
    def wrap(printed: Printed, level: int) -> str:
        return printed[0] if printed[1] >= level else f"({printed[0]})"

    def show(node: Expr, args: list[Printed]) -> Printed:
        match node.op:
            case "num":
                decimal = _decimal(abs(node.value))
                if decimal is None:
                    return str(node.value), PRODUCT
                return ("-" + decimal, SIGN) if node.value < 0 else (decimal, ATOM)
            case "var" | "pi":
                return node.name or "pi", ATOM
            case "neg":
                return "-" + wrap(args[0], POWER), SIGN
            case "pow":
                return f"{wrap(args[0], ATOM)}^{wrap(args[1], ATOM)}", POWER
            case op if op in _INFIX:
                symbol, level = _INFIX[op]
                right = wrap(args[1], ATOM if args[1][0][0] == "-" else level + 1)
                return wrap(args[0], level) + symbol + right, level
            case op if op in (*COMPARISONS, "and", "or"):
                return _event(node, args, f" {op} ")
        return call(node.op, args)

    def call(name: str, args: list[Printed]) -> Printed:
        inner = ", ".join(arg for arg, _ in args)
        return (f"{name}[{inner}]" if name in ("E", "Var") else f"{name}({inner})"), ATOM

    return _printed(expr, show, call)


def latex(item: Operand | Relation | str, names: Mapping[str, str] | None = None) -> str:
    r"""LaTeX for maths mode. Names read as expected: `beta_bar`, `s_hat`, `b_max`, `x1`.

    `names` gives the LaTeX of any variable that should look otherwise.

    >>> print(latex("beta_bar <= s/2"))
    \bar{\beta} \le \frac{s}{2}
    """
    if isinstance(item, Relation) or (isinstance(item, str) and compares(item)):
        return _latex_relation(relation(item), names)

    def wrap(printed: Printed, level: int) -> str:
        return printed[0] if printed[1] >= level else rf"\left({printed[0]}\right)"

    def later(printed: Printed, level: int) -> str:
        return wrap(printed, ATOM if printed[0][0] == "-" else level)

    def show(node: Expr, args: list[Printed]) -> Printed:
        match node.op:
            case "num":
                size = abs(node.value)
                body = _decimal(size) or rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
                body = re.sub(r"e(.*)", r" \\cdot 10^{\1}", body)
                body = body.removeprefix(r"1 \cdot ")
                level = PRODUCT if "^" in body else POWER if "frac" in body else ATOM
                return ("-" + body, PRODUCT) if node.value < 0 else (body, level)
            case "var" | "pi":
                return (names or {}).get(node.name) or _latex_name(node.name or "pi"), ATOM
            case "neg":
                return "-" + later(args[0], PRODUCT), PRODUCT
            case "add" if args[1][0][0] == "-" and args[1][1] > SUM:
                return f"{args[0][0]} - {args[1][0][1:]}", SUM
            case "add" | "sub":
                level = SUM if node.op == "add" else PRODUCT
                return args[0][0] + _INFIX[node.op][0] + later(args[1], level), SUM
            case "mul":
                right = later(args[1], PRODUCT)
                joint = r" \cdot " if LIKE_A_DIGIT.match(right) else r"\,"
                return wrap(args[0], PRODUCT) + joint + right, PRODUCT
            case "div" if node.args[0].op == "neg":
                return rf"-\frac{{{args[0][0][1:]}}}{{{args[1][0]}}}", PRODUCT
            case "div":
                return rf"\frac{{{args[0][0]}}}{{{args[1][0]}}}", POWER
            case "pow":
                return f"{wrap(args[0], ATOM)}^{{{args[1][0]}}}", POWER
            case "sqrt":
                return rf"\sqrt{{{args[0][0]}}}", POWER
            case "abs":
                return rf"\left|{args[0][0]}\right|", ATOM
            case "hyp2f1":
                a, b, c, x = (arg for arg, _ in args)
                return rf"{{}}_2F_1\left({a}, {b}; {c}; {x}\right)", ATOM
            case "and" | "or":
                return _event(node, args, rf"\ \text{{{node.op}}}\ ")
            case op if op in COMPARISONS:
                return _event(node, args, f" {_COMPARISONS[op]} ")
        return call(node.op, args)

    def call(op: str, args: list[Printed]) -> Printed:
        if op in _FUNCTIONALS:
            return _FUNCTIONALS[op] % tuple(arg for arg, _ in args), ATOM
        name = _NAMES.get(op, rf"\operatorname{{{op}}}")
        inner = ", ".join(arg for arg, _ in args)
        return (rf"{name}\left({inner}\right)" if "\\frac" in inner else f"{name}({inner})"), ATOM

    return _printed(formula(item), show, call)


def _latex_relation(whole: Relation, names: Mapping[str, str] | None) -> str:
    links = parts_of(whole, "and")
    plain = not any(isinstance(link, Compound) for link in links)
    if isinstance(whole, Compound) and not (
        plain and all(a.rhs is b.lhs for a, b in pairwise(links))
    ):
        joints = {word: rf"\ \text{{{word}}}\ " for word in ("and", "or")}
        return whole.written(lambda part: latex(part, names), joints)
    rest = (f" {_COMPARISONS[link.op]} {latex(link.rhs, names)}" for link in links)
    return latex(links[0].lhs, names) + "".join(rest)


def _latex_name(name: str) -> str:
    def word(part: str) -> str:
        return "\\" + part if part in GREEK else rf"\mathrm{{{part}}}" if len(part) > 1 else part

    head, *parts = re.findall(r"[A-Za-z]+|[0-9]+", name) or ["?"]
    result = word(head)
    for accent in ("bar", "hat"):
        if accent in parts:
            parts.remove(accent)
            result = rf"\{accent}{{{result}}}"
    return f"{result}_{{{','.join(map(word, parts))}}}" if parts else result


def latex_text(words: str) -> str:
    r"""Anyone's words as text inside a formula, with LaTeX's special characters escaped.

    >>> print(latex_text("95% of runs"))
    \text{95\% of runs}
    """
    named = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    escaped = re.sub(r"[\\^~#$%&_{}]", lambda c: named.get(c[0], "\\" + c[0]), words)
    return rf"\text{{{escaped}}}"

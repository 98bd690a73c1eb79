"""The identities of the elementary functions that bring a formula to its normal form.

Each one keeps the contract in `algebra`. The region is used only to tell the sign of a quantity.
"""

import operator
from fractions import Fraction
from math import prod

from flint import fmpz

from ...formula import tree
from ...formula.tree import Expr
from .algebra import ONE, Algebra, Ratio, fraction
from .goal import Box, Fact
from .interval import enclosure

_ARITHMETIC = {name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")}
_SMALL = 24  # Multiples and roots past this stay inside their atom: exp(100x) is not exp(x)^100.


class NormalForm(Algebra):
    """Call it on a formula to get the normal form, valid in the region."""

    def __init__(self, box: Box = (), given: tuple[Fact, ...] = ()) -> None:
        super().__init__()
        self.box, self.one = box, self.number(1)
        self.known: dict[Expr, Ratio] = {}
        self.facts: list[tuple[Ratio, bool]] = []
        for each in box:
            self.atom(tree.var(each.name))
        for fact in [*(fact for each in box for fact in each.facts()), *given]:
            self.facts.append((self(fact.margin), fact.strict))
        self.known.clear()  # The facts may now resolve more signs.

    def __call__(self, expr: Expr) -> Ratio:
        for node in tree.walk(expr):
            if node not in self.known:
                self.known[node] = self._apply(node, *[self.known[arg] for arg in node.args])
        return self.known[expr]

    def _apply(self, node: Expr, *args: Ratio) -> Ratio:
        if not args:
            return self.number(node.value) if node.op == "num" else self.atom(node)
        x, y = args[0], args[-1]
        match node.op:
            case op if op in _ARITHMETIC:
                return _ARITHMETIC[op](*args)  # type: ignore[no-any-return]
            case "div":
                return x / y
            case "pow":
                return self.power(x, y)
            case "sqrt":
                return self.root(x, 2)
            case "exp":
                return self.exp(x)
            case "log":
                return self.log_abs(x)
            case "cos" | "sin" | "tan":
                c, s = self.cos_sin(x)
                return c if node.op == "cos" else s if node.op == "sin" else s / c
            case "acos":
                return self.acos(x)
            case "asin":
                return self(tree.pi / 2) - self.acos(x)
            case "atan" if not x.tree.variables:
                return self(tree.pi / 2) - self.acos(x / self.root(x * x + 1, 2))
            case "atan":
                sign = self.orientation(x)
                return self.atom(tree.atan((x * sign).tree)) * sign
            case "cosh" | "sinh" | "tanh":
                c, s = (self.exp(x) + self.exp(-x)) / 2, (self.exp(x) - self.exp(-x)) / 2
                return c if node.op == "cosh" else s if node.op == "sinh" else s / c
            case "erf" | "erfc":
                sign = self.orientation(x)
                erf = (self.one - self.atom(tree.erfc((x * sign).tree))) * sign if x.top else x
                return erf if node.op == "erf" else self.one - erf
            case "abs":
                return self.abs(x)
            case "min" | "max":
                return (x + y + self.abs(x - y) * (1 if node.op == "max" else -1)) / 2
            case "sign" if len(signs := self.signs(x)) == 1:
                return self.number(min(signs))
            case "sign" if 0 not in self.signs(self.abs(x)):
                return x / self.abs(x)
            case "hyp2f1":
                return self.hyp2f1(*tree.parameters_of(node), y)
        return self.atom(Expr(node.op, x.tree))

    def signs(self, x: Ratio) -> set[int]:
        """The signs that x may have in the region."""
        signs = self._roughly(x)
        if len(signs) > 1 and not x.tree.variables and (other := x.conjugate()):
            # A number with square roots is 0 if its product with a non-zero conjugate is.
            product = Ratio(self, x.top) * other
            if 0 not in self._roughly(other) and self.signs(product) == {0}:
                return {0}
        for fact, strict in self.facts:
            if fact.bottom == x.bottom and len(fact.top) == len(x.top) > 0:
                scale = fraction(x.top.leading_coefficient() / fact.top.leading_coefficient())
                if (fact * scale).top == x.top:
                    signs &= {1 if scale > 0 else -1} | (set() if strict else {0})
        return signs

    def _roughly(self, x: Ratio) -> set[int]:
        low, high = enclosure(x.tree, self.box, 256)
        possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0}
        return {sign for sign in possible if possible[sign]}

    def known_sign(self, x: Ratio) -> int:
        """A sign with sign·x ≥ 0 throughout the region, or 0 if none is known."""
        signs = self.signs(x)
        return 1 if -1 not in signs else -1 if 1 not in signs else 0

    def orientation(self, x: Ratio) -> int:
        """Picks one of x and −x, so that f(x) and f(−x) share an atom."""
        return self.known_sign(x) or (1 if x.top.leading_coefficient() > 0 else -1)

    def abs(self, x: Ratio) -> Ratio:
        if sign := self.known_sign(x):
            return x * sign
        unit, factors = self.factors(x, roots_out=False)
        return prod((self._abs(f) ** n for f, n in factors), start=self.number(abs(unit)))

    def _abs(self, f: Ratio) -> Ratio:
        sign = self.known_sign(f)
        return f * sign if sign else self.atom(abs(f.tree), (2, (f * f).top))

    def _prime_factors(self, x: Ratio) -> tuple[int, list[tuple[Ratio, int]]]:
        """x as ±1 times powers of polynomials and of primes."""
        unit, factors = self.factors(x, roots_out=False)
        for n, side in ((abs(unit.numerator), 1), (unit.denominator, -1)):
            primes = fmpz(n).factor() if 0 < n < 2**64 else [(n, 1)]
            factors += [(self.number(int(p)), side * power) for p, power in primes]
        return -1 if unit < 0 else 1, factors

    def power(self, x: Ratio, y: Ratio) -> Ratio:
        if (k := y.value) is not None and k.denominator <= _SMALL:
            return (x if k.denominator == 1 else self.root(x, k.denominator)) ** k.numerator
        if x.value == 0:
            return x
        return self.exp(y * self.log_abs(x)) if self.signs(x) == {1} else self.atom(x.tree**y.tree)

    def root(self, x: Ratio, q: int) -> Ratio:
        """The q-th root of x ≥ 0, factor by factor."""
        sign, factors = self._prime_factors(x)
        outside, inside, may_vanish = self.one, self.number(sign), False
        for f, n in factors:
            if sign := self.known_sign(f):
                outside, inside = outside * self._root(f * sign, q) ** n, inside * sign ** (n % 2)
            elif q == 2:
                outside, inside = outside * self._abs(f) ** (n // 2), inside * f ** (n % 2)
            else:
                return self._root(x, q)
            may_vanish |= n > 0 and 0 in self.signs(f) and bool(sign or n % 2 == 0)
        # Where a factor that was taken outside vanishes, what stays inside may be negative.
        if inside.value != 1 and may_vanish:
            return self._root(x, q)
        return outside * self._root(inside, q)

    def _root(self, x: Ratio, q: int) -> Ratio:
        if x.value in (0, 1):
            return x
        root = tree.sqrt(x.tree) if q == 2 else x.tree ** Fraction(1, q)
        return self.atom(root, (q, x.top) if x.bottom == ONE else None)

    def exp(self, x: Ratio) -> Ratio:
        result = self.one
        for k, term in x.terms():
            if max(abs(k.numerator), k.denominator) > _SMALL:
                term, k = term * abs(k), k / abs(k)
            inner = term.tree
            base = self(inner.args[0]) if inner.op == "log" else self.atom(tree.exp(inner))
            result *= self.power(base, self.number(k))
        return result

    def log_abs(self, x: Ratio) -> Ratio:
        """log |x| for x ≠ 0."""
        total = self.number(0)
        for f, n in self._prime_factors(x)[1]:
            inner = f.tree
            if inner.op == "exp":
                total += self(inner.args[0]) * n
            elif inner.op == "sqrt":
                total += self.log_abs(self(inner.args[0])) * n / 2
            else:
                total += self.atom(tree.log(self._abs(f).tree)) * n
        return total

    def cos_sin(self, x: Ratio) -> tuple[Ratio, Ratio]:
        """By the addition theorem, over the terms of x and their whole multiples."""
        c, s = self.one, self.number(0)
        for k, term in x.terms():
            if term.tree is tree.pi and (12 * k).denominator == 1:
                root2, root6 = self.root(self.number(2), 2), self.root(self.number(6), 2)
                n, (dc, ds) = int(12 * k) % 24, ((root6 + root2) / 4, (root6 - root2) / 4)
            else:
                n = abs(k.numerator) if abs(k.numerator) * k.denominator <= _SMALL else 1
                dc, ds = self._cos_sin(term * abs(k) / n)
                ds = ds if k > 0 else -ds
            for _ in range(n):
                c, s = c * dc - s * ds, s * dc + c * ds
        return c, s

    def _cos_sin(self, x: Ratio) -> tuple[Ratio, Ratio]:
        angle = x.tree
        if angle.op == "acos":
            c = self(angle.args[0])
            return c, self.root(self.one - c * c, 2)
        if angle.op == "atan":
            t = self(angle.args[0])
            return self.root(t * t + 1, 2) ** -1, t / self.root(t * t + 1, 2)
        c = self.atom(tree.cos(angle))
        return c, self.atom(tree.sin(angle), (2, (self.one - c * c).top))

    def acos(self, x: Ratio) -> Ratio:
        pi, inner = self(tree.pi), x.tree
        guesses = []
        if inner.op in ("cos", "sin"):
            guesses = [self(inner.args[0]), pi / 2 - self(inner.args[0])]
        elif not inner.variables:
            twelfths = enclosure(12 * tree.acos(inner) / tree.pi, (), 64).high
            guesses = [pi * round(min(float(twelfths), 12)) / 12]
        for angle in guesses:
            in_range = self.known_sign(angle) == self.known_sign(pi - angle) == 1
            if in_range and not (self.cos_sin(angle)[0] - x).top:
                return angle
        sign = self.orientation(x)
        return pi / 2 + (self.atom(tree.acos((x * sign).tree)) - pi / 2) * sign

    def hyp2f1(self, a: Fraction, b: Fraction, c: Fraction, x: Ratio) -> Ratio:
        """A polynomial if the series ends, a value at 0 and at 1, and otherwise an atom."""
        if x.value == 0 or _is_pole(a) or _is_pole(b):
            total, term, n = self.number(0), self.one, 0
            while term.top:
                total += term
                term *= x * ((a + n) * (b + n) / ((c + n) * (n + 1)))
                n += 1
            return total
        if x.value == 1 and c - a - b > 0:  # Gauss's theorem, in which 1/Γ is 0 at a pole
            if _is_pole(c - a) or _is_pole(c - b):
                return self.number(0)
            return self.gamma(c) * self.gamma(c - a - b) / (self.gamma(c - a) * self.gamma(c - b))
        return self.atom(Expr("hyp2f1", *map(tree.as_expr, (min(a, b), max(a, b), c)), x.tree))

    def gamma(self, q: Fraction) -> Ratio:
        """Γ(q) away from its poles, by Γ(q + 1) = q·Γ(q) from its value in (0, 1]."""
        factor = Fraction(1)
        while q > 1:
            q -= 1
            factor *= q
        while q < 0:
            factor /= q
            q += 1
        known = {Fraction(1): tree.as_expr(1), Fraction(1, 2): tree.sqrt(tree.pi)}
        return self(known.get(q, Expr("Gamma", tree.as_expr(q)))) * factor


def _is_pole(q: Fraction) -> bool:
    """Whether q is a pole of Γ: one of 0, −1, −2, …"""
    return q <= 0 and q.denominator == 1

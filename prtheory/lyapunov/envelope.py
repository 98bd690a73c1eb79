"""Bounds on the size of a step that need no closed form: polynomials in r.

A formula is multiplied out, and each term is bounded by c·rⁱ·Nᵏ·|ℓ|ʲ. Here Nᵏ stands for a product
of k factors among |p|/r, |y| and |z|, and ℓ = ‖a‖²/d − 1. None of those three has a moment of
order 2 or more above a standard normal variable's. So the inequalities of Hölder and Minkowski
bound every norm of the formula, which also shows that it is integrable.
"""

from fractions import Fraction
from functools import cache, reduce
from math import ceil, comb, prod
from operator import add
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ..certify.kernel.algebra import fraction
from ..certify.kernel.goal import Range
from ..certify.kernel.interval import enclosure
from ..certify.samples import as_fraction
from ..formula import Expr, exp, formula, var
from ..formula.tree import fold, folded, walk
from ..model import Model
from ..model.signs import as_in_a_run, sign_in_a_run
from ..model.terms import ZERO
from ..model.transition import COS, LENGTH, SIN, BatchMean, Transition
from .algebra import NotCovered, above, combination, d, h, power, r, s, simplified

Polynomial = Any  #: flint's fmpq_mpoly

_SIZES = fmpq_mpoly_ctx.get(("r", "N", "l"), "lex")
_R, _N, _L = _SIZES.gens()
_EXCESS = var("‖a‖²/d − 1")


def majorant(polynomial: Expr, least_d: int) -> Expr:
    """A polynomial in r above the modulus of one in r, s and h."""
    envelope = _Envelope(_sizes_of_the_state(least_d)).of(polynomial)
    return _in_r({i: fraction(c) for (i, _, _), c in envelope.terms()})


@cache
def norm(model: Model, increment: str, n: int, least_d: int) -> Expr:
    """A polynomial in r above (E|increment|ⁿ)^(1/n), for n ≥ 2, at all states and d ≥ least_d."""
    coefficients: dict[int, Fraction] = {}
    for (i, k, j), c in _of_increment(model, increment, least_d).terms():
        i, k, j = int(i), int(k), int(j)
        if j and not model.design.fixed_length:  # by Cauchy-Schwarz
            moment = _normal_moment(2 * n * k) * _excess_moment(2 * n * j, least_d)
            size = above(formula(moment) ** Fraction(1, 2 * n))
        else:
            size = Fraction(0) if j else above(formula(_normal_moment(n * k)) ** Fraction(1, n))
        coefficients[i] = coefficients.get(i, 0) + fraction(c) * size
    return _in_r(coefficients)


def _in_r(coefficients: dict[int, Fraction]) -> Expr:
    powers = sorted(map(int, coefficients))
    return combination([above(coefficients[i]) for i in powers], [power(r, i) for i in powers])


def _normal_moment(k: int) -> Fraction:
    """Not below E|N|ᵏ, which is (k − 1)!!, times √(2/π) if k is odd."""
    return prod(range(k - 1, 0, -2)) * (Fraction(4, 5) if k % 2 else Fraction(1))


def _excess_moment(k: int, least_d: int) -> Fraction:
    """E ℓᵏ for a Gaussian a. The cumulants of ℓ are not negative, and fall as d grows."""
    raw = [prod(Fraction(least_d + 2 * i, least_d) for i in range(j)) for j in range(k + 1)]
    return Fraction(sum(comb(k, j) * (-1) ** (k - j) * raw[j] for j in range(k + 1)))


def _number(value: Fraction) -> Polynomial:
    return _SIZES.constant(fmpq(value.numerator, value.denominator))


def _sizes_of_the_state(least_d: int) -> dict[Expr, Polynomial]:
    return {r: _R, s: _R, h: _number(Fraction(1, least_d))}


@cache
def _of_increment(model: Model, increment: str, least_d: int) -> Polynomial:
    step = Transition(model.with_gradients(model.rules))
    p, y = model.space.fields
    one = _number(Fraction(1))
    sizes = {p: _R * _N, y: _N, var("z"): _N, _EXCESS: _L, COS: one, SIN: one}
    envelope = _Envelope(_sizes_of_the_state(least_d) | sizes)

    def of(expr: Expr) -> Polynomial:
        return envelope.of(folded(as_in_a_run(expr).subs({LENGTH: 1 + _EXCESS, d: 1 / h})))

    found = step.increments[increment]
    for name, statistic in step.statistics.items():
        if isinstance(statistic, BatchMean):
            envelope.sizes[name] = of(statistic.of)
        else:  # It occurs divided by d, and |⟨a, a'⟩|/d is at most the mean of the two lengths.
            envelope.sizes[name] = of(statistic.push) * of(statistic.other) * (1 + _L)
            found = found.subs({name / d: name})
    return of(found)


class _Envelope:
    def __init__(self, sizes: dict[Expr, Polynomial]) -> None:
        self.sizes = sizes

    def of(self, expr: Expr) -> Polynomial:
        """Multiply out, so that terms can cancel, and then bound each term."""
        atoms = [node for node in walk(expr) if node.op != "num" and not _is_arithmetic(node)]
        atoms += [sign_in_a_run(*node.args) for node in atoms if node.op == "abs"]
        ring = fmpq_mpoly_ctx.get(("a", len(atoms) + 1), "lex")

        def expand(node: Expr, args: list[Polynomial]) -> Polynomial:
            match node.op:
                case "num":
                    return ring.constant(fmpq(*node.value.as_integer_ratio()))
                case "abs":
                    return ring.gen(atoms.index(sign_in_a_run(*node.args))) * args[0]
                case _ if not _is_arithmetic(node):
                    return ring.gen(atoms.index(node))
                case "add":
                    return args[0] + args[1]
                case "sub":
                    return args[0] - args[1]
                case "neg":
                    return -args[0]
                case "mul":
                    return args[0] * args[1]
                case "div":
                    return args[0] / args[1]
            return args[0] ** int(node.args[1].value)

        weights: dict[tuple[int, ...], Any] = {}
        for exponents, c in fold(expr, expand).terms():
            # Each sign is that of a run, so its square is 1.
            pairs = zip(atoms, map(int, exponents), strict=False)
            reduced = tuple(n % 2 if x.op == "sign" else n for x, n in pairs)
            weights[reduced] = weights.get(reduced, 0) + c
        terms = [
            abs(c) * self._of_product({x: n for x, n in zip(atoms, ns, strict=True) if n})
            for ns, c in weights.items()
        ]
        return reduce(add, terms, _number(Fraction(0)))

    def _of_product(self, powers: dict[Expr, int]) -> Polynomial:
        p, bell = var("p"), Fraction(1)
        for atom in powers:
            if (
                p in powers
                and atom.op == "exp"
                and (rate := simplified(-atom.args[0] / p**2)).value > 0
            ):
                # |p|ᵏ·exp(−c·p²) is largest at p² = k/(2c).
                k, c = powers[p], powers[atom] * rate.value
                bell = above((k / (2 * c) / exp(1)) ** Fraction(k, 2))
                powers = {x: n for x, n in powers.items() if x is not p and x is not atom}
                break
        return prod((self._of_atom(atom) ** n for atom, n in powers.items()), start=_number(bell))

    def _of_atom(self, atom: Expr) -> Polynomial:
        if atom in self.sizes:
            return self.sizes[atom]
        low, high = _range(atom)
        if low is not None and high is not None:
            return _number(max(-low, high))
        first, last = atom.args[0], atom.args[-1]
        match atom.op:
            case "min" | "max":
                return self.of(first) + self.of(last)
            case "sqrt":
                return (1 + self.of(first)) / 2
            case "pow" if last.op == "num" and last.value > 0:
                return 1 + self.of(first) ** ceil(last.value)
            case "div" if last is 1 / h:
                return self.of(first * h)
            case "div" if (least := _range(abs(last))[0]) and least > 0:
                return self.of(first) * _number(1 / least)
            case "log" if (least := _range(first)[0]) and least > 0:  # |log x| ≤ x + 1/x
                return self.of(first) + _number(1 / least)
        raise NotCovered(
            f"No bound by a polynomial was found for `{atom}`, so a step may have no moments. "
            "Use a gradient that grows at most like a power."
        )


def _is_arithmetic(node: Expr) -> bool:
    if node.op == "div":
        return node.args[1].op == "num" and node.args[1] is not ZERO
    if node.op == "pow":
        return node.args[1].is_integer and node.args[1].value >= 0
    return node.op in ("add", "sub", "neg", "mul")


def _range(expr: Expr) -> tuple[Fraction | None, Fraction | None]:
    """Numbers below and above all its values, where there are such."""
    ends = enclosure(expr, tuple(Range(name, None, None) for name in sorted(expr.variables)), 64)
    low, high = (as_fraction(end) if end.is_finite() else None for end in ends)
    return None if low is None else -above(-low), None if high is None else above(high)

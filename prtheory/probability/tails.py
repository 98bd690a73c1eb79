"""Bernstein's inequality and its kin, as formulas, and the constant that they need."""

from fractions import Fraction
from functools import lru_cache

from ..errors import InputError
from ..formula import Expr, Operand, exp, formula, minimum
from .bounds import ball
from .law import Law
from .printing import shown


def bernstein_bound(epsilon: Operand, steps: Operand, K: Operand) -> Expr:
    """A bound on P(max |S_t| ≥ ε) for a martingale whose steps have the Bernstein scale K.

    It also bounds P(max |W_t| ≥ |W_0| + 2ε) for W_t = ρW_(t−1) + X_t with 0 ≤ ρ ≤ 1.

    >>> from prtheory.certify import value
    >>> round(value(bernstein_bound(40, 100, 1)), 4)
    0.0366
    """
    epsilon, steps, K = formula(epsilon), formula(steps), formula(K)
    return 2 * exp(-minimum(epsilon**2 / (4 * steps * K**2), epsilon / (4 * K)))


def chernoff_bound(epsilon: Operand, steps: Operand, theta: Operand) -> Expr:
    """A bound on P(Σ ≥ (1 + ε)Mθ) for M adapted Bernoullis with means ≤ θ, if 0 ≤ ε ≤ 1.

    >>> from prtheory.certify import value
    >>> round(value(chernoff_bound(0.5, 100, 0.3)), 4)
    0.0821
    """
    return exp(-(formula(epsilon) ** 2 * steps * theta / 3))


def ville_bound(level: Operand, start: Operand = 1) -> Expr:
    """A bound on P(max Z_t ≥ level) for a supermartingale Z ≥ 0 with Z_0 = `start`.

    >>> ville_bound(20)
    0.05
    """
    return formula(start) / level


def paley_zygmund_bound(q: Operand, mean: Operand, second_moment: Operand) -> Expr:
    """A lower bound on P(Z ≥ q·EZ) for Z ≥ 0 and 0 ≤ q ≤ 1.

    >>> from prtheory.certify import value
    >>> value(paley_zygmund_bound(0.5, 1, 2))
    0.125
    """
    return (1 - formula(q)) ** 2 * formula(mean) ** 2 / second_moment


def bernstein_scale(*laws: Law) -> Fraction:
    """A certified K with E exp(lX) ≤ exp(l²K²) for all |l| ≤ 1/2K, for each of the centred laws.

    The function (E exp(lX) − 1)/l² is convex in l, so it is greatest at l = ±1/2K. Hence it is
    enough that E exp(±X/2K) ≤ 5/4, and K is the least multiple of max|X|/1024 for which Arb
    confirms that. Any valid K has E exp(±X/2K) ≤ exp(1/4) = 1.284, so little is lost.

    >>> round(float(bernstein_scale(Law.uniform([-1, 1]))), 3)
    0.722
    """
    return max(map(_scale, laws))


@lru_cache(maxsize=4096)
def _scale(X: Law) -> Fraction:
    from flint import arb, ctx

    if X.mean:
        raise InputError(f"The law has the mean {shown(X.mean)}. Centre it first: X - X.mean.")
    unit = max(map(abs, X.values)) / 1024
    if not unit:
        return unit
    with ctx.workprec(64):
        atoms = [(ball(x / unit / 2), ball(p)) for x, p in X]
        low, high = 0, 1024  # K = max|X| is always enough, as cosh(1/2) < 5/4.
        while high - low > 1:
            k = (low + high) // 2
            means = [sum((p * (x / side).exp() for x, p in atoms), arb(0)) for side in (k, -k)]
            low, high = (low, k) if all(4 * mean <= 5 for mean in means) else (k, high)
    return high * unit

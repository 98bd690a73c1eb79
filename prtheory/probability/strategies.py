"""Hypothesis strategies for laws, dominated pairs, kernels and martingales.

Everything is built from a few small integers, so it is exact and shrinks to a case that a person
can check by hand. This is the one module of the package that imports Hypothesis.
"""

from fractions import Fraction
from functools import lru_cache
from math import ceil, floor

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from ..errors import InputError
from .dominance import Kernel
from .law import Law, Number, rational
from .martingale import Process
from .printing import shown


@lru_cache(maxsize=1024, typed=True)  # Hypothesis validates each new strategy, which is slow.
def rationals(low: Number, high: Number, *, denominator: int = 12) -> SearchStrategy[Fraction]:
    """The multiples of 1/`denominator` from `low` to `high`. They shrink towards 0.

    >>> from hypothesis import find
    >>> find(rationals(0, 1), lambda x: x > 0.5)
    Fraction(7, 12)
    """
    low, high = rational(low), rational(high)
    first, last = ceil(low * denominator), floor(high * denominator)
    if denominator < 1 or first > last:
        raise InputError(
            f"No multiple of 1/{denominator} lies in [{shown(low)}, {shown(high)}]. "
            "Widen the range, or raise the denominator."
        )
    return st.integers(first, last).map(lambda k: Fraction(k, denominator))


def laws(
    low: int = -6, high: int = 6, *, min_atoms: int = 1, max_atoms: int = 4, max_weight: int = 12
) -> SearchStrategy[Law]:
    """Laws on the integers from `low` to `high`, with relative weights up to `max_weight`.

    >>> from hypothesis import find
    >>> len(find(laws(), lambda X: X.variance > 0).values)
    2
    """
    if not 1 <= min_atoms <= min(max_atoms, high - low + 1) or max_weight < 1:
        raise InputError(
            f"No law on [{low}, {high}] has {min_atoms} to {max_atoms} atoms with weights from 1 "
            f"to {max_weight}. Widen the ranges."
        )
    values, weights = st.integers(low, high), st.integers(1, max_weight)
    return st.dictionaries(values, weights, min_size=min_atoms, max_size=max_atoms).map(
        Law.weighted
    )


def symmetric_laws(size: int = 6, *, max_atoms: int = 3) -> SearchStrategy[Law]:
    """Laws that are symmetric about their mean, with up to `max_atoms` on each side.

    >>> from hypothesis import find
    >>> find(symmetric_laws(), lambda X: True).central_moment(3)
    Fraction(0, 1)
    """
    signs = Law.uniform([-1, 1])
    return st.builds(
        lambda centre, spread: centre + signs * spread,
        st.integers(-size, size),
        laws(0, size, max_atoms=max_atoms),
    )


def centred_laws(size: int = 6, *, max_pairs: int = 2) -> SearchStrategy[Law]:
    """Laws of mean 0 on the integers from −size to size, none of them constant.

    Each mixes laws on two points −a < 0 < b with an atom at 0, as every centred law does. The
    atom at 0 may take nearly all the weight, which makes the tails heavy.

    >>> from hypothesis import find
    >>> find(centred_laws(), lambda X: True).mean
    Fraction(0, 1)
    """

    def mix(pairs: list[tuple[int, int]], rest: int) -> Law:
        atoms = [(x, Fraction(y, a + b)) for a, b in pairs for x, y in ((-a, b), (b, a))]
        return Law.weighted([*atoms, (0, rest)])

    side = st.integers(1, size)
    pairs = st.lists(st.tuples(side, side), min_size=1, max_size=max_pairs)
    return st.builds(mix, pairs, st.just(0) | st.integers(0, 40))


@st.composite
def dominated_pairs(
    draw: DrawFn, *, delta: Number = 0, size: int = 6, max_atoms: int = 4
) -> tuple[Law, Law]:
    """Pairs with X ⪰_δ Y: the marginals of a coupling that puts at most δ on X < Y.

    >>> from hypothesis import find
    >>> from prtheory.probability import dominates
    >>> X, Y = find(dominated_pairs(delta=0.1), lambda pair: True)
    >>> dominates(X, Y, delta=0.1)
    True
    """
    if not 0 <= (error := rational(delta)) <= 1:
        raise InputError(f"delta is {shown(error)}. Give a probability from 0 to 1.")
    value = st.integers(-size, size)
    atoms = draw(
        st.lists(st.tuples(value, value, st.integers(1, 12)), min_size=1, max_size=max_atoms)
    )
    total = sum(weight for _, _, weight in atoms)
    joint = [(max(a, b), min(a, b), (1 - error) * weight / total) for a, b, weight in atoms]
    if error:
        joint.append((draw(value), draw(value), error))
    return Law((x, p) for x, _, p in joint), Law((y, p) for _, y, p in joint)


@st.composite
def kernels(draw: DrawFn, states: int = 3, *, monotone: bool = False) -> Kernel:
    """Markov kernels on the states 0, ..., `states` − 1.

    A row's distribution function is a sorted list of twelfths. Sorting the columns too keeps the
    rows sorted, and makes the kernel monotone.

    >>> from hypothesis import find
    >>> find(kernels(monotone=True), lambda K: True).monotonicity_gap
    Fraction(0, 1)
    """
    level = st.integers(0, 12)
    rows = [sorted(draw(level) for _ in range(states - 1)) for _ in range(states)]
    if monotone:
        columns = [sorted(column, reverse=True) for column in zip(*rows, strict=True)]
        rows = [[column[x] for column in columns] for x in range(states)]
    return Kernel(
        {
            x: Law.weighted(enumerate(b - a for a, b in zip([0, *row], [*row, 12], strict=True)))
            for x, row in enumerate(rows)
        }
    )


@st.composite
def nearby_kernels(draw: DrawFn, kernel: Kernel, *, delta: Number = "1/4") -> Kernel:
    """Kernels that move up to δ of each row of the given one, all to the same state.

    >>> from hypothesis import find
    >>> K = Kernel({0: Law.point(0), 1: Law.point(1)})
    >>> find(nearby_kernels(K, delta=0.25), lambda L: True).gap(K) <= 0.25
    True
    """
    rows, to = {}, draw(st.sampled_from([*kernel.rows]))
    for x, row in kernel.rows.items():
        moved = draw(st.just(Fraction(0)) | rationals(0, delta, denominator=24))
        rows[x] = Law([(to, moved), *((y, (1 - moved) * p) for y, p in row)])
    return Kernel(rows)


@st.composite
def processes(
    draw: DrawFn, steps: SearchStrategy[Law], *, max_steps: int = 8, max_laws: int = 3
) -> Process:
    """Processes with steps from the given laws, chosen by a rule or by the best adversary.

    >>> from hypothesis import find
    >>> find(processes(laws()), lambda X: X.steps > 2).steps
    3
    """
    menu = draw(st.lists(steps, min_size=1, max_size=max_laws))
    length, index = draw(st.integers(1, max_steps)), st.integers(0, len(menu) - 1)
    if len(menu) > 1 and draw(st.booleans()):
        return Process(menu, length, after=[[draw(index) for _ in law] for law in menu])
    return Process(menu, length)


def martingales(size: int = 6, *, max_steps: int = 8, max_laws: int = 3) -> SearchStrategy[Process]:
    """Martingales with integer steps of at most `size`, whose laws depend on the past.

    >>> from hypothesis import find
    >>> {law.mean for law in find(martingales(), lambda X: True).laws}
    {Fraction(0, 1)}
    """
    return processes(centred_laws(size), max_steps=max_steps, max_laws=max_laws)


def supermartingale_factors(*, max_steps: int = 5, max_laws: int = 2) -> SearchStrategy[Process]:
    """Steps X_t ≥ 0 with conditional means of at most 1, whose products are a supermartingale.

    >>> from hypothesis import find
    >>> find(supermartingale_factors(), lambda X: True).product_crossing(2) <= 0.5
    True
    """
    factors = st.builds(
        lambda law, loss: law * (1 - loss) / law.mean,
        laws(0, 6, min_atoms=2, max_atoms=3),
        st.just(Fraction(0)) | rationals(0, "1/2"),
    )
    return processes(factors, max_steps=max_steps, max_laws=max_laws)

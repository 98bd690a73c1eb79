"""What a fit says about the signal: whether it is determined, and to within what error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from .certificate import Certificate
from .fit import Fit, scaled
from .inputs import TOLERANCE
from .phases import TINY, distance, with_signs
from .rows import Rows, adjoint, joined
from .solution import MIX, Array, two_solutions
from .survey import survey

_APART = 4  # Two fits are different solutions if the noise explains less than this part of the gap.
_FLAT = 0.01  # Nor does a small slope explain a larger gap than this.
_EXACT = 1e-5  # Up to this noise, trying every choice of signs finds every solution.


@dataclass(frozen=True, eq=False)
class Judgement:
    error_bound: float = np.inf  #: the bound on the relative error, if x is determined
    searched: bool = False
    rival: Array | None = None
    doubt: str = ""  #: why x is not known to be determined


def judged(fit: Fit, b: Array, stated: float | None, rounding_of_b: float, seed: int) -> Judgement:
    """Judge a fit to a b whose relative error is at most `stated`, or else is its rounding."""
    rows, rng = fit.rows, np.random.default_rng([seed, 1])
    judgement = _on(rows, fit.x, b, stated, rounding_of_b, rng)
    if not fit.skipped.size:
        return judgement
    if not judgement.doubt:
        # The skipped rows might be the right ones. So x must not hang on the kept rows that they
        # contradict most: it has to be determined without as many of those.
        second = _on(rows.without(_contested(fit)), fit.x, b, stated, rounding_of_b, rng)
        if not second.doubt:
            return Judgement(judgement.error_bound, judgement.searched or second.searched)
    return Judgement(
        doubt="This x fits only with some rows skipped, and the others do not show that those are "
        "at fault, or that it is the only fit. If b is exact, an x that fits every row was missed: "
        f"try ten times the restarts. {MIX}"
    )


def _contested(fit: Fit) -> NDArray[np.intp]:
    """The kept rows that overlap most with the skipped ones, and as many."""
    matrix, span = fit.rows.matrix, np.empty((0, fit.rows.rank))
    skipped = matrix.seen & ~fit.rows.kept
    for place, block in matrix.dense_blocks():
        if (here := skipped[place]).any():
            span = joined(span, block[here] * matrix.weights[place][here, None] @ fit.rows.to_x)
    overlaps = np.where(fit.rows.kept, fit.rows.squares(adjoint(span)), -1)
    return np.argsort(overlaps)[-fit.skipped.size :]


def _on(
    rows: Rows,
    x: Array,
    b: Array,
    stated: float | None,
    rounding_of_b: float,
    rng: np.random.Generator,
) -> Judgement:
    if rows.shortage:
        return Judgement(rival=_twin(rows, x), doubt=rows.shortage)
    target, scale = scaled(rows, b)
    if not x.any():  # Then b is 0, and the rows have full rank.
        return Judgement(0.0)
    x = x / scale
    y = rows.to_y @ x
    products = rows.times(y)
    gaps = with_signs(target, products) - products
    residual = norm(gaps)
    rounding = rows.matrix.rounding * norm(rows.matrix.absolute_times(x) * rows.weights)
    rounding += rounding_of_b
    # Least squares hides the part of the noise that lies in the range of A. With 2d rows or more,
    # that is seldom more than what it leaves.
    noise = rounding + (4 * residual if stated is None else max(stated, residual))
    slack, size = noise + residual, norm(y)
    to_error = rows.stretch / norm(x)

    certificate = Certificate(rows, y / size)
    proved, slope = size * certificate.radius(slack / size), certificate.slope
    if proved <= _explained(slack, slope):
        return Judgement(float(proved * to_error))
    # A real fit is exact once its signs are right. A complex one may be approached only slowly.
    fits = max(noise, 1.1 * residual, TOLERANCE if rows.matrix.is_complex else 1e-12)
    found = survey(rows, target, y, fits, _explained(fits + residual, slope), rng)
    if found.rival is not None:
        rival = rows.to_x @ found.rival
        apart = distance(rival / norm(x), x / norm(x))
        return Judgement(rival=rival * scale, doubt=two_solutions(apart, rows.matrix.is_complex))
    if not (found.conclusive and slope):
        doubt = "This x fits, but the rows are too few or too special to show that no other does."
        return Judgement(doubt=f"{doubt} {MIX}")
    radius = (noise + norm(rows.coordinates(gaps))) / slope + found.spread
    return Judgement(float(radius * to_error), searched=not found.exhaustive or noise > _EXACT)


def _explained(noise: float, slope: float) -> float:
    """How far apart two fits may be and still be one solution, if |Qy| changes at this slope."""
    return max(_APART * noise, min(_APART * noise / max(slope, TINY), _FLAT))


def _twin(rows: Rows, x: Array) -> Array | None:
    """The conjugate twin of x, if the rows give it one that differs from it."""
    if rows.mirror is None or not x.any():
        return None
    size = norm(x)
    twin = rows.to_x @ rows.coordinates(rows.mirror * rows.times(rows.to_y @ (x / size)).conj())
    return twin * size if distance(twin, x / size) > _FLAT else None

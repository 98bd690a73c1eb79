"""What a solver returns, and the words that it says it in."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from ..formula import latex_text

Array = NDArray[Any]  #: of doubles, real or complex

SQUARED = "b looks squared: its square roots fit far better than b does."
MIX = "Add rows that mix all the entries of x, such as random ones."
TWINS = (
    "The measurements do not determine a complex x: the rows are real, or are so after a change of "
    "their phases and of basis, so x has a conjugate twin that fits alike. Add rows with random "
    "complex entries, or masks with random phases. If A and x are both real, give A a real type "
    "and leave out --complex."
)
NOISIEST = 0.3  #: a fit that leaves more of b unexplained is no fit
USEFUL_ERROR = 0.5  #: nobody is advised to accept a larger relative error


@dataclass(frozen=True, eq=False)
class Solution:
    """The best estimate found. Trust it as the signal only if `converged`."""

    x: Array = field(repr=False)
    residual: float  #: ‖|Ax| − b‖/‖b‖ on the rows not skipped, each scaled to norm 1
    tolerance: float
    determined: bool  #: whether x fits, and was found to be the only fit up to sign or phase
    steps: int
    restarts: int = 0
    notes: tuple[str, ...] = ()  #: why it did not converge, and what was left out
    error_bound: float = math.inf  #: a bound on the `distance` from x to the signal, over ‖x‖
    max_error: float = 1e-5
    skipped: tuple[int, ...] = ()  #: the rows that were left out as outliers
    searched: bool = False  #: whether `determined` and the bound rest on a search
    rival: Array | None = field(default=None, repr=False)  #: a second solution, if one was found

    @property
    def converged(self) -> bool:
        return (
            self.determined
            and self.residual <= self.tolerance
            and self.error_bound <= self.max_error
        )

    @property
    def complex(self) -> bool:
        return np.iscomplexobj(self.x)

    def __bool__(self) -> bool:
        return self.converged

    def __str__(self) -> str:
        verdict = "Converged" if self.converged else "Not converged"
        found = f"residual {self.residual:.2g} (tolerance {self.tolerance:.2g})"
        return "\n".join([f"{verdict}: {found} after {self.steps:,} steps.", *self._remarks()])

    def _remarks(self) -> list[str]:
        if not self.converged:
            return list(self.notes)
        error = f"relative error is at most {rounded_up(self.error_bound):g}"
        if self.searched:
            return [
                f"A search found no second solution. If there is none, the {error}.",
                *self.notes,
            ]
        symmetry = "a global phase" if self.complex else "sign"
        return [f"No other x fits, up to {symmetry}, and the {error}.", *self.notes]

    def _repr_latex_(self) -> str:
        from textwrap import wrap

        verdict = "converged" if self.converged else "not converged"
        lines = [
            rf"\frac{{\|\,|Ax| - b\,\|}}{{\|b\|}} = \text{{{self.residual:.2g}}}, \quad "
            + latex_text(f"{verdict} after {self.steps:,} steps"),
            *(latex_text(line) for note in self._remarks() for line in wrap(note, 70)),
        ]
        return r"$$\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}$$"


def two_solutions(apart: float, is_complex: bool) -> str:
    """The note for a second solution at this relative distance."""
    if is_complex:
        return (
            f"The measurements do not determine x: a second solution, at a relative distance of "
            f"{apart:.2g} whatever its phase, fits as well. Add rows that mix all the entries of "
            "x, such as random complex ones."
        )
    return (
        "The measurements do not determine x: a part of it has a free sign, so a second solution, "
        f"at a relative distance of {apart:.2g}, fits as well. {MIX}"
    )


def rounded_up(value: float) -> float:
    """The least number of two digits that is no smaller."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(value))))


def misfit(products: Array, b: Array) -> float:
    """‖|products| − b‖/‖b‖. With b = 0 it is 0 for a perfect fit, and 1 for any other."""
    gap, size = norm(np.abs(products) - b, check_finite=False), norm(b, check_finite=False)
    return float(gap / size if size else gap > 0)

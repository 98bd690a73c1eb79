"""The law of a measurement vector a. Every design has E|aⱼ|² = 1."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from ..errors import InputError
from ..formula import Expr, formula, sqrt

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray

SIGNALS = ("spread", "sparse")


@dataclass(frozen=True)
class Design:
    name: str
    words: str  #: for a statement, as in "a on the sphere"
    #: Where the signals point: in random directions, or along the first axes. It matters only to
    #: a design that is not `invariant`.
    signal: str = "spread"

    #: Rotations leave the law as it is, so the overlaps form a Markov chain.
    invariant: ClassVar[bool] = True
    finite: ClassVar[bool] = True  #: d is a number, and does not tend to ∞
    fixed_length: ClassVar[bool] = False  #: ‖a‖² = d
    gaussian: ClassVar[bool] = False  #: projections of a are jointly Gaussian

    @staticmethod
    def named(name: str | Design, signal: str | None = None) -> Design:
        design = name if isinstance(name, Design) else DESIGNS.get(str(name).strip().lower())
        if design is None:
            raise InputError(f"There is no design `{name}`. Choose one of {', '.join(DESIGNS)}.")
        if signal is not None and signal not in SIGNALS:
            raise InputError(f"There is no signal `{signal}`. Choose {' or '.join(SIGNALS)}.")
        return design if signal is None or design.invariant else replace(design, signal=signal)

    def sample(self, rng: Generator, n: int, d: int, *, complex: bool = False) -> NDArray[Any]:
        """n measurement vectors, one in each row. A complex one is a real one of twice the size."""
        self.require_finite()
        if complex:
            parts = self.real_sample(rng, n, 2 * d)
            a: NDArray[Any] = (parts[:, :d] + 1j * parts[:, d:]) / math.sqrt(2)
            return a
        return self.real_sample(rng, n, d)

    def real_sample(self, rng: Generator, n: int, d: int) -> NDArray[Any]:
        raise NotImplementedError

    def moment(self, k: int, l: int, n: Expr) -> Expr:
        """E[f·(‖a‖²/d)ˡ] over the Gaussian E f, for f homogeneous of degree k in n real entries."""
        self.require_invariant()
        return formula(1)

    def require_finite(self) -> None:
        if not self.finite:
            raise InputError("The limit d → ∞ cannot be simulated. Choose sphere or gaussian.")

    def require_invariant(self) -> None:
        if not self.invariant:
            raise InputError(
                f"With {self.name} entries a step depends on more than the overlaps, so they are "
                "no Markov chain and have no drift. Use `simulate`, which runs literal SGD, or "
                "the design `gaussian`, which a spread signal comes near for large d."
            )

    def __str__(self) -> str:
        return self.name if self.invariant else f"{self.name} with a {self.signal} signal"


class Sphere(Design):
    """a is uniform on the sphere of radius √d."""

    fixed_length = True

    def real_sample(self, rng: Generator, n: int, d: int) -> NDArray[Any]:
        import numpy as np

        a = _normals(rng, n, d)
        a *= np.sqrt(d / np.einsum("ij,ij->i", a, a))[:, None]
        return a

    def moment(self, k: int, l: int, n: Expr) -> Expr:
        """√nᵏ over the mean of χₙᵏ."""
        ratio = formula(1)
        if k % 2:
            ratio = sqrt(n / 2) * Expr("Gamma", n / 2) / Expr("Gamma", (n + 1) / 2)
        for i in range(k % 2, k, 2):
            ratio = ratio * n / (n + i)
        return ratio


class Gaussian(Design):
    """a is standard Gaussian."""

    gaussian = True

    def real_sample(self, rng: Generator, n: int, d: int) -> NDArray[Any]:
        return _normals(rng, n, d)

    def moment(self, k: int, l: int, n: Expr) -> Expr:
        ratio = formula(1)
        for i in range(l):
            ratio = ratio * (n + (k + 2 * i)) / n
        return ratio


class LargeDimension(Design):
    """What the sphere and the Gaussian have in common as d → ∞."""

    finite, fixed_length, gaussian = False, True, True


class Independent(Design):
    """a has independent entries that are not Gaussian."""

    invariant = False

    def real_sample(self, rng: Generator, n: int, d: int) -> NDArray[Any]:
        return _ENTRIES[self.name](rng, (n, d))


def _normals(rng: Generator, n: int, d: int) -> NDArray[Any]:
    """With the longer axis together in memory, as NumPy's loops are slow if they are short."""
    return rng.standard_normal((d, n)).T if n > d else rng.standard_normal((n, d))


_ENTRIES: dict[str, Callable[[Generator, tuple[int, int]], NDArray[Any]]] = {
    "rademacher": lambda rng, shape: 2.0 * rng.integers(0, 2, shape) - 1,
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "laplace": lambda rng, shape: rng.laplace(0, math.sqrt(1 / 2), shape),
}
DESIGNS: dict[str, Design] = {
    "sphere": Sphere("sphere", "a on the sphere"),
    "gaussian": Gaussian("gaussian", "a Gaussian"),
    "limit": LargeDimension("limit", "in the limit of large d"),
    **{name: Independent(name, f"a with {name} entries") for name in _ENTRIES},
}

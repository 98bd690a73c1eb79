"""Equality in law, checked on samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..certify.values import describe
from ..probability.confidence import dkw_radius
from .evidence import Context, Evidence, Outcome, Strength, Table, combined
from .statement import Statement


@dataclass(frozen=True)
class Sampler:
    """`draw(rng, n, **point)` gives n independent numbers, or a row of n for each coordinate."""

    text: str
    latex: str
    draw: Callable[..., Any]


@dataclass(frozen=True)
class SameLaw(Statement):
    """The samplers have one law at each point, up to a tolerance in Kolmogorov distance.

    For vectors the coordinates are compared, and the sum and difference of each two.
    """

    samplers: Sequence[Sampler]
    at: Sequence[Mapping[str, float]]
    draws: tuple[int, int, int] = (20_000, 200_000, 2_000_000)  #: at each effort

    def text(self) -> str:
        return "These have the same law:\n" + "\n".join(each.text for each in self.samplers)

    def latex(self) -> str:
        return r" \\ \overset{\mathrm{law}}{=}\ ".join(each.latex for each in self.samplers)

    def scope(self) -> str:
        return "; ".join(map(describe, self.at))

    def check(self, context: Context) -> Evidence:
        n, rows = context.pick(*self.draws), []
        for i, point in enumerate(self.at):
            samples = [
                _views(each.draw(context.rng(i, j), n, **point))
                for j, each in enumerate(self.samplers)
            ]
            bands = len(self.at) * len(samples) * len(samples[0])
            radius = 2 * dkw_radius(n, context.false_alarm / bands)
            distance = max(
                _distance(x, y)
                for a, b in combinations(samples, 2)
                for x, y in zip(a, b, strict=True)
            )
            if distance > radius:
                return Evidence(
                    Outcome.REFUTED,
                    Strength.STATISTICAL,
                    f"Two of the laws have the Kolmogorov distance {distance:.3f} ± {radius:.3f}.",
                    {name: str(x) for name, x in point.items()},
                )
            rows.append([describe(point), f"{distance:.4f}", f"{2 * radius:.4f}"])
        return Evidence(
            combined([Outcome.HOLDS] * len(rows)),
            Strength.STATISTICAL,
            f"With {n:,} draws of each, DKW bands put all Kolmogorov distances within tolerance.",
            table=Table(["at", "largest distance seen", "tolerance"], rows),
        )


def _views(sample: Any) -> list[Any]:
    rows = list(np.atleast_2d(sample))
    if not np.isfinite(rows).all():
        raise ValueError("a sampler gave nan or inf")
    mixed = [a + sign * b for a, b in combinations(rows, 2) for sign in (1, -1)]
    # Rounding keeps an atom together that floating point has smeared.
    return [np.sort(row.round(8)) for row in rows + mixed]


def _distance(x: Any, y: Any) -> float:
    """The Kolmogorov distance of two sorted samples."""

    def excess(a: Any, b: Any) -> float:
        return float(
            np.max(a.searchsorted(a, "right") / len(a) - b.searchsorted(a, "right") / len(b))
        )

    return max(excess(x, y), excess(y, x))

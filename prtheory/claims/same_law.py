"""Equality in law, checked on samples."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..certify.values import describe
from ..errors import InputError
from ..outcome import Outcome
from ..probability.confidence import dkw_radius
from ..simulate.sgd import Array
from .evidence import Context, Evidence, Strength, Table, combined
from .resolution import Distance, distance, resolution, spread_and_size
from .statement import Statement

_NOISE = 1e-13  # of the widest coordinate's spread
_PILOT = 1000  # draws that choose the units of the coordinates


@dataclass(frozen=True)
class Sampler:
    """`draw(rng, n, **point)` gives n independent numbers, or a row of n for each coordinate."""

    text: str
    latex: str
    draw: Callable[..., Any]


@dataclass(frozen=True)
class SameLaw(Statement):
    """The samplers have one law at each point, up to a tolerance in Kolmogorov distance.

    For vectors the coordinates are compared, and the sum and difference of each two, each in a
    unit near its own spread. `neighbours` limits that to coordinates at most so many rows apart.
    """

    samplers: Sequence[Sampler]
    at: Sequence[Mapping[str, Any]]
    draws: tuple[int, int, int] = (20_000, 200_000, 2_000_000)  #: at each effort
    neighbours: int | None = None

    def __post_init__(self) -> None:
        if len(self.samplers) < 2:
            raise InputError("There is nothing to compare. Give at least two samplers.")

    def text(self) -> str:
        return "These have the same law:\n" + "\n".join(each.text for each in self.samplers)

    def latex(self) -> str:
        return r" \\ \overset{\mathrm{law}}{=}\ ".join(each.latex for each in self.samplers)

    def scope(self) -> str:
        return "; ".join(map(describe, self.at))

    def check(self, context: Context) -> Evidence:
        if not self.at:
            raise InputError("The statement has no points. List one, as in at=[{}].")
        n, rows, outcomes = context.pick(*self.draws), [], []
        for i, point in enumerate(self.at):
            samples = [
                _rows(each, context.rng(i, j), n, point) for j, each in enumerate(self.samplers)
            ]
            if len(set(map(len, samples))) > 1:
                raise InputError("The samplers differ in their number of rows. Give each as many.")
            # Draws of their own choose the units, so that the bands hold for the others.
            pilot = _rows(self.samplers[0], context.rng(i, len(samples)), min(n, _PILOT), point)
            reach = len(pilot) if self.neighbours is None else self.neighbours
            pairs = [(a, b) for a, b in combinations(range(len(pilot)), 2) if b - a <= reach]
            bands = len(self.at) * len(samples) * (len(pilot) + 2 * len(pairs))
            radius = 2 * dkw_radius(n, context.false_alarm / bands)
            found = list(_distances(samples, pilot, pairs, radius / 8))
            least, most = max(each.least for each in found), max(each.most for each in found)
            if least > radius:
                return Evidence(
                    Outcome.REFUTED,
                    Strength.STATISTICAL,
                    f"Two of the laws have the Kolmogorov distance {least:.3f} ± {radius:.3f}.",
                    {name: str(x) for name, x in point.items()},
                )
            outcomes.append(Outcome.HOLDS if most <= radius else Outcome.INCONCLUSIVE)
            rows.append([describe(point), f"{most:.4f}", f"{2 * radius:.4f}"])
        table = Table(["at", "largest distance seen", "tolerance"], rows)
        if Outcome.INCONCLUSIVE in outcomes:
            summary = (
                "The laws differ, but only between values so close that rounding could explain it. "
                "Round the draws, or compare their logarithms."
            )
            return Evidence(Outcome.INCONCLUSIVE, None, summary, table=table)
        return Evidence(
            combined(outcomes),
            Strength.STATISTICAL,
            f"With {n:,} draws of each, DKW bands put all Kolmogorov distances within tolerance.",
            table=table,
        )


def _rows(
    sampler: Sampler, rng: np.random.Generator, n: int, point: Mapping[str, Any]
) -> list[Any]:
    table = np.atleast_2d(sampler.draw(rng, n, **point))
    if table.shape[1:] != (n,) or not np.isfinite(table).all():
        raise InputError(
            f"The sampler `{sampler.text}` gave the shape {table.shape} for n = {n}, or nan or "
            "inf. Return n finite numbers for each coordinate."
        )
    return list(table)


def _distances(
    samples: list[list[Any]], pilot: list[Any], pairs: list[tuple[int, int]], step: float
) -> Iterator[Distance]:
    """Between each two samplers, in each coordinate and in the sum and difference of each pair."""
    widest = max(float(np.ptp(trial.astype(float))) for trial in pilot)
    coordinates, blurs, doubts = [], [], []
    for rows, trial in zip(zip(*samples, strict=True), pilot, strict=True):
        centre = np.quantile(trial.astype(float), 0.5, method="nearest")
        spread, _ = spread_and_size(trial.astype(float), step)
        unit = math.ldexp(1, math.frexp(spread)[1])  # A power of 2 divides without rounding.
        coordinates.append([(row.astype(float) - centre) / unit for row in rows])
        blurs.append(resolution(list(rows), step) / unit)
        # A coordinate that is tiny beside another may be nothing but rounding error.
        doubts.append(widest * _NOISE / unit)

    def between(views: list[Array], *used: int) -> Iterator[Distance]:
        blur, doubt = sum(blurs[i] for i in used), sum(doubts[i] for i in used)
        for x, y in combinations(map(np.sort, views), 2):
            yield distance(x, y, blur, doubt, step)

    for i, views in enumerate(coordinates):
        yield from between(views, i)
    for i, j in pairs:
        for sign in (1, -1):
            both = zip(coordinates[i], coordinates[j], strict=True)
            yield from between([a + sign * b for a, b in both], i, j)

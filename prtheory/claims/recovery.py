"""Statements about ways to use the algorithm: voting, and reusing measurements."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..errors import InputError
from ..formula import Operand
from ..model import AMPLITUDE
from ..simulate import sgd
from .fields import parsed
from .notation import Printer
from .sampled import Batch, Frequency, Point


def _chance_within(error: Operand, show: Printer) -> str:
    bound = show(error)
    return show.either(
        f"P(min ‖x ± x*‖ <= {bound})", rf"\mathbb{{P}}(\min\|x \pm x^*\| \le {bound})"
    )


@dataclass(frozen=True)
class Vote(Frequency):
    """The chance that `solver.majority`, on `votes` independent runs, is within `error` of ±x*.

    From a start on the signal's line, the part of x across the signal has a uniform direction. So
    the chain and a random direction give each run's vector exactly in law.
    """

    votes: Annotated[Operand, parsed]
    steps: Annotated[Operand, parsed]
    error: Annotated[Operand, parsed]

    def subject(self, show: Printer) -> tuple[str, list[str]]:
        words = show.words
        return _chance_within(self.error, show), [
            words("where x is the majority vote of ") + show(self.votes) + words(" runs"),
            words("of ") + show(self.steps) + words(" steps each"),
        ]

    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch:
        from ..simulate.chain import simulate
        from ..simulate.compiled.generator import quick_generator
        from ..solver import distance, majority

        if point.state.t:
            raise InputError("A vote must start on the signal's line. Give r² = s², as in (0, 0).")
        votes, steps, (own, other) = point.steps(self.votes), point.steps(self.steps), seed.spawn(2)
        rng, signal, errors = quick_generator(other), np.eye(1, point.d)[0], []
        final = simulate(
            d=point.d,
            runs=runs * votes,
            start=point.state,
            until=[],
            max_steps=steps,
            seed=own,
            jobs=1,
        ).final
        for s, t in zip(final.s.reshape(runs, -1), final.t.reshape(runs, -1), strict=True):
            across = rng.standard_normal((votes, point.d - 1))
            across *= (t / np.linalg.norm(across, axis=1))[:, None]
            errors.append(distance(majority(np.column_stack([s, across])), signal))
        work = runs * votes * (steps + votes * point.d)
        return Batch(np.array(errors) <= point.number(self.error), work)


@dataclass(frozen=True)
class Reuse(Frequency):
    """The chance that literal SGD, drawing from a fixed pool, ends within `error` of ±x*.

    Each run has its own pool of `measurements` vectors, which is independent of its start.
    """

    measurements: Annotated[Operand, parsed]
    steps: Annotated[Operand, parsed]
    error: Annotated[Operand, parsed]

    def subject(self, show: Printer) -> tuple[str, list[str]]:
        words = show.words
        return _chance_within(self.error, show), [
            words("where x is SGD after ") + show(self.steps) + words(" steps,"),
            words("each drawn from the same ") + show(self.measurements) + words(" measurements"),
        ]

    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch:
        from ..simulate.compiled.generator import quick_generator

        rng, d, start = quick_generator(seed), point.d, point.state
        m, steps = point.steps(self.measurements), point.steps(self.steps)
        signal, across = np.eye(2, d)
        errors = []
        for batch in np.array_split(np.arange(runs), min(1 + runs * m * d // 10**7, runs)):
            n = batch.size
            pools = np.ascontiguousarray(AMPLITUDE.design.sample(rng, n * m, d)).reshape(n, m, d)
            x = np.tile(start.s * signal + start.t * across, (n, 1))
            for _ in range(steps):
                x = sgd.step(AMPLITUDE, x, pools[np.arange(n), rng.integers(m, size=n)], signal)
            errors.append(np.linalg.norm(np.abs(x) - signal, axis=1))
        return Batch(np.concatenate(errors) <= point.number(self.error), runs * steps * d * 3)

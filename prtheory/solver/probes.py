"""Runs that fit b = 0, to learn in O(d) memory how the rows of a stream are conditioned."""

import math

import numpy as np
from scipy.linalg import norm

from .phases import TINY, aligned, gaussian, with_signs
from .solution import Array


class Probe:
    """A run that fits b = 0. It shrinks at the rate of the direction that the rows see least."""

    def __init__(self, start: Array) -> None:
        self.vector = start / norm(start)
        self.steps, self._shrunk = 0, 0.0  # Its log length is kept apart.

    def move(self, change: Array) -> None:
        self.vector += change
        self.steps += 1

    def rescale(self) -> None:
        self._shrunk = self.log_length()
        self.vector /= max(norm(self.vector), TINY)

    def log_length(self) -> float:
        return self._shrunk + math.log(max(norm(self.vector), 1e-16))

    def least_singular_value(self) -> float:
        """That of the rows' root mean square. A step takes σ²/2 off the log length.

        The estimate is halved, as the first steps are faster.
        """
        return math.sqrt(np.clip(-2 * self.log_length() / self.steps, 1e-32, 1)) / 2


class Tangent:
    """A probe of the problem linearised at a complex vote, where a row sees only one direction."""

    def __init__(self, vote: Array, rng: np.random.Generator) -> None:
        self.vote, self.probe, self._rng = vote, Probe(gaussian(rng, vote.size, complex)), rng

    def step(self, a: Array) -> None:
        slope = a.conj() * with_signs(1.0, a @ self.vote)
        self.probe.move(-np.vdot(slope, self.probe.vector).real * slope)

    def follow(self, vote: Array) -> None:
        """Turn to a new vote. What was learnt at one far from it says nothing."""
        vote = aligned(vote / max(norm(vote), TINY), self.vote)
        if norm(vote - self.vote) > 0.5:
            self.probe = Probe(gaussian(self._rng, vote.size, complex))
        self.vote, turn = vote, 1j * vote  # No row sees a move along it, and that is no error.
        self.probe.rescale()
        self.probe.vector -= np.vdot(turn, self.probe.vector).real * turn
        self.probe.vector /= max(norm(self.probe.vector), TINY)

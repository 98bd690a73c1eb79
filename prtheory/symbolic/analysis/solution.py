"""How SGD behaves next to the solution, as d → ∞.

There the part R of the state that lies across the signals has the drift (η²·noise − η·pull)·R, with
two linear maps that are read from the model's drift at two step sizes.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from ...errors import InputError
from ...formula import formula
from ...model import Model, as_model
from ...model.gram import Array
from .flow import FINE, DriftFlow


def settles_at_signal(model: Model | str) -> bool:
    """Whether the step dies out at the solution. It doesn't with noise, a bias, a jump or decay.

    >>> settles_at_signal("amplitude"), settles_at_signal("p - y - z")
    (True, False)
    """
    return _resting(as_model(model)) is not None


def largest_stable_step(model: Model | str) -> float:
    """The η below which an error across the signals contracts at the solution, as d → ∞.

    The result is 0 if no step contracts, as with noise, decay, or a gradient that jumps there. It
    is inf if every step does.

    >>> largest_stable_step("amplitude")
    2.0
    """
    solution = _resting(as_model(model))
    return 0.0 if solution is None else solution.largest_step()


def decays(model: Model) -> bool:
    """Whether a weight decay acts. The spherical step projects it away."""
    return model.update.decay is not formula(0) and not model.update.spherical


def _resting(model: Model) -> "_Solution | None":
    """The model's solution, if one is known and the step dies out there."""
    model.design.require_invariant()
    if decays(model):
        return None
    model = model.at(eta=1).with_options(decay=0)
    one, two = DriftFlow(model, None), DriftFlow(model.with_options(eta=2), None)
    if one.solution is None:
        return None
    solution = _Solution(one, two, one.solution)
    return solution if solution.dies_out() else None


@dataclass(frozen=True)
class _Solution:
    flow: DriftFlow  #: at η = 1
    doubled: DriftFlow  #: at η = 2
    state: Array

    def dies_out(self) -> bool:
        sizes = (1e-7, 1e-5) if self.flow.exact else (1e-5, 1e-4)
        near, far = (self._parts(t * t * self.flow.identity[None])[1].max() for t in sizes)
        return bool(near <= far / 2)

    def _parts(self, errors: Array) -> tuple[Array, Array]:
        """The pull and the noise at each of some errors from the state."""
        moved, across = self.flow.retracted(self.state + errors), ~self.flow.along
        one, two = (flow(moved, flow.exactly)[:, across] for flow in (self.flow, self.doubled))
        if not np.isfinite([one, two]).all():
            raise InputError(
                "The drift is undefined next to the solution. Regularise the gradient."
            )
        return (two - 4 * one) / 2, (two - 2 * one) / 2

    def largest_step(self) -> float:
        flow = self.flow
        if flow.accuracy is not FINE:
            t, digits = 0.02, 2
        elif not flow.space.single:
            t, digits = 2e-4, 6
        elif flow.closed:
            t, digits = 1e-30, 12
        else:
            t, digits = 1e-5, 7
        near, far = self._largest_at(t), self._largest_at(2 * t)
        if near == inf or near > 1.3 * far > 0:
            return inf
        if not abs(near - far) < (0.01 if flow.accuracy is FINE else 0.2) * near:
            return 0.0
        return float(f"{2 * near - far:.{digits}g}")  # A kink makes the error linear in t.

    def _largest_at(self, t: float) -> float:
        """The largest step that contracts errors of the size t."""
        across = ~self.flow.along
        moves = self.flow.moves[across]
        parts = self._parts(t * t * moves)
        pull, noise = (np.linalg.solve(t * t * moves[:, across], part) for part in parts)
        # Spare vectors give directions in which neither acts to first order. They are left out.
        flat = max(100 * t, 1e-9) if self.flow.accuracy is FINE else 0.01
        if np.linalg.eigvals(pull).real.min() < -flat * abs(pull).max() or not pull.any():
            return 0.0
        gain = abs(np.linalg.eigvals(np.linalg.pinv(pull, rcond=flat / 1000) @ noise)).max()
        return float(1 / gain) if gain else inf

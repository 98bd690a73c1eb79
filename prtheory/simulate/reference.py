"""The two-number chain in plain NumPy: the readable reference.

The state is carried as (s, t) with t² = r² − s², because r² − 2|s| + 1 cancels near the signal.
"""

import numpy as np

from ..formula import evaluate
from ..model import Model
from .sgd import Array


def draw(model: Model, d: int, n: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A measurement's parts u along x* and v along the rest of x, and ‖a‖² − u² − v²."""
    model.design.require_finite()
    angle, exponential = rng.uniform(0, 2 * np.pi, n), rng.standard_exponential(n)
    if d == 2:
        plane, rest = 2 * (exponential if model.design.gaussian else np.ones(n)), np.zeros(n)
    elif model.design.gaussian:
        plane, rest = 2 * exponential, rng.chisquare(d - 2, n)
    else:  # u² + v² is d·Beta(1, (d − 2)/2)
        plane = -d * np.expm1(-2 * exponential / (d - 2))
        rest = d - plane
    radius = np.sqrt(plane)
    return radius * np.cos(angle), radius * np.sin(angle), rest


def step(model: Model, s: Array, t: Array, d: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """One step of each run."""
    u, v, rest = draw(model, d, s.size, rng)
    z = rng.standard_normal(s.size) if "z" in model.gradient.variables else 0.0
    length = evaluate(model.eta) / d * evaluate(model.rules[0], p=s * u + t * v, y=u, z=z)
    return s - length * u, np.sqrt((t - length * v) ** 2 + length**2 * rest)

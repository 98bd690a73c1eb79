"""The algorithm on a user's measurements: x, up to sign or phase, from A and b = |Ax|."""

from .batch import solve
from .loading import load_array
from .phases import distance, majority
from .saving import save_vector
from .solution import Solution
from .stream import solve_stream

__all__ = [
    "Solution",
    "distance",
    "load_array",
    "majority",
    "save_vector",
    "solve",
    "solve_stream",
]

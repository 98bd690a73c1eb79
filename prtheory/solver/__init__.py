"""The algorithm on a user's measurements: x, up to sign, from A and b = |Ax|."""

from .batch import solve
from .loading import load_array
from .saving import save_vector
from .solution import Solution, distance, majority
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

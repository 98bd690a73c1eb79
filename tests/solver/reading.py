"""What a `Solution` says, as the tests read it."""

import re
from ast import literal_eval

from numpy.linalg import norm

from prtheory.solver import distance


def within_bound(solution, x):
    return solution.converged and distance(solution.x, x) <= solution.error_bound * norm(solution.x)


def advised(solution):
    """The options that the first note names."""
    pairs = re.findall(r"(\w+)=(True|False|[\d.e-]*\d)", solution.notes[0])
    assert pairs, solution
    return {name: literal_eval(value) for name, value in pairs}

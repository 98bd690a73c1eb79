"""Douglas–Rachford steps on the products Qy. They get out of local minima."""

from .phases import with_signs
from .rows import Rows
from .solution import Array


def reflected(rows: Rows, target: Array, states: Array, steps: int) -> Array:
    """Move the products, or each column of them, in place. Return the y that they stand for."""
    for _ in range(steps):
        on_magnitudes = with_signs(target, states)
        y = rows.coordinates(2 * on_magnitudes - states)
        states += 0.7 * (rows.times(y) - on_magnitudes)
    return rows.coordinates(with_signs(target, states))

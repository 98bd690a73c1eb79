"""The formulas for the next factor give the state that literal SGD reaches with the same draws."""

import numpy as np
import pytest

from prtheory import Model
from prtheory.formula.numeric import functions_of, numpy_arithmetic
from prtheory.model.factor_step import REST, factor_step
from prtheory.simulate import sgd
from prtheory.simulate.state import State, factor_from

D = 12
COMMITTEE = Model.from_loss("(erf(p1) + erf(p2) - erf(p3)/2 - y1*y2 + z)^2/2", eta=3)
COMPLEX = Model.named("noisy-amplitude", complex=True, eta="d/4").at(sigma=1)
STARTS = [
    (COMMITTEE, {"q12": "1/4", "q23": "-1/3", "s11": "1/2", "s32": "1/5"}),
    (COMMITTEE, {"q12": 1, "s11": "1/2", "s21": "1/2", "s32": 1}),
    (COMPLEX, {"s": "1/3"}),
    (COMPLEX, {"s": 1}),
]


def computed(formulas, known):
    values = functions_of(list(formulas.values()), numpy_arithmetic())(known)
    return dict(zip(formulas, values, strict=True))


def by_formulas(model, start, x, signal, a, z):
    """The frame is that of the axes. A batch adds the directions of its moves outside the frame."""
    step, (vectors, size) = factor_step(model, D), start.factor.shape
    known = start.entries | dict.fromkeys(step.sums, 0.0)
    alone, outside = model.with_options(batch=1, decay=0, spherical=False), 0 * a[:1, size:]
    for row, noise in zip(a, z, strict=True):
        inside, rest = row[:size].view(float), row[size:]
        if model.space.complex:
            rest = rest * np.exp(1j * np.angle(np.vdot(row, x)))
        columns = range(len(inside), len(inside) + vectors)
        triangle = [[known.get(f"sum #{i},{j}", 0) for j in columns] for i in range(vectors)]
        products = np.broadcast_to((outside.conj() @ rest).real, vectors)
        more = np.linalg.pinv(triangle, rcond=1e-9) @ products
        known |= dict(zip(step.coordinates, [*inside, *more], strict=False))
        known |= {REST.name: np.vdot(rest, rest).real - more @ more, "z": noise}
        known |= computed(step.sums, known)
        outside = outside + (sgd.step(alone, x, row, signal, noise) - x)[..., size:] / len(a)
    return State(model.space, factor_from(model.space, computed(step.moved, known)))


@pytest.mark.parametrize("batch", [1, 2, 5])
@pytest.mark.parametrize(
    "options", [{}, {"decay": "1/3"}, {"spherical": True, "decay": 1}], ids=str
)
@pytest.mark.parametrize(("model", "given"), STARTS, ids=["generic", "singular", "complex", "x*"])
def test_the_next_factor_is_that_of_literal_sgd(model, given, options, batch):
    model = model.with_options(batch=batch, design="gaussian", **options)
    space, rng = model.space, np.random.default_rng(0)
    start = State.of(space, given)
    x, signal = start.factor @ np.eye(start.factor.shape[1], D), np.eye(space.signals, D)
    if space.single:
        x, signal = x[0], signal[0]
    (a,), (z,) = sgd.measurements(model, D, 1, rng)
    moved = sgd.overlaps_of(model, sgd.step(model, x, a, signal, z), signal)
    found = by_formulas(model, start, x, signal, np.atleast_2d(a), np.atleast_1d(z)).values
    for name, expected in moved.items():
        assert found[name] == pytest.approx(abs(expected) if space.complex else expected, abs=1e-12)

"""How SGD leaves the equator, where every overlap with a signal is 0."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from math import inf, log, nan
from typing import Any

import mpmath
import numpy as np

from ...errors import InputError
from ...formula import Operand
from ...model import Model, StateSpace, as_model
from ...model.gram import Array, matrices
from ..integrand import degree
from .fixed_points import written
from .flow import FINE, SMALLEST, DriftFlow

_LARGEST = 100  # norm


@dataclass(frozen=True)
class Equator:
    """Near s = 0 the norm settles at r, and ds = (drift + growth·s)·dt + √(diffusion/d)·dB.

    For complex vectors that holds for each of the two parts of the overlap. With several overlaps,
    these are the largest norm, drift and growth rate, and the mean diffusion.
    """

    r: float
    drift: float
    growth: float
    diffusion: float
    space: StateSpace = field(repr=False)
    state: Mapping[str, float] = field(hash=False)  #: by the names of the space

    def escape_steps(self, d: float) -> float | None:
        """The leading term of the time to leave from s = 0, if that is of order d·log d."""
        return d * log(d) / (2 * self.growth) if not self.drift and self.growth > 0 else None

    def to_data(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "space"}

    def __str__(self) -> str:
        if self.drift and self.drift**2 < 1e-6 * self.diffusion:
            escape = f"β̄ = {self.drift:.6g} there, which is small beside the noise"
        elif self.drift:
            escape = f"β̄ = {self.drift:.6g} there, so s leaves 0 in O(d) steps"
        elif self.growth > 0:
            escape = f"escape takes about {1 / (2 * self.growth):.4g}·d·log d steps"
        elif self.growth:
            escape = "it attracts, so runs stay trapped"
        else:
            escape = "escape is slower than d·log d"
        q, _ = matrices(self.space, np.array(list(self.state.values())))
        place = f"r = {self.r:.6g}" if self.space.vectors == 1 else f"q = {written(q)}"
        return f"{place}, growth rate {self.growth:.6g}, diffusion {self.diffusion:.6g}; {escape}"


def equator(model: Model | str, *, d: int | None = None) -> Equator | None:
    """Where the norms first settle on s = 0, up to 100, or None if they settle nowhere.

    >>> found = equator("amplitude")
    >>> round(found.r, 6), round(found.growth, 6)  # 1 and 4/π − 1
    (1.0, 0.27324)
    """
    flow = DriftFlow(model, d)
    state = flow.identity if flow.space.spherical else _first_radius(flow)
    if state is None:
        return None
    nothing = max(1e-7, flow.accuracy.rest)  # relative to the size of β
    means, squares = _moments(flow, state)
    # If the overlaps move at once, the vectors have no time to settle among themselves.
    if flow.space.vectors > 1 and abs(means).max() <= nothing * np.sqrt(squares.max()):
        state = _settled(flow, state)
        if state is None:
            return None
        means, squares = _moments(flow, state)
    r, size = float(flow.gram(state).norms.max()), np.sqrt(squares.max())
    means[abs(means) <= nothing * size] = 0

    growth = _growth(flow, state, at_rest=not means.any())
    if not np.isfinite([growth, size]).all():
        raise InputError("A step has no finite variance on the equator. Regularise the gradient.")
    growth = growth if abs(growth) > nothing * size / r else 0.0
    numbers = [r, float(max(means, key=abs)), growth, float(np.mean(squares - means**2))]
    if flow.accuracy is not FINE:
        numbers = [float(f"{x:.3g}") for x in numbers]
        state = state.round(3) + 0.0
    elif not _is_cheap(flow):
        numbers[-1] = float(f"{numbers[-1]:.3g}")
    r, drift, growth, diffusion = numbers
    named = dict(zip(flow.space.names, state.tolist(), strict=True))
    return Equator(r, drift, growth, diffusion, flow.space, named)


def _growth(flow: DriftFlow, state: Array, *, at_rest: bool) -> float:
    """The largest eigenvalue of ∂β̄/∂s, by central differences."""
    if flow.accuracy is not FINE:
        step = 0.03
    elif flow.closed:
        step = 1e-8 if flow.exact and at_rest else 1e-5
    else:
        step = 1e-4
    step *= flow.norm(state)
    moves = step * flow.moves[flow.along]
    up, down = (flow(flow.retracted(state + x), flow.exactly) for x in (moves, -moves))
    slopes = (up - down)[:, flow.along] / (2 * step)
    return float(np.linalg.eigvals(slopes).real.max()) if np.isfinite(slopes).all() else nan


def _moments(flow: DriftFlow, state: Array) -> tuple[Array, Array]:
    """The mean and the mean square of each β."""
    betas = [x for x, along in zip(flow.increments, flow.along, strict=True) if along]
    source = flow if _is_cheap(flow) else flow.coarse()
    (squares,) = source.exactly([beta**2 for beta in betas], state[None])
    return flow(state, flow.exactly)[flow.along], squares


def _is_cheap(flow: DriftFlow) -> bool:
    """Whether the squares are soon derived. For a committee of erf units that takes minutes."""
    fields = [x.name for x in flow.space.fields]
    gradients = flow.derivation.model.gradients
    return flow.space.single or all(degree(g, fields) < inf for g in gradients)


def _first_radius(flow: DriftFlow) -> Array | None:
    """Orthogonal vectors of the least norm at which they turn from growing to shrinking."""

    def outward(r: float, means: Any = flow.finely) -> float:
        return float(flow(r * r * flow.identity, means) @ flow.identity)

    radii = [*np.geomspace(SMALLEST, 1e-3, 10, endpoint=False), *np.geomspace(1e-3, _LARGEST, 60)]
    grows = ((r, outward(r, flow.roughly) > 0) for r in radii)
    turn = next(((a, b) for (a, out), (b, still) in pairwise(grows) if out and not still), None)
    if turn is None:
        return None
    r = _root(outward, turn[0] * 0.97, turn[1] * 1.03, flow.accuracy.digits + 1)
    return r * r * flow.identity


def _root(f: Callable[[float], float], low: float, high: float, digits: int) -> float:
    """Where f falls through 0 between two positive numbers, to so many digits.

    SciPy's methods take longer to load than a drift takes to analyse. mpmath's stops where f is
    small, which on a flat f is too soon, so its answer only narrows the bracket.
    """
    f, tolerance = cache(f), 0.1**digits
    if not f(low) > 0 >= f(high):
        raise InputError("The drift on the equator is too rough to analyse. Regularise it.")
    unit, size = low, (f(low) - f(high)) / (high - low) * low
    options = {"solver": "pegasus", "tol": tolerance, "maxsteps": 200, "verify": False}
    guess = unit * mpmath.fp.findroot(lambda x: f(x * unit) / size, (1, high / low), **options)
    probes = [guess * (1 - tolerance), guess * (1 + tolerance)]
    while high - low > 3 * tolerance * low:
        r = probes.pop() if probes else (low + high) / 2
        if low < r < high:
            low, high = (r, high) if f(r) > 0 else (low, r)
    return (low + high) / 2


def _settled(flow: DriftFlow, start: Array) -> Array | None:
    """Where the flow comes to rest if it is held on the equator, by implicit Euler steps."""
    state, among = start[None], ~flow.along[flow.free]
    for doubling in range(80):
        here, units = flow(state, flow.finely), flow.units(state)[:, flow.free]
        jacobian = flow.jacobian(state, here, flow.accuracy.step, flow.finely)[0]
        jacobian, drift = jacobian[among][:, among], (here[:, flow.free] / units)[0, among]
        if not (np.isfinite(jacobian).all() and SMALLEST < flow.norm(state[0]) < _LARGEST):
            return None
        size = abs(jacobian).max()
        if abs(drift).max() <= 0.1**flow.accuracy.digits * size:
            return state[0].round(flow.accuracy.digits) + 0.0
        # A step that is long beside a growing mode would lead to a point that repels.
        fastest = np.linalg.eigvals(jacobian).real.max()
        pace = max(size / 2**doubling, 2 * fastest, 3 * np.linalg.norm(drift))
        change = np.zeros_like(units)
        change[0, among] = np.linalg.solve(pace * np.eye(len(drift)) - jacobian, drift)
        state = flow.moved(state, change * units)
    return state[0] if abs(drift).max() <= flow.accuracy.rest * size else None


def threshold(
    model: Model | str,
    parameter: str,
    between: tuple[Operand | str, Operand | str],
    *,
    d: int | None = None,
) -> float:
    """The value of a parameter, or of `eta`, at which the equator stops repelling.

    >>> round(threshold(Model.named("intensity", spherical=True), "eta", (0.1, 1)), 6)
    0.333333
    """
    from scipy.optimize import brentq

    from ...certify import value

    def at(x: float) -> Model:
        return as_model(model).at(design=None, **{parameter: f"{x:.17g}"})

    def growth(x: float) -> float:
        found = equator(at(x), d=d)
        if found is None:
            raise InputError(
                f"At {parameter} = {x:g} the norm does not settle above 0 on the equator: it falls "
                "to 0, or grows. Narrow the range."
            )
        return found.growth

    low, high = map(value, between)
    if growth(low) * growth(high) >= 0:
        raise InputError(
            f"The growth rate does not change sign between {parameter} = {low:g} and {high:g}. "
            "Try another range."
        )
    if DriftFlow(at(low), d).accuracy is FINE:
        return float(brentq(growth, low, high, xtol=1e-9))
    return float(f"{brentq(growth, low, high, rtol=1e-3):.3g}")

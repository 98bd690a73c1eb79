"""The limits of the chain as d → ∞, in the time k/d: the ODE, its Euler path, and the SDE.

The caller gives the drift and the covariance, as formulas in r, s and d or as a function of (r, s).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, Relation, derivative, evaluate, formula
from ..formula.numeric import function_of, numpy_arithmetic
from ..formula.parse import relation
from ..model.symmetry import SIGNED, UP_TO_SIGN
from .results import Path
from .sgd import Array
from .state import DIVERGED, Start, State, as_state

#: (ᾱ, β̄) for a drift, and a 2 × 2 matrix for a covariance.
Field = Sequence[Any] | Callable[[Any, Any], Any]
_TINY = 1e-12  # The formulas divide by r, so the origin is read as a point next to it.
_TRIALS = ((0.07, 0.11), (0.6, 0.7), (1.1, 0.3), (1.03, 0.97), (7.0, 1.9))  # states (r², s)


def field_of(field: Field, d: float = math.inf) -> Callable[[Any, Any], Array]:
    """The field as a function of (r², s), read at the nearest point with |s| ≤ r."""
    formulas = [] if callable(field) else np.array(field, dtype=object).ravel().tolist()
    parts = [function_of(formula(each), numpy_arithmetic()) for each in formulas]

    def at(r2: Any, s: Any) -> Array:
        r = np.sqrt(np.maximum(r2, _TINY**2))
        s = np.clip(s, -r, r)
        if callable(field):
            return np.asarray(field(r, s), dtype=float)
        with np.errstate(all="ignore"):
            found = [part({"r": r, "r2": r * r, "s": s, "d": d}) + 0 * s for part in parts]
        return np.reshape(found, np.shape(field) + np.shape(s))

    return at


def start_of(drift: Field, start: Start, d: float = math.inf) -> State:
    """The start, with the symmetry of the drift: whether ᾱ is even in s, and β̄ odd."""
    if isinstance(drift, str) or (not callable(drift) and len(drift) != 2):
        raise InputError('A drift is two formulas, for r² and s, as in ["1 - r^2", "s/4"].')
    field = field_of(drift, d)
    here = np.array([field(r2, s) for r2, s in _TRIALS])
    mirrored = np.array([field(r2, -s) for r2, s in _TRIALS]) * [1, -1]
    tolerance = 1e-5 if callable(drift) else 1e-11  # A function may use quadrature.
    room = tolerance * np.nan_to_num(np.abs(here).max(axis=1, keepdims=True))
    symmetric = np.isclose(here, mirrored, rtol=0, atol=room, equal_nan=True)
    return replace(as_state(start), symmetry=UP_TO_SIGN if symmetric.all() else SIGNED)


def _state(r2: Any, s: Any, start: State) -> State:
    return State.from_overlaps(start.space, {"r2": r2, "s": s}, start.symmetry)


def ode(
    drift: Field,
    start: Start,
    time: float,
    *,
    until: Relation | str | None = None,
    d: float = math.inf,
    accuracy: float = 1e-10,
) -> Path:
    """The flow of the drift for a time. It ends sooner if `until` comes true, or if it blows up."""
    from scipy.integrate import solve_ivp

    origin, field = start_of(drift, start, d), field_of(drift, d)
    rule = formula(0) > 1 if until is None else relation(until)
    margin, at_start = function_of(rule.margin, numpy_arithmetic()), origin.meets(rule)

    def room(y: Array) -> float:
        with np.errstate(all="ignore"):
            return float(margin({**_state(y[0], y[1], origin).values, "d": d}))

    first = np.array([origin.r2, origin.s], dtype=float)
    # Rounding may put a start that fails the rule on its boundary, or just across.
    across = at_start is False and room(first) >= 0
    boundary = room(first) if across else 0.0

    def stop(_: float, y: Array) -> float:
        """Negative while the flow goes on."""
        found = 1.0 if y[0] > DIVERGED else room(y) - boundary
        return -1e-300 if found == 0 and (rule.strict or across) else found

    def slope(_: float, y: Array) -> Array:
        if not np.isfinite(found := field(*y)).all():
            raise InputError(f"The drift is undefined at r² = {y[0]:g}, s = {y[1]:g}.")
        return found

    if (met := at_start or stop(0, first) >= 0) or time <= 0:
        return Path(np.zeros(1), _state(first[:1], first[1:], origin), met)
    stop.terminal = True  # type: ignore[attr-defined]
    # Near the equator s matters in relative terms, down to the rounding error of the drift.
    floor = np.maximum(accuracy / 100 * np.array([1, min(abs(origin.s), 1)]), 1e-14)
    solved = solve_ivp(
        slope, (0, time), first, "DOP853", events=stop, dense_output=True, rtol=accuracy, atol=floor
    )
    times = np.linspace(0, solved.t[-1], 400)
    r2, s = solved.sol(times)
    return Path(times, _state(r2, s, origin), bool(solved.status == 1 and r2[-1] < DIVERGED / 2))


def euler(drift: Field, start: Start, d: int, steps: int) -> Path:
    """The chain without its fluctuations: y ← y + drift(y)/d, at every step from 0 to `steps`."""
    start, field = start_of(drift, start, d), field_of(drift, d)
    points = [np.array([start.r2, start.s], dtype=float)]
    for _ in range(steps):
        points.append(points[-1] + field(*points[-1]) / d)
    r2, s = np.swapaxes(points, 0, 1)
    return Path(np.arange(steps + 1) / d, _state(r2, s, start))


def sde(
    drift: Field,
    covariance: Field,
    start: Start,
    time: float,
    *,
    d: int,
    runs: int,
    seed: int = 0,
    dt: float = 0.01,
) -> Path:
    """dy = drift·dt + √(covariance/d)·dB by Euler and Maruyama. States have a column a run."""
    start = start_of(drift, start, d)
    mean, spread, rng = field_of(drift, d), field_of(covariance, d), np.random.default_rng(seed)
    times = np.linspace(0, time, math.ceil(time / dt) + 1)
    points = [np.array([np.full(runs, start.r2), np.full(runs, start.s)], dtype=float)]
    for h in np.diff(times):
        (aa, ab), (_, bb) = spread(*points[-1]) * h / d
        first, second = rng.standard_normal((2, runs))
        shared = np.divide(ab, np.sqrt(np.abs(aa)), out=np.zeros(runs), where=aa > 0)
        own = np.sqrt(np.maximum(bb - shared**2, 0))
        noise = [np.sqrt(np.abs(aa)) * first, shared * first + own * second]
        r2, s = points[-1] + h * mean(*points[-1]) + noise
        points.append(np.array([np.maximum(r2, s * s), s]))
    r2, s = np.swapaxes(points, 0, 1)
    return Path(times, _state(r2, s, start))


@dataclass(frozen=True)
class EscapeLaw:
    """As d → ∞, τ/d − (log d)/(2λ) tends in law to `shift` − (log|Z|)/λ, with Z standard normal."""

    rate: float  #: λ, the growth rate of s at the saddle
    shift: float

    @property
    def constant(self) -> float:
        """The limit's mean, as E log|Z| = −(γ + log 2)/2."""
        return self.shift + (np.euler_gamma + math.log(2)) / (2 * self.rate)

    @property
    def deviation(self) -> float:
        """The limit's standard deviation, as Var log|Z| = π²/8."""
        return math.pi / (math.sqrt(8) * self.rate)

    def mean(self, d: Any) -> Any:
        """The prediction for Eτ/d."""
        return np.log(d) / (2 * self.rate) + self.constant


def escape_law(beta: Expr | str, variance: float, level: float = 0.2) -> EscapeLaw:
    """The law of the first step τ with Ψ ≤ `level` from (1, 0), if the drift keeps r at 1.

    Near the saddle ds = λs·dt + √(variance/d)·dB, so s grows like the flow from
    s₀ = Z√(variance/2λd). That flow reaches S = 1 − level/2 at the time
    ∫ ds/β̄ = log(S/|s₀|)/λ + ∫₀ˢ (1/β̄ − 1/λs) ds + o(1).
    """
    rate, end = float(evaluate(derivative(formula(beta), "s"), r=1, s=0)), 1 - level / 2
    nodes, weights = np.polynomial.legendre.leggauss(100)
    s = end * (nodes + 1) / 2
    speed = evaluate(beta, r=1, s=s)
    if not (rate > 0 and 0 < end < 1 and variance > 0 and np.all(speed > 0)):
        raise InputError(f"This drift does not carry s from the equator to Ψ = {level:g}.")
    delay = end / 2 * weights @ (1 / speed - 1 / (rate * s))
    return EscapeLaw(rate, math.log(end / math.sqrt(variance / (2 * rate))) / rate + float(delay))

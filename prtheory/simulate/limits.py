"""The limits of the chain as d → ∞, in the time k/d: the ODE, its Euler path, and the SDE.

The drift is `derive(model)`, or formulas in the state and d by the names of the state. For a single
pair it may also be two formulas, or a function of (r, s).
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, Relation, derivative, evaluate, formula, var
from ..formula.logic import Compound, has_equation, plain_parts
from ..formula.numeric import function_of, functions_of, numpy_arithmetic
from ..formula.parse import relation
from ..model.factor import cholesky, dot
from ..model.gram import Gram
from .fields import Given, Moments, covariance_of, drift_of, in_the_limit, nearest
from .results import Path
from .sgd import Array
from .state import DIVERGED, Start, State, error_of

_ROUGH = 1e-5  # No path is worth more accuracy than this if the drift is a rough integral.


def _overlaps(start: State) -> Array:
    values = start.values
    return np.stack([values[name] for name in start.space.names], axis=-1)


def _only(start: State) -> Array:
    if start.shape:
        raise InputError("The start is an array of states. Give one, as in runs.final[0].")
    return _overlaps(start)


def _states(overlaps: Array, like: State) -> State:
    inside = np.moveaxis(nearest(like.space, overlaps).overlaps, -1, 0)
    named = dict(zip(like.space.names, inside, strict=True))
    return State.from_overlaps(like.space, named, like.symmetry)


def ode(
    drift: Given,
    start: Start,
    time: float,
    *,
    until: Relation | str | None = None,
    d: float = math.inf,
    accuracy: float = 1e-10,
) -> Path:
    """The flow of the drift for a time. It ends sooner if `until` comes true, or if it blows up.

    >>> path = ode(["1 - r^2", "1 - s"], (1, 0), time=10, until="s >= 1/2")
    >>> path.reached, round(float(path.at[-1]), 4)  # at the time log 2
    (True, 0.6931)
    """
    from scipy.integrate import solve_ivp

    field = drift_of(drift, start, d)
    origin, space = field.start(start), field.space
    rule = formula(0) > 1 if until is None else relation(until)
    if has_equation(rule):
        raise InputError("A flow meets an equation only for an instant. Write <= or >= for =.")
    if "Psi" in rule.variables:
        error_of(origin.symmetry)
    margin, at_start = function_of(rule.margin, numpy_arithmetic()), origin.meets(rule)

    def room(y: Array) -> float:
        with np.errstate(all="ignore"):
            return (
                float(margin({**_states(y, origin).values, "d": d})) if until is not None else -1.0
            )

    def size(y: Array) -> float:
        return float(np.trace(Gram.of(space, y).q))

    first = _only(origin)
    # Rounding may put a start that fails the rule on its boundary, or just across.
    across = at_start is False and room(first) >= 0
    boundary = room(first) if across else 0.0

    def stop(_: float, y: Array) -> float:
        """Negative while the flow goes on."""
        found = 1.0 if size(y) > DIVERGED else room(y) - boundary
        return -1e-300 if found == 0 and (rule.strict or across) else found

    def slope(_: float, y: Array) -> Array:
        if not np.isfinite(found := field(y)).all():
            place = ", ".join(f"{name} = {x:g}" for name, x in zip(space.names, y, strict=True))
            raise InputError(f"The drift is undefined at {place.replace('r2', 'r²')}.")
        return found

    if (met := at_start or stop(0, first) >= 0) or time <= 0:
        return Path(np.zeros(1), _states(first[None], origin), met)
    stop.terminal = True  # type: ignore[attr-defined]
    # Near the equator s matters in relative terms, down to the rounding error of the drift.
    along = np.array([entry.b in space.y for entry in space.entries])
    scales = np.where(along, min(abs(first[along]).max(), 1), 1)
    method, floor = "DOP853", np.maximum(accuracy / 100 * scales, 1e-14)
    if field.rough and isinstance(drift, Moments):
        method, accuracy, floor = "RK23", max(accuracy, _ROUGH), np.maximum(floor, _ROUGH / 10)
    solved = solve_ivp(
        slope, (0, time), first, method, events=stop, dense_output=True, rtol=accuracy, atol=floor
    )
    end, stopped = solved.t[-1], solved.status == 1
    if isinstance(rule, Compound):  # It may come true and fail again within one step.
        turns = _turns(rule, lambda t: {**_states(solved.sol(t), origin).values, "d": d}, solved.t)
        entries = [a for a, b in pairwise([*turns, end]) if stop(0, solved.sol((a + b) / 2)) >= 0]
        if entries:
            end, stopped = entries[0], True
    times = np.linspace(0, end, 400)
    points = solved.sol(times).T
    reached = stopped and size(points[-1]) < DIVERGED / 2
    return Path(times, _states(points, origin), bool(reached))


def _turns(rule: Relation, at: Callable[[float], Mapping[str, Any]], steps: Array) -> list[float]:
    """The times at which a part of the rule comes true or fails, in order."""
    from scipy.optimize import brentq

    def value(time: float, margin: Callable[[Mapping[str, Any]], Any]) -> float:
        with np.errstate(all="ignore"):
            return float(margin(at(time)))

    margins = [function_of(part.margin, numpy_arithmetic()) for part in plain_parts(rule)]
    return sorted(
        brentq(value, a, b, args=(margin,))
        for margin in margins
        for a, b in pairwise(steps)
        if value(a, margin) * value(b, margin) < 0
    )


def euler(drift: Given, start: Start, d: int, steps: int) -> Path:
    """The chain without its fluctuations: y ← y + drift(y)/d, at every step from 0 to `steps`.

    >>> euler(["1 - r^2", "1 - s"], (1, 0), d=2, steps=3).states.s.round(3).tolist()
    [0.0, 0.5, 0.75, 0.875]
    """
    field = drift_of(drift, start, d)
    origin = field.start(start)
    points = [_overlaps(origin)]
    for _ in range(steps):
        points.append(points[-1] + field(points[-1]) / d)
    return Path(np.arange(steps + 1) / d, _states(np.array(points), origin))


def sde(
    drift: Given,
    covariance: Any = None,
    start: Any = None,
    time: float | None = None,
    *,
    d: int,
    runs: int,
    seed: int = 0,
    dt: float = 0.01,
) -> Path:
    """dy = drift·dt + √(covariance/d)·dB by Euler and Maruyama. States have a column a run.

    A derivation holds its covariance, so the call is `sde(derive(model), start, time, …)`. A
    complex overlap moves in the plane, and s is its modulus.

    >>> from prtheory.symbolic import derive
    >>> cloud = sde(derive("linear"), (1, 0), time=1, d=10_000, runs=50)
    >>> round(float(cloud.states.s[-1].mean()), 1)  # near 1 − 1/e
    0.6
    """
    given = [each for each in (covariance, start, time) if each is not None]
    if isinstance(drift, Moments) and len(given) == 2:
        given = [drift, *given]
    if len(given) < 3:
        raise InputError(
            "Call sde(derive(model), start, time, …), or sde(drift, covariance, start, time, …)."
        )
    covariance, start, duration = given
    # Terms in 1/d are below the SDE's own error, and the limit has more closed forms.
    drift, covariance = in_the_limit(drift, d), in_the_limit(covariance, d)
    mean, rng = drift_of(drift, start, d), np.random.default_rng(seed)
    origin, space, n = mean.start(start), mean.space, len(mean.space.names)
    spread = covariance_of(covariance, space, d)
    times = np.linspace(0, duration, math.ceil(duration / dt) + 1)
    points = [np.broadcast_to(_overlaps(origin), (runs, n))]
    for h in np.diff(times):
        now, live = points[-1], (abs(points[-1]) <= DIVERGED).all(axis=1)
        moved = np.full((runs, n), np.nan)  # A run that has diverged stays so.
        with np.errstate(all="ignore"):
            noise = _normal(spread(now[live]) * h / d, rng)
            moved[live] = now[live] + h * mean(now[live]) + noise[:, :n]
            if space.complex:
                moved[live, 1] = np.hypot(moved[live, 1], noise[:, n])
            points.append(nearest(space, moved).overlaps)
    return Path(times, _states(np.array(points), origin))


def _normal(covariances: Array, rng: np.random.Generator) -> Array:
    """A centred normal vector for each matrix, which may be singular."""
    runs, n, _ = covariances.shape
    known = {f"c{i},{j}": covariances[:, i, j] for i in range(n) for j in range(n)}
    known |= {f"z{i}": z for i, z in enumerate(rng.standard_normal((n, runs)))}
    found: Array = np.transpose(_correlated(n)(known))
    return found


@cache
def _correlated(n: int) -> Callable[[Mapping[str, Array]], list[Array]]:
    """The triangular factor of a matrix c, times a vector z."""
    rows = cholesky([[var(f"c{i},{j}") for j in range(n)] for i in range(n)])
    z = [var(f"z{i}") for i in range(n)]
    return functions_of([dot(row, z) for row in rows], numpy_arithmetic())


@dataclass(frozen=True)
class EscapeLaw:
    """As d → ∞, τ/d − (log d)/(2λ) tends in law to `shift` − (log|Z|)/λ, with Z standard normal.

    For a complex overlap, Z has two such parts.
    """

    rate: float  #: λ, the growth rate of s at the saddle
    shift: float
    complex: bool = False

    @property
    def constant(self) -> float:
        """The limit's mean, as E log|Z| = −(γ + log 2)/2, or with two parts −(γ − log 2)/2."""
        log_two = -math.log(2) if self.complex else math.log(2)
        return self.shift + (np.euler_gamma + log_two) / (2 * self.rate)

    @property
    def deviation(self) -> float:
        """The limit's standard deviation, as Var log|Z| = π²/8, or with two parts π²/24."""
        return math.pi / (math.sqrt(24 if self.complex else 8) * self.rate)

    def mean(self, d: Any) -> Any:
        """The prediction for Eτ/d."""
        return np.log(d) / (2 * self.rate) + self.constant


def escape_law(
    beta: Expr | str, variance: float, level: float = 0.2, *, complex: bool = False
) -> EscapeLaw:
    """The law of the first step τ with Ψ ≤ `level` from (1, 0), if the drift keeps r at 1.

    Near the saddle ds = λs·dt + √(variance/d)·dB, so s grows like the flow from
    s₀ = Z√(variance/2λd). That flow reaches S = 1 − level/2 at the time
    ∫ ds/β̄ = log(S/|s₀|)/λ + ∫₀ˢ (1/β̄ − 1/λs) ds + o(1).
    For a complex overlap, `variance` is that of β, which is one of its two parts.

    >>> from prtheory.symbolic import derive
    >>> law = escape_law(derive("amplitude").beta, variance=4 - 8 / math.pi)
    >>> round(law.rate, 4), round(float(law.constant), 3)
    (0.2732, 2.369)
    """
    rate, end = float(evaluate(derivative(formula(beta), "s"), r=1, s=0)), 1 - level / 2
    nodes, weights = np.polynomial.legendre.leggauss(100)
    s = end * (nodes + 1) / 2
    speed = evaluate(beta, r=1, s=s)
    if not (rate > 0 and 0 < end < 1 and variance > 0 and np.all(speed > 0)):
        raise InputError(f"This drift does not carry s from the equator to Ψ = {level:g}.")
    delay = end / 2 * weights @ (1 / speed - 1 / (rate * s))
    shift = math.log(end / math.sqrt(variance / (2 * rate))) / rate + float(delay)
    return EscapeLaw(rate, shift, complex)

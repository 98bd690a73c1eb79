"""The standard suite of a model: its derived moments and its chain, against independent checks."""

from collections.abc import Callable
from math import inf, sqrt

import numpy as np

from ..certify import prove_identity
from ..errors import InputError
from ..formula import Expr, formula, latex_text, variables
from ..model import Model, as_model
from ..simulate import reference
from ..simulate.sgd import Array
from ..simulate.single_steps import single_steps
from ..simulate.state import State
from .at_points import ByQuadrature, BySGD
from .claim import Claim, Mutant, Suite
from .expectation import DERIVED, Expectation
from .identity import Identity
from .notation import Name
from .same_law import SameLaw, Sampler
from .statement import Unchecked

r, s, d, alpha, beta = variables("r s d alpha beta")
_STATES = ((0.8, -0.6), (1, 0), (1.5, 0.3), (2, 2), (0.01, 0.003))
_POINTS = [
    (*state, n) for state, n in zip(_STATES * 2, (3, 2, 10, 3, 10, 100, 10, 100), strict=False)
]


def _sampler(words: str, draw: Callable[..., Array]) -> Sampler:
    return Sampler(f"(α, β) {words}", rf"(\alpha, \beta) {latex_text(' ' + words)}", draw)


def sgd_step(model: Model, start: str = "a random x") -> Sampler:
    """The increments of one step of literal SGD, with a random signal."""

    def draw(rng: np.random.Generator, n: int, r: float, s: float, d: int) -> Array:
        steps = single_steps(model, r, s, d, n, rng)
        return np.array([steps["alpha"], steps["beta"]])

    return _sampler(f"of SGD from {start}", draw)


def chain_step(model: Model) -> Sampler:
    """The increments of one step of the two-number chain."""

    def draw(rng: np.random.Generator, n: int, r: float, s: float, d: int) -> Array:
        start = State.from_overlaps(model.space, {"r2": r**2, "s": s}).repeated(n)
        moved = reference.step(model, start, d, rng)
        return np.array([d * (moved.r2 - r**2), d * (moved.s - s)])

    return _sampler("of the two-number chain", draw)


def model_suite(model: Model | str) -> Suite:
    """Claims that check what `derive` and `simulate` say about a model."""
    model = as_model(model)
    model.require_values()
    claims = [
        *_moments(model, "drift", "The drift", [alpha, beta]),
        *_moments(model, "moments", "The second moments", [alpha**2, alpha * beta, beta**2]),
        *_identities(model),
    ]
    if model.design.finite:
        points = [{"r": 1.5, "s": 0.3, "d": 3}, {"r": 0.8, "s": -0.6, "d": 20}]
        claims.append(
            Claim(
                "state.markov",
                title="SGD has the law of the two-number chain",
                statement=SameLaw([sgd_step(model), chain_step(model)], at=points),
                mutants=[
                    Mutant(
                        "a chain with three times the step",
                        {"samplers": [sgd_step(model), chain_step(model.at(eta=3 * model.eta))]},
                    )
                ],
            )
        )
    title = f"The standard suite for {model.name or f'g = {model.gradient}'}"
    return Suite(title, claims, f"SGD with {model}.")


def _moments(model: Model, id: str, title: str, quantities: list[Expr]) -> list[Claim]:
    from ..symbolic import DoesNotExist, derive
    from ..symbolic.numeric.quadrature import quadrature

    drift, claims = derive(model), []
    closed = [quantity for quantity in quantities if drift.closed(quantity)]
    if closed:
        claims.append(
            Claim(
                f"{id}.quadrature",
                title=f"{title}: closed forms against quadrature",
                statement=ByQuadrature(
                    Expectation(model, dict.fromkeys(closed, DERIVED)), _POINTS[:4], digits=9
                ),
                mutants=[{DERIVED: DERIVED + 1e-6 * (1 + abs(DERIVED))}],
                derivation=drift.steps(*closed),
            )
        )
    title = f"{title}: {'closed forms' if closed == quantities else 'derived values'} against SGD"
    try:
        model.design.require_finite()
        norm, along, dimension = _POINTS[0]
        squares = [quantity**2 for quantity in quantities]
        sizes = [
            e.value for e in quadrature(model, squares, along, sqrt(norm**2 - along**2), dimension)
        ]
    except InputError as error:
        reason = (
            f"A confidence interval needs a finite variance. {error}"
            if isinstance(error, DoesNotExist)
            else str(error)
        )
        return [*claims, Claim(f"{id}.sgd", title=title, statement=Unchecked(f"{title}.", reason))]
    # With heavy tails the interval is wide, so the error that it can see scales with the spread.
    shift = formula(f"{sqrt(min(filter(None, sizes), default=1)) / 5:.1e}")
    sampled = BySGD(Expectation(model, dict.fromkeys(quantities, DERIVED)), _POINTS)
    return [
        *claims,
        Claim(f"{id}.sgd", title=title, statement=sampled, mutants=[{DERIVED: DERIVED + shift}]),
    ]


def _identities(model: Model) -> list[Claim]:
    """The symmetry and the fixed point, if the model has them."""
    from ..symbolic import derive

    drift = derive(model)
    if not (drift.closed(alpha) and drift.closed(beta)):
        return []
    a, b, mirrored = drift.alpha, drift.beta, drift.beta.subs(s=-s)
    names = [Name(a, "ᾱ", r"\bar\alpha"), Name(b, "β̄", r"\bar\beta")]
    mirror = Name(mirrored, "β̄(r², −s)", r"\bar\beta(r^2, -s)", spelled_out=False)
    statements = {
        ("fixed.signal", "The signal is a fixed point"): Identity(
            abs(a) + abs(b), 0, on={r: (1, 1), s: (1, 1), d: (2, inf)}, names=names
        ),
        ("drift.odd", "β̄ is odd in s"): Identity(
            mirrored,
            -b,
            on={r: (0, inf), s: (-inf, inf), d: (2, inf)},
            given=[r > 0, -r <= s, s <= r],
            names=[*names, mirror],
        ),
    }
    return [
        Claim(
            id,
            title=title,
            statement=it,
            mutants=[{"rhs": formula(it.rhs) + 1e-9}],
            uses=["drift.quadrature"],
        )
        for (id, title), it in statements.items()
        if prove_identity(it.lhs, it.rhs, on=it.on, given=it.given).verdict == "proved"
    ]

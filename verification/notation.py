"""The paper's symbols, and the moments that the engine derives from the update rule.

x* = e₁, and a is uniform on the sphere of radius √d. With u = ⟨a, x*⟩ and p = ⟨a, x⟩ = su + tv,
one step moves the state (r², s) by (α, β)/d. A pair of numbers in a title is always (r², s).
"""

from fractions import Fraction
from functools import partial
from math import inf

import numpy as np
from numpy.typing import NDArray

from prtheory import AMPLITUDE
from prtheory.claims import Expectation, Identity, Inequality, Name
from prtheory.formula import Operand, acos, derivative, pi, variables
from prtheory.symbolic import derive

Array = NDArray[np.float64]

r, s, t, d, u, v, p, alpha, beta = variables("r s t d u v p alpha beta")
half = Fraction(1, 2)
theta = acos(s / r)
Psi = r**2 - 2 * abs(s) + 1  #: the squared distance to the nearer of ±x*

drift = derive(AMPLITUDE)
alpha_bar, beta_bar = drift.alpha, drift.beta
beta_s, beta_r = derivative(beta_bar, s), derivative(beta_bar, r)
beta_ss = derivative(beta_s, s)
sigma2 = drift.covariance[1][1]
growth_rate = 4 / pi - 1  #: λ; the claim `fixed.saddle` shows that it is ∂β̄/∂s at the saddle

NAMES = [
    Name(alpha_bar, "ᾱ", r"\bar\alpha"),
    Name(beta_bar, "β̄", r"\bar\beta"),
    Name(beta_s, "∂β̄/∂s", r"\partial_s \bar\beta", spelled_out=False),
    Name(beta_r, "∂β̄/∂r", r"\partial_r \bar\beta", spelled_out=False),
    Name(beta_ss, "∂²β̄/∂s²", r"\partial_s^2 \bar\beta", spelled_out=False),
    Name(sigma2, "Var β", r"\operatorname{Var}\beta", spelled_out=False),
    Name(Psi, "Ψ", r"\Psi"),
    Name(theta, "θ", r"\theta"),
]
identity = partial(Identity, names=NAMES)
inequality = partial(Inequality, names=NAMES)
expectation = partial(Expectation, names=NAMES[-1:])
#: An identity on the whole state space, and one at a single state.
everywhere = partial(identity, on={r: (0, inf), s: (-inf, inf)}, given=[r > 0, -r <= s, s <= r])

#: States (r, s) for the numerical checks: s = 0, s < 0, |s| = r, and very small and large r.
STATES: list[tuple[Operand, Operand]] = [
    (1, 0),
    (1.5, 0.3),
    (0.8, -0.6),
    (2, 2),
    (half, -half),
    (1e-6, 3e-7),
    (1e6, 5e5),
]
DIMENSIONS = [2, 3, 10, 100]
GRID = [(*state, dimension) for dimension in DIMENSIONS for state in STATES]
#: Each state once, and each dimension at least once, for the costlier checks.
DIAGONAL = [(*state, DIMENSIONS[i % 4]) for i, state in enumerate(STATES)]

#: Why a check by quadrature is no more than tested
BY_QUADRATURE = "It stays tested, as a second opinion in floating point on the exact derivation."

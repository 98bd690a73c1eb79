"""The paper's claims, in the paper's order, and then our own theorem."""

from pathlib import Path

from prtheory.claims import Suite

from . import (
    bounds,
    closing,
    comparison,
    concentration,
    convergence,
    dominance,
    drift,
    escape,
    moments,
    noise,
    radius,
    small_ball,
    state_space,
    theorem,
)
from .outline import RESULTS, SETTING

PROOFS = Path(__file__).with_name("proofs")
_PARTS = (
    state_space,
    drift,
    moments,
    bounds,
    radius,
    concentration,
    escape,
    dominance,
    comparison,
    small_ball,
    convergence,
    noise,
    closing,
    theorem,
)
SUITE = Suite(
    "Tan and Vershynin: online SGD solves phase retrieval from any start",
    [part.SECTION for part in _PARTS],
    description="Y. S. Tan and R. Vershynin, Online Stochastic Gradient Descent with Arbitrary "
    "Initialization Solves Non-smooth, Non-convex Phase Retrieval, arXiv:1910.12837v1. Only the "
    "prose of this version was available, so most statements are reconstructed, and all explicit "
    "constants are ours. The errata concern this version; the journal version is unchecked.",
    setting=SETTING,
    results=RESULTS,
).with_certificates(PROOFS)

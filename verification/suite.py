"""The paper's claims, in the paper's order."""

from prtheory.claims import Suite

from . import bounds, drift, moments, state_space

SUITE = Suite(
    "Tan and Vershynin: online SGD solves phase retrieval from any start",
    [state_space.SECTION, drift.SECTION, moments.SECTION, bounds.SECTION],
    description="Y. S. Tan and R. Vershynin, Online Stochastic Gradient Descent with Arbitrary "
    "Initialization Solves Non-smooth, Non-convex Phase Retrieval, arXiv:1910.12837v1. Only the "
    "prose of this version was available, so most statements are reconstructed, and all explicit "
    "constants are ours. The errata concern this version; the journal version is unchecked.",
)

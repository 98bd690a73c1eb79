"""Exact probability: finite laws, dominance up to δ, Berry-Esseen, and tails of martingales.

The Hypothesis strategies are in `prtheory.probability.strategies`, and the finite-sample
confidence bounds in `prtheory.probability.confidence`.
"""

from .bands import Comparison, compare
from .bounds import Bounds, ball
from .dominance import (
    Coupling,
    Kernel,
    best_coupling,
    dominance_gap,
    dominates,
    least_failure,
    quantile_coupling,
    soft_threshold,
)
from .law import Law, kolmogorov
from .martingale import Play, Process
from .normal import (
    ESSEEN,
    SHEVTSOVA,
    BerryEsseen,
    berry_esseen,
    esseen_law,
    normal_cdf,
    normal_density,
    smooth_distance,
    soft_moment,
)
from .tails import (
    bernstein_bound,
    bernstein_scale,
    chernoff_bound,
    paley_zygmund_bound,
    ville_bound,
)

__all__ = [
    "ESSEEN",
    "SHEVTSOVA",
    "BerryEsseen",
    "Bounds",
    "Comparison",
    "Coupling",
    "Kernel",
    "Law",
    "Play",
    "Process",
    "ball",
    "bernstein_bound",
    "bernstein_scale",
    "berry_esseen",
    "best_coupling",
    "chernoff_bound",
    "compare",
    "dominance_gap",
    "dominates",
    "esseen_law",
    "kolmogorov",
    "least_failure",
    "normal_cdf",
    "normal_density",
    "paley_zygmund_bound",
    "quantile_coupling",
    "smooth_distance",
    "soft_moment",
    "soft_threshold",
    "ville_bound",
]

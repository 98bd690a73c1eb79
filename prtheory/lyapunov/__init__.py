"""Lyapunov's method, certified: drift conditions for all large d at once, and their theorems."""

from .condition import drift_bound, prove_drift
from .fitting import Fit, fit
from .hitting import HittingTime, hitting_time
from .proving import DriftProof
from .theorem import Theorem, recheck_theorem

__all__ = [
    "DriftProof",
    "Fit",
    "HittingTime",
    "Theorem",
    "drift_bound",
    "fit",
    "hitting_time",
    "prove_drift",
    "recheck_theorem",
]

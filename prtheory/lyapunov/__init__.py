"""Lyapunov's method, certified: drift conditions for all large d at once, and hitting times."""

from .any_start import Argument
from .condition import DriftProof, drift_bound, prove_drift
from .fitting import Fit, fit
from .hitting import HittingTime, hitting_time

__all__ = [
    "Argument",
    "DriftProof",
    "Fit",
    "HittingTime",
    "drift_bound",
    "fit",
    "hitting_time",
    "prove_drift",
]

"""Lyapunov's method, certified: drift conditions for all large d at once, and hitting times."""

from .condition import DriftProof, drift_bound, prove_drift
from .fitting import Fit, fit
from .hitting import HittingTime, hitting_time

__all__ = ["DriftProof", "Fit", "HittingTime", "drift_bound", "fit", "hitting_time", "prove_drift"]

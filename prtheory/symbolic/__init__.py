"""The drift and the moments of a model, derived from its update rule."""

from .derivation import Derivation, Mismatch, NoLimit, Value, derive
from .engine import ClosedForm
from .fixed_points import FixedPoint, fixed_points
from .integrand import monomial
from .quadrature import DoesNotExist
from .questions import (
    Equator,
    equator,
    hermite_coefficients,
    information_exponent,
    largest_stable_step,
    threshold,
)
from .sectors import NoClosedForm
from .state import State

__all__ = [
    "ClosedForm",
    "Derivation",
    "DoesNotExist",
    "Equator",
    "FixedPoint",
    "Mismatch",
    "NoClosedForm",
    "NoLimit",
    "State",
    "Value",
    "derive",
    "equator",
    "fixed_points",
    "hermite_coefficients",
    "information_exponent",
    "largest_stable_step",
    "monomial",
    "threshold",
]

"""The drift and the moments of a model, derived from its update rule."""

from .derivation import Derivation, Mismatch, NoLimit, Value, derive
from .engine import ClosedForm
from .integrand import monomial
from .quadrature import DoesNotExist
from .sectors import NoClosedForm
from .state import State

__all__ = [
    "ClosedForm",
    "Derivation",
    "DoesNotExist",
    "Mismatch",
    "NoClosedForm",
    "NoLimit",
    "State",
    "Value",
    "derive",
    "monomial",
]

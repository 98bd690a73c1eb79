"""The drift and the moments of a model, derived from its update rule."""

from .analysis.equator import Equator, equator, threshold
from .analysis.fixed_points import FixedPoint, fixed_points
from .analysis.hermite import hermite_coefficients, information_exponent
from .analysis.solution import largest_stable_step, settles_at_signal
from .derivation import Derivation, Value, derive
from .exact.engine import ClosedForm
from .failures import DoesNotExist, Mismatch, NoClosedForm
from .integrand import monomial
from .proofs import ModelProof, bound_for, prove_for

__all__ = [
    "ClosedForm",
    "Derivation",
    "DoesNotExist",
    "Equator",
    "FixedPoint",
    "Mismatch",
    "ModelProof",
    "NoClosedForm",
    "Value",
    "bound_for",
    "derive",
    "equator",
    "fixed_points",
    "hermite_coefficients",
    "information_exponent",
    "largest_stable_step",
    "monomial",
    "prove_for",
    "settles_at_signal",
    "threshold",
]

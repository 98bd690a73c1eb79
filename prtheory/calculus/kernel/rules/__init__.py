"""The rules of the calculus. Each adds facts to what is known."""

from . import distributions, logic, means, processes  # noqa: F401  (They fill RULES.)
from .step import RULES, Step, apply

__all__ = ["RULES", "Step", "apply"]

"""Certified values, proofs of inequalities, and the checking of their certificates."""

from .values import enclose, value

__all__ = ["enclose", "value"]

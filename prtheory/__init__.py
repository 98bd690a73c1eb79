"""Derive, certify and stress-test the theory of online SGD for phase retrieval."""

from . import clock  # noqa: F401  (It notes the time.)
from .errors import InputError
from .model import AMPLITUDE, Model

__all__ = ["AMPLITUDE", "InputError", "Model"]

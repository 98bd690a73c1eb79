"""Derive, certify and stress-test the theory of online SGD for phase retrieval."""

from .errors import InputError
from .model import AMPLITUDE, Model

__all__ = ["AMPLITUDE", "InputError", "Model"]

"""Steps for the open and the infinite ends of a range."""

from .tactics import Ends, reductions

__all__ = ["Ends", "reductions"]

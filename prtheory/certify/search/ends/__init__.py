"""Steps for the open and the infinite ends of a range."""

from .tactics import Ends, is_beyond_paving, reductions

__all__ = ["Ends", "is_beyond_paving", "reductions"]

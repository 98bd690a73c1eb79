"""Steps for the open and the infinite ends of a range."""

from .tactics import Ends

__all__ = ["Ends"]

"""What a model is: its gradients, its design, its update, and the space of its states.

`transition` and `overlaps` are imported by name, so that literal SGD never sees them.
"""

from .catalogue import CATALOGUE
from .design import Design
from .model import AMPLITUDE, Model, as_model
from .space import StateSpace
from .update import Update

__all__ = ["AMPLITUDE", "CATALOGUE", "Design", "Model", "StateSpace", "Update", "as_model"]

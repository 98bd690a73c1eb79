"""Certified values, proofs of inequalities, and the checking of their certificates.

Names load on first use, so that importing the checker does not import the search.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .certificate import Recheck as Recheck
    from .certificate import recheck as recheck
    from .extrema import Extrema as Extrema
    from .extrema import bound as bound
    from .identity import prove_identity as prove_identity
    from .prover import Proof as Proof
    from .prover import Substitution as Substitution
    from .prover import prove as prove
    from .values import enclose as enclose
    from .values import value as value

_MODULES = {
    "certificate": ["Recheck", "recheck"],
    "extrema": ["Extrema", "bound"],
    "identity": ["prove_identity"],
    "prover": ["Proof", "Substitution", "prove"],
    "values": ["enclose", "value"],
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(name)

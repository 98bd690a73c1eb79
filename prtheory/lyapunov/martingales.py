"""The steps of the argument that lead from one step of SGD to a whole run.

Each is a lemma of the calculus with its proof, as the arguments of `calculus.prove`. It holds for
every process, and so for a run that is ended at any stopping time.
"""

from typing import Any

from ..calculus import have, supermartingale
from ..calculus.statement import event
from ..formula import Expr, Operand

_LINE, _RAY = "-inf:inf", "0:inf"
_FALLING = ["rho > 0", "V_0 >= L", "V + X >= L", "E[X] <= -rho"]

#: A function V ≥ L that falls by ρ in each step leaves room for only so many steps.
MEAN_TIME: dict[str, Any] = {
    "claim": "mean_time(Psi <= level) <= (V_0 - L)/rho",
    "state": {"V": ("V_0", "V + X"), "Psi": ("Psi_0", "Y")},
    "law": {"X": _LINE, "Y": _LINE},
    "on": {"V_0": _LINE, "L": _LINE, "rho": _RAY, "Psi_0": _LINE, "level": _LINE},
    "given": _FALLING,
    "by": [supermartingale("(V - L)/rho", invariant="V >= L")],
}

#: In those steps, a function B ≥ 0 that rises by at most M in each seldom gets from 0 to an edge.
FENCE: dict[str, Any] = {
    "claim": "ever(B >= edge) <= M*((V_0 - L)/rho)/edge",
    "state": {"V": ("V_0", "V + X"), "B": (0, "Y")},
    "law": {"X": _LINE, "Y": _RAY},
    "on": {"V_0": _LINE, "L": _LINE, "rho": _RAY, "M": _RAY, "edge": _RAY},
    "given": [*_FALLING, "edge > 0", "E[Y] <= B + M"],
    "by": [supermartingale("(B + M*(V - L)/rho)/edge", invariant=["V >= L", "B >= 0"])],
}

#: A function Z ≥ 0 that shrinks by the share c in the mean keeps nearly that pace at all steps n.
CONTRACTION: dict[str, Any] = {
    "claim": "ever(Z >= Z_max*exp(-c*n)/delta) <= delta",
    "state": {"Z": ("Z_0", "X"), "n": (0, "n + 1")},
    "law": {"X": _RAY},
    "on": {"Z_0": _RAY, "Z_max": _RAY, "c": _RAY, "delta": _RAY},
    "given": ["Z_max > 0", "Z_0 <= Z_max", "delta > 0", "E[X] <= (1 - c)*Z"],
    "by": [
        supermartingale(
            "delta*Z*exp(c*n)/Z_max",
            invariant="Z >= 0",
            by=[have("(1 - c)*exp(c) <= 1"), have("E[X]*exp(c) <= Z")],
        )
    ],
}


def bound_of(lemma: dict[str, Any], **values: Operand) -> Expr:
    """The right side of a lemma's claim, at values of its parameters."""
    return event(lemma["claim"]).rhs.subs(**values)

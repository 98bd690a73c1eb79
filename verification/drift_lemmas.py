"""The lemmas that lead from a theorem's one-step inequalities to its statement."""

from hypothesis import strategies as st

from prtheory.claims import Claim, ForEveryProcess, Mutant
from prtheory.lyapunov.martingales import CONTRACTION, FENCE, MEAN_TIME
from prtheory.probability import Law
from prtheory.probability.strategies import laws, rationals

_FALL = {"X": Law.point(-1), "V_0": 1, "L": 0, "rho": 1}
#: Steps that meet the hypotheses on V with no room to spare
_FALLS = {
    "X": laws(-3, -1, max_atoms=2),
    "rho": lambda X: st.just(-X.mean),
    "L": st.integers(-1, 1),
    "V_0": lambda X, L: st.integers(0, 2).map(lambda more: L - X.values[0] + more),
}
_EXAMPLES = (30, 200, 2000)

time_step = Claim(
    "martingale.mean-time",
    title="A steady fall bounds the mean time",
    statement=ForEveryProcess(
        **MEAN_TIME,
        over={**_FALLS, "Y": laws(0, 2), "Psi_0": st.integers(1, 2), "level": st.just(0)},
        witnesses=[{**_FALL, "Y": Law.point(1), "Psi_0": 1, "level": 0}],
        examples=_EXAMPLES,
    ),
    mutants=[Mutant("0.99 of the bound", {"V_0 - L": "0.99*(V_0 - L)"})],
)

fence_step = Claim(
    "martingale.fence",
    title="In that time a slow rise seldom reaches an edge",
    statement=ForEveryProcess(
        **FENCE,
        over={**_FALLS, "Y": laws(0, 4), "M": lambda Y: st.just(Y.mean), "edge": st.integers(1, 4)},
        witnesses=[{**_FALL, "Y": Law({0: "3/4", 4: "1/4"}), "M": 1, "edge": 4}],
        examples=_EXAMPLES,
    ),
    mutants=[Mutant("0.99 of the bound", {"V_0 - L": "0.99*(V_0 - L)"})],
)

contraction_step = Claim(
    "martingale.contraction",
    title="A contraction in the mean holds at all steps",
    statement=ForEveryProcess(
        **CONTRACTION,
        over={
            "X": laws(0, 6, min_atoms=2, max_atoms=3),
            "c": rationals(0, "3/4"),
            "Z_0": lambda X, c: st.just(X.mean / (1 - c)),
            "Z_max": lambda Z_0: st.just(Z_0),
            "delta": rationals("1/12", "11/12"),
        },
        witnesses=[
            {"X": Law({0: "3/4", 2: "1/4"}), "Z_0": 1, "Z_max": 1, "c": "1/2", "delta": "1/5"}
        ],
        examples=_EXAMPLES,
    ),
    mutants=[Mutant("twice the rate", {"exp(-c*n)": "exp(-2*c*n)"})],
)

"""Our own proof of convergence, with explicit constants. docs/theorem.md writes it out.

Run this module to search for the stored certificates afresh.
"""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from prtheory.claims import Claim, Grid, Inequality, MeanTime, Mutant, Section, Unchecked
from prtheory.claims.dynamics import Psi, r0
from prtheory.claims.lyapunov import FromAnyStart
from prtheory.formula import Expr, exp, formula, log, maximum, minimum, sqrt, variables
from prtheory.guarantee import BASIN, CONTRACTION, THEOREMS, TRAP
from prtheory.lyapunov import Argument

from .bounds import ONE_STEP, contracts
from .drift import horizontal, phase_3, radial
from .moments import second
from .notation import d, s
from .radius import HOSTILE

C, B = variables("C B")
STORE = Path(__file__).with_name("certificates")


def cited(id: str, title: str, words: str) -> Claim:
    reason = "A textbook result. The page on the theorem in the manual says how it is applied."
    return Claim(f"cited.{id}", title=title, statement=Unchecked(words, reason, cited=True))


taylor = cited(
    "taylor",
    "Taylor's theorem",
    "If f has n continuous derivatives and the n-th is at most M, with n even, then f(s + δ) is at "
    "most the Taylor polynomial of degree n − 1 plus M·δⁿ/n!.",
)
stopping = cited(
    "optional-stopping",
    "The optional stopping theorem",
    "If X is a supermartingale and τ a stopping time, then E X at min(τ, n) is at most E X at 0, "
    "for every n.",
)
ville = cited(
    "ville",
    "Ville's inequality",
    "A non-negative supermartingale ever reaches a level c > 0 with probability at most its "
    "initial mean over c.",
)


def theorem(name: str, mutants: dict[str, dict[str, Any]]) -> Claim:
    a = THEOREMS[name]
    return Claim(
        f"theorem.{name}",
        title=f"Eτ ≤ {formula(a.leading)}·d·(log d + {formula(a.additive)}) + burn-in, "
        f"d ≥ {a.least_d}",
        source="Theorem 1.2",
        uses=[radial, horizontal, second, taylor, stopping],
        statement=FromAnyStart(a, stored=STORE / f"{name}.json.gz"),
        mutants=[
            Mutant(words, {"argument": replace(a, **changes)}) for words, changes in mutants.items()
        ],
        constants={C: a.leading, B: a.additive},
        note="τ is the first step with Ψ ≤ 0.2. The burn-in is the term in log₊ r₀².",
        on_paper="The machine checks inequalities in the derived moments. Taylor's theorem turns "
        "them into the drift of V, and optional stopping turns that into the bound on Eτ.",
    )


simple = theorem(
    "simple",
    {
        "V without its r² term": {"P": formula(0)},
        "1/(10d) for 2/d": {"f": -log(s**2 + 1 / (10 * d)) / 2},
        "a rate above the worst case": {"rate": Fraction("0.067")},
    },
)
sharp = theorem("sharp", {"a rate above λ = 4/π − 1": {"rate": Fraction("0.274")}})
small = theorem("every-d", {"a rate above the worst case": {"rate": Fraction("0.2")}})

rate, radius = variables("rho R")
trap = Claim(
    "theorem.trap",
    title="EΨ' ≤ (1 − 0.273/d)·Ψ up to Ψ = 1/2",
    source="Theorem 1.2",
    uses=[phase_3],
    statement=contracts(rate, radius),
    constants={rate: CONTRACTION, radius: TRAP},
    mutants=[{rate: 0.2733}],
    on_paper=ONE_STEP,
)

# With U = min(2Ψ, 1), a block of steps multiplies E U by at most `shrink`, and adds 2/R at worst.
shrink, delta = variables("theta delta")
any_probability = Claim(
    "theorem.any-probability",
    title="The numbers in the bound K(d, r₀, ε, δ)",
    source="Theorem 1.2",
    uses=[simple, sharp, small, trap, stopping, ville],
    statement=Inequality(
        [
            formula(BASIN) / TRAP + (1 - formula(BASIN) / TRAP) / 3 <= shrink,
            exp(-2 * formula(CONTRACTION)) <= shrink,
            (1 + sqrt(TRAP)) ** 2 + 1 <= 10 / delta,
            shrink ** (log(2 / delta) / log(Fraction(5, 3))) + delta / 5 / (1 - shrink) <= delta,
        ],
        on={delta: (0, 1)},
        given=[delta > 0],
    ),
    constants={shrink: Fraction(3, 5)},
    mutants=[{shrink: 0.599}, {shrink: 0.601}],
    on_paper="With R = 10/δ and T the bound on Eτ from r² ≤ R, a block of 3T + 2d steps shrinks "
    "E min(2Ψ, 1) by the factor 3/5, up to 2/R. After ⌈log(2/δ)/log(5/3)⌉ blocks that mean is at "
    "most δ, and Ville's inequality keeps Ψ below a geometric envelope from then on. So Ψ ≤ ε from "
    "the step K on with probability 1 − δ, and Ψ → 0 almost surely. The manual has each step.",
)


def steps_to_basin(a: Argument) -> Expr:
    return a.power * d * log(maximum(r0**2, 1)) + a.leading * d * (log(d) + a.additive)


bound = minimum(steps_to_basin(THEOREMS["simple"]), steps_to_basin(THEOREMS["sharp"]))
simulated = Claim(
    "theorem.simulated",
    title="Simulated hitting times lie below the bound",
    source="Theorem 1.2",
    uses=["state.markov"],
    statement=MeanTime(
        Psi <= BASIN,
        cap=2 * bound,
        at_most=bound,
        at=Grid([100], HOSTILE, standard=[1000], deep=[10**4, 10**5]),
    ),
    mutants=[Mutant("a quarter of the bound", {"at_most": bound / 4})],
)

SECTION = Section(
    "Convergence from any start, proved with explicit constants",
    [taylor, stopping, ville, simple, sharp, small, trap, any_probability, simulated],
)

if __name__ == "__main__":
    for claim in (simple, sharp, small):
        assert isinstance(claim.statement, FromAnyStart)
        found = claim.statement.regenerate()
        print(f"{claim.id}: {found.outcome}. {found.summary}", flush=True)

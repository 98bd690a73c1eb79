"""Our own theorems on convergence, with explicit constants. Each is a file in `theorems`."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from prtheory.claims import Claim, Grid, MeanTime, Mutant, Section, Unchecked
from prtheory.claims.dynamics import Psi
from prtheory.claims.lyapunov import Hypotheses
from prtheory.formula import formula, minimum
from prtheory.guarantee import THEOREMS
from prtheory.lyapunov import Theorem

from .drift import horizontal, radial
from .drift_lemmas import contraction_step, fence_step, time_step
from .moments import second
from .notation import d
from .radius import HOSTILE

STORE = Path(__file__).with_name("theorems")


def cited(id: str, title: str, words: str) -> Claim:
    reason = "A textbook result. The written proof of each theorem shows how it is applied."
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
integrals = cited(
    "integrals",
    "The inequalities of Hölder, Minkowski and Jensen, and Fatou's lemma",
    "E|XY| ≤ ‖X‖ₚ·‖Y‖ₚ′ if 1/p + 1/p′ = 1, and ‖X + Y‖ₚ ≤ ‖X‖ₚ + ‖Y‖ₚ for p ≥ 1. E f(X) ≤ f(EX) "
    "for a concave f. E lim inf Xₙ ≤ lim inf E Xₙ if no Xₙ is negative.",
)


def wrong(name: str, part: str, words: str, **changes: Any) -> Mutant:
    theorem = THEOREMS[name]
    changed: dict[str, Any] = {part: replace(theorem.results[part], **changes)}
    return Mutant(words, {"theorem": replace(theorem, **changed)})


def _steps_of(theorem: Theorem) -> dict[str, list[str]]:
    """All that it rests on, by some words of the paragraph of the argument that uses it."""
    moments = [radial.id, horizontal.id, second.id, "moments.quadrature"]
    if theorem.model.space.complex:
        moments = ["complex.drift", "complex.quadrature"]
    return {
        "Two ways to use a moment": moments,
        "All moments exist": [integrals.id],
        "Taylor's theorem gives": [taylor.id],
        "from optional stopping": [stopping.id],
        "**The mean time": [time_step.id] if theorem.mean else [],
        "**The fence": [fence_step.id] if theorem.mean and theorem.mean.fence else [],
        "**Contraction": [contraction_step.id] if theorem.tails else [],
    }


def claim(
    name: str, title: str, constants: dict[str, Fraction], *mutants: Mutant, **more: Any
) -> Claim:
    theorem = THEOREMS[name]
    steps = _steps_of(theorem)
    return Claim(
        f"theorem.{name}",
        title=title,
        uses=[id for ids in steps.values() for id in ids],
        statement=Hypotheses(theorem, steps=steps),
        mutants=mutants,
        constants={formula(symbol): x for symbol, x in constants.items()},
        on_paper="The machine checks inequalities in the derived moments. One general argument, "
        "by Taylor's theorem and supermartingales, leads from them to the statement.",
        **{"source": "Theorem 1.2", **more},
    )


def mean_time(name: str, *mutants: Mutant, **more: Any) -> Claim:
    mean = THEOREMS[name].mean
    assert mean is not None
    title = f"Eτ ≤ d·({_plain(mean.from_the_ball)}) + burn-in, d ≥ {mean.setting.least_d}"
    more["note"] = f"τ is the first step with Ψ ≤ 0.2. {more.get('note', '')}".strip()
    return claim(name, title, {"C1": mean.leading}, *mutants, **more)


def tails(name: str, *mutants: Mutant, **more: Any) -> Claim:
    found = THEOREMS[name].tails
    assert found is not None
    costs, setting = found.costs, found.setting
    terms = ["·log d", "·log(1/δ)", "·log(1/ε)", ""]
    total = " + ".join(f"{float(c):g}{term}" for c, term in zip(costs, terms, strict=True) if c)
    scope = (
        f"{setting.least_d} ≤ d ≤ {setting.most_d}" if setting.most_d else f"d ≥ {setting.least_d}"
    )
    constants = {f"C{i}": c for i, c in enumerate(costs, 1)}
    meaning = "For ε ≤ 1, with probability 1 − δ, Ψ ≤ ε at every step from K on."
    more["note"] = f"{meaning} {more.get('note', '')}".strip()
    return claim(name, f"K = d·({total}) + burn-in, {scope}", constants, *mutants, **more)


def _plain(bound: object) -> str:
    return str(bound).replace("*log(d)", "·log d").replace(" - ", " − ")


def too_fast(name: str) -> Mutant:
    """Along the axis the error shrinks at the rate 1, or 1/2 for complex vectors, and no faster."""
    return wrong(name, "tails", "Ψ contracts at a rate above 1", contraction=Fraction("1.01"))


simple = mean_time(
    "simple",
    wrong("simple", "mean", "a rate above the worst case", rate=Fraction("0.067")),
    wrong("simple", "mean", "a floor above V at x*", floor=Fraction("0.51")),
)
sharp = mean_time(
    "sharp", wrong("sharp", "mean", "a rate above λ = 4/π − 1", rate=Fraction("0.274"))
)
every_d = mean_time(
    "every-d", wrong("every-d", "mean", "a rate above the worst case", rate=Fraction("0.2"))
)
tight = mean_time(
    "tight", wrong("tight", "mean", "a leading constant below 1/(2λ)", rate=Fraction("1.05"))
)
large = tails(
    "tails",
    too_fast("tails"),
    wrong("tails", "tails", "U shrinks faster than s can grow", rate=Fraction("0.17")),
)
medium = tails("tails-100", too_fast("tails-100"))
small = tails("tails-small-d", too_fast("tails-small-d"))

_lower = THEOREMS["lower"].lower
assert _lower is not None
lower = claim(
    "lower",
    f"Eτ ≥ d·({_plain(_lower.from_the_equator)}) from the equator, d ≥ {_lower.setting.least_d}",
    {"C1": _lower.leading},
    wrong("lower", "lower", "V starts higher than it does", low=_lower.low + 1),
    source="",
    note="τ is the first step with Ψ ≤ 0.2. With theorem.sharp, this holds the leading constant "
    "1/(2λ) = 1.830 from both sides.",
)
_COMPLEX = (
    "This is for complex vectors, and the paper treats real ones. The diffusion limit gives "
    "1/(2λ) = 2.807, with λ = 3π/8 − 1."
)
complex_mean = mean_time(
    "complex",
    wrong("complex", "mean", "a leading constant below 1/(2λ)", rate=Fraction("1.05")),
    source="",
    note=_COMPLEX,
)
complex_tails = tails("complex-tails", too_fast("complex-tails"), source="", note=_COMPLEX)


def steps_to_basin(name: str) -> Any:
    mean = THEOREMS[name].mean
    assert mean is not None and mean.from_outside is not None
    return d * mean.from_outside


bound = minimum(steps_to_basin("simple"), steps_to_basin("sharp"))
simulated = Claim(
    "theorem.simulated",
    title="Simulated hitting times lie below the bound",
    source="Theorem 1.2",
    uses=["state.markov"],
    statement=MeanTime(
        Psi <= Fraction(1, 5),
        cap=2 * bound,
        at_most=bound,
        at=Grid([100], HOSTILE, standard=[1000], deep=[10**4, 10**5]),
    ),
    mutants=[Mutant("a quarter of the bound", {"at_most": bound / 4})],
)

SECTION = Section(
    "Convergence from any start, proved with explicit constants",
    [
        *(taylor, stopping, integrals, time_step, fence_step, contraction_step),
        *(simple, sharp, every_d, tight, lower),
        *(large, medium, small, complex_mean, complex_tails, simulated),
    ],
)

"""Section 8: with noisy measurements b = |u| + σz and the step η/d, when does the equator repel?"""

from fractions import Fraction
from functools import partial
from math import inf

from prtheory import Model
from prtheory.claims import (
    All,
    Chance,
    Claim,
    Grid,
    Identity,
    Mutant,
    Name,
    Reaches,
    Section,
    Stays,
)
from prtheory.formula import derivative, pi, variables
from prtheory.symbolic import derive

from .notation import d, r, s

eta, sigma = variables("eta sigma")
NOISY = Model.named("noisy-amplitude")
drift = derive(NOISY.at(eta=eta))
slope, critical = derivative(drift.beta, s), 16 / pi**2
load = eta * (1 + sigma**2)
on_equator = partial(
    Identity,
    on={r: (0, inf), s: (0, 0), eta: (0, 2), sigma: (0, inf)},
    given=[r > 0],
    names=[
        Name(drift.alpha, "ᾱ", r"\bar\alpha", spelled_out=False),
        Name(slope, "∂β̄/∂s", r"\partial_s \bar\beta", spelled_out=False),
    ],
)

threshold = Claim(
    "noise.threshold",
    title="The equator repels iff η(1 + σ²) < 16/π²",
    source="§8",
    statement=All(
        [
            on_equator(slope, eta * (4 / (pi * r) - 1)),
            on_equator(
                drift.alpha, eta * (load - critical - (r - 4 / pi) * ((2 - eta) * r + 4 / pi))
            ),
        ]
    ),
    mutants=[{critical: 8 / pi**2}, {load: eta * (1 + sigma)}],
    derivation=drift.steps(),
    on_paper="For 0 < η < 2, ᾱ is a concave quadratic in r that is positive at 0, so r settles at "
    "its one positive zero. That lies below 4/π, where the slope is positive, exactly when ᾱ is "
    "negative at r = 4/π, that is when η(1 + σ²) < 16/π².",
)

#: (η, σ) on either side of η(1 + σ²) = 1.62: they give 1.25 and 1, and 2.21 and 2.5.
BELOW, ABOVE = [(1.0, 0.5), (0.5, 1.0)], [(1.0, 1.1), (0.5, 2.0)]
GRID, level = Grid([1000], deep=[10_000]), Fraction(1, 2)


def runs(event: type[Reaches | Stays], pairs: list[tuple[float, float]]) -> list[Chance]:
    relation = abs(s) >= level if event is Reaches else abs(s) < level
    return [
        Chance(
            event(relation, 80 * d / step),
            model=NOISY.at(eta=step, sigma=noise),
            at_least=0.8,
            at=GRID,
        )
        for step, noise in pairs
    ]


escapes = Claim(
    "noise.escapes",
    title="Below the threshold, runs leave the equator",
    source="§8",
    uses=[threshold],
    statement=All([*runs(Reaches, BELOW)]),
    mutants=[Mutant("noise above the threshold", {"parts": runs(Reaches, ABOVE[:1])})],
)
trapped = Claim(
    "noise.trapped",
    title="Above the threshold, they stay near it",
    source="§8",
    uses=[threshold],
    statement=All([*runs(Stays, ABOVE)]),
    mutants=[Mutant("noise below the threshold", {"parts": runs(Stays, BELOW[:1])})],
)

SECTION = Section("Noise and step size (§8)", [threshold, escapes, trapped])

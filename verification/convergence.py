"""§6, §7 and Theorem 1.2: from a constant overlap to the basin, and linear convergence in it."""

from fractions import Fraction

from prtheory.claims import (
    OURS,
    PRINTED,
    RECONSTRUCTED,
    All,
    Chance,
    Claim,
    Ends,
    Flow,
    Grid,
    Identity,
    Inequality,
    MeanValue,
    Mutant,
    Phase,
    Reaches,
    Reuse,
    Section,
    Stays,
    Vote,
)
from prtheory.claims.dynamics import Psi, k, r0, s0, s_bar
from prtheory.formula import exp, log, sqrt, variables

from .escape import DRIFT, GAMMA_1, equator
from .notation import d, half, s
from .radius import HOSTILE, contraction, log_plus, long_run

C, K, L, c, p, q, gamma_1, gamma_2, epsilon = variables("C K L c p q gamma_1 gamma_2 epsilon")
GAMMA_2, VOTES = Fraction(1, 100), 41
OVERLAP = [(1, gamma_1), (1.1, -gamma_1), (0.9, gamma_1)]

euler_path = Claim(
    "convergence.euler",
    title="The Euler path reaches the basin in O(d) steps",
    source="Lemma 6.2",
    provenance=RECONSTRUCTED,
    uses=["drift.lower-bound"],
    statement=All([Flow(DRIFT, [Phase(Psi <= gamma_2 / 2, C)], OVERLAP, d=n) for n in (10, 100)]),
    constants={C: 10, gamma_1: GAMMA_1, gamma_2: GAMMA_2},
    note="It stays tested, as the path is followed in floating point from listed starts.",
    mutants=[{C: 8}, {gamma_1: 0}],
)
tracking = Claim(
    "convergence.tracking",
    title="s stays within O(log d/√d) of the Euler path",
    source="Lemma 6.3",
    provenance=RECONSTRUCTED,
    uses=["drift.lipschitz"],
    statement=Chance(
        Stays(abs(s - s_bar) <= K * log(d) / sqrt(d), C * d),
        drift=DRIFT,
        at_least=1 - 1 / d,
        at=Grid([500], OVERLAP[:1], standard=[1000], deep=[4000]),
    ),
    constants={C: 10, K: 1.5, gamma_1: GAMMA_1},
    mutants=[{K: half}, Mutant("a path that stands still", {s_bar: s0})],
)
phase_2b = Claim(
    "convergence.phase-2b",
    title="From |s| = γ₁, O(d) steps reach the basin",
    source="Theorem 6.1",
    provenance=RECONSTRUCTED,
    uses=[euler_path, tracking],
    statement=Chance(
        Reaches(Psi <= gamma_2, C * d),
        at_least=1 - 1 / d,
        at=Grid([300], OVERLAP[:2], standard=[1000], deep=[4000]),
    ),
    constants={C: 20, gamma_1: GAMMA_1, gamma_2: GAMMA_2},
    mutants=[{C: 9}, Mutant("a start on the equator", {gamma_1: 0})],
)

attempts = log(10) / -log(1 - p / 2)
restarts = Claim(
    "convergence.restarts",
    title="log 10/(−log(1 − p/2)) tries fail 1 time in 10",
    source="§7",
    provenance=RECONSTRUCTED,
    uses=[equator, phase_2b, long_run],
    statement=Identity(attempts * log(1 - p / 2), -log(10), on={p: (0, 1)}, given=[p > 0]),
    mutants=[{attempts: -attempts}],
    on_paper="By the strong Markov property each try succeeds with probability at least p/2, "
    "whatever came before. So t tries all fail with probability at most (1 − p/2)^t, whose "
    "logarithm is the left side. Rounding t up only lowers it.",
)
slip_restarts = Claim(
    "erratum.restarts",
    title="log 10/log(1 − p/2) tries suffice",
    source="§7",
    provenance=PRINTED,
    corrected_by=restarts,
    correction="⌈log 10/(−log(1 − p/2))⌉ tries suffice",
    statement=Inequality(log(10) / log(1 - p / 2) >= 0, on={p: (0.1, 1)}),
    on_paper="A number of tries cannot be negative.",
    note="p is the chance that one try leaves the equator. A minus sign is missing, and the number "
    "is to be rounded up. The argument is unaffected.",
)

decay = (1 - 1 / (c * d)) ** k
#: States with Ψ = 0.01: across the signal, on its line, and next to −x*.
EDGE = [(1.01, 1), (1.21, 1.1), (0.99, -0.99)]
HORIZON = "The paper's envelope is for all k. A simulation can follow it only for a finite time."
supermartingale = Claim(
    "convergence.supermartingale",
    title="Ψ/(1 − 1/2d)ᵏ does not grow on average",
    source="§7",
    provenance=RECONSTRUCTED,
    uses=["basin.contraction"],
    statement=MeanValue(
        Psi / decay,
        (0, 1),
        until=Psi > 0.2,
        cap=2 * d,
        at_most=r0**2 - 2 * abs(s0) + 1,
        at=Grid([2, 10, 100], [(1.15, 1), (0.85, -0.85)], standard=[1000], deep=[10**4]),
    ),
    constants={c: 2},
    mutants=[{c: 0.8}],
    on_paper="That the process, stopped on leaving the basin, is a supermartingale is the one-step "
    "bound that this claim rests on. Here its consequence for the mean is simulated over 2d steps.",
)
ville = Claim(
    "convergence.ville",
    title="From Ψ = 0.01 the error keeps to its envelope",
    source="§7",
    provenance=RECONSTRUCTED,
    uses=[supermartingale, "martingale.ville"],
    statement=Chance(
        Stays(Psi <= 0.2 * decay, 40 * d),
        at_least=0.95,
        at=Grid([2, 10, 100], EDGE, standard=[1000], deep=[10**4]),
    ),
    constants={c: 2},
    mutants=[{c: 0.8}, Mutant("an envelope from the start's own Ψ", {0.2 * decay: 0.0101 * decay})],
    note=f"Ville's inequality gives the probability 1 − 0.01/0.2. {HORIZON}",
)
leaks = Claim(
    "convergence.basin-leaks",
    title="The basin Ψ ≤ 0.2 is not invariant",
    source="§7",
    provenance=OURS,
    uses=["state.markov"],
    statement=Chance(
        Reaches(Psi > 0.200001, 10 * d),
        at_least=0.15,
        at_most=0.4,
        at=Grid([10, 100], [(0.8, 0.8)], standard=[1000], deep=[10**4]),
    ),
    mutants=[Mutant("no run leaves", {"at_least": None, "at_most": 0.1})],
    note="The start has Ψ = 0.2. This is why the proof stops the supermartingale on leaving the "
    "basin, and begins it well inside.",
)
theorem = Claim(
    "convergence.theorem",
    title="Linear convergence sets in from hostile starts",
    source="Theorem 1.2",
    provenance=RECONSTRUCTED,
    uses=[contraction, restarts, ville],
    statement=Chance(
        [
            Reaches(Psi <= gamma_2, C * d * (log(d) + log_plus(r0))),
            Stays(Psi <= 0.2 * decay, 40 * d),
        ],
        at_least=0.8,
        at=Grid([100], HOSTILE, standard=[1000, 10**4], deep=[10**5]),
    ),
    constants={C: 5, c: 2, gamma_2: GAMMA_2},
    mutants=[Mutant("no term for the start", {log_plus(r0): 0}), {C: 2}, {c: 0.8}],
    note="The starts are s = 0 exactly, the origin, and a norm of a million across the signal and "
    f"along it. The probability 0.8 is more than the paper's 0.8 − C/log d − 1/d. {HORIZON}",
)

ORIGIN = Grid([100], [(0, 0)], standard=[300], deep=[1000])
signs = Claim(
    "convergence.signs",
    title="Runs split evenly between x* and −x*",
    source="Theorem 1.2",
    provenance=OURS,
    uses=["drift.odd"],
    statement=Chance(
        [Reaches(Psi <= GAMMA_2, 100 * d), Ends(s > 0, 0)], at_least=0.45, at_most=0.55, at=ORIGIN
    ),
    mutants=[Mutant("a start that leans to x*", {"at": Grid([100], [(1, 0.1)])})],
    note="So estimates must be compared modulo sign, in a vote too.",
)
vote_bound = Claim(
    "convergence.vote-bound",
    title="A vote fails with chance ≤ exp(−2L(q − ½)²)",
    source="Theorem 1.2",
    provenance=OURS,
    statement=Inequality(4 * q * (1 - q) <= exp(-4 * (q - half) ** 2), on={q: (half, 1)}),
    mutants=[{-4 * (q - half) ** 2: -4.1 * (q - half) ** 2}],
    on_paper="If each of L independent runs succeeds with probability q > 1/2, Chernoff's bound "
    "puts the chance that at most half succeed below (4q(1 − q))^(L/2).",
)
budget = d * (2 * log(d) + 7)
vote = Claim(
    "convergence.vote",
    title="A majority vote raises the chance of success",
    source="Theorem 1.2",
    provenance=OURS,
    uses=[vote_bound, signs],
    statement=All(
        [
            Chance(Ends(Psi <= epsilon**2, budget), at_least=q, at=ORIGIN),
            Vote(L, budget, 3 * epsilon, at_least=1 - exp(-2 * L * (q - half) ** 2), at=ORIGIN),
        ]
    ),
    constants={L: VOTES, q: 0.7, epsilon: 0.1},
    mutants=[Mutant("one run for the bound of L", {L: 1, -2 * L: -2 * VOTES})],
    note="The vote picks the run with the smallest ball around it that holds most runs, modulo "
    "sign. If most runs are within ε of ±x*, it is within 3ε.",
)
reuse = Claim(
    "convergence.reuse",
    title="In the basin, O(d) measurements can be reused",
    source="§1, after Theorem 1.2",
    provenance=RECONSTRUCTED,
    uses=[ville],
    statement=Reuse(
        C * d,
        K * d * log(1 / epsilon),
        epsilon,
        at_least=0.9,
        at=Grid([20], EDGE[:1], standard=[50, 100], deep=[400]),
    ),
    constants={C: 6, K: 5, epsilon: 1e-3},
    mutants=[{C: 1}, {K: 1}],
    note="The paper cites this from the authors' earlier work. It is checked on literal SGD, as "
    "reuse breaks the Markov property of (r², s).",
)

SECTION = Section(
    "Convergence (§6, §7, Theorem 1.2)",
    [
        euler_path,
        tracking,
        phase_2b,
        restarts,
        slip_restarts,
        supermartingale,
        ville,
        leaks,
        theorem,
        signs,
        vote_bound,
        vote,
        reuse,
    ],
)

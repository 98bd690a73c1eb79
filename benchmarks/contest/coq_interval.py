"""CoqInterval, in the fastest of many configurations."""

import shutil
from collections import Counter
from math import ceil

from prtheory.certify.kernel.problem import Problem
from prtheory.formula import Expr
from prtheory.formula.tree import fold

from .coq_session import CoqError, Session
from .coq_text import coq_names, proposition
from .problems import UNKNOWN, Outcome
from .timing import fastest

NAME = "CoqInterval"
DEPTH = 120
DEGREES = (3, 6, 10)
BITS = 90  #: for the problems on which the machine's floats fail
FINALISTS = 3
SPAN = 0.05  #: seconds for which a quick proof is repeated, since Coq's clock is coarse
WARM_UP = """
Goal forall w, -1 <= w <= 2 -> 1/7 < exp w - w ^ 2 / 3 - sin w / 5.
Proof. intros. interval with (i_bisect w, i_taylor w). Qed.
"""


def is_installed() -> bool:
    if shutil.which("coqtop") is None:
        return False
    with Session() as coq:
        return coq.has_interval


def solve(problem: Problem, limit: float) -> Outcome:
    """CoqInterval proves or fails: it refutes nothing."""
    statement = proposition(problem)
    opening = f"Goal {statement}.\nProof. intros.\n"
    with Session() as coq:
        coq.seconds(WARM_UP, 60)
        coq.seconds(f"{opening}Abort.\n", 60)  # A statement that Coq cannot read is our fault.
        for precision in ([], [f"i_prec {BITS}"]):
            tactics = [_tactic(options + precision) for options in portfolio(problem)]
            if times := _successes(coq, opening, tactics, limit):
                finalists = sorted(times, key=times.get)[:FINALISTS]
                outcomes = [_timed(coq, opening, each, times[each]) for each in finalists]
                return min(outcomes, key=lambda outcome: outcome.seconds)
    return UNKNOWN


def portfolio(problem: Problem) -> list[list[str]]:
    """Lists of options. The variables that occur more than once gain most from bisection."""
    names = coq_names(problem)
    counts = sum((_occurrences(each.margin) for each in problem.inequalities), Counter())
    free = [name for name, low, high in problem.box if low is None or low is not high]
    repeated = [
        names[name] for name in sorted(free, key=lambda name: -counts[name]) if counts[name] > 1
    ]

    def bisecting(variables: list[str]) -> list[str]:
        return [*(f"i_bisect {x}" for x in variables), f"i_depth {DEPTH}"]

    options = [[]]
    for x in repeated:
        options.append([*bisecting([x]), f"i_autodiff {x}"])
    if len(repeated) > 1:
        options += [[*bisecting(repeated), f"i_autodiff {x}"] for x in repeated]
    if repeated:
        taylor = [*bisecting(repeated), f"i_taylor {repeated[0]}"]
        options += [[*taylor, f"i_degree {degree}"] for degree in DEGREES]
        options.append(bisecting(repeated))
    if 0 < len(repeated) < len(free):
        everywhere = bisecting([names[name] for name in free])
        options += [everywhere, [*everywhere, f"i_autodiff {repeated[0]}"]]
    return options


def _occurrences(expr: Expr) -> Counter[str]:
    return fold(expr, lambda node, args: sum(args, Counter([node.name] if node.name else [])))


def _tactic(options: list[str]) -> str:
    """With i_delay the computation is left to Qed, which is a little faster."""
    return f"interval with ({', '.join([*options, 'i_delay'])})"


def _proof(opening: str, tactic: str) -> str:
    return f"{opening}repeat apply conj; {tactic}.\nQed.\n"


def _successes(coq: Session, opening: str, tactics: list[str], limit: float) -> dict[str, float]:
    """Rough times. Each tactic gets a second, and only if none succeeds do they get the rest."""
    times: dict[str, float] = {}
    for allowed in sorted({min(1, limit), limit}):
        late = []
        for tactic in tactics:
            try:
                times[tactic] = coq.seconds(
                    _proof(opening, tactic), min([allowed, *times.values()])
                )
            except TimeoutError:
                late.append(tactic)
            except CoqError:
                continue
        if times:
            break
        tactics = late
    return times


def _timed(coq: Session, opening: str, tactic: str, roughly: float) -> Outcome:
    """The time of the tactic and the Qed, without that of reading the statement."""
    copies = ceil(SPAN / (roughly + 0.001))
    patience = 60 + 10 * roughly

    def seconds(script: str) -> float:
        runs = fastest(lambda: Outcome("proved", coq.seconds(script * copies, patience)))
        return runs.seconds / copies

    whole, reading = seconds(_proof(opening, tactic)), seconds(f"{opening}Abort.\n")
    return Outcome("proved", whole - reading, tactic)

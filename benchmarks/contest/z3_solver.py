"""z3, in the fastest of its strategies for polynomials over the reals."""

import time
from functools import partial
from importlib.util import find_spec
from itertools import product
from typing import Any

from prtheory.certify.kernel.problem import Problem
from prtheory.certify.region import as_problem

from .child import in_child
from .problems import UNKNOWN, Outcome
from .timing import fastest

NAME = "z3"
STRATEGIES = ("qfnra", "qfnra-nlsat")
GRACE = 1  #: seconds for the child's start and its warm-up
WARM_UP = as_problem("w^4 - w/3 > -1", {"w": (-1, 2)})


def is_installed() -> bool:
    return find_spec("z3") is not None


def solve(problem: Problem, limit: float) -> Outcome:
    from .z3_terms import Counterexample

    def warm(counterexample: Counterexample, strategy: str) -> Outcome:
        _timed(Counterexample(WARM_UP), strategy)
        return _timed(counterexample, strategy)

    plain, named = Counterexample(problem), Counterexample(problem, named_quotients=True)
    has_quotients = len(named.constraints) > len(plain.constraints)
    outcomes = []
    for form, strategy in product([named, plain] if has_quotients else [plain], STRATEGIES):
        try:
            outcome = fastest(partial(in_child, partial(warm, form, strategy), limit + GRACE))
        except (TimeoutError, EOFError):
            continue
        if outcome.decided:
            outcomes.append(outcome)
            limit = min(limit, outcome.seconds)
    return min(outcomes, key=lambda outcome: outcome.seconds, default=UNKNOWN)


def _timed(counterexample: Any, strategy: str) -> Outcome:
    import z3

    solver = z3.Tactic(strategy).solver()
    solver.add(counterexample.constraints)
    begun = time.process_time()
    answer = solver.check()
    seconds = time.process_time() - begun
    if answer == z3.unsat:
        return Outcome("proved", seconds, strategy)
    if answer == z3.sat and counterexample.exact:
        return Outcome("refuted", seconds, strategy)
    return UNKNOWN

"""From proposals to a result that is proved, on all cores and within a time limit."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from math import inf
from time import monotonic
from typing import TypeVar

from ..certify.certificate import Certificate
from ..certify.kernel.problem import Problem
from ..errors import InputError
from ..model import Model
from ..workers import Routine, TaskTimedOut, Worker, WorkerDied, count, interleave
from .proving import ADVICE, NoProof, Obligations, decide, why_not
from .results.wording import Result

R = TypeVar("R", bound=Result)
Tell = Callable[[str], None]
_ATTEMPTS = 4


def first_proved(
    model: Model, proposals: Iterator[R], deadline: float, tell: Tell
) -> tuple[R, list[Certificate]]:
    """Raises `NoProof`, or `DeadlinePassed`."""
    failure = None
    for _ in range(_ATTEMPTS):
        tell("fitting another function" if failure else "fitting a function")
        try:
            proposal = next(proposals)
        except NoProof as none_left:
            raise failure or none_left from None
        try:
            return proposal, certified(proposal.obligations(model), deadline, tell)
        except NoProof as error:
            failure = NoProof(f"{error} {ADVICE}")
    raise failure or NoProof("Nothing was proposed.")


def certified(
    obligations: Obligations, deadline: float = inf, tell: Tell = lambda _: None
) -> list[Certificate]:
    """One for each different inequality. No single one may take more than half the time left."""
    titles = {problem: title for title, problem in obligations.items()}
    waiting = sorted(titles, key=lambda problem: len(str(problem)))
    found: dict[Problem, Certificate] = {}
    limit = max((deadline - monotonic()) / 2, 1)

    def work(end: int) -> Routine[None]:
        with closing(Worker(deadline)) as worker:
            while waiting:
                problem = waiting.pop(end)
                try:
                    outcome = yield from worker.call(partial(_attempt, problem), limit)
                except (TaskTimedOut, WorkerDied):
                    outcome = "Its search was stopped. Give more time."
                if isinstance(outcome, str):
                    raise NoProof(f"The step “{titles[problem]}” is not proved. {outcome}")
                found[problem] = outcome
                tell(f"{len(found)} of {len(titles)} inequalities are proved")

    # One worker begins with the short ones, to find a cheap failure early.
    interleave([work(-1 if i else 0) for i in range(min(count(None), 8))])
    return [found[problem] for problem in titles]


def _attempt(problem: Problem) -> Certificate | str:
    try:
        proof = decide(problem)
    except InputError as error:
        return str(error)
    return proof.certificate or why_not(proof)

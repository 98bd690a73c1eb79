"""Making a certificate quicker to check, for one that will be checked many times.

The search gives each Taylor model as high an order as it can afford. Most boxes need far less.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..certificate import Certificate
from ..kernel.goal import Goal
from ..kernel.problem import Problem
from ..kernel.rules import apply
from .expansion import closes

# There are few of each, as only frames of the same order and bits share models of common parts.
_ORDERS, _BITS = (6, 9, 12, 16, 21), (28, 44)


def trimmed(certificate: Certificate) -> Certificate:
    """The same proof, with the cheapest Taylor model on each frame that still closes its boxes."""
    proof = list(certificate["proof"])
    on_frame: dict[str, dict[int, Goal]] = defaultdict(dict)
    for n, (goal, step) in enumerate(_goals_and_steps(certificate)):
        if step[0] == "bernstein":
            on_frame[str(step[1:4])][n] = goal
    for goals in on_frame.values():
        _, _, order, bits, *_ = proof[min(goals)]
        for accuracy in _cheaper_than(order, bits):
            steps = {n: [*proof[n][:2], *accuracy, *proof[n][4:]] for n in goals}
            if all(closes(goals[n], step) for n, step in steps.items()):
                proof = [steps.get(n, step) for n, step in enumerate(proof)]
                break
    return {**certificate, "proof": proof}


def _goals_and_steps(certificate: Certificate) -> Iterator[tuple[Goal, Any]]:
    problem = Problem.from_data(certificate["problem"])
    goals = [*problem.domain_goals(), *problem.truth_goals()][::-1]
    for step in certificate["proof"]:
        goal = goals.pop()
        yield goal, step
        if step[0] != "bernstein":  # That closes its goal.
            goals += apply(goal, step)[::-1]


def _cheaper_than(order: int, bits: int) -> list[tuple[int, int]]:
    orders = [*(each for each in _ORDERS if each < order), order]
    lengths = [*(each for each in _BITS if each < bits), bits]
    return [(each, length) for each in orders for length in lengths][:-1]

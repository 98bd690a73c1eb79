"""What prtheory says of the problems of `cases`, beside what is true."""

from collections import Counter
from fractions import Fraction
from random import Random

import numpy as np
from hypothesis import strategies as st

from prtheory import InputError
from prtheory.claims import AtCases, Context, Property, Quantity, Simulated
from prtheory.claims.quantities import central_moment, chance, distance, gap, mean
from prtheory.probability import Law
from tests.differential import cases

QUANTITIES = {
    "mean": mean,
    "variance": lambda x: central_moment(x, 2),
    "chance": chance,
    "gap": gap,
    "distance": distance,
    "median": lambda x: Quantity(lambda law: law_of(law).quantile("1/2"), [x], "a median"),
    "product": lambda x, y: Quantity(lambda a, b: (a * b).mean, [x, y], "E[#1 #2]"),
    "mapped": lambda x: Quantity(lambda law: law.map(lambda v: v * v - v), [x], "#1² − #1"),
}


def law_of(value):
    return Law.point(0) + value


def definitions(problem):
    return {
        name: QUANTITIES[term[0]](*map(cases.text, term[1:]))
        if cases.uses(term, QUANTITIES)
        else cases.text(term)
        for name, term in problem.where.items()
    }


def exact_statements(problem):
    """Statements with whether each is true. In each case c is the true value of q."""
    where = definitions(problem)
    listed = [
        {name: Law.weighted(atoms) for name, atoms in case.items()}
        | {"c": cases.truth(problem.where, case)}
        for case in problem.cases
    ]
    over = {tuple(listed[0]): st.sampled_from([tuple(case.values()) for case in listed])}
    for relation, true in (("0 <= q - c <= 0", True), ("q < c", False), ("q > c", False)):
        yield AtCases(relation, listed, where=where), true
        yield Property(relation, over, where=where, examples=(4, 4, 4)), true


def simulated_statements(problem):
    """The draws are floats that go through all the outcomes, in the right proportions."""
    columns, weights = cases.outcomes(problem.cases[0])
    repeats = np.array(weights) * (20_000 // sum(weights))
    draws = [np.repeat(np.array(column, float), repeats) for column in columns.values()]
    listed = [{"c": cases.truth(problem.where, problem.cases[0]), "h": Fraction(1, 10)}]
    options = {"draw": lambda rng, n: draws, "variables": problem.names, "runs": len(draws[0])}
    for relation, true in (
        ("abs(q - c) <= h", True),
        ("q > c", False),
        ("q < c", False),
    ):
        yield Simulated(relation, listed, where=definitions(problem), **options), true


def judged(statement, true, may_be_refused):
    """The verdict is right, false, refused with cause, or missing without one."""
    try:
        evidence = statement.check(Context("quick"))
        outcome, message = evidence.outcome, evidence.summary
    except InputError as error:
        outcome, message = "error", str(error)
    if outcome in ("holds", "refuted"):
        return "right" if (outcome == "holds") == true else "false"
    if outcome == "inconclusive" and isinstance(statement, Simulated) and not true:
        return "open at a tie"
    needs_joint_law = "joint law" in message or "as if they were independent" in message
    return "refused" if may_be_refused and needs_joint_law else "missing"


def tally(seeds):
    """Counts by kind of statement and result, and the seeds with a false or missing verdict."""
    counts, failures = Counter(), []
    for seed in seeds:
        simulated = seed % 4 == 3
        problem = cases.problem(Random(seed), simulated)
        statements = simulated_statements(problem) if simulated else exact_statements(problem)
        for statement, true in statements:
            result = judged(statement, true, problem.may_be_refused)
            counts[type(statement).__name__, result] += 1
            if result in ("false", "missing"):
                failures.append((seed, result, statement.text()))
    return counts, failures

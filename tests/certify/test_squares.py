"""Proofs by sums of squares and by linear programming."""

import random
import subprocess
import sys
from time import monotonic

import numpy as np
import pytest
from flint import fmpq

from prtheory.certify import prove, recheck
from prtheory.certify.budget import Budget, OutOfTime
from prtheory.certify.kernel.rules import apply
from prtheory.certify.region import as_problem
from prtheory.certify.search.squares import gram
from prtheory.certify.search.squares.attempts import Squares
from prtheory.certify.search.squares.prospects import is_algebraic
from prtheory.certify.search.squares.semidefinite import Solution
from prtheory.certify.search.squares.simplex import combination
from prtheory.certify.search.strategy import ProofSearch
from prtheory.formula import formula, relations

REAL, POSITIVE = ("-inf", "inf"), (0, "inf")
STRICTLY = ["a > 0", "b > 0", "c > 0"]
TRIANGLE = ["a + b >= c", "b + c >= a", "c + a >= b"]
SPHERE = "a^2 + b^2 + c^2 = 1"
HERON = "(a + b + c)*(a + b - c)*(b + c - a)*(c + a - b)"

#: Each is tight with K = 1, and false with a K that is slightly greater.
SHARP = {
    "linear": ("K*(a + 2*b) <= 3*c", POSITIVE, ["a <= b", "b <= c"]),
    "three means": ("(a + b + c)/3 >= K*(a*b*c)^(1/3)", POSITIVE, []),
    "five means": ("a^5 + b^5 + c^5 + d^5 + f^5 >= 5*K*a*b*c*d*f", POSITIVE, []),
    "Cauchy": ("sqrt(a^2 + b^2 + c^2)*sqrt(x^2 + y^2 + z^2) >= K*(a*x + b*y + c*z)", REAL, []),
    "Chebyshev": ("2*(a*x + b*y) >= K*(a + b)*(x + y)", REAL, ["a >= b", "x >= y"]),
    "denominators": ("x^2/a + y^2/b >= K*(x + y)^2/(a + b)", REAL, STRICTLY[:2]),
    "a denominator of either sign": ("a^2 + 1/a^2 + b^2 >= 2*K + 2*b - 1", REAL, ["a^2 > 0"]),
    "Choi and Lam": ("a^4*b^2 + b^4*c^2 + c^4*a^2 >= 3*K*a^2*b^2*c^2", REAL, []),
    "irrational zeros": ("(a^2 - 2)^2 + b^4 - 2*a*b^3 + a^2*b^2 + 1 >= K", REAL, []),
    "cyclic": ("27*K*(a^2*b + b^2*c + c^2*a) <= 4*(a + b + c)^3", POSITIVE, []),
    "Weitzenboeck": (f"a^2 + b^2 + c^2 >= K*sqrt(3*{HERON})", POSITIVE, TRIANGLE),
    "simplex": ("27*K*a*b*c <= 1", POSITIVE, ["a + b + c = 1"]),
    "sphere": ("K*(2*(a + b + c) - a*b*c) <= 10", REAL, ["a^2 + b^2 + c^2 = 9"]),
    "ball": ("K*(a + b + c) <= sqrt(3)", REAL, ["a^2 + b^2 + c^2 <= 1"]),
    "product": ("(1 + a)*(1 + b)*(1 + c) >= 8*K", POSITIVE, ["a*b*c >= 1"]),
    "discriminant": ("b^2 >= 4*K*a*c", REAL, ["a*x^2 + b*x + c = 0"]),
    "made homogeneous": ("a*b/c + b*c/a + c*a/b >= K*sqrt(3)", POSITIVE, [*STRICTLY, SPHERE]),
    "far from 0": ("a^4 + b^4 + 2*100^4 >= 4*K*100^2*a*b", REAL, []),
    "golden": ("K*(a*b + b*c + c*d) <= (1 + sqrt(5))/4*(a^2 + b^2 + c^2 + d^2)", REAL, []),
    "waves": ("K*(cos(a) + cos(b) - cos(a + b)) <= 3/2", REAL, []),
    "exponentials": ("exp(2*a) + exp(2*b) + 1 >= K*(exp(a + b) + exp(a) + exp(b))", REAL, []),
}


def ranges(claim, extent, given=()):
    names = {x for text in (claim, *given) for link in relations(text) for x in link.variables}
    return dict.fromkeys(sorted(names), extent)


def goal_of(claim, extent, given=()):
    [goal] = as_problem(claim, ranges(claim, extent, given), given).truth_goals()
    return goal


def by_squares(goal, boxes=20_000, budget=None):
    """Steps from this search alone, after the rules have accepted them."""
    budget = budget or Budget()
    others = ProofSearch(budget)
    steps, goals = Squares(budget, others.prove).prove(goal, boxes), [goal]
    for step in steps or ():
        goals += apply(goals.pop(), step)[::-1]
    assert steps is None or not goals
    return steps


@pytest.mark.parametrize("name", SHARP)
def test_a_sharp_inequality_is_proved_and_no_more(name):
    claim, extent, given = SHARP[name]
    assert by_squares(goal_of(claim.replace("K", "1"), extent, given))
    assert not by_squares(goal_of(claim.replace("K", "1.000000001"), extent, given), boxes=600)


@pytest.mark.parametrize(
    ("claim", "extent", "given"),
    [
        ("a/(b + c) + b/(c + a) + c/(a + b) >= 3/2", POSITIVE, STRICTLY),
        ("(a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", REAL, []),
        ("a^4*b^2 + a^2*b^4 + 1 >= 3*a^2*b^2", REAL, []),
        ("a^2 + (a*b - 1)^2 + a*b - b*a > 0", REAL, []),
    ],
    ids=["Nesbitt", "Vasc", "Motzkin", "an infimum that is not reached"],
)
def test_prove_finds_the_identity_and_the_certificate_holds(claim, extent, given):
    proof = prove(claim, on=ranges(claim, extent), given=given, boxes=5000)
    assert proof and recheck(proof.certificate)
    assert "squares" in [step[0] for step in proof.certificate["proof"]]


@pytest.mark.parametrize(
    "claim",
    [
        "1e-400*a^4 + b^4 + 1e400 >= 1e300*a*b",
        "1e-200*a^4 + b^4 + a^3*b >= 1e-900*a",
        "(a + b)^150 >= a*b",
        "sqrt(a - 1e400*b^2)^3 + b^3 >= 1e-400",
    ],
)
def test_extreme_numbers_and_degrees_end_in_no_proof(claim):
    assert not by_squares(goal_of(claim, REAL), boxes=1500)


def test_a_strict_goal_is_not_proved_where_it_is_tight():
    assert not by_squares(goal_of("a^2 + b^2 > 2*a*b", REAL), boxes=2000)
    assert not by_squares(goal_of("a + b > 0", POSITIVE, ["a >= b"]))
    assert by_squares(goal_of("a + b > 0", POSITIVE, ["a > b"]))


@pytest.mark.parametrize("given", [["a > b", "b >= c", "c >= a"], ["a + b = 1", "a + b = 2"]])
def test_contradictory_givens_prove_anything_in_one_step(given):
    assert len(by_squares(goal_of("a^3 >= 5", REAL, given), boxes=0)) == 1


def test_symmetry_leaves_one_order_of_the_variables():
    steps = by_squares(goal_of("(a + b + c + d)^4 >= 256*a*b*c*d", POSITIVE))
    rules = [step[0] for step in steps]
    assert rules[0] == "symmetric" and rules.count("squares") == 1


def test_linear_goals_and_orderings_import_no_solver():
    program = """
import sys
from prtheory.certify.budget import Budget
from prtheory.certify.region import as_problem
from prtheory.certify.search.squares.attempts import Squares
for claim in ("a + c >= 2*b - a", "a^3 + b^3 + c^3 >= 3*a*b*c"):
    on = dict.fromkeys("abc", (0, "inf"))
    [goal] = as_problem(claim, on, "a >= b" if "2" in claim else ()).truth_goals()
    assert Squares(Budget(), None).prove(goal, 1000)
assert not {"scipy", "clarabel"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_solver_that_lies_proves_nothing(monkeypatch):
    def lying(equations, sizes, budget, cost):
        return Solution(1.0, [np.eye(n) for n in sizes])

    monkeypatch.setattr(gram, "most_definite", lying)
    assert not by_squares(goal_of("a^4 + b^4 + 1 >= 3*a*b", REAL), boxes=1000)


def test_the_time_limit_stops_the_search():
    with pytest.raises(OutOfTime):
        by_squares(goal_of("a^4 + b^4 + 2 >= 4*a*b", REAL), budget=Budget(monotonic() - 1))


def test_a_program_past_the_budget_is_not_run(monkeypatch):
    monkeypatch.setattr(gram, "most_definite", None)
    claim = "(a^2 + b^2 + c^2 + d^2 + f + 1)^4 + a*b^3 + c >= a*b*c*d*f"
    assert not by_squares(goal_of(claim, REAL), boxes=1000)


@pytest.mark.parametrize(
    ("f", "expected"),
    [("sqrt(x)/y", True), ("sin(x)*cos(x + y)", True), ("sin(x) - x", False), ("x*log(x)", False)],
)
def test_only_formulas_with_independent_atoms_are_tried(f, expected):
    assert is_algebraic(formula(f)) == expected


def test_the_simplex_method_agrees_with_a_library():
    from scipy.optimize import linprog

    rng, outcomes = random.Random(1), set()
    for _ in range(100):
        *columns, target = [[rng.randint(-2, 2) for _ in range(4)] for _ in range(8)]
        *sparse, wanted = [{i: fmpq(x) for i, x in enumerate(v) if x} for v in (*columns, target)]
        weights = combination(sparse, wanted, Budget())
        rows = list(zip(*columns, strict=True))
        assert (weights is not None) == linprog([0] * 7, A_eq=rows, b_eq=target).success
        if weights is not None:
            assert all(weight > 0 for weight in weights.values())
            assert [sum(w * row[j] for j, w in weights.items()) for row in rows] == target
        outcomes.add(weights is None)
    assert outcomes == {True, False}

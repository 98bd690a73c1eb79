"""The prover's shortcuts change its time, and never what is proved."""

from fractions import Fraction

import numpy as np
import pytest

from prtheory.certify import prove, recheck
from prtheory.certify.refute.swarm import plain_failure
from prtheory.certify.region import as_problem
from prtheory.certify.search.trimming import trimmed
from prtheory.certify.values import truth
from prtheory.formula.parse import formula, relation

SQUARE = {"x": (0, 1), "y": (0, 1)}


def orders(certificate):
    return [step[2] for step in certificate["proof"] if step[0] == "bernstein"]


def test_a_trimmed_certificate_has_lower_orders_and_is_valid():
    proof = prove("exp(x)*y^2 - sin(3*x)*y + 0.1675 > x*y/100", on=SQUARE)
    short = trimmed(proof.certificate)
    assert 0 < sum(orders(short)) < sum(orders(proof.certificate))
    assert recheck(short, proof.problem)


def failure(claim, given=()):
    [goal] = as_problem(claim, SQUARE, given).truth_goals()
    return plain_failure(goal)


def test_a_narrow_failure_is_found_in_the_region():
    claim, given = "(x - 0.3)^2 + (y - x^2)^2 >= 1e-4", "x > 0.3"
    point = failure(claim, given)
    assert truth(relation(claim).subs(point)) is False
    assert truth(relation(given).subs(point)) is True


@pytest.mark.parametrize(
    "claim, given",
    [
        ("(1e17 + x) - 1e17 >= x", ()),  # In doubles the left side is 0.
        ("x >= y", "x >= y + 1/10"),
        ("sqrt(x - 2) >= 1", ()),
    ],
)
def test_what_only_seems_to_fail_is_no_witness(claim, given):
    assert failure(claim, given) is None


def test_a_fraction_of_numpy_integers_becomes_one_of_python_integers():
    bound = Fraction(np.int64(70001), np.int64(3))
    assert type(formula(bound).value.numerator) is int
    assert prove(formula("x") <= bound, on=SQUARE)

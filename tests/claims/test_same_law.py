import numpy as np
import pytest

from prtheory import InputError
from prtheory.claims import Context, SameLaw, Sampler


def outcome(*draws):
    samplers = [Sampler(f"law {i}", "", draw) for i, draw in enumerate(draws)]
    return SameLaw(samplers, [{}]).check(Context("quick", false_alarm=1e-9)).outcome


@pytest.mark.parametrize(
    ("centre", "scale"), [(0, 1), (0, 1e-9), (0, 1e-200), (0, 1e200), (1e9, 1e-5), (-1, 1e-13)]
)
def test_neither_scale_nor_location_matters(centre, scale):
    def uniform(low, high):
        return lambda rng, n: centre + scale * rng.uniform(low, high, n)

    assert outcome(uniform(0, 1), uniform(0, 1)) == "holds"
    assert outcome(uniform(0, 1), uniform(-4, -1)) == "refuted"
    assert outcome(uniform(0, 1), uniform(0.5, 1.5)) == "refuted"


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("power", [1, 2])
def test_an_atom_that_rounding_smeared_stays_one_atom(scale, power):
    def clean(rng, n):
        return scale * np.maximum(rng.normal(size=n), 0) ** power

    def smeared(rng, n):
        a, b = scale * rng.normal(size=(2, n))
        return clean(rng, n) + a + b - a - b

    assert outcome(clean, smeared) == "holds"


def test_smeared_constants_lattices_and_differences():
    def norms(rng, n):
        x = rng.normal(size=(n, 5))
        return np.linalg.norm(x / np.linalg.norm(x, axis=1)[:, None], axis=1)

    def tenths(rng, n):
        return rng.choice([-0.1, 0.1], (n, 30)).cumsum(axis=1)[:, -1]

    def pair(shift):
        return lambda rng, n: [x := rng.normal(size=n), x + shift - shift + 1]

    assert outcome(norms, lambda rng, n: np.ones(n)) == "holds"
    assert outcome(tenths, lambda rng, n: (2 * rng.binomial(30, 0.5, n) - 30) / 10) == "holds"
    assert outcome(pair(0), pair(100)) == "holds"


def test_a_tiny_part_of_a_wide_law_counts():
    def mixture(sign):
        return lambda rng, n: np.where(
            rng.random(n) < 0.5, sign * 1e-9 * rng.random(n), rng.normal(size=n)
        )

    assert outcome(mixture(1), mixture(-1)) == "refuted"


def test_heavy_tails_hide_no_difference():
    def heavy(rng, n):
        return rng.lognormal(0, 20, n)

    def lifted(rng, n):
        return np.maximum(heavy(rng, n), 1e-3)

    assert outcome(heavy, heavy) == "holds"
    assert outcome(heavy, lifted) == "inconclusive"


def test_dependence_shows_between_coordinates_of_different_sizes():
    def pair(sign):
        return lambda rng, n: [x := rng.normal(size=n), sign * 1e-9 * x]

    assert (outcome(pair(1), pair(1)), outcome(pair(1), pair(-1))) == ("holds", "refuted")


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ([], "two samplers"),
        ([lambda rng, n: np.zeros(3)], "shape"),
        ([lambda rng, n: np.full(n, np.nan)], "finite"),
        ([lambda rng, n: np.zeros((2, n))], "rows"),
    ],
)
def test_bad_samplers(others, cause):
    with pytest.raises(InputError, match=cause):
        outcome(lambda rng, n: np.zeros(n), *others)
